package vendoring

import (
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/labels"
)

const (
	configureMacro = "rocm_configure"
	remoteMacro    = "remote_rocm_configure"
	hipccRule      = "hipcc_configure"
	rocmRepo       = "local_config_rocm"
	hipccRepo      = "config_rocm_hipcc"
)

// ruleLabel returns the label of one of the copy's .bzl files. It names no
// repository, so it also holds when the tree is another project's dependency.
func ruleLabel(into, stem string) string { return "//" + into + "/bzl:" + stem + ".bzl" }

// macroLoad is one load of rocm_configure or remote_rocm_configure, from these rules or from TensorFlow's.
type macroLoad struct {
	source *source
	load   *build.LoadStmt
	macro  string
	local  string // its name in the file
}

func (b macroLoad) calls() []call { return b.source.callsTo(b.local) }

// usesRulesROCm reports whether the load already names these rules, in a copy or in @rules_rocm.
func (b macroLoad) usesRulesROCm(t *tree) bool {
	return t.isRulesROCmLabel(b.load.Module.Value, b.macro)
}

// callSite describes one of the binding's calls.
func (b macroLoad) callSite(t *tree, call *build.CallExpr) callSite {
	return callSite{b.source, call, b.macro == remoteMacro, b.usesRulesROCm(t)}
}

func (t *tree) isRulesROCmLabel(label, stem string) bool {
	parsed := labels.Parse(label)
	if parsed.Target != stem+".bzl" || path.Base(parsed.Package) != "bzl" {
		return false
	}
	// A copy that the user deleted still shows in the label, and so does its compat.
	dir := path.Dir(parsed.Package)
	return parsed.Repository == "rules_rocm" ||
		parsed.Repository == "" && (slices.Contains(t.copies, dir) || !t.exists(parsed.Package) && dir != ".")
}

// macroLoads returns the file's loads of the two macros from files that are named after them.
func (s *source) macroLoads() []macroLoad {
	var found []macroLoad
	for _, load := range s.loads() {
		file := path.Base(labels.Parse(load.Module.Value).Target)
		for i, symbol := range load.From {
			if (symbol.Name == configureMacro || symbol.Name == remoteMacro) && (file == configureMacro+".bzl" || file == symbol.Name+".bzl") {
				found = append(found, macroLoad{s, load, symbol.Name, load.To[i].Name})
			}
		}
	}
	return found
}

// macroLoads returns the loads to point at the copy. It skips a load of the tree's wrapper macro, since the load inside
// the wrapper is the one to change.
func (t *tree) macroLoads() []macroLoad {
	var found []macroLoad
	for _, s := range t.sources {
		for _, b := range s.macroLoads() {
			label := labels.ParseRelative(b.load.Module.Value, path.Dir(s.name))
			loaded := t.source(path.Join(label.Package, label.Target))
			wrapper := label.Repository == "" && loaded != nil &&
				slices.ContainsFunc(loaded.macroLoads(), func(inner macroLoad) bool { return inner.macro == b.macro })
			if !wrapper {
				found = append(found, b)
			}
		}
	}
	return found
}

// repoint points the loads at the copy. It does the same for other symbols of these rules, such as rocm_toolkit, which
// would otherwise be loaded from rules that are gone.
func (t *tree) repoint(loads []macroLoad, into string) {
	for _, s := range t.sources {
		for _, load := range s.loads() {
			s.rewriteLoad(load, func(symbol, local string) string {
				switch {
				case slices.Contains(loads, macroLoad{s, load, symbol, local}):
					return ruleLabel(into, symbol)
				case t.isRulesROCmLabel(load.Module.Value, configureMacro):
					return ruleLabel(into, configureMacro)
				}
				return load.Module.Value
			})
		}
	}
}

// rewriteLoad takes each of a load's symbols from the label that labelFor
// returns, splitting the statement as needed. The label "" drops a symbol.
func (s *source) rewriteLoad(load *build.LoadStmt, labelFor func(symbol, local string) string) {
	var parts []*build.LoadStmt
	for i, symbol := range load.From {
		label := labelFor(symbol.Name, load.To[i].Name)
		if label == "" {
			continue
		}
		at := slices.IndexFunc(parts, func(part *build.LoadStmt) bool { return part.Module.Value == label })
		if at < 0 {
			at = len(parts)
			parts = append(parts, &build.LoadStmt{Module: &build.StringExpr{Value: label}, ForceCompact: load.ForceCompact})
		}
		parts[at].From, parts[at].To = append(parts[at].From, symbol), append(parts[at].To, load.To[i])
	}
	switch {
	case len(parts) == 0:
		s.removeStatement(load, false)
	case len(parts) == 1 && len(parts[0].From) == len(load.From):
		if label := parts[0].Module.Value; label != load.Module.Value {
			s.replace(load.Module, quote(label))
		}
	default:
		parts[0].Module.Comments = load.Module.Comments
		parts[len(parts)-1].Rparen.Comments = load.Rparen.Comments
		var statements []string
		for _, part := range parts {
			statements = append(statements, strings.TrimSpace(build.FormatString(part)))
		}
		s.replace(load, strings.Join(statements, "\n"))
	}
}
