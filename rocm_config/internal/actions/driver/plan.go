package driver

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/rocm_config/internal/facts/compiler"
	"rules_rocm/rocm_config/internal/format/words"
	"rules_rocm/rocm_config/internal/tables/envvar"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// Command is a program to run.
type Command struct {
	Args []string
	// Unset are variables that it must not see.
	Unset []envvar.Name
	Stdin string
	// Stdout is a file to send its output to, or "".
	Stdout string
	// Reread are file descriptors that hold a source, which each of clang's passes must read from its start.
	Reread []int
}

// Getenv returns a variable of the action.
type Getenv func(envvar.Name) string

// Plan turns a compiler's arguments, with no param files left in them, into the one command to run.
func Plan(s *Settings, args []string, getenv Getenv) (Command, error) {
	all := parseArguments(args)
	if all.isHIP() || all.links() && (all.has("--hip-link") || all.enabled("-fgpu-rdc", "-fno-gpu-rdc")) {
		return planClang(s, all, getenv)
	}
	program, isClang := s.Host, s.HostIsClang
	if other := getenv(envvar.HostCompiler); other != "" && other != program {
		program, isClang = other, strings.Contains(path.Base(other), "clang")
	}
	if program == "" {
		return Command{}, errors.New("there is no host compiler: install g++, or set " + string(envvar.GCCPath))
	}
	line := append(make([]string, 0, len(args)+1), program)
	for _, a := range all {
		line = append(line, a.forHost(isClang)...)
	}
	return Command{Args: line}, nil
}

// planClang is a HIP compile, a link of relocatable device code, or both. The defaults come first,
// so that the user's flags override them.
func planClang(s *Settings, args arguments, getenv Getenv) (Command, error) {
	if s.DeviceCompileError != "" {
		return Command{}, errors.New(s.DeviceCompileError)
	}
	compiles, links := args.isHIP(), args.links()
	appended, err := appendedFlags(s, compiles, links, getenv)
	if err != nil {
		return Command{}, err
	}
	targets, targetFlags, err := chooseTargets(s, slices.Concat(args, parseArguments(appended)), getenv(envvar.ActionTargets))
	if err != nil {
		return Command{}, err
	}
	line := slices.Concat([]string{s.Clang}, installFlags(s, targets), libraryFlags(s, slices.Concat(args, parseArguments(appended)), getenv), targetFlags)
	if compiles {
		line = append(line, compileDefaults(s, args)...)
	} else if !args.has("--hip-link") {
		line = append(line, "--hip-link")
	}
	if !links { // -x counts only before a source, and TensorFlow's rules put it anywhere
		line = append(line, "-x", "hip")
	}
	var reread []int
	for _, a := range args {
		if fd, ok := a.descriptor(); ok && compiles {
			reread, line = append(reread, fd), append(line, a.asFile()...)
		} else if _, isLanguage := a.value("-x"); links || !isLanguage {
			line = append(line, a.forClang()...)
		}
	}
	if compiles && s.HIPInclude != "" { // clang itself would put it after /usr/include, where another HIP may be
		line = append(line, "-isystem", s.HIPInclude)
	}
	if links {
		line = append(line, runtimeFlags(s, args)...)
	}
	gathering, depfile := gatherDependencies(args)
	return Command{Args: slices.Concat(line, gathering, appended), Unset: compiler.Overriding(), Stdout: depfile, Reread: reread}, nil
}

// gatherDependencies returns flags, and a file for stdout, that give a complete dependency file. The one that
// clang writes lists only what the host pass read, so an edit of a header that only device code includes would
// rebuild nothing. Here each pass prints its rule, and they follow each other in the file.
func gatherDependencies(args arguments) (flags []string, depfile string) {
	depfile, output := args.last("-MF"), args.last("-o")
	if !args.has("-MD", "-MMD") || !args.has("-c", "-S") || args.has("-E") || depfile == "" || depfile == "-" || output == "" || output == "-" {
		return nil, ""
	}
	return dependencyFlags(cmp.Or(args.last("-MT"), output), args.has("-MD")), depfile
}

// dependencyFlags have each pass print a rule for make, with all the headers that it read.
func dependencyFlags(target string, systemHeaders bool) []string {
	options := []string{"-dependency-file", "-", "-MT", target}
	if systemHeaders {
		options = append(options, "-sys-header-deps")
	}
	var flags []string
	for _, option := range options {
		flags = append(flags, "-Xpreprocessor", option)
	}
	return flags
}

// installFlags tie clang to the install, and keep it quiet about flags that are meant for gcc or
// for another step.
func installFlags(s *Settings, targets []gfx.Target) []string {
	flags := []string{
		"--rocm-path=" + s.HIPPrefix, "--rocm-device-lib-path=" + s.Bitcode, "--hip-version=" + s.HIPVersion,
		"-no-canonical-prefixes", "-Wno-unknown-warning-option", "-Wno-unused-command-line-argument", "-Wno-ignored-optimization-argument",
	}
	if s.Sysroot != "" {
		flags = append(flags, "--sysroot="+s.Sysroot)
	}
	codeObject := s.CodeObject
	if slices.ContainsFunc(targets, gfx.Target.IsGeneric) {
		codeObject = gfx.GenericCodeObject
	}
	if codeObject != 0 {
		flags = append(flags, "-mcode-object-version="+strconv.Itoa(codeObject))
	}
	return flags
}

// libraryFlags keep a second C++ library out of the program, unless the user chooses one, or another host compiler.
func libraryFlags(s *Settings, args arguments, getenv Getenv) []string {
	other := getenv(envvar.HostCompiler)
	if other != "" && other != s.Host || args.has("-r") || compiler.ChoosesCXXLibrary(args.words()) {
		return nil
	}
	return s.CXXLibrary
}

// compileDefaults are what TensorFlow's kernels have always been compiled with.
func compileDefaults(s *Settings, args arguments) []string {
	flags := []string{"-fPIC", "-fcuda-flush-denormals-to-zero"}
	if !strings.Contains(args.lastDialect(), "++") {
		flags = append(flags, "-std=c++17")
	}
	if !args.has(optionNoInclude, "-nogpuinc", "-nocudainc") {
		flags = append(flags, "-include", "hip/hip_runtime.h")
	}
	if output := args.last("-o"); strings.HasPrefix(output, "bazel-out/") && s.clangIsAtLeast(firstCUID) && args.last("-cuid=") == "" {
		flags = append(flags, cuidFlag(output)) // only under Bazel is the output's path unique in a program
	}
	if args.last("-fsanitize=") != "" { // most GPU targets ignore it, and say so, which -Werror makes an error
		flags = append(flags, "-Wno-option-ignored")
	}
	return flags
}

// runtimeFlags link the install's HIP, which clang would look for only in lib.
func runtimeFlags(s *Settings, args arguments) []string {
	var flags []string
	if s.clangIsAtLeast(firstNoHIPRT) {
		flags = append(flags, "-no-hip-rt")
	}
	if len(s.Runtime) == 0 || args.has("-r", "-no-hip-rt") || slices.Contains(args.operands(), s.Runtime[0]) {
		return flags
	}
	return slices.Concat(flags, []string{"-Xlinker"}, s.Runtime) // -Xlinker keeps it from being read as a source
}

// appendedFlags returns the flags of hipcc's variables: as configured, then as the action has them.
func appendedFlags(s *Settings, compiles, links bool, getenv Getenv) ([]string, error) {
	var all []string
	for _, source := range []struct {
		applies    bool
		configured []string
		name       envvar.Name
		value      string
	}{
		{compiles, s.CompileAppend, envvar.CompileAppend, getenv(envvar.CompileAppend)},
		{links, s.LinkAppend, envvar.LinkAppend, cmp.Or(getenv(envvar.LinkAppend), getenv(envvar.LinkAppendTypo))},
	} {
		if !source.applies {
			continue
		}
		flags, err := words.Split(source.value)
		if err != nil {
			return nil, fmt.Errorf("in %s, %w: quote its flags as for a shell", source.name, err)
		}
		if all = append(all, source.configured...); !slices.Equal(flags, source.configured) {
			all = append(all, flags...)
		}
	}
	var respelled []string
	for _, a := range parseArguments(all) {
		respelled = append(respelled, a.respelled()...)
	}
	return respelled, nil
}
