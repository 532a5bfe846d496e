package vendoring

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// connectEntryPoints makes WORKSPACE and MODULE.bazel create the repository from
// the copy, unless one of the tree's own macros or extensions already does.
func (w *rewiring) connectEntryPoints() error {
	t := w.tree
	if !t.isFile(t.workspaceName()) && !t.isFile(moduleFile) {
		if err := w.createEntryPoint(); err != nil {
			return err
		}
	}
	// A blank file beside the other kind is only a marker: Bazel 7 writes a blank
	// MODULE.bazel itself, and Bazel 6 wants a WORKSPACE even under Bzlmod.
	workspace, module := t.source(t.workspaceName()), t.source(moduleFile)
	if workspace != nil && module != nil {
		if workspace.isBlank() {
			workspace = nil
		} else if module.isBlank() {
			module = nil
		}
	}
	var problems []error
	if workspace != nil && (workspace.created || !w.treeCreatesRepo() && !w.createsRepo(workspace)) {
		problems = append(problems, w.addToWorkspace(workspace))
	}
	if module != nil {
		problems = append(problems, w.connectModule(module, workspace != nil))
	}
	return errors.Join(problems...)
}

// treeCreatesRepo reports whether a macro or module extension of the tree creates @local_config_rocm.
func (w *rewiring) treeCreatesRepo() bool {
	return slices.ContainsFunc(w.tree.sources, func(s *source) bool {
		return strings.HasSuffix(s.name, ".bzl") && w.createsRepo(s)
	})
}

// createEntryPoint adds a WORKSPACE or MODULE.bazel to a tree that has neither, whichever its Bazel reads by default.
func (w *rewiring) createEntryPoint() error {
	name := workspaceFile
	compat := cmp.Or(w.options.Compat, w.expected.compat)
	if bazel, pinned := w.tree.bazelVersion(); bazel.Major >= 8 || !pinned && (compat == "" || compat == hipccCompat) {
		name = moduleFile
	}
	if w.tree.exists(name) {
		return fmt.Errorf("the tree needs a %s file, but that name is taken by something else: move it away", name)
	}
	s, err := parseSource(name, nil)
	if err != nil {
		return err
	}
	s.created = true
	w.tree.sources = append(w.tree.sources, s)
	w.note("the tree had no entry point, so it gets a " + name + ". A project that depends on the tree must itself load " +
		ruleLabel(w.into, configureMacro) + " from it and call " + configureMacro + ".")
	return nil
}

// addToWorkspace adds the load and the call at the top. There they come before
// any load from the repository, and win over a dependency's macro that defines it too.
func (w *rewiring) addToWorkspace(s *source) error {
	rivals := slices.DeleteFunc(slices.Clone(w.tree.sources), func(other *source) bool {
		return w.createsRepo(other) || other.definesExtension() || other.isModule()
	})
	if err := checkNameIsFree(rivals); err != nil {
		return err
	}
	var text string
	local := s.freeName(configureMacro)
	label := quote(ruleLabel(w.into, configureMacro))
	at := s.afterHeader()
	unused := slices.IndexFunc(w.macroLoads, func(b macroLoad) bool { return b.source == s && b.macro == configureMacro })
	switch {
	case unused >= 0:
		_, end := span(w.macroLoads[unused].load)
		_, at = s.restOfLine(end)
		local = w.macroLoads[unused].local
	case local == configureMacro:
		text = fmt.Sprintf("load(%s, %q)\n\n", label, local)
	default:
		text = fmt.Sprintf("load(%s, %s = %q)\n\n", label, local, configureMacro)
	}
	s.addParagraph(at, text+w.newCall(s, local, attribute{"name", quote(rocmRepo)}))
	return nil
}

// afterHeader returns the offset that follows the opening comments, the docstring and workspace().
func (s *source) afterHeader() int {
	var last build.Expr
	opening := true
	for _, statement := range s.file.Stmt {
		switch x := statement.(type) {
		case *build.CommentBlock, *build.StringExpr:
			if opening {
				last = x
			}
			continue
		case *build.CallExpr:
			if identName(x.X) == "workspace" {
				last = x
			}
		}
		opening = false
	}
	if last == nil {
		return 0
	}
	_, end := span(last)
	if block, ok := last.(*build.CommentBlock); ok {
		// A comment block has no extent of its own.
		for _, comment := range slices.Concat(block.Before, block.After) {
			end = max(end, comment.Start.Byte)
		}
	}
	_, next := s.restOfLine(end)
	return next
}

// checkNameIsFree returns an error if an unknown rule in these sources also defines @local_config_rocm.
func checkNameIsFree(sources []*source) error {
	var problems []error
	for _, s := range sources {
		for _, c := range s.calls() {
			if stringValue(keyword(c.CallExpr, "name")) == rocmRepo {
				start, _ := c.Span()
				problems = append(problems, fmt.Errorf("%s:%d: @%s is defined here by another rule: remove that call and run again", s.name, start.Line, rocmRepo))
			}
		}
	}
	return errors.Join(problems...)
}
