package hostcc

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Clang is the compiler of HIP sources.
type Clang struct {
	Compiler
	// Major is its major version, and Triple its default target. Either is zero if unknown.
	Major  int
	Triple string
	// ResourceDir is its resource directory, with the built-in headers.
	ResourceDir string
	// DevicePass are the options that make it read a source as device code.
	DevicePass []string
	// DeviceLibrary is one of the bitcode files, or "". Code with another size of wchar_t cannot link it.
	DeviceLibrary string
}

// A translation holds the state of one call of Translate.
type translation struct {
	toolchain Toolchain
	probed    ProbeResult
	clang     Clang
	Options
	refusals, warnings []string
}

// Translate returns the options for clang, and warnings for the user. It fails if clang cannot honour an
// option that changes the program's meaning.
func Translate(toolchain Toolchain, clang Clang) (Options, []string, error) {
	probed, err := toolchain.Probe()
	if err != nil {
		return Options{}, nil, err
	}
	t := &translation{toolchain: toolchain, probed: probed, clang: clang}
	t.chooseTarget()
	for _, step := range []func() error{t.assignPasses, t.matchLayout, t.matchMacros} {
		if len(t.refusals) == 0 && err == nil {
			err = step()
		}
	}
	if len(t.refusals) > 0 {
		err = fmt.Errorf("%s cannot compile HIP's host code as the C++ toolchain (%s) compiles C++:\n  %s\n"+
			"  fix: take the option out of --copt, --cxxopt or the toolchain's features for HIP targets, or use a ROCm whose clang has it",
			clang.Command[0], probed.Banner, strings.Join(t.refusals, "\n  "))
	}
	return t.Options, t.warnings, err
}

// chooseTarget adds --target if the toolchain's triple is not clang's. The vendor field changes no code, and is ignored.
func (t *translation) chooseTarget() {
	archAndEnvironment := func(triple string) [2]string {
		parts := strings.Split(triple, "-")
		return [2]string{parts[0], strings.Replace(parts[len(parts)-1], "linux", "gnu", 1)}
	}
	if archAndEnvironment(t.probed.Triple) != archAndEnvironment(t.clang.Triple) {
		t.Target = []string{"--target=" + t.probed.Triple}
		t.clang.Command = slices.Concat(t.clang.Command, t.Target)
	}
}

func (t *translation) passOptions(pass Pass) []string {
	if pass == Device {
		return t.clang.DevicePass
	}
	return []string{"-x", "c++"}
}

// rejections runs one of clang's passes with some options, and returns the diagnostic for each that it refuses
// or warns about. Usually one run accepts them all. Otherwise the options are bisected.
func (t *translation) rejections(pass Pass, tried []*Option) map[*Option]error {
	found := map[*Option]error{}
	var accepted []string
	var try func([]*Option)
	try = func(options []*Option) {
		line := slices.Clone(accepted)
		for _, option := range options {
			line = append(line, option.Words...)
		}
		strict := []string{"-Werror", "-Wno-unused-command-line-argument", "-fsyntax-only"}
		if pass == Device && t.clang.DeviceLibrary != "" {
			strict = append(strict[:2], "-Xclang", "-mlink-builtin-bitcode", "-Xclang", t.clang.DeviceLibrary, "-emit-llvm", "-S", "-o", "-")
		}
		switch _, _, err := t.clang.run("", slices.Concat(line, strict, t.passOptions(pass))...); {
		case err == nil:
			accepted = line
		case len(options) == 1:
			found[options[0]] = err
		default:
			try(options[:len(options)/2])
			try(options[len(options)/2:])
		}
	}
	if len(tried) > 0 {
		try(tried)
	}
	return found
}

// assignPasses decides which of clang's passes get each option.
func (t *translation) assignPasses() error {
	options, kinds := t.candidates()
	for _, pass := range []Pass{Host, Device} {
		var tried []*Option
		for _, option := range options {
			if k := kinds[option]; option.Words != nil && k != preprocessor && k != forcedInclude && (pass == Host || option.Pass == Both) {
				tried = append(tried, option)
			}
		}
		rejections := t.rejections(pass, tried)
		if pass == Host && len(rejections) == len(tried) { // the cause may be the target, and no option
			if _, _, err := t.clang.run("", "-fsyntax-only", "-x", "c++"); err != nil {
				return fmt.Errorf("%s cannot compile host code for %s, the C++ toolchain's target: %w", t.clang.Command[0], t.probed.Triple, err)
			}
		}
		for _, option := range tried {
			if err := rejections[option]; err != nil {
				t.handleRejection(option, kinds[option], pass, err)
			}
		}
	}
	for _, option := range options {
		if option.Words != nil || option.Slot != "" {
			t.Ordered = append(t.Ordered, *option)
		}
	}
	return nil
}

// handleRejection drops an option that clang rejected, keeps it to the host pass, or records it as a reason to fail.
func (t *translation) handleRejection(option *Option, k kind, pass Pass, err error) {
	isLevel := strings.HasPrefix(option.Words[0], "-O") // clang takes them all, but calls -Ofast deprecated
	switch {
	case isLevel:
	case k == essential || k == essentialForHost && pass == Host:
		t.refusals = append(t.refusals, fmt.Sprintf("%s, in the %s pass: %v", strings.Join(option.Words, " "), pass, err))
		option.Words = nil
	case pass == Device:
		option.Pass = Host
	default:
		t.Unknown, option.Words = append(t.Unknown, strings.Join(option.Words, " ")), nil
	}
}

// candidates returns the options and their kinds according to the table, before clang has been run.
func (t *translation) candidates() ([]*Option, map[*Option]kind) {
	var options []*Option
	kinds := map[*Option]kind{}
	add := func(k kind, option Option) {
		options = append(options, &option)
		kinds[&option] = k
	}
	add(essential, Option{Words: []string{t.probed.macros.dialect()}})
	var plainDirs, uninstrumented []string
	for _, a := range t.toolchain.Arguments {
		switch k := classify(a).kind; {
		case slotOf(a) != "":
			add(preprocessor, Option{Slot: slotOf(a)})
		case k == dropped || k == replaced:
		case k == systemDir:
			// The compiler omits a directory that is missing from this action's sandbox, but a compile may have it.
			if !slices.ContainsFunc(t.probed.Includes, func(dir string) bool { return path.Clean(dir) == path.Clean(relativeToExecRoot(value(a))) }) {
				add(preprocessor, Option{Words: a})
			}
		case k == instrumentation && !t.sharesRuntime(a[0]):
			uninstrumented = append(uninstrumented, a[0])
		case k == hostTuning || k == instrumentation || k == essentialForHost && !strings.HasPrefix(a[0], "-m"):
			add(k, Option{Words: a, Pass: Host})
		default: // the device pass takes the host's CPU from -march, and so its macros
			if add(k, Option{Words: a}); strings.HasPrefix(a[0], "-I") {
				plainDirs = append(plainDirs, path.Clean(value(a)))
			}
		}
	}
	if !t.probed.IsClang {
		for _, option := range gccSanitizerOptions(t.toolchain.Arguments) {
			add(hostTuning, option)
		}
	}
	t.Search = searchOptions(t.probed.Includes, plainDirs, t.clang.ResourceDir+"/include")
	if uninstrumented != nil {
		t.warnings = append(t.warnings, fmt.Sprintf("HIP sources get no coverage or profile (%s): they are compiled by clang %d, which cannot share that data with %s\n"+
			"  fix: use a C++ toolchain of clang %[2]d", strings.Join(uninstrumented, " "), t.clang.Major, t.probed.Banner))
	}
	return options, kinds
}

// sharesRuntime reports whether clang's instrumentation works with the library that the toolchain
// links. gcov's calls are the same in every clang, while LLVM's own format changes with the release.
func (t *translation) sharesRuntime(option string) bool {
	isGcov := option == "--coverage" || option == "-fprofile-arcs" || option == "-ftest-coverage"
	return t.probed.IsClang && (isGcov || t.probed.Major() == t.clang.Major)
}

// gccSanitizerOptions keeps clang from calling what gcc's sanitizer libraries lack.
func gccSanitizerOptions(arguments [][]string) []Option {
	var options []Option
	uses := func(name string) bool {
		return slices.ContainsFunc(arguments, func(a []string) bool {
			list, ok := strings.CutPrefix(a[0], "-fsanitize=")
			return ok && slices.Contains(strings.Split(list, ","), name)
		})
	}
	if uses("undefined") {
		options = append(options, Option{Words: []string{"-fno-sanitize=function"}, Pass: Host})
	}
	if uses("thread") {
		options = append(options, Option{Words: []string{"-mllvm", "-tsan-instrument-memintrinsics=0"}, Pass: Host})
	}
	return options
}

// probeOptions returns a pass's options without those that read or write a file of the real compile.
func (t *translation) probeOptions(pass Pass) []string {
	return append(wordsFor(pass, slices.DeleteFunc(slices.Clone(t.Ordered), func(option Option) bool {
		return option.Slot != "" || classify(option.Words).kind == forcedInclude || classify(option.Words).kind == instrumentation
	})), t.Search...)
}

// insert adds options where a target's own can still override them.
func (t *translation) insert(options []Option) {
	i := slices.IndexFunc(t.Ordered, func(option Option) bool { return option.Slot != "" })
	if i < 0 {
		i = len(t.Ordered)
	}
	t.Ordered = slices.Insert(t.Ordered, i, options...)
}

// matchLayout adds the options that make clang lay types out as the toolchain does, and records what still differs.
func (t *translation) matchLayout() error {
	want, err := t.toolchain.measure(t.toolchain.probeOptions())
	if err != nil {
		return err
	}
	got, err := t.clang.measure(t.probeOptions(Host))
	if corrections := got.corrections(want); err == nil && corrections != nil {
		t.insert(corrections)
		got, err = t.clang.measure(t.probeOptions(Host))
	}
	if err == nil {
		t.refusals = got.differences(want)
	}
	return err
}

func (t *translation) macrosOf(pass Pass) (macros, error) {
	text, _, err := t.clang.run("", slices.Concat(t.probeOptions(pass), []string{"-w", "-E", "-dD"}, t.passOptions(pass))...)
	if err != nil {
		return nil, fmt.Errorf("%s fails in the %s pass with the C++ toolchain's options: %w", t.clang.Command[0], pass, err)
	}
	return parseMacros(text), nil
}

// matchMacros gives both passes the toolchain's ABI macros, and the device pass the host's CPU macros.
func (t *translation) matchMacros() error {
	inHost, err := t.macrosOf(Host)
	if err != nil {
		return err
	}
	t.insert(t.probed.macros.missingFrom(inHost, Both, abiMacros[:]))
	inDevice, err := t.macrosOf(Device)
	if err == nil {
		t.insert(inHost.missingFrom(inDevice, Device, slices.Concat(abiMacros[:], hostPassMacros[:])))
	}
	return err
}
