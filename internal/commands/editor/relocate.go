package editor

import (
	"path"
	"strings"
)

// relocation rewrites paths that are relative to the execution root so that they work from the workspace. Bazel
// recreates the execution root's links for each build, so only bazel-out is used there, and external repositories are
// reached in the output base.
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

// joinedOptions are the options whose path may follow them in the same argument, with no "=".
var joinedOptions = []string{"-I", "-B", "-F", "-isystem", "-iquote", "-idirafter", "-isysroot", "-include", "-imacros", "-cxx-isystem", "-stdlib++-isystem"}

// argument relocates an argument that is a path, or an option that holds one. The value of a -D belongs to the program,
// and is kept.
func (r relocation) argument(word string) string {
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
