package host

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Survey is what lies below a directory, by paths relative to it.
type Survey struct {
	Files []string
	// Loops are the links that lead back to a directory above them, or to themselves.
	Loops []string
}

// Survey walks a directory as Bazel's glob would, through links. Bazel watches what a glob reads, so
// nothing here counts among the inputs. What cannot be read is left out.
func (h *Host) Survey(dir string) Survey {
	var s Survey
	var walk func(at, name string, above []string)
	walk = func(at, name string, above []string) {
		above = append(above, at)
		children, _ := h.tree.names(at)
		slices.Sort(children)
		for _, child := range children {
			childName := path.Join(name, child)
			var info Info
			target, err := resolveFrom(h.tree, at, child, nil)
			if err == nil {
				info, err = h.tree.lstat(target)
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
	if at, err := h.follow(dir); err == nil {
		walk(at, "", nil)
	}
	return s
}
