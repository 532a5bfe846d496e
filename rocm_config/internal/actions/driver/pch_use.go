package driver

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/pch"
)

// usablePrecompiledHeader returns the manifest of the precompiled header that the rule offers, or the zero
// value if it offers none that this command line may use.
func (st step) usablePrecompiledHeader(line arguments) (pch.Manifest, error) {
	if st.precompiled == "" {
		return pch.Manifest{}, nil
	}
	manifest, err := readJSON[pch.Manifest](st.precompiled + manifestSuffix)
	if err != nil || manifest.Header != "" && manifest.Header != st.header || !manifest.Fits(line.asPCHCommand()) {
		return pch.Manifest{}, err
	}
	return manifest, nil
}

// withHeaders adds the rule's precompiled_header, a precompiled header if there is one, and the
// request for a list of all that is read. Clang passes over an -include that a precompiled header holds.
func (st step) withHeaders(cmd Command, precompiled pch.Manifest) Command {
	cmd.Args = slices.Clone(cmd.Args)
	if st.header != "" {
		cmd.Args = append(cmd.Args, "-include", st.header)
	}
	if precompiled.Files != nil {
		cmd.Args = append(cmd.Args, "-Xclang", "-include-pch", "-Xclang", precompiled.Files[0])
	}
	if st.unusedInputs != "" { // checkHeaders then replaces the file
		cmd.Args, cmd.Stdout = append(cmd.Args, dependencyFlags("-", true)...), st.unusedInputs
	}
	return cmd
}

// readDependencies returns the files that a finished compile read, directly or through a precompiled header.
func readDependencies(cmd Command, precompiled pch.Manifest) ([]string, error) {
	if cmd.Stdout == "" {
		return nil, nil
	}
	rules, err := os.ReadFile(cmd.Stdout)
	read := slices.Clone(precompiled.Read)
	for _, file := range parseDepfile(string(rules)) {
		if file = pch.Relative(file); file != os.DevNull && !slices.Contains(precompiled.Files, file) {
			read = append(read, file)
		}
	}
	slices.Sort(read)
	return slices.Compact(read), err
}

// tryPrecompiled runs a compile that has a precompiled header, and reports whether its output can be kept.
func tryPrecompiled(cmd Command, output string) (bool, error) {
	var diagnostics bytes.Buffer
	if status, err := cmd.runChild(&diagnostics); status != 0 || err != nil {
		return false, nil // the compile without a precompiled header reports the error
	}
	result, err := os.ReadFile(output)
	if err != nil || pch.LeaksPath(result) {
		return false, nil
	}
	_, err = os.Stderr.WriteString(strings.ReplaceAll(diagnostics.String(), pch.WorkingDir, ""))
	return true, err
}

// asPCHCommand splits a command line into the macros, include directories and other options that can change a precompiled header.
func (all arguments) asPCHCommand() pch.Command {
	c := pch.Command{Macros: map[string]string{}}
	for _, a := range all {
		if option, value, ok := a.oneOf("-D", "-U"); ok {
			c.Macros[value[:strings.IndexAny(value+"=", "=(")]] = option + value
		} else if option, dir, ok := a.oneOf("-I", "-iquote", "-isystem", "-idirafter"); ok {
			c.Search = append(c.Search, pch.SearchDir{Option: option, Path: dir})
		} else if !a.isOperand() && !a.isWarning() && !slices.Contains([]string{"-o", "-c", "-S"}, a[0]) {
			c.Options = append(c.Options, a...)
		}
	}
	return c
}

// isWarning reports whether an option only selects warnings outside system headers.
func (a argument) isWarning() bool {
	return strings.HasPrefix(a[0], "-W") && !strings.Contains(a[0], ",") && !strings.HasSuffix(a[0], "system-headers")
}
