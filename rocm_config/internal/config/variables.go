package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"rules_rocm/rocm_config/internal/envvar"
	"rules_rocm/rocm_config/internal/finding"
	"rules_rocm/rocm_config/internal/host"
	"rules_rocm/rocm_config/internal/origin"
)

// successors lists the variables that take over, in order, once the first of a row is unset.
var successors = [...][]envvar.Name{
	{envvar.ROCmPath, envvar.MultiplePaths, envvar.HIPPath},
	{envvar.HIPClangPath, envvar.LLVMPath},
	{envvar.HIPDeviceLibPath, envvar.DeviceLibPath},
	{envvar.HIPVisible, envvar.CUDAVisible},
	{envvar.Targets, envvar.HCCTargets},
}

// WithSuccessors names a setting, and the variables that would take its place if it alone were unset.
func WithSuccessors(h *host.Host, setting origin.Setting) string {
	names := []string{setting.String()}
	variable, _ := setting.(origin.Variable)
	for _, row := range successors {
		if i := slices.Index(row, envvar.Name(variable)); i >= 0 {
			for _, name := range row[i+1:] {
				if h.Getenv(name) != "" {
					names = append(names, string(name))
				}
			}
		}
	}
	return strings.Join(names, " and ")
}

// toUnset is WithSuccessors for a sentence that has named the setting already.
func (r *resolver) toUnset(setting origin.Setting) string {
	if all := WithSuccessors(r.h, setting); all != setting.String() {
		return all
	}
	return "it"
}

// Quoted returns what is inside a value that starts and ends with a quotation mark.
func Quoted(value string) (string, bool) {
	const marks = `"'“”‘’`
	first, firstSize := utf8.DecodeRuneInString(value)
	last, lastSize := utf8.DecodeLastRuneInString(value)
	if len(value) < firstSize+lastSize || !strings.ContainsRune(marks, first) || !strings.ContainsRune(marks, last) {
		return "", false
	}
	inside := value[firstSize : len(value)-lastSize]
	return inside, !strings.ContainsAny(inside, marks)
}

// ExplainValues adds the cause to the findings about a variable that an env file or a compose file has
// spoiled. Those keep the quotes that a shell removes, and the carriage returns of Windows.
func ExplainValues(h *host.Host, findings finding.List) {
	for _, name := range h.AskedVariables() {
		value := h.Getenv(name)
		var cause string
		if inside, ok := Quoted(value); ok {
			cause = fmt.Sprintf("the quotes are part of the value of %s: where it is set, write %s=%.200s", name, name, inside)
		} else if strings.HasSuffix(value, "\r") {
			cause = fmt.Sprintf("a carriage return is part of the value of %s: save the file that sets it with Unix line ends", name)
		}
		for i, f := range findings {
			if cause != "" && f.Severity != finding.Note && f.Mentions(string(name)) && !strings.Contains(f.Cure, cause) {
				findings[i].Cure = cause + "; if that is not all, " + f.Cure
			}
		}
	}
}
