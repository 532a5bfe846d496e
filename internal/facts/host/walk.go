package host

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Survey is the result of walking a directory. Its paths are relative to that directory.
type Survey struct {
	Files []string
	// Loops are the symlinks that lead to one of their own ancestors, or to themselves.
	Loops []string
}

// Survey walks a directory through symlinks, as Bazel's glob would. It records nothing, because Bazel itself
// watches what a glob reads. Unreadable directories are left out.
func (h *Host) Survey(dir string) Survey {
	var s Survey
	var walk func(at, name string, above []string)
	walk = func(at, name string, above []string) {
		above = append(above, at)
		children, _ := h.files.names(at)
		slices.Sort(children)
		for _, child := range children {
			childName := path.Join(name, child)
			var info Info
			target, err := resolveFrom(h.files, at, child, nil)
			if err == nil {
				info, err = h.files.lstat(target)
			}
			holds := func(visited string) bool { return strings.HasPrefix(visited+"/", strings.TrimSuffix(target, "/")+"/") }
			switch {
			case Absent(err):
			case err != nil || info.Mode.IsDir() && slices.ContainsFunc(above, holds):
				s.Loops = append(s.Loops, childName)
			case info.Mode.IsDir():
				walk(target, childName, above)
			case info.Mode&fs.ModeType == 0:
				s.Files = append(s.Files, childName)
			}
		}
	}
	if at, err := h.resolveCached(dir); err == nil {
		walk(at, "", nil)
	}
	return s
}
