package driver

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/hostcc"
	"rules_rocm/rocm_config/internal/facts/compiler"
	"rules_rocm/rocm_config/internal/format/codeobject"
	"rules_rocm/rocm_config/internal/tables/envvar"
)

// reproducible keeps the time of the build out of its results.
var reproducible = [...]string{`-D__DATE__="redacted"`, `-D__TIME__="redacted"`, `-D__TIMESTAMP__="redacted"`}

// quiet comes last, since a user's -Wall or -Werror=... must not turn these on again.
var quiet = [...]string{"-Wno-builtin-macro-redefined", "-Wno-unknown-warning-option", "-Wno-unused-command-line-argument", "-Wno-option-ignored"}

// runtimeHeader is included before every source, as hipcc's users expect.
const runtimeHeader = "hip/hip_runtime.h"

// planPass returns the command of a step, but for what sourceFlags and withHeaders add. The C++
// toolchain's options frame the rule's, in the order that they would for a C++ source.
func (st step) planPass(s *Settings, host hostcc.Options, getenv Getenv) (Command, error) {
	appended, err := appendedFlags(s, true, false, getenv)
	if err != nil {
		return Command{}, err
	}
	if isRDC := st.args.has("-fgpu-rdc"); slices.Concat(st.args, parseArguments(appended)).enabled("-fgpu-rdc", "-fno-gpu-rdc") != isRDC {
		return Command{}, fmt.Errorf("%s says whether device code is relocatable, which the rules must know to link it\n"+
			"  fix: take that option out of the variable, and set rdc on the HIP targets instead", envvar.CompileAppend)
	}
	fallback := getenv(envvar.ActionTargets)
	if st.pass == hostcc.Host { // clang wants a target, and its host pass is the same for each
		fallback = probeTarget
	}
	targets, targetFlags, err := chooseTargets(s, slices.Concat(st.args, parseArguments(appended)), fallback)
	if err != nil {
		return Command{}, err
	}
	copts := slices.Concat(forPass(hostcc.Both, st.copts), forPass(hostcc.Host, st.hostCopts), forPass(hostcc.Device, st.deviceCopts))
	options := slices.Concat(forPass(hostcc.Device, st.deviceDefaults), host.Fill([]hostcc.Option{{Words: usable(s, st.args).words()}}, copts))

	line := slices.Concat([]string{s.Clang}, installFlags(s, targets), s.Steps.Flags, host.Target, targetFlags, st.passFlags(s), reproducible[:], []string{"-fPIC"})
	if !parseArguments(st.copts).has(optionNoInclude, "-nogpuinc", "-nocudainc") {
		options = append(options, hostcc.Option{Words: []string{"-include", runtimeHeader}})
	}
	for _, option := range options {
		words, err := st.spell(s, option)
		if err != nil {
			return Command{}, err
		}
		line = append(line, words...)
	}
	line = append(line, host.SearchFor(slices.Concat(st.copts, appended))...)
	if s.HIPInclude != "" {
		line = append(line, "-isystem", s.HIPInclude)
	}
	return Command{Args: slices.Concat(line, quiet[:], appended), Unset: compiler.Overriding()}, nil
}

// passFlags choose the passes.
func (st step) passFlags(s *Settings) []string {
	flags := []string{"-x", "hip"}
	switch st.pass {
	case hostcc.Device:
		flags = append(flags, "--cuda-device-only", "--no-gpu-bundle-output")
	case hostcc.Host:
		flags = append(flags, "--cuda-host-only")
	case hostcc.Both:
	}
	if s.since(firstCUID) { // clang would write the sandbox's path into debug information
		flags = append(flags, "-fdebug-compilation-dir=.")
	}
	return flags
}

// withSourceFlags adds what ties the passes of one source together.
func (st step) withSourceFlags(s *Settings, cmd Command) Command {
	cmd.Args = slices.Clone(cmd.Args)
	if s.since(firstCUID) {
		if cmd.Args = append(cmd.Args, unitID(st.unit)); st.pass == hostcc.Host {
			cmd.Args = append(cmd.Args, "-Xclang", unitID(st.unit)) // up to clang 19, a host-only compile drops the driver's option
		}
	}
	binary := st.binary
	if st.hasPlaceholder { // which can be replaced only in a plain object
		cmd.Args, cmd.Stdin, binary = append(cmd.Args, "-fno-lto"), codeobject.BundlePlaceholder, "/proc/self/fd/0"
	}
	if binary != "" {
		cmd.Args = append(cmd.Args, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", binary)
	}
	return cmd
}

// unitID returns the option that ends the names of a source's static kernels. Clang would derive it
// from the command line and the source's real path, which differ between steps and between checkouts.
func unitID(unit string) string {
	sum := sha256.Sum256([]byte(unit))
	return "-cuid=" + hex.EncodeToString(sum[:8])
}

// forPass returns a rule's options for one pass or both.
func forPass(pass hostcc.Pass, words []string) []hostcc.Option {
	var options []hostcc.Option
	for _, a := range parseArguments(words) {
		switch dialect, isDialect := a.dialect(); {
		case a.isOurs() || slices.Contains(gccOnly[:], a[0]) || isDialect && !strings.Contains(dialect, "++"):
		case a.isForHostOnly():
			if pass != hostcc.Device {
				options = append(options, hostcc.Option{Words: a, Pass: hostcc.Host})
			}
		default:
			options = append(options, hostcc.Option{Words: a, Pass: pass})
		}
	}
	return options
}

// joinedSpellings are the one-word forms of options that take a value, and the first clang that has each.
var joinedSpellings = map[string]struct {
	prefix string
	since  int
}{
	"-D": {"-D", 0}, "-U": {"-U", 0}, "-I": {"-I", 0}, "-isystem": {"-isystem", 0}, "-iquote": {"-iquote", 0}, "-idirafter": {"-idirafter", 0},
	"-include": {"--include=", 0}, "-imacros": {"-imacros", 0}, "--param": {"--param=", 0}, "-Xassembler": {"-Wa,", 0},
	"-Xclang": {"-Xclang=", 16}, "-mllvm": {"-mllvm=", 17},
}

// spell returns an option's words in this step. In the single call, -Xarch_ gives one word to one pass.
func (st step) spell(s *Settings, option hostcc.Option) ([]string, error) {
	switch {
	case option.Pass == hostcc.Both || option.Pass == st.pass:
		return option.Words, nil
	case st.pass != hostcc.Both:
		return nil, nil
	case slices.Contains([]string{"-O1", "-O2", "-Os"}, option.Words[0]): // up to clang 19, -Xarch_ takes these for clang-cl's
		return []string{"-Xarch_" + string(option.Pass), "--optimize=" + option.Words[0][2:]}, nil
	case len(option.Words) == 1:
		return []string{"-Xarch_" + string(option.Pass), option.Words[0]}, nil
	}
	name := option.Words[0]
	if joined, ok := joinedSpellings[name]; ok && s.ClangMajor >= joined.since {
		return []string{"-Xarch_" + string(option.Pass), joined.prefix + option.Words[1]}, nil
	} else if name == "-mllvm" || name == "-Xoffload-linker" { // one LLVM serves both passes, and knows the other's options
		return option.Words, nil
	}
	return nil, fmt.Errorf("this clang cannot give %q to the %s pass alone when it compiles all targets in one call\n  fix: move it to copts, or leave split at True",
		strings.Join(option.Words, " "), option.Pass)
}
