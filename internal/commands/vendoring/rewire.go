package vendoring

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/xlatree"
)

// rewiring edits one tree's Starlark so that it uses the copy.
type rewiring struct {
	*Change
	tree       *tree
	macroLoads []macroLoad
	options    Options
	expected   expectations
	// plainFiles are the edited files that are not Starlark.
	plainFiles []*source
}

// planEdits works out the edits to the tree's own files.
func (c *Change) planEdits(t *tree, o Options) error {
	w := &rewiring{Change: c, tree: t, macroLoads: t.macroLoads(), options: o, expected: t.expectations()}
	t.repoint(w.macroLoads, c.into)
	for _, b := range w.macroLoads {
		w.updateCalls(b)
	}
	problems := []error{w.connectEntryPoints()}
	for _, s := range t.sources {
		// Each module extension has separate repositories, so an extension that does not call rocm_configure keeps its hipcc_configure.
		if w.createsRepo(s) || !s.definesExtension() {
			problems = append(problems, s.dropHipcc())
		}
	}
	w.addDriverConfig()
	for _, dir := range t.nested {
		if t.isFile(path.Join(dir, xlatree.RuleFile)) && !t.isFile(path.Join(dir, defaultInto, recordName)) {
			c.note(dir + " is a repository of its own and was left alone. To build it by itself with these rules, run vendor there too.")
		}
	}
	return errors.Join(append(problems, w.collectEdits())...)
}

// updateCalls edits the attributes of a binding's calls.
func (w *rewiring) updateCalls(b macroLoad) {
	calls := b.calls()
	for _, c := range calls {
		w.updateCall(b.callSite(w.tree, c.CallExpr))
	}
	if b.source.mentions(b.local) == len(calls) || b.usesRulesROCm(w.tree) && w.options.Compat == "" {
		return
	}
	set, _ := w.attributesFor(b.callSite(w.tree, nil))
	var texts []string
	for _, a := range set {
		texts = append(texts, strings.Join(strings.Fields(a.text("")), " "))
	}
	if len(texts) > 0 {
		w.note(fmt.Sprintf("%s passes %s on without calling it. Give it %s where it is called.", b.source.name, b.local, strings.Join(texts, ", ")))
	}
}

// createsRepo reports whether the file calls rocm_configure, or hands it to something that will.
func (w *rewiring) createsRepo(s *source) bool {
	return slices.ContainsFunc(w.macroLoads, func(b macroLoad) bool {
		return b.source == s && b.macro == configureMacro && s.mentions(b.local) > 0
	})
}

// collectEdits turns the edited sources into the change's edits.
func (w *rewiring) collectEdits() error {
	// Files that create the repository go first: an interrupted run must not
	// have removed a hipcc call whose replacement is still to come.
	var first, rest []edit
	var problems []error
	for _, s := range slices.Concat(w.tree.sources, w.plainFiles) {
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
