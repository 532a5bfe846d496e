package hostcc

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/clangopt"
)

// A candidate is an option that may become part of the translation. Its Words are nil once it is dropped.
type candidate struct {
	Option
	parsed clangopt.Option
	// isEssential is set if the build must fail when a pass refuses it, and isUntried if no pass is asked.
	isEssential, isUntried bool
}

func newCandidate(option clangopt.Option, pass Pass) *candidate {
	return &candidate{
		Option:      Option{Words: option.Words, Pass: pass},
		parsed:      option,
		isEssential: option.Has(clangopt.Essential),
		isUntried:   option.Has(clangopt.Untried | clangopt.SystemDir),
	}
}

// assignPasses decides which of clang's passes get each option.
func (t *translation) assignPasses() error {
	candidates := t.candidates()
	for _, pass := range []Pass{Host, Device} {
		tried := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool {
			return c.Words == nil || c.isUntried || pass == Device && c.Pass == Host
		})
		rejections, err := t.rejections(pass, tried)
		if err != nil {
			return err
		}
		if pass == Host && len(rejections) == len(tried) { // the cause may be the target, and no option
			if _, _, err := t.clang.run("", "-fsyntax-only", "-x", "c++"); err != nil {
				return fmt.Errorf("%s cannot compile host code for %s, the C++ toolchain's target: %w", t.clang.Args[0], t.probed.Triple, err)
			}
		}
		for _, c := range tried {
			if err := rejections[c]; err != nil {
				t.handleRejection(c, pass, err)
			}
		}
	}
	for _, c := range candidates {
		if c.Words != nil || c.Slot != "" {
			t.Ordered = append(t.Ordered, c.Option)
		}
	}
	return nil
}

// candidates returns the options as the table assigns them, before clang has been run.
func (t *translation) candidates() []*candidate {
	standard := newCandidate(clangopt.One(t.probed.macros.dialect()), Both)
	standard.isEssential = true
	candidates := []*candidate{standard}
	var plainDirs, uninstrumented []string
	for _, option := range t.toolchain.Arguments {
		// The device pass takes the host's CPU from -march, and so its macros.
		isForHost := option.Has(clangopt.HostTuning|clangopt.Instrumentation|clangopt.Hardening) ||
			option.Has(clangopt.EssentialForHost) && !strings.HasPrefix(option.Name, "-m")
		switch {
		case slotOf(option) != "":
			candidates = append(candidates, &candidate{Option: Option{Slot: slotOf(option)}})
		case option.IsOperand() || option.Has(clangopt.Dropped|clangopt.Replaced):
		case option.Has(clangopt.SystemDir) && t.isSearched(option.Value):
		case option.Has(clangopt.Instrumentation) && !t.sharesRuntime(option.Words[0]):
			uninstrumented = append(uninstrumented, option.Words[0])
		case isForHost:
			candidates = append(candidates, newCandidate(option, Host))
		default:
			candidates = append(candidates, newCandidate(option, Both))
		}
		if option.Name == "-I" {
			plainDirs = append(plainDirs, path.Clean(option.Value))
		}
	}
	if !t.probed.IsClang {
		for _, option := range gccSanitizerOptions(t.toolchain.Arguments) {
			candidates = append(candidates, newCandidate(option, Host))
		}
	}
	t.SystemDirs = systemDirs(t.probed.Includes, plainDirs, t.clang.ResourceDir+"/include")
	if uninstrumented != nil {
		cause := fmt.Errorf("HIP sources get no coverage or profile (%s): they are compiled by clang %d, which cannot share that data with %s",
			strings.Join(uninstrumented, " "), t.clang.Major, t.probed.Banner)
		t.warnings = append(t.warnings, problem.New(cause, fmt.Sprint("use a C++ toolchain of clang ", t.clang.Major)).Error())
	}
	return candidates
}

// isSearched reports whether the toolchain's compiler lists a directory. It omits one that is missing from this
// action's sandbox, though a compile may have it.
func (t *translation) isSearched(dir string) bool {
	return slices.ContainsFunc(t.probed.Includes, func(listed string) bool { return path.Clean(listed) == path.Clean(relativeToExecRoot(dir)) })
}

// rejections runs one of clang's passes with some options, and returns the diagnostic for each that it refuses
// or warns about. Usually one run accepts them all. Otherwise the options are bisected.
func (t *translation) rejections(pass Pass, tried []*candidate) (map[*candidate]error, error) {
	action := []string{"-fsyntax-only"}
	if pass == Device && t.clang.DeviceLibrary != "" {
		action = []string{"-Xclang", "-mlink-builtin-bitcode", "-Xclang", t.clang.DeviceLibrary, "-emit-llvm", "-S", "-o", "-"}
	}
	found := map[*candidate]error{}
	var accepted []string
	var try func([]*candidate) error
	try = func(candidates []*candidate) error {
		line := slices.Clone(accepted)
		for _, c := range candidates {
			line = append(line, c.Words...)
		}
		_, _, err := t.clang.run("", slices.Concat(line, []string{"-Werror", "-Wno-unused-command-line-argument"}, action, t.passOptions(pass))...)
		switch half := len(candidates) / 2; {
		case err == nil:
			accepted = line
		case !isRefusal(err):
			return err
		case half == 0:
			found[candidates[0]] = err
		default:
			return errors.Join(try(candidates[:half]), try(candidates[half:]))
		}
		return nil
	}
	if len(tried) == 0 {
		return nil, nil
	}
	return found, try(tried)
}

// handleRejection drops an option that clang rejected, keeps it to the host pass, or records it as a reason to fail.
func (t *translation) handleRejection(c *candidate, pass Pass, err error) {
	text := strings.Join(c.Words, " ")
	switch {
	case c.parsed.Name == "-O": // clang takes them all, but calls -Ofast deprecated
	case c.isEssential || c.parsed.Has(clangopt.EssentialForHost) && pass == Host:
		t.refusals = append(t.refusals, fmt.Sprintf("%s, in the %s pass: %v", text, pass, err))
		c.Words = nil
	case pass == Device:
		c.Pass = Host
	default:
		t.Unknown, c.Words = append(t.Unknown, text), nil
	}
}

// sharesRuntime reports whether clang's instrumentation works with the library that the toolchain
// links. gcov's calls are the same in every clang, while LLVM's own format changes with the release.
func (t *translation) sharesRuntime(option string) bool {
	isGcov := option == "--coverage" || option == "-fprofile-arcs" || option == "-ftest-coverage"
	return t.probed.IsClang && (isGcov || t.probed.Major() == t.clang.Major)
}

// gccSanitizerOptions keeps clang from calling what gcc's sanitizer libraries lack.
func gccSanitizerOptions(arguments clangopt.List) clangopt.List {
	sanitizers := strings.Split(strings.Join(arguments.Values("-fsanitize="), ","), ",")
	var words []string
	if slices.Contains(sanitizers, "undefined") {
		words = append(words, "-fno-sanitize=function")
	}
	if slices.Contains(sanitizers, "thread") {
		words = append(words, "-mllvm", "-tsan-instrument-memintrinsics=0")
	}
	return clangopt.Parse(words)
}
