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
	// Major is its major version, and Triple its default target; either is zero if it did not say.
	Major  int
	Triple string
	// ResourceDir holds its own headers.
	ResourceDir string
	// DevicePass are the options that make it read a source as device code.
	DevicePass []string
	// DeviceLibrary is one of the bitcode files, or "". Code with another size of wchar_t cannot link it.
	DeviceLibrary string
}

// A sorter is a call of Sort in the making.
type sorter struct {
	toolchain Toolchain
	answer    Answer
	clang     Clang
	Options
	refusals, warnings []string
}

// Sort returns the options for clang, and warnings for the user. What cannot be honoured is an error.
func Sort(t Toolchain, clang Clang) (Options, []string, error) {
	answer, err := t.Ask()
	if err != nil {
		return Options{}, nil, err
	}
	s := &sorter{toolchain: t, answer: answer, clang: clang}
	s.chooseTarget()
	for _, step := range []func() error{s.sortOptions, s.matchLayout, s.matchMacros} {
		if len(s.refusals) == 0 && err == nil {
			err = step()
		}
	}
	if len(s.refusals) > 0 {
		err = fmt.Errorf("%s cannot compile HIP's host code as the C++ toolchain (%s) compiles C++:\n  %s\n"+
			"  fix: take the option out of --copt, --cxxopt or the toolchain's features for HIP targets, or use a ROCm whose clang has it",
			clang.Command[0], answer.Banner, strings.Join(s.refusals, "\n  "))
	}
	return s.Options, s.warnings, err
}

// chooseTarget passes over a difference in the vendor, which changes no code.
func (s *sorter) chooseTarget() {
	ends := func(triple string) [2]string {
		parts := strings.Split(triple, "-")
		return [2]string{parts[0], strings.Replace(parts[len(parts)-1], "linux", "gnu", 1)}
	}
	if ends(s.answer.Triple) != ends(s.clang.Triple) {
		s.Target = []string{"--target=" + s.answer.Triple}
		s.clang.Command = slices.Concat(s.clang.Command, s.Target)
	}
}

func (s *sorter) passOptions(pass Pass) []string {
	if pass == Device {
		return s.clang.DevicePass
	}
	return []string{"-x", "c++"}
}

// complaints asks one pass about some options, and returns its complaint about each that it refuses
// or warns of. Usually it takes them all at once; if not, they are halved until the cause is alone.
func (s *sorter) complaints(pass Pass, accepted []string, asked []*Option) map[*Option]error {
	found := map[*Option]error{}
	var ask func([]*Option)
	ask = func(options []*Option) {
		line := slices.Clone(accepted)
		for _, option := range options {
			line = append(line, option.Words...)
		}
		strict := []string{"-Werror", "-Wno-unused-command-line-argument", "-fsyntax-only"}
		if pass == Device && s.clang.DeviceLibrary != "" {
			strict = append(strict[:2], "-Xclang", "-mlink-builtin-bitcode", "-Xclang", s.clang.DeviceLibrary, "-emit-llvm", "-S", "-o", "-")
		}
		switch _, _, err := s.clang.run("", slices.Concat(line, strict, s.passOptions(pass))...); {
		case err == nil:
			accepted = line
		case len(options) == 1:
			found[options[0]] = err
		default:
			ask(options[:len(options)/2])
			ask(options[len(options)/2:])
		}
	}
	if len(asked) > 0 {
		ask(asked)
	}
	return found
}

func (s *sorter) sortOptions() error {
	if _, _, err := s.clang.run("", "-fsyntax-only", "-x", "c++"); err != nil {
		return fmt.Errorf("%s cannot compile host code for %s, the C++ toolchain's target: %w", s.clang.Command[0], s.answer.Triple, err)
	}
	options, kinds := s.candidates()
	for _, pass := range []Pass{Host, Device} {
		var asked []*Option
		for _, option := range options {
			if k := kinds[option]; option.Words != nil && k != preprocessor && k != forcedInclude && (pass == Host || option.Pass == Both) {
				asked = append(asked, option)
			}
		}
		complaints := s.complaints(pass, nil, asked)
		for _, option := range asked {
			if err := complaints[option]; err != nil {
				s.refused(option, kinds[option], pass, err)
			}
		}
	}
	for _, option := range options {
		if option.Words != nil || option.Slot != "" {
			s.List = append(s.List, *option)
		}
	}
	return nil
}

func (s *sorter) refused(option *Option, k kind, pass Pass, err error) {
	isLevel := strings.HasPrefix(option.Words[0], "-O") // clang takes them all, but calls -Ofast deprecated
	switch {
	case isLevel:
	case k == essential || k == essentialForHost && pass == Host:
		s.refusals = append(s.refusals, fmt.Sprintf("%s, in the %s pass: %v", strings.Join(option.Words, " "), pass, err))
		option.Words = nil
	case pass == Device:
		option.Pass = Host
	default:
		s.Unknown, option.Words = append(s.Unknown, strings.Join(option.Words, " ")), nil
	}
}

// candidates returns the options as the table alone sorts them, and the kind of each.
func (s *sorter) candidates() ([]*Option, map[*Option]kind) {
	var options []*Option
	kinds := map[*Option]kind{}
	add := func(k kind, option Option) {
		options = append(options, &option)
		kinds[&option] = k
	}
	add(essential, Option{Words: []string{s.answer.macros.dialect()}})
	var plainDirs, uninstrumented []string
	for _, a := range s.toolchain.Arguments {
		switch k := classify(a).kind; {
		case slotOf(a) != "":
			add(preprocessor, Option{Slot: slotOf(a)})
		case k == dropped || k == replaced:
		case k == systemDir:
			// One that the compiler passed over is not among this action's inputs. It may be among a compile's.
			if !slices.ContainsFunc(s.answer.Includes, func(dir string) bool { return path.Clean(dir) == path.Clean(inExecRoot(value(a))) }) {
				add(preprocessor, Option{Words: a})
			}
		case k == instrumentation && !s.sharesRuntime(a[0]):
			uninstrumented = append(uninstrumented, a[0])
		case k == hostTuning || k == instrumentation || k == essentialForHost && !strings.HasPrefix(a[0], "-m"):
			add(k, Option{Words: a, Pass: Host})
		default: // the device pass takes the host's CPU from -march, and so its macros
			if add(k, Option{Words: a}); strings.HasPrefix(a[0], "-I") {
				plainDirs = append(plainDirs, path.Clean(value(a)))
			}
		}
	}
	if !s.answer.IsClang {
		for _, option := range gccSanitizerOptions(s.toolchain.Arguments) {
			add(hostTuning, option)
		}
	}
	s.Search = searchOptions(s.answer.Includes, plainDirs, s.clang.ResourceDir+"/include")
	if uninstrumented != nil {
		s.warnings = append(s.warnings, fmt.Sprintf("HIP sources get no coverage or profile (%s): they are compiled by clang %d, which cannot share that data with %s\n"+
			"  fix: use a C++ toolchain of clang %[2]d", strings.Join(uninstrumented, " "), s.clang.Major, s.answer.Banner))
	}
	return options, kinds
}

// sharesRuntime reports whether clang's instrumentation works with the library that the toolchain
// links. gcov's calls are the same in every clang, while LLVM's own format changes with the release.
func (s *sorter) sharesRuntime(option string) bool {
	isGcov := option == "--coverage" || option == "-fprofile-arcs" || option == "-ftest-coverage"
	return s.answer.IsClang && (isGcov || s.answer.Major() == s.clang.Major)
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

// question returns a pass's options without those that read or write a file of the real compile.
func (s *sorter) question(pass Pass) []string {
	return append(wordsFor(pass, slices.DeleteFunc(slices.Clone(s.List), func(option Option) bool {
		return option.Slot != "" || classify(option.Words).kind == forcedInclude || classify(option.Words).kind == instrumentation
	})), s.Search...)
}

// insert adds options where a target's own can still override them.
func (s *sorter) insert(options []Option) {
	i := slices.IndexFunc(s.List, func(option Option) bool { return option.Slot != "" })
	if i < 0 {
		i = len(s.List)
	}
	s.List = slices.Insert(s.List, i, options...)
}

func (s *sorter) matchLayout() error {
	want, err := s.toolchain.measure(s.toolchain.questionOptions())
	if err != nil {
		return err
	}
	got, err := s.clang.measure(s.question(Host))
	if corrections := got.corrections(want); err == nil && corrections != nil {
		s.insert(corrections)
		got, err = s.clang.measure(s.question(Host))
	}
	if err == nil {
		s.refusals = got.differences(want)
	}
	return err
}

func (s *sorter) macrosOf(pass Pass) (macros, error) {
	text, _, err := s.clang.run("", slices.Concat(s.question(pass), []string{"-w", "-E", "-dD"}, s.passOptions(pass))...)
	if err != nil {
		return nil, fmt.Errorf("%s fails in the %s pass with the C++ toolchain's options: %w", s.clang.Command[0], pass, err)
	}
	return parseMacros(text), nil
}

func (s *sorter) matchMacros() error {
	inHost, err := s.macrosOf(Host)
	if err != nil {
		return err
	}
	s.insert(s.answer.macros.missingFrom(inHost, Both, abiMacros[:]))
	inDevice, err := s.macrosOf(Device)
	if err == nil {
		s.insert(inHost.missingFrom(inDevice, Device, slices.Concat(abiMacros[:], hostPassMacros[:])))
	}
	return err
}
