package hostcc

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/tables/clangopt"
)

type macro struct {
	value         string
	onCommandLine bool
}

// macros are keyed by name, with the parameters of one that has them.
type macros map[string]macro

// parseMacros reads the output of -E -dD.
func parseMacros(text string) macros {
	all, onCommandLine := macros{}, false
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if definition, ok := strings.CutPrefix(line, "#define "); ok {
			name, value, _ := strings.Cut(definition, " ")
			all[name] = macro{strings.TrimSpace(value), onCommandLine}
		} else if name, ok := strings.CutPrefix(line, "#undef "); ok {
			delete(all, name)
		} else if strings.HasPrefix(line, "# ") {
			onCommandLine = strings.Contains(line, `"<command-line>"`) || strings.Contains(line, `"<command line>"`)
		}
	}
	return all
}

// abiMacros are the prefixes of the built-in macros by which libraries choose a layout or a symbol.
// Distributions build some of them into gcc, and clang lacks others.
var abiMacros = []string{"_FORTIFY_SOURCE", "_GLIBCXX_", "_LIBCPP_", "_FILE_OFFSET_BITS", "_TIME_BITS", "_REENTRANT", "__SANITIZE_"}

// hostPassMacros are the prefixes of those that clang may set in the host pass alone.
var hostPassMacros = []string{"_OPENMP", "__SSE", "__SSSE", "__AVX", "__FMA", "__F16C", "__BMI", "__ARM_FEATURE_", "__ARM_NEON"}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// missingFrom returns the -D and -U options that give another compiler or pass the macros with these prefixes.
// Macros from the command line are included, since a wrapper script may have added some.
func (m macros) missingFrom(other macros, pass Pass, prefixes []string) []Option {
	var options []Option
	for _, name := range slices.Sorted(maps.Keys(m)) {
		matters := hasAnyPrefix(name, prefixes) || m[name].onCommandLine && !strings.HasPrefix(name, "__")
		theirs, isDefined := other[name]
		definition, forPass := clangopt.One("-D"+name+"="+m[name].value), pass
		if definition.Has(clangopt.Hardening) {
			matters, forPass = matters && pass != Device, Host
		}
		if !matters || isDefined && theirs.value == m[name].value {
			continue
		}
		if isDefined {
			options = append(options, Option{Words: []string{"-U" + definition.MacroName()}, Pass: forPass})
		}
		options = append(options, Option{Words: definition.Words, Pass: forPass})
	}
	return options
}

// dialects are the last values of __cplusplus of each standard, with the spelling that the oldest clang knows.
var dialects = []struct {
	last int
	name string
}{{199711, "98"}, {201103, "11"}, {201402, "14"}, {201703, "17"}, {202002, "2a"}, {202302, "2b"}}

// dialect returns the option for the C++ that the macros show. gcc and clang differ in their defaults.
func (m macros) dialect() string {
	family, name := "-std=gnu++", "2c"
	if _, strict := m["__STRICT_ANSI__"]; strict {
		family = "-std=c++"
	}
	number, _ := strconv.Atoi(strings.TrimSuffix(m["__cplusplus"].value, "L")) // no number means the oldest
	for _, d := range slices.Backward(dialects) {
		if number <= d.last {
			name = d.name
		}
	}
	return family + name
}
