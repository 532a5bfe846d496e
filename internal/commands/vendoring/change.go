package vendoring

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"rules_rocm/internal/facts/xlatree"
)

// A Change is everything that one run would do to a tree.
type Change struct {
	dir, into  string
	version    string
	compat     string            // written into the tree by this change, or ""
	behaviours []xlatree.Reading // written into the tree by this change
	want       manifest
	present    *installedCopy // the copy in into
	edits      []edit
	leftovers  bool // an interrupted run left stagingDir behind
	notes      []string
}

// An edit replaces one of the tree's own files.
type edit struct {
	name          string
	created       bool
	before, after []byte
}

func (c *Change) note(text string) {
	if !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

// copied returns the paths in the tree that the copy's files are written to.
func (c *Change) copied() []string {
	return under(c.into, c.present.outdated(c.want))
}

// removed returns the paths in the tree that are deleted.
func (c *Change) removed() []string {
	names := under(c.into, c.present.obsolete(c.want))
	if c.leftovers {
		names = append(names, stagingDir)
	}
	return names
}

func under(dir string, names []string) []string {
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names
}

// Empty reports whether the tree is already up to date.
func (c *Change) Empty() bool {
	return len(c.edits)+len(c.copied())+len(c.removed()) == 0
}

// Diff returns a line for each file that is copied or removed, then a unified
// diff of the tree's own files.
func (c *Change) Diff() string {
	var b strings.Builder
	for _, name := range c.copied() {
		fmt.Fprintf(&b, "copy %s\n", name)
	}
	for _, name := range c.removed() {
		fmt.Fprintf(&b, "remove %s\n", name)
	}
	for _, e := range c.edits {
		old := "a/" + e.name
		if e.created {
			old = "/dev/null"
		}
		b.Write(diff.Diff(old, e.before, "b/"+e.name, e.after))
	}
	return b.String()
}

// Summary describes the change in a few lines that hold both before and after
// it is applied, followed by anything that the user should know.
func (c *Change) Summary() string {
	var b strings.Builder
	fmt.Fprintf(&b, "rules_rocm %s in %s", c.version, c.into)
	switch {
	case c.Empty():
		b.WriteString(" is up to date")
	case c.present.exists() && c.present.record.Version != c.version:
		fmt.Fprintf(&b, ", replacing %s", c.present.record.Version)
	}
	b.WriteString("\n")
	if c.compat != "" && len(c.edits) > 0 {
		fmt.Fprintf(&b, "  compat: %s\n", c.compat)
	}
	if len(c.behaviours) > 0 && len(c.edits) > 0 {
		b.WriteString("  behaviours:\n")
		for _, r := range c.behaviours {
			fmt.Fprintf(&b, "    %-34s %s\n", string(r.Behaviour)+" = "+r.Value, r.Evidence)
		}
	}
	if n := len(c.copied()); n > 0 {
		fmt.Fprintf(&b, "  copy:   %s\n", countFiles(n))
	}
	if n := len(c.removed()); n > 0 {
		fmt.Fprintf(&b, "  remove: %s\n", countFiles(n))
	}
	for _, e := range c.edits {
		verb := "edit:  "
		if e.created {
			verb = "create:"
		}
		fmt.Fprintf(&b, "  %s %s\n", verb, e.name)
	}
	for _, note := range c.notes {
		fmt.Fprintf(&b, "note: %s\n", note)
	}
	return b.String()
}

func countFiles(n int) string {
	if n == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", n)
}
