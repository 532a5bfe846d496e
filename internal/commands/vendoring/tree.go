package vendoring

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/internal/facts/xlatree"

	"github.com/bazelbuild/buildtools/labels"

	"rules_rocm/internal/format/version"
)

const (
	moduleFile    = "MODULE.bazel"
	workspaceFile = "WORKSPACE"
)

// A tree is what one walk of the user's repository finds. Its paths are
// slash-separated and relative to dir.
type tree struct {
	dir     string
	sources []*source // the entry points, and the other Starlark files that concern ROCm
	copies  []string  // directories that hold a record
	nested  []string  // repositories inside this one, where "//" means another root
	ignored []string  // from .bazelignore
	// problems are files that could not be read. They do not stop the walk.
	problems []error
}

func (t *tree) abs(name string) string { return filepath.Join(t.dir, name) }

func (t *tree) exists(name string) bool {
	_, err := os.Lstat(t.abs(name))
	return err == nil
}

func (t *tree) isFile(name string) bool {
	info, err := os.Stat(t.abs(name))
	return err == nil && info.Mode().IsRegular()
}

// text returns a file that serves only as a hint, or "" if it cannot be read.
func (t *tree) text(name string) string {
	if !t.isFile(name) {
		return ""
	}
	data, _ := os.ReadFile(t.abs(name))
	return strings.ReplaceAll(strings.TrimPrefix(string(data), byteOrderMark), "\r\n", "\n")
}

// readPlain returns a file that is not Starlark, for an edit.
func (t *tree) readPlain(name string) (*source, error) {
	if info, err := os.Lstat(t.abs(name)); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a symbolic link", name)
	}
	data, err := os.ReadFile(t.abs(name))
	return newSource(name, data), err
}

func (t *tree) isRepository(dir string) bool {
	return slices.ContainsFunc([]string{workspaceFile, "WORKSPACE.bazel", moduleFile, "REPO.bazel"}, func(marker string) bool {
		return t.isFile(path.Join(dir, marker))
	})
}

// source returns the parsed file of that name, or nil.
func (t *tree) source(name string) *source {
	for _, s := range t.sources {
		if s.name == name {
			return s
		}
	}
	return nil
}

// workspaceName returns the name of the WORKSPACE file that Bazel would read.
func (t *tree) workspaceName() string {
	if t.isFile("WORKSPACE.bazel") {
		return "WORKSPACE.bazel"
	}
	return workspaceFile
}

func readTree(dir string) (*tree, error) {
	t := &tree{dir: dir}
	if !t.isRepository(".") && !t.isFile(xlatree.RuleFile) {
		return nil, fmt.Errorf("%s is not the root of a Bazel tree: it has no WORKSPACE, MODULE.bazel or REPO.bazel. Give the root, or create one of them", dir)
	}
	for line := range strings.Lines(t.text(".bazelignore")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			t.ignored = append(t.ignored, path.Clean(line))
		}
	}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			t.problems = append(t.problems, fmt.Errorf("%w: make it readable, or list it in .bazelignore", err))
		case entry.IsDir():
			return t.visitDir(name)
		case name == moduleFile || name == t.workspaceName():
			t.readSource(name, true)
		case entry.Type().IsRegular() && (name == "WORKSPACE.bzlmod" || path.Ext(name) == ".bzl"):
			t.readSource(name, false)
		}
		return nil
	})
	return t, err
}

func (t *tree) visitDir(name string) error {
	switch {
	case name == ".":
		return nil
	case name == stagingDir || path.Base(name) == ".git" || slices.Contains(t.ignored, name):
	case t.isFile(path.Join(name, recordName)):
		t.copies = append(t.copies, name)
	case t.isRepository(name):
		t.nested = append(t.nested, name)
	default:
		return nil
	}
	return fs.SkipDir
}

// readSource parses a file if it may need an edit, so that a template or a
// broken file elsewhere in the tree is no obstacle.
func (t *tree) readSource(name string, entryPoint bool) {
	data, err := os.ReadFile(t.abs(name))
	if err != nil {
		t.problems = append(t.problems, fmt.Errorf("%w: make it readable", err))
		return
	}
	relevant := slices.ContainsFunc([]string{configureMacro, hipccRule, `"` + rocmRepo + `"`, "'" + rocmRepo + "'"}, func(word string) bool {
		return bytes.Contains(data, []byte(word))
	})
	if !entryPoint && !relevant {
		return
	}
	s, err := parseSource(name, data)
	if err != nil {
		t.problems = append(t.problems, fmt.Errorf("%w: correct the file, so that it can be edited", err))
		return
	}
	t.sources = append(t.sources, s)
	if !s.isModule() {
		return
	}
	for _, c := range s.callsTo("include") {
		label := labels.Parse(stringValue(argument(c.CallExpr, "label", 0)))
		if part := path.Join(label.Package, label.Target); filepath.IsLocal(part) && t.source(part) == nil {
			t.readSource(part, true)
		}
	}
}

// bazelVersion returns the release in .bazelversion, if that names one.
func (t *tree) bazelVersion() (v version.Version, pinned bool) {
	n, _ := fmt.Sscanf(t.text(".bazelversion"), "%d.%d", &v.Major, &v.Minor)
	if n == 1 { // "7.x" stands for the newest of that series
		v.Minor = 99
	}
	return v, n > 0
}
