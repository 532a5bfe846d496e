package driver

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/fingerprint"
)

// checkHeaders does for the HIP rules what Bazel does for its own C++ rules, from the compiler's list
// of what it read: it refuses a header that the action's key does not hold, and lists the declared
// ones that were not read, so that editing them rebuilds nothing.
func (st step) checkHeaders(s *Settings, read []string) error {
	declared, declaredErr := readLines(st.declaredHeaders)
	toolchainFiles, filesErr := readLines(st.toolchainFiles)
	system, systemErr := readJSON[fingerprint.Fingerprint](st.systemFingerprint)
	if err := errors.Join(declaredErr, filesErr, systemErr); err != nil {
		return err
	}
	for _, dir := range []string{s.ResourceDir, s.HIPInclude} { // the toolkit's fingerprint covers the first, and the HIP runtime's target the second
		if path.IsAbs(dir) {
			system.Directories = append(system.Directories, dir)
		}
	}
	declared = slices.DeleteFunc(declared, func(p string) bool { return slices.Contains(st.inputs, p) })
	unused, others := compareHeaders(slices.Concat(st.args.operands(), toolchainFiles, st.inputs), declared, read)
	var undeclared, untracked, foreign []string
	for _, p := range others {
		switch {
		case s.isFromSystemROCm(p):
			foreign = append(foreign, p)
		case path.IsAbs(p) && !s.Remote && !system.Covers(p):
			untracked = append(untracked, p)
		case !path.IsAbs(p) && !strings.HasPrefix(p, s.Toolkit+"/") && !strings.HasPrefix(p, s.HeaderView.Dir+"/"):
			undeclared = append(undeclared, p)
		}
	}
	if foreign != nil {
		return fmt.Errorf("%s is compiled with a downloaded toolkit, and includes headers of this machine's own ROCm, such as\n  %s\n"+
			"Add that library to deps, as with @rocm//:rocrand, and see that the toolkit has it", st.unit, foreign[0])
	}
	if undeclared != nil {
		return fmt.Errorf("%s includes headers that its rule does not declare:\n  %s\nAdd them to hdrs or srcs, or add their library to deps",
			st.unit, strings.Join(undeclared, "\n  "))
	}
	if untracked != nil {
		return fmt.Errorf("%s includes headers by an absolute path that is none of the C++ toolchain's, so a change of them would rebuild nothing:\n  %s\n"+
			"Make them a cc_library, as with new_local_repository, and add that to deps; or give every source their directory with --cxxopt=-isystemDIR",
			st.unit, strings.Join(untracked, "\n  "))
	}
	if len(read) == 0 { // a wrapper script swallowed the list, so any header may have been read
		unused = nil
	}
	return os.WriteFile(st.unusedInputs, []byte(strings.Join(unused, "\n")), 0o666)
}

func readLines(file string) ([]string, error) {
	if file == "" {
		return nil, nil
	}
	text, err := os.ReadFile(file)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' }), err
}

// compareHeaders returns the declared headers that were not read, and the files that were read although
// they are no inputs. An input may be a directory.
func compareHeaders(otherInputs, declared, read []string) (unused, others []string) {
	wasRead := make(map[string]bool, len(declared))
	for _, p := range slices.Concat(otherInputs, declared) {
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
	return slices.DeleteFunc(slices.Clone(declared), func(p string) bool { return wasRead[p] }), others
}

// parseDepfile returns the prerequisites of the rules in a file that clang wrote for make.
func parseDepfile(text string) []string {
	const blank = "\x00"
	text = strings.NewReplacer("\\\n", " ", `\ `, blank, `\#`, "#", "$$", "$").Replace(text)
	var paths []string
	for line := range strings.Lines(text) {
		_, prerequisites, _ := strings.Cut(line, ": ")
		for p := range strings.FieldsFuncSeq(prerequisites, func(r rune) bool { return r == ' ' || r == '\n' }) {
			paths = append(paths, strings.ReplaceAll(p, blank, " "))
		}
	}
	return paths
}
