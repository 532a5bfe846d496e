package vendoring

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/labels"
)

const (
	extensionsStem = "extensions"
	hubRepo        = rocmRepo + "_hub"
)

// extensionUse is one use_extension statement.
type extensionUse struct {
	source *source
	assign *build.AssignExpr
	proxy  string
	label  build.Expr
}

// moduleSources returns MODULE.bazel and the files that it includes.
func (t *tree) moduleSources() []*source {
	return slices.DeleteFunc(slices.Clone(t.sources), func(s *source) bool { return !s.isModule() })
}

func (t *tree) extensionUses() []extensionUse {
	var found []extensionUse
	for _, s := range t.moduleSources() {
		for _, c := range s.callsTo("use_extension") {
			if assign, ok := c.parent.(*build.AssignExpr); ok {
				found = append(found, extensionUse{s, assign, identName(assign.LHS), argument(c.CallExpr, "extension_bzl_file", 0)})
			}
		}
	}
	return found
}

// importOf returns the use_repo call that imports a repository from this extension, or nil.
func (u extensionUse) importOf(repo string) *build.CallExpr { return u.callNaming("use_repo", repo) }

// callNaming returns a call of a function that has this extension and a repository as arguments, or nil.
func (u extensionUse) callNaming(function, repo string) *build.CallExpr {
	for _, c := range u.source.callsTo(function) {
		if len(c.List) > 0 && identName(c.List[0]) == u.proxy &&
			(keyword(c.CallExpr, repo) != nil || slices.ContainsFunc(c.List, func(x build.Expr) bool { return stringValue(x) == repo })) {
			return c.CallExpr
		}
	}
	return nil
}

// importHub adds the hub to use_repo. The copy is part of the tree's module, so its HIP rules see only what that module
// imports.
func (u extensionUse) importHub() {
	call := u.importOf(rocmRepo)
	if call == nil || u.importOf(hubRepo) != nil {
		return
	}
	previous := call.List[0]
	for _, arg := range call.List[1:] {
		if name := stringValue(arg); name != "" && name < hubRepo { // Keep buildifier's order.
			previous = arg
		}
	}
	u.source.addArgument(previous, quote(hubRepo))
}

// connectModule makes MODULE.bazel reach the copy. hasWorkspace says that
// WORKSPACE is an entry point too.
func (w *rewiring) connectModule(module *source, hasWorkspace bool) error {
	createdByTree := w.treeCreatesRepo()
	connected := false
	var foreign string
	var overridden, withOwnHipcc []extensionUse
	var ours *extensionUse
	w.noteOwnHipcc()
	for _, u := range w.tree.extensionUses() {
		switch label := stringValue(u.label); {
		case w.tree.isRulesROCmLabel(label, extensionsStem):
			w.repointExtension(u)
			u.importHub()
			connected, ours = true, &u
		case u.importOf(rocmRepo) == nil:
			if u.importOf(hipccRepo) != nil && labels.Parse(label).Repository != "" && w.tree.hasOverrideRepo() {
				withOwnHipcc = append(withOwnHipcc, u)
			}
		case createdByTree && labels.Parse(label).Repository == "":
			u.importHub()
			connected = true
		case labels.Parse(label).Repository != "" && w.tree.hasOverrideRepo():
			overridden = append(overridden, u)
		default:
			foreign = fmt.Sprintf("%s takes @%s from %s, which is not an extension of this tree that calls %s", u.source.name, rocmRepo, label, configureMacro)
		}
	}
	var addition []string
	switch {
	case connected:
		for _, u := range withOwnHipcc {
			if ours != nil {
				u.dropImports([]string{hipccRepo})
				ours.source.addParagraph(len(ours.source.text), fmt.Sprintf("use_repo(%s, %q)\n", ours.proxy, hipccRepo))
				u.source.addParagraph(len(u.source.text), u.override(hipccRepo))
			}
		}
	case foreign != "":
		// Adding the copy's extension would give this module one @local_config_rocm and the other module another.
		fix := "run vendor on the tree that holds that extension, or remove the use_repo"
		if !w.tree.hasOverrideRepo() {
			fix = "move .bazelversion to 7.4 or later, which has override_repo, or " + fix
		}
		if !hasWorkspace {
			return errors.New(foreign + ": " + fix)
		}
		w.note(foreign + ", so only WORKSPACE builds use the copy. For Bzlmod, " + fix + ".")
		return nil
	case createdByTree && hasWorkspace && len(overridden) == 0:
		return nil
	default:
		if err := checkNameIsFree(w.tree.moduleSources()); err != nil {
			return err
		}
		home := module
		overridden = append(overridden, withOwnHipcc...)
		if len(overridden) > 0 { // an extension's proxy is known only in its own file
			home = overridden[0].source
		}
		if text := w.extensionStatements(home, overridden); home == module {
			addition = append(addition, text)
		} else {
			home.addParagraph(len(home.text), text)
		}
	}
	deps, err := w.tree.missingDeps()
	if deps != "" {
		addition = slices.Insert(addition, 0, deps)
	}
	if len(addition) > 0 {
		module.addParagraph(len(module.text), strings.Join(addition, "\n"))
	}
	return err
}

func (w *rewiring) repointExtension(u extensionUse) {
	if label := ruleLabel(w.into, extensionsStem); stringValue(u.label) != label {
		u.source.replace(u.label, quote(label))
	}
	tagged := false
	for _, c := range u.source.calls() {
		if tag, ok := c.X.(*build.DotExpr); ok && identName(tag.X) == u.proxy && tag.Name == "configure" {
			w.updateCall(callSite{source: u.source, call: c.CallExpr, usesRulesROCm: true})
			tagged = true
		}
	}
	if !tagged && (w.options.Compat != "" || w.options.Reread) {
		_, end := span(u.assign)
		_, next := u.source.restOfLine(end)
		tag := w.newCall(u.source, u.proxy+".configure")
		if !strings.HasSuffix(u.source.text[:next], "\n") {
			tag = "\n" + tag
		}
		u.source.insert(next, tag)
	}
}

// extensionStatements returns the statements that import the repositories from the copy's extension. They include an
// override_repo for each extension that supplied those repositories before.
func (w *rewiring) extensionStatements(module *source, overridden []extensionUse) string {
	proxy := module.freeName("rocm")
	text := fmt.Sprintf("%s = use_extension(%s, \"rocm\")\n", proxy, quote(ruleLabel(w.into, extensionsStem))) + w.newCall(module, proxy+".configure")
	var overrides strings.Builder
	withHipcc := w.compat == hipccCompat && !w.tree.importsElsewhere(hipccRepo, overridden)
	for _, u := range overridden {
		// Bazel refuses to override a repository that the extension lacks, and only an import shows that it has one.
		var repos []string
		for _, repo := range []string{hipccRepo, rocmRepo} {
			if u.importOf(repo) != nil {
				repos = append(repos, repo)
			}
		}
		withHipcc = withHipcc || slices.Contains(repos, hipccRepo)
		u.dropImports(repos)
		if u.source == module {
			overrides.WriteString("\n" + u.override(repos...))
		} else {
			u.source.addParagraph(len(u.source.text), u.override(repos...))
		}
	}
	repos := quote(rocmRepo) + ", " + quote(hubRepo)
	if withHipcc {
		repos = quote(hipccRepo) + ", " + repos
	}
	return text + fmt.Sprintf("use_repo(%s, %s)\n", proxy, repos) + overrides.String()
}

// override returns the statement that replaces some of the extension's repositories by those that the module imports.
func (u extensionUse) override(repos ...string) string {
	return fmt.Sprintf("# That module builds with the same ROCm as this one.\noverride_repo(%s, \"%s\")\n", u.proxy, strings.Join(repos, `", "`))
}

// hasOverrideRepo reports whether the tree's Bazel lets a module replace a repository of another's extension.
func (t *tree) hasOverrideRepo() bool {
	bazel, pinned := t.bazelVersion()
	return !pinned || !bazel.Before(7, 4)
}

// importsElsewhere reports whether the module gets a repository of that name other than through the given uses.
func (t *tree) importsElsewhere(repo string, except []extensionUse) bool {
	return slices.ContainsFunc(t.extensionUses(), func(u extensionUse) bool { return u.importOf(repo) != nil && !slices.Contains(except, u) }) ||
		slices.ContainsFunc(t.moduleSources(), func(s *source) bool {
			return slices.ContainsFunc(s.calls(), func(c call) bool { return c.name == repo && c.function != "use_repo" })
		})
}

// dropImports removes repositories from the extension's use_repo calls, and removes a call that is left with none.
func (u extensionUse) dropImports(repos []string) {
	unwanted := func(arg build.Expr) bool {
		if assign, ok := arg.(*build.AssignExpr); ok {
			return slices.Contains(repos, identName(assign.LHS))
		}
		return slices.Contains(repos, stringValue(arg))
	}
	for _, c := range u.source.callsTo("use_repo") {
		switch {
		case len(c.List) < 2 || identName(c.List[0]) != u.proxy:
		case len(slices.DeleteFunc(slices.Clone(c.List), unwanted)) == 1:
			u.source.removeStatement(c.CallExpr, false)
		default:
			u.source.removeArguments(c.CallExpr, unwanted)
		}
	}
}

// missingDeps returns bazel_dep lines for the modules that the generated
// repository needs. It sees only what the module that holds the extension sees.
func (t *tree) missingDeps() (string, error) {
	var declared []call
	for _, s := range t.moduleSources() {
		declared = slices.Concat(declared, s.callsTo("bazel_dep"), s.callsTo("module"))
	}
	var text strings.Builder
	var problems []error
	for _, dep := range []struct{ name, version string }{{"platforms", "0.0.7"}, {"rules_cc", "0.0.9"}} {
		i := slices.IndexFunc(declared, func(c call) bool { return c.name == dep.name })
		if i < 0 {
			fmt.Fprintf(&text, "bazel_dep(name = %q, version = %q)\n", dep.name, dep.version)
		} else if alias := stringValue(keyword(declared[i].CallExpr, "repo_name")); alias != "" && alias != dep.name {
			problems = append(problems, fmt.Errorf("%s calls the module %s %q, and the rules need it as @%[2]s: remove that repo_name", moduleFile, dep.name, alias))
		}
	}
	return text.String(), errors.Join(problems...)
}
