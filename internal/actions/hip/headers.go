package hip

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/fingerprint"
	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/problem"
)

// A headerCheck does for the HIP rules what Bazel does for its own C++ rules, from the compiler's list of what it read. It
// refuses a header that the action's key does not hold, and lists the declared ones that were not read, so that editing them rebuilds nothing.
type headerCheck struct {
	declaredFile, toolchainFile, systemFingerprint, unusedFile string
	// inputs are the rule's additional_compiler_inputs. Clang may read one without listing it.
	inputs []string
}

func (c *headerCheck) declare(flags *pflag.FlagSet) {
	flags.StringVar(&c.declaredFile, "declared", "", "the list of the headers that the rule and its dependencies declare")
	flags.StringVar(&c.toolchainFile, "toolchain-files", "", "the list of the C++ toolchain's files")
	flags.StringVar(&c.systemFingerprint, "fingerprint", "", "the output of hash-system")
	flags.StringVar(&c.unusedFile, "unused", "", "the output for the action's unused_inputs_list")
	flags.StringArrayVar(&c.inputs, "extra-input", nil, "a further file that the compile may read")
}

// checkHeaders refuses the files in read that are no inputs, and lists the unused headers.
func (c *headerCheck) checkHeaders(s *toolkit.Settings, label string, sources, read []string) error {
	declared, declaredErr := readLines(c.declaredFile)
	toolchainFiles, filesErr := readLines(c.toolchainFile)
	system, systemErr := readJSON[fingerprint.Fingerprint](c.systemFingerprint)
	if err := errors.Join(declaredErr, filesErr, systemErr); err != nil {
		return err
	}
	for _, dir := range []string{s.ResourceDir, s.HIPInclude} { // the toolkit's fingerprint covers the first, and the HIP runtime's target the second
		if path.IsAbs(dir) {
			system.Directories = append(system.Directories, dir)
		}
	}
	inputs := slices.Concat(sources, toolchainFiles, c.inputs, declared)
	for i, p := range read {
		if path.IsAbs(p) && !system.Covers(p) && !s.Remote {
			read[i] = cmp.Or(inputFor(p, inputs), p)
		}
	}
	_, others := compareHeaders(inputs, read)
	var undeclared, untracked, foreign []string
	for _, p := range others {
		switch {
		case s.IsFromSystemROCm(p):
			foreign = append(foreign, p)
		case path.IsAbs(p) && !s.Remote && !system.Covers(p):
			untracked = append(untracked, p)
		case !path.IsAbs(p) && !s.IsOwnInput(p):
			undeclared = append(undeclared, p)
		}
	}
	switch {
	case foreign != nil:
		return problem.New(fmt.Errorf("%s is compiled with a downloaded toolkit, and includes headers of this machine's own ROCm, such as\n  %s", label, foreign[0]),
			"add that library to deps, as with @rocm//:rocrand, and see that the toolkit has it")
	case undeclared != nil:
		return problem.New(fmt.Errorf("%s includes headers that its rule does not declare:\n  %s", label, strings.Join(undeclared, "\n  ")),
			"add them to hdrs or srcs, or add their library to deps")
	case untracked != nil:
		return problem.New(fmt.Errorf("%s includes headers by an absolute path that is none of the C++ toolchain's, so a change of them would rebuild nothing:\n  %s",
			label, strings.Join(untracked, "\n  ")),
			"make them a cc_library, as with new_local_repository, and add that to deps; or give every source their directory with --cxxopt=-isystemDIR")
	}
	return c.listUnused(read)
}

// inputFor returns the path among the inputs, or below one, of a file that is given by its real path; or "". Clang
// lists a file that #embed read in that way.
func inputFor(realPath string, inputs []string) string {
	wanted, err := os.Stat(realPath)
	if err != nil {
		return ""
	}
	for _, input := range inputs {
		info, err := os.Stat(input)
		if err == nil && os.SameFile(info, wanted) {
			return input
		}
		for rest, hasMore := realPath, err == nil && info.IsDir(); hasMore; _, rest, hasMore = strings.Cut(rest, "/") {
			if member, err := os.Stat(path.Join(input, rest)); err == nil && os.SameFile(member, wanted) {
				return path.Join(input, rest)
			}
		}
	}
	return ""
}

// listUnused lists the declared headers that are not in read. With nothing in read, any header may have been read.
func (c *headerCheck) listUnused(read []string) error {
	if len(read) == 0 {
		return os.WriteFile(c.unusedFile, nil, 0o666)
	}
	declared, err := readLines(c.declaredFile)
	if err != nil {
		return err
	}
	unused, _ := compareHeaders(declared, slices.Concat(read, c.inputs))
	return os.WriteFile(c.unusedFile, []byte(strings.Join(unused, "\n")), 0o666)
}

// listAllUnused lists a source and every declared header, unless the options may name it.
func (c *headerCheck) listAllUnused(source string) error {
	declared, err := readLines(c.declaredFile)
	if err != nil {
		return err
	}
	unused, _ := compareHeaders(append(declared, source), c.inputs)
	return os.WriteFile(c.unusedFile, []byte(strings.Join(unused, "\n")), 0o666)
}

func readLines(file string) ([]string, error) {
	text, err := os.ReadFile(file)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' }), err
}

// compareHeaders returns the inputs that were not read, and the files that were read although they are no inputs. An input may be a directory.
func compareHeaders(inputs, read []string) (unused, others []string) {
	wasRead := make(map[string]bool, len(inputs))
	for _, p := range inputs {
		wasRead[p] = false
	}
	seen := map[string]bool{}
	for _, p := range read {
		if !path.IsAbs(p) {
			p = path.Clean(p)
		}
		input := p
		for _, known := wasRead[input]; !known && input != path.Dir(input); _, known = wasRead[input] {
			input = path.Dir(input)
		}
		if _, known := wasRead[input]; known {
			wasRead[input] = true
		} else if !seen[p] {
			seen[p], others = true, append(others, p)
		}
	}
	return slices.DeleteFunc(slices.Clone(inputs), func(p string) bool { return wasRead[p] }), others
}

// parseDepfile returns the prerequisites of the rules in a file that clang wrote for make.
func parseDepfile(text string) []string {
	const blank = "\x00"
	text = strings.NewReplacer("\\\n", " ", `\ `, blank, `\#`, "#", "$$", "$").Replace(text)
	var paths []string
	for line := range strings.Lines(text) {
		_, prerequisites, _ := strings.Cut(line, ": ")
		for p := range strings.FieldsFuncSeq(prerequisites, func(r rune) bool { return r == ' ' || r == '\n' }) {
			paths = append(paths, strings.TrimPrefix(strings.ReplaceAll(p, blank, " "), process.WorkingDir+"/"))
		}
	}
	return paths
}
