package driver

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/hostcc"
	"rules_rocm/rocm_config/internal/actions/pch"
)

// manifestSuffix names the file beside a precompiled header that describes it.
const manifestSuffix = ".json"

// pathRecordingOptions are the prefixes of the options that write the paths of headers into the result, where
// a precompiled header would spell them differently.
var pathRecordingOptions = [...]string{"-g", "-fsanitize=", "-fcoverage-mapping", "-fprofile-", "-ftest-coverage", "--coverage", "-save-temps", "--save-temps"}

// precompile writes a precompiled header for one GPU target or for the host. There are two layers: the base
// holds clang's wrappers and hip_runtime.h, and the second adds the rule's precompiled_header. If a layer
// cannot be made, the step still succeeds, with the base's manifest or an empty one. The compiles then
// read the headers as text, and report any error in them.
func (st step) precompile(s *Settings, getenv Getenv) (int, error) {
	host, err := readJSON[hostcc.Options](st.hostOptions)
	if err != nil {
		return 1, err
	}
	output := st.args.last("-o")
	st.args = slices.DeleteFunc(slices.Clone(st.args), func(a argument) bool { return a[0] == "-o" })
	manifest := pch.Manifest{}
	if cmd, err := st.planPass(s, host, getenv); err == nil {
		if manifest, err = st.emitPrecompiled(s, cmd, parseArguments(cmd.Args), output, getenv); err != nil {
			return 1, err
		}
	}
	if manifest.Files == nil || st.checkHeaders(s, manifest.Read) != nil {
		return 0, errors.Join(os.WriteFile(st.unusedInputs, nil, 0o666), writeManifest(output, pch.Manifest{}))
	}
	return 0, writeManifest(output, manifest)
}

// writeManifest writes the manifest. If no precompiled header was made, it writes an empty one, since Bazel expects the file.
func writeManifest(output string, manifest pch.Manifest) error {
	if !slices.Contains(manifest.Files, output) {
		if err := os.WriteFile(output, nil, 0o666); err != nil {
			return err
		}
	}
	return writeJSON(output+manifestSuffix, manifest)
}

// emitPrecompiled runs cmd with -emit-pch. The manifest records line, with which later compiles compare their arguments.
func (st step) emitPrecompiled(s *Settings, cmd Command, line arguments, output string, getenv Getenv) (pch.Manifest, error) {
	if !line.allowsPrecompiling(st.pass) || st.isDryRun() {
		return pch.Manifest{}, nil
	}
	base, err := st.usablePrecompiledHeader(line)
	if err != nil {
		return pch.Manifest{}, err
	}
	if base.Files != nil {
		base.Command = line.asPCHCommand() // the base fits this library's macros, so its compiles need not check that again
	}
	if (base.Files != nil) == (st.header == "") { // the base exists already, or the second layer has no base to extend
		return base, nil
	}
	pass := cmd
	cmd = st.withHeaders(cmd, base)
	cmd.Args = append(cmd.Args, "-fsyntax-only", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp", "-Xclang", "-o", "-Xclang", output, os.DevNull)
	if st.header == "" { // this moves the point of instantiation, which a project's own templates could notice
		cmd.Args = append(cmd.Args, "-fpch-instantiate-templates")
	}
	_, _ = st.printCommand(s, cmd, getenv)
	var warnings bytes.Buffer
	if status, err := cmd.runChild(&warnings); status != 0 || err != nil {
		return base, nil
	}
	read, err := readDependencies(cmd, base)
	if err != nil {
		return pch.Manifest{}, err
	}
	lookups, err := base.Lookups.Scan(slices.DeleteFunc(slices.Clone(read), func(file string) bool { return slices.Contains(base.Read, file) }), line.forcedIncludes())
	manifest := pch.Manifest{Command: line.asPCHCommand(), Header: st.header, Files: append([]string{output}, base.Files...), Read: read, Lookups: lookups}
	if err != nil || len(read) == 0 || st.header != "" && !st.keepsOrder(pass, manifest, base, output+".ll") { // a wrapper script may swallow the list of headers
		return base, nil
	}
	_, _ = warnings.WriteTo(os.Stderr)
	return manifest, nil
}

// allowsPrecompiling reports whether a precompiled header can give a pass the same code as these arguments alone.
//
// Clang emits the definitions of a precompiled header in another order than those of its text. Optimised
// device code keeps no definition from clang's wrappers, but it may keep some from a user's -include.
func (all arguments) allowsPrecompiling(pass hostcc.Pass) bool {
	isOptimised := !slices.Contains([]string{"", "0"}, all.last("-O"))
	onlyRuntime := !slices.ContainsFunc(all.forcedIncludes(), func(name string) bool { return name != runtimeHeader })
	return (isOptimised || pass == hostcc.Host) && onlyRuntime && !all.recordsPaths() && !all.hasOptionFile()
}

func (all arguments) forcedIncludes() []string {
	return slices.Concat(all.values("-include"), all.values("--include="), all.values("-imacros"))
}

// keepsOrder reports whether the rule's header gives the same definitions, in the same order, from
// its precompiled form as from its text. The order of global variables is that of their initialisation.
func (st step) keepsOrder(cmd Command, precompiled, base pch.Manifest, scratch string) bool {
	defer func() { _ = os.Remove(scratch) }()
	st.unusedInputs = ""
	definitions := func(header string, m pch.Manifest) string {
		st.header = header
		probe := st.withHeaders(cmd, m)
		probe.Args = append(probe.Args, "-cuid=0", "-w", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", os.DevNull, "-o", scratch)
		if status, err := probe.runChild(io.Discard); status != 0 || err != nil {
			return ""
		}
		text, _ := os.ReadFile(scratch) // if there is none, the order is unknown
		return string(text)
	}
	header := st.header
	got := definitions(header, precompiled)
	// Most headers emit nothing by themselves. The first comparison shows that without parsing the header's text.
	return got != "" && (got == definitions("", base) || got == definitions(header, base))
}

func (all arguments) recordsPaths() bool {
	if i := slices.IndexFunc(all, func(a argument) bool { return a[0] == "-g0" }); i >= 0 { // -g0 cancels every earlier -g
		earlier := slices.DeleteFunc(slices.Clone(all[:i]), func(a argument) bool { return strings.HasPrefix(a[0], "-g") })
		return earlier.recordsPaths() || all[i+1:].recordsPaths()
	}
	return slices.ContainsFunc(all, func(a argument) bool { return hasAnyPrefix(a[0], pathRecordingOptions[:]) })
}
