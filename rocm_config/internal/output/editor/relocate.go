package editor

import (
	"path"
	"strings"
)

// A relocation makes the paths of the execution root hold in the workspace. Bazel plants the execution root's
// links anew for each build, so only its bazel-out lasts. The workspace's own paths are the same in both.
type relocation struct{ workspace, execRoot string }

// path returns an absolute path for one that starts in bazel-out or external, and any other as it is.
func (r relocation) path(p string) string {
	switch top, _, _ := strings.Cut(strings.TrimPrefix(p, "./"), "/"); top {
	case "bazel-out":
		return path.Join(r.execRoot, p)
	case "external":
		return path.Join(r.execRoot, "../..", p)
	}
	return p
}

func (r relocation) absolute(p string) string {
	if p = r.path(p); path.IsAbs(p) {
		return p
	}
	return path.Join(r.workspace, p)
}

// joinedOptions are those that a path may follow with nothing between.
var joinedOptions = [...]string{"-I", "-B", "-F", "-isystem", "-iquote", "-idirafter", "-isysroot", "-include", "-imacros", "-cxx-isystem", "-stdlib++-isystem"}

// inWord relocates a word that is a path, or an option with one. A macro's value is the program's, and stays.
func (r relocation) inWord(word string) string {
	if !strings.HasPrefix(word, "-") {
		return r.path(word)
	}
	for _, option := range joinedOptions {
		if p, ok := strings.CutPrefix(word, option); ok {
			return option + r.path(p)
		}
	}
	if option, p, ok := strings.Cut(word, "="); ok && !strings.HasPrefix(word, "-D") && strings.Contains(p, "/") {
		return option + "=" + r.path(p)
	}
	return word
}
