package vendoring

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// A rewiring points one tree's Starlark at the copy.
type rewiring struct {
	*Change
	tree     *tree
	bindings []binding
	asked    string // the compat option
	picked   bool
}

// planEdits works out the edits to the tree's own files.
func (c *Change) planEdits(t *tree, compat string) error {
	w := &rewiring{Change: c, tree: t, bindings: t.bindings(), asked: compat}
	repoint(w.bindings, c.into)
	for _, b := range w.bindings {
		w.setCompat(b)
	}
	problems := []error{w.connectEntryPoints()}
	for _, s := range t.sources {
		// Each extension has repositories of its own, so one that lacks our macro keeps its call.
		if w.createsRepo(s) || !s.definesExtension() {
			problems = append(problems, s.dropHipcc())
		}
	}
	for _, dir := range t.nested {
		if t.isFile(path.Join(dir, upstreamRule)) && !t.isFile(path.Join(dir, defaultInto, recordName)) {
			c.note(dir + " is a repository of its own and was left alone. To build it by itself with these rules, run vendor there too.")
		}
	}
	return errors.Join(append(problems, w.collectEdits())...)
}

// compatValue returns the compat for a call that is new to these rules.
func (w *rewiring) compatValue() string {
	if w.picked {
		return w.compat
	}
	w.picked, w.compat = true, w.asked
	for _, b := range w.bindings {
		for _, c := range b.calls() {
			if w.compat == "" && b.isOurs(w.tree) {
				w.compat = stringValue(keyword(c.CallExpr, "compat"))
			}
		}
	}
	if w.compat == "" {
		var certain bool
		if w.compat, certain = w.tree.pickCompat(); !certain {
			w.note("compat " + w.compat + " is assumed, since the tree has no " + upstreamDefs + " to tell by. Run with --compat to change it.")
		}
	}
	return w.compat
}

// setCompat passes compat in a binding's calls. Calls that already use these
// rules are the user's to tune, and change only on request.
func (w *rewiring) setCompat(b binding) {
	if w.asked == "" && b.isOurs(w.tree) || w.compatValue() == "" {
		return
	}
	calls := b.calls()
	for _, c := range calls {
		b.source.setString(c.CallExpr, "compat", w.compat)
	}
	if b.source.mentions(b.local) > len(calls) {
		w.note(fmt.Sprintf("%s passes %s on without calling it. Give it compat = %q where it is called.", b.source.name, b.local, w.compat))
	}
}

// createsRepo reports whether the file calls rocm_configure, or hands it to something that will.
func (w *rewiring) createsRepo(s *source) bool {
	return slices.ContainsFunc(w.bindings, func(b binding) bool {
		return b.source == s && b.macro == configureMacro && s.mentions(b.local) > 0
	})
}

// collectEdits turns the edited sources into the change's edits.
func (w *rewiring) collectEdits() error {
	// Files that create the repository go first: an interrupted run must not
	// have removed a hipcc call whose replacement is still to come.
	var first, rest []edit
	var problems []error
	for _, s := range w.tree.sources {
		after, err := s.result()
		if err != nil {
			problems = append(problems, err)
			continue
		}
		if string(after) == string(s.original) {
			continue
		}
		if info, err := os.Lstat(w.tree.abs(s.name)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			problems = append(problems, fmt.Errorf("%s needs an edit but is a symbolic link: replace it with the file itself", s.name))
		}
		e := edit{name: s.name, created: s.created, before: s.original, after: after}
		if w.createsRepo(s) || !strings.HasSuffix(s.name, ".bzl") {
			first = append(first, e)
		} else {
			rest = append(rest, e)
		}
	}
	w.edits = slices.Concat(first, rest)
	return errors.Join(problems...)
}
