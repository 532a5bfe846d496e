package driver

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
)

// checkHeaders does for hip_library what Bazel does for its own C++ rules, from the compiler's list
// of what it read: it refuses a header that the rule does not declare, and lists the declared ones
// that were not read, so that editing them rebuilds nothing.
func checkHeaders(s *Settings, st step, depfile string) error {
	deps, err := os.ReadFile(depfile)
	if err != nil {
		return err
	}
	list, err := os.ReadFile(st.declared)
	if err != nil {
		return err
	}
	declared := strings.FieldsFunc(string(list), func(r rune) bool { return r == '\n' })
	unused, undeclared := compareHeaders(s, parseArguments(st.args).operands(), declared, parseDepfile(string(deps)))
	if undeclared != nil {
		return fmt.Errorf("%s includes headers that its rule does not declare:\n  %s\nAdd them to hdrs or srcs, or add their library to deps",
			st.unit, strings.Join(undeclared, "\n  "))
	}
	if !s.knowsPasses() { // the list has only what the host's pass read
		unused = nil
	}
	return os.WriteFile(st.unused, []byte(strings.Join(unused, "\n")), 0o666)
}

// compareHeaders passes over absolute paths and those of a pinned toolkit: they are the toolchain's.
func compareHeaders(s *Settings, sources, declared, read []string) (unused, undeclared []string) {
	wasRead := make(map[string]bool, len(declared))
	for _, p := range slices.Concat(sources, declared) {
		wasRead[p] = false
	}
	for _, p := range read {
		p = path.Clean(p)
		if _, known := wasRead[p]; known {
			wasRead[p] = true
		} else if !path.IsAbs(p) && (s.Toolkit == "" || !strings.HasPrefix(p, s.Toolkit+"/")) && !slices.Contains(undeclared, p) {
			undeclared = append(undeclared, p)
		}
	}
	return slices.DeleteFunc(slices.Clone(declared), func(p string) bool { return wasRead[p] }), undeclared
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
