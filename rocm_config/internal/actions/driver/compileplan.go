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

// reproducibleMacros keep the time of the build out of its results.
var reproducibleMacros = [...]string{`-D__DATE__="redacted"`, `-D__TIME__="redacted"`, `-D__TIMESTAMP__="redacted"`}

// silencedWarnings come last on the command line, since a user's -Wall or -Werror=... must not turn these on again.
var silencedWarnings = [...]string{"-Wno-builtin-macro-redefined", "-Wno-unknown-warning-option", "-Wno-unused-command-line-argument", "-Wno-option-ignored"}

// runtimeHeader is included before every source, as hipcc's users expect.
const runtimeHeader = "hip/hip_runtime.h"

// planPass returns a compile step's command, without the options that withSourceFlags and withHeaders add.
// The C++ toolchain's options and the rule's are in the order that they have for a C++ source.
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
	if st.pass == hostcc.Host { // clang requires a GPU target, and the host code is the same for each
		fallback = probeTarget
	}
	targets, targetFlags, err := chooseTargets(s, slices.Concat(st.args, parseArguments(appended)), fallback)
	if err != nil {
		return Command{}, err
	}
	copts := slices.Concat(forPass(hostcc.Both, st.copts), forPass(hostcc.Host, st.hostCopts), forPass(hostcc.Device, st.deviceCopts))
	options := slices.Concat(forPass(hostcc.Device, st.deviceDefaults), host.Fill([]hostcc.Option{{Words: dropUnsupportedCompression(s, st.args).words()}}, copts))

	line := slices.Concat([]string{s.Clang}, installFlags(s, targets), s.Steps.Flags, host.Target, targetFlags, st.passFlags(s), reproducibleMacros[:], []string{"-fPIC"})
	if !parseArguments(st.copts).has(optionNoInclude, "-nogpuinc", "-nocudainc") {
		options = append(options, hostcc.Option{Words: []string{"-include", runtimeHeader}})
	}
	for _, option := range options {
		words, err := st.optionWords(s, option)
		if err != nil {
			return Command{}, err
		}
		line = append(line, words...)
	}
	line = append(line, host.SearchFor(slices.Concat(st.copts, appended))...)
	if s.HIPInclude != "" {
		line = append(line, "-isystem", s.HIPInclude)
	}
	return Command{Args: slices.Concat(line, silencedWarnings[:], appended), Unset: compiler.Overriding()}, nil
}

// passFlags returns the options that select host code, device code or both.
func (st step) passFlags(s *Settings) []string {
	flags := []string{"-x", "hip"}
	switch st.pass {
	case hostcc.Device:
		flags = append(flags, "--cuda-device-only", "--no-gpu-bundle-output")
	case hostcc.Host:
		flags = append(flags, "--cuda-host-only")
	case hostcc.Both:
	}
	if s.clangIsAtLeast(firstCUID) { // clang would write the sandbox's path into debug information
		flags = append(flags, "-fdebug-compilation-dir=.")
	}
	return flags
}

// withSourceFlags adds the options that tie a source's host code to its device code: its -cuid and its bundle.
func (st step) withSourceFlags(s *Settings, cmd Command) Command {
	cmd.Args = slices.Clone(cmd.Args)
	if s.clangIsAtLeast(firstCUID) {
		if cmd.Args = append(cmd.Args, cuidFlag(st.unit)); st.pass == hostcc.Host {
			cmd.Args = append(cmd.Args, "-Xclang", cuidFlag(st.unit)) // up to clang 19, a host-only compile drops the driver's option
		}
	}
	binary := st.bundle
	if st.hasPlaceholder { // the placeholder can be replaced only in an ELF object, and not in LTO bitcode
		cmd.Args, cmd.Stdin, binary = append(cmd.Args, "-fno-lto"), codeobject.BundlePlaceholder, "/proc/self/fd/0"
	}
	if binary != "" {
		cmd.Args = append(cmd.Args, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", binary)
	}
	return cmd
}

// cuidFlag returns the -cuid, which clang appends to the names of a source's static kernels. Clang would derive it
// from the command line and the source's real path, which differ between steps and between checkouts.
func cuidFlag(unit string) string {
	sum := sha256.Sum256([]byte(unit))
	return "-cuid=" + hex.EncodeToString(sum[:8])
}

// forPass marks a rule's options as meant for one pass or both, and drops those that clang must not get.
func forPass(pass hostcc.Pass, words []string) []hostcc.Option {
	var options []hostcc.Option
	for _, a := range parseArguments(words) {
		switch dialect, isDialect := a.dialect(); {
		case a.isDriverOption() || slices.Contains(gccOnly[:], a[0]) || isDialect && !strings.Contains(dialect, "++"):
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

// optionWords returns an option as this step must pass it, if at all. When one call of clang compiles host and
// device code, an option for only one of them needs -Xarch_host or -Xarch_device, which take a single word.
func (st step) optionWords(s *Settings, option hostcc.Option) ([]string, error) {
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
	} else if name == "-mllvm" || name == "-Xoffload-linker" { // LLVM accepts these in both passes
		return option.Words, nil
	}
	return nil, fmt.Errorf("this clang cannot give %q to the %s pass alone when it compiles all targets in one call\n  fix: move it to copts, or leave split at True",
		strings.Join(option.Words, " "), option.Pass)
}
