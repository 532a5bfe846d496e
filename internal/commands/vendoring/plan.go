// Package vendoring installs a copy of the rules in another Bazel tree and
// points that tree's Starlark at the copy.
//
// Plan only reads. It returns a Change, which can be shown or applied.
package vendoring

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const defaultInto = "third_party/rules_rocm"

// Options says what to install and where.
type Options struct {
	// Dir is the root of the tree.
	Dir string
	// Files holds the rules, the Go sources and any prebuilt binary, by their paths in the copy.
	Files map[string][]byte
	// Version is the version of Files.
	Version string
	// Into is the copy's directory, relative to Dir. "" stands for that of the
	// present copy, or else for third_party/rules_rocm.
	Into string
	// Compat names one of config.CompatPresets. With "", calls that already use these rules keep their attributes, and
	// others get the behaviours that the tree shows.
	Compat string
	// Reread replaces the attributes of every call by the behaviours that the tree shows.
	Reread bool
}

// Plan works out what the tree needs. Its error lists every problem found, one a line.
func Plan(o Options) (*Change, error) {
	dir, err := filepath.EvalSymlinks(o.Dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the tree (%w): give the directory that holds its WORKSPACE or MODULE.bazel", err)
	}
	t, err := readTree(dir)
	if err != nil {
		return nil, err
	}
	into, intoErr := t.chooseInto(o.Into)
	c := &Change{dir: dir, into: into, version: o.Version, leftovers: t.exists(stagingDir)}
	problems := append([]error{intoErr}, t.problems...)
	if intoErr == nil {
		problems = append(problems, c.planCopy(t, o.Files), c.planEdits(t, o))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return c, nil
}

// chooseInto returns the copy's directory as a clean path inside the tree.
func (t *tree) chooseInto(asked string) (string, error) {
	into := path.Clean(cmp.Or(asked, defaultInto))
	switch {
	case len(t.copies) > 1:
		return "", fmt.Errorf("the tree has copies of the rules in %s: delete all but one, or list the others in .bazelignore", strings.Join(t.copies, " and "))
	case len(t.copies) == 1 && asked != "" && into != t.copies[0]:
		return "", fmt.Errorf("the tree has a copy of the rules in %s: move that directory to %s and run again", t.copies[0], into)
	case len(t.copies) == 1:
		into = t.copies[0]
	}
	refuse := func(why string) (string, error) {
		return "", fmt.Errorf("the rules cannot go in %q: %s. Choose another directory with --into", into, why)
	}
	if !filepath.IsLocal(into) || into == "." {
		return refuse("it must be a subdirectory, relative to the tree's root")
	}
	if strings.ContainsFunc(into, unfitForLabel) || strings.Contains(into, "...") {
		return refuse("it becomes part of a label, so use only letters, digits and / . _ -")
	}
	if top, _, _ := strings.Cut(into, "/"); top == "external" || top == ".git" || top == stagingDir {
		return refuse("the name " + top + " is reserved")
	}
	for p := into; p != "."; p = path.Dir(p) {
		info, err := os.Lstat(t.abs(p))
		switch {
		case err == nil && !info.IsDir():
			return refuse(p + " is a file or a symbolic link")
		case slices.Contains(t.ignored, p):
			return refuse(p + " is listed in .bazelignore")
		case slices.Contains(t.nested, p):
			return refuse(p + " is a repository of its own")
		}
	}
	if entries, _ := os.ReadDir(t.abs(into)); len(entries) > 0 && !slices.Contains(t.copies, into) {
		return refuse("it holds files, and no " + recordName + " to say that they are an earlier copy")
	}
	return into, nil
}

func unfitForLabel(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && !strings.ContainsRune("/._-", r)
}
