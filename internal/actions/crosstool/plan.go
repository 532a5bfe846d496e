package crosstool

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/tables/clangopt"
	"rules_rocm/internal/tables/envvar"
)

// Plan turns a compiler's arguments, with no response files left in them, into the one command to run.
// The manual lists every change that it makes.
func Plan(s *toolkit.Settings, options clangopt.List, getenv toolkit.Getenv) (process.Command, error) {
	if IsHIP(options) || linksDeviceCode(options) {
		return planClang(s, options, getenv)
	}
	program, isClang := s.Host, s.HostIsClang
	if other := otherHostCompiler(s, getenv); other != "" {
		program, isClang = other, strings.Contains(path.Base(other), "clang")
	}
	if program == "" {
		return process.Command{}, errors.New("there is no host compiler: install g++, or set " + string(envvar.GCCPath))
	}
	kept := slices.DeleteFunc(slices.Clone(options), func(option clangopt.Option) bool {
		isForHIP := option.Has(clangopt.NamesTargets|clangopt.RemovesTargets) || option.Name == "-x" && namesHIP(option.Value)
		return isForHIP || option.Has(clangopt.Ours) || isClang && option.Has(clangopt.GCCOnly)
	})
	cmd := s.Command(append([]string{program}, kept.Words()...)...)
	cmd.Unset = nil
	return cmd, nil
}

// otherHostCompiler returns the host compiler that the action names, unless that is the configured one.
func otherHostCompiler(s *toolkit.Settings, getenv toolkit.Getenv) string {
	if other := getenv(envvar.HostCompiler); other != s.Host {
		return other
	}
	return ""
}

// quietFlags keep clang quiet about options that are meant for gcc, or for the link. A C++ toolchain gives both compilers the same.
var quietFlags = []string{"-Wno-unknown-warning-option", "-Wno-unused-command-line-argument", "-Wno-ignored-optimization-argument"}

// planClang is a HIP compile, a link of relocatable device code, or both. The defaults come first,
// so that the user's flags override them.
func planClang(s *toolkit.Settings, options clangopt.List, getenv toolkit.Getenv) (process.Command, error) {
	if s.DeviceCompileError != "" {
		return process.Command{}, errors.New(s.DeviceCompileError)
	}
	appended, err := appendedFlags(s, options, getenv)
	if err != nil {
		return process.Command{}, err
	}
	all := slices.Concat(options, appended)
	targets, targetFlags, err := s.ChooseTargets(all, getenv(envvar.ActionTargets))
	if err != nil {
		return process.Command{}, err
	}
	line := slices.Concat([]string{s.Clang}, s.InstallFlags(targets), quietFlags)
	if otherHostCompiler(s, getenv) == "" {
		line = append(line, hostCompilerFlags(s, all)...)
	}
	line = slices.Concat(line, targetFlags, olderLinkFlags(s, options))

	converted, reread := forClang(s.Loadable(options))
	switch {
	case IsHIP(options):
		line = slices.Concat(line, compileDefaults(s, options), s.WithOwnHeadersLast(clangopt.Parse(converted)))
	case options.Contains("--hip-link"):
		line = append(line, converted...)
	default:
		line = slices.Concat(line, []string{"--hip-link"}, converted)
	}
	if links(options) {
		line = append(line, runtimeFlags(s, options)...)
	}
	gathering, depfile := gatherDependencies(options)
	cmd := s.Command(slices.Concat(line, gathering, appended.Words())...)
	cmd.Stdout, cmd.Reread = depfile, reread
	return cmd, nil
}

// forClang returns what clang gets for the user's arguments, and the file descriptors among its sources.
func forClang(options clangopt.List) (words []string, descriptors []int) {
	isLink, isCompile := links(options), IsHIP(options)
	if !isLink { // -x counts only before a source, and TensorFlow's rules put it anywhere
		words = []string{"-x", "hip"}
	}
	for _, option := range options {
		fd, isDescriptor := descriptorOf(option)
		if isDescriptor && isCompile {
			descriptors = append(descriptors, fd)
		}
		switch {
		case option.Has(clangopt.Ours|clangopt.GCCOnly) || option.IsCStandard() || option.Name == "-x" && !isLink:
		case option.Name == "-x" && namesHIP(option.Value):
			words = append(words, "-x", "hip")
		case option.Name == "--genco":
			words = append(words, "--cuda-device-only", "-c")
		case option.Has(clangopt.Hardening):
			word, _ := option.AsOneWord()
			words = append(words, clangopt.ForOnePass+"host", word)
		case isDescriptor && isCompile && option.Value == "-":
			// Each pass must open it anew. For "-", quoted includes are looked for in the working directory.
			words = append(words, "-iquote", ".", "/dev/stdin")
		default:
			words = append(words, toolkit.Respelled(option)...)
		}
	}
	return words, descriptors
}

// appendedFlags returns the flags of those of hipcc's variables that apply to a command line.
func appendedFlags(s *toolkit.Settings, options clangopt.List, getenv toolkit.Getenv) (clangopt.List, error) {
	var forCompile, forLink clangopt.List
	var compileErr, linkErr error
	if IsHIP(options) {
		forCompile, compileErr = s.AppendedToCompile(getenv)
	}
	if links(options) {
		forLink, linkErr = s.AppendedToLink(getenv)
	}
	return append(forCompile, forLink...), errors.Join(compileErr, linkErr)
}

// hostCompilerFlags make clang's code link with the host compiler's: they give it that compiler's mangling, and its C++
// library unless the user chooses one.
func hostCompilerFlags(s *toolkit.Settings, options clangopt.List) []string {
	if options.Contains("-r") || options.ChoosesCXXLibrary() {
		return s.Mangling
	}
	return slices.Concat(s.CXXLibrary, s.Mangling)
}

// compileDefaults are what TensorFlow's kernels have always been compiled with.
func compileDefaults(s *toolkit.Settings, options clangopt.List) []string {
	flags := []string{"-fPIC", "-fcuda-flush-denormals-to-zero"}
	if !strings.Contains(options.Last("-std"), "++") {
		flags = append(flags, "-std=c++17")
	}
	if !options.Has(clangopt.NoRuntimeHeader) {
		flags = append(flags, "-include", "hip/hip_runtime.h")
	}
	// Only under Bazel is the output's path unique in a program.
	output := options.Last("-o")
	if strings.HasPrefix(output, "bazel-out/") && s.ClangIsAtLeast(toolkit.FirstCUID) && options.Last("-cuid=") == "" {
		flags = append(flags, toolkit.CUIDFlag(output))
	}
	if options.Last("-fsanitize=") != "" { // the C++ around it has the same options, and most GPU targets warn that they ignore this one
		flags = append(flags, "-Wno-error=option-ignored")
	}
	return flags
}

// runtimeFlags link the install's HIP, which clang would look for only in lib.
func runtimeFlags(s *toolkit.Settings, options clangopt.List) []string {
	var flags []string
	if s.ClangIsAtLeast(toolkit.FirstNoHIPRT) {
		flags = append(flags, "-no-hip-rt")
	}
	if len(s.Runtime) == 0 || options.Contains("-r", "-no-hip-rt") || slices.Contains(options.Operands(), s.Runtime[0]) {
		return flags
	}
	return slices.Concat(flags, []string{"-Xlinker"}, s.Runtime) // -Xlinker keeps it from being read as a source
}

// gatherDependencies returns flags, and a file for stdout, that give a dependency file with the headers of every pass.
// Otherwise an edit of a header that only device code includes would rebuild nothing.
func gatherDependencies(options clangopt.List) (flags []string, depfile string) {
	depfile, output := options.Last("-MF"), options.Last("-o")
	isFile := func(name string) bool { return name != "" && name != "-" }
	compiles := options.Contains("-c", "-S") && !options.Contains("-E")
	if !options.Contains("-MD", "-MMD") || !compiles || !isFile(depfile) || !isFile(output) {
		return nil, ""
	}
	return toolkit.DependencyFlags(cmp.Or(options.Last("-MT"), output), options.Contains("-MD")), depfile
}
