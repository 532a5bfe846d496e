package vendoring

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/facts/xlatree"

	"github.com/bazelbuild/buildtools/build"
)

// The attributes that vendor writes.
const (
	compatAttribute     = "compat"
	behavioursAttribute = "behaviours"
	xlaAttribute        = "xla"
	// distAttribute belongs to XLA's rule, which needed it to find a toolkit. These rules do not take it, so it is
	// removed.
	distAttribute = "rocm_dist"
)

// callSite is a call of rocm_configure or remote_rocm_configure, a configure tag, or the place where one will be added.
type callSite struct {
	source *source
	call   *build.CallExpr // nil for a new one
	remote bool
	// usesRulesROCm is set if the call already uses these rules.
	usesRulesROCm bool
}

func (at callSite) keyword(key string) build.Expr {
	if at.call == nil {
		return nil
	}
	return keyword(at.call, key)
}

// attributesFor returns the attributes to set in a call, and those to remove.
//
// The user may have tuned a call that already uses these rules, so it changes only with --compat or --reread.
func (w *rewiring) attributesFor(at callSite) (set []attribute, drop []string) {
	drop = []string{distAttribute}
	switch {
	case w.options.Compat != "":
		return w.presetAttributes(w.options.Compat), append(drop, behavioursAttribute, xlaAttribute)
	case w.options.Reread:
		return w.attributesFromTree(at), append(drop, behavioursAttribute, xlaAttribute)
	case !at.usesRulesROCm:
		if compat := w.chosenCompat(); compat != "" {
			return w.presetAttributes(compat), drop
		}
		return w.attributesFromTree(at), drop
	}
	w.noteDifferences(at)
	return nil, drop
}

// chosenCompat returns the preset that the user gave the tree's other calls, or "".
func (w *rewiring) chosenCompat() string {
	for _, b := range w.macroLoads {
		for _, c := range b.calls() {
			at := b.callSite(w.tree, c.CallExpr)
			dict, isDict := at.keyword(behavioursAttribute).(*build.DictExpr)
			presetOnly := at.keyword(xlaAttribute) == nil && (at.keyword(behavioursAttribute) == nil || isDict && len(dict.List) == 0)
			if compat := stringValue(at.keyword(compatAttribute)); compat != "" && at.usesRulesROCm && presetOnly {
				return compat
			}
		}
	}
	return ""
}

// presetAttributes returns the attributes for a preset that the user chose.
func (w *rewiring) presetAttributes(compat string) []attribute {
	w.compat = compat
	return []attribute{{compatAttribute, quote(compat)}}
}

// xlaAttributeFor returns the value of the xla attribute for a tree that downloads XLA, or "". A remote call gets none,
// since an executor cannot read that repository.
func (w *rewiring) xlaAttributeFor(at callSite) string {
	if !w.expected.external || at.remote {
		return ""
	}
	return at.source.xlaLabel()
}

// attributesFromTree returns the attributes that reproduce the behaviour of the tree's old ROCm rules.
func (w *rewiring) attributesFromTree(at callSite) []attribute {
	e := w.expected
	w.compat, w.behaviours = e.compat, e.behaviours
	var set []attribute
	if e.compat != "" {
		set = append(set, attribute{compatAttribute, quote(e.compat)})
	}
	if len(e.behaviours) > 0 {
		var dict strings.Builder
		for _, reading := range e.behaviours {
			fmt.Fprintf(&dict, "    %s: %s,\n", quote(string(reading.Behaviour)), quote(reading.Value))
		}
		set = append(set, attribute{behavioursAttribute, "{\n" + dict.String() + "}"})
	}
	if label := w.xlaAttributeFor(at); label != "" {
		repository, _, _ := strings.Cut(label, "//")
		w.note(fmt.Sprintf("the behaviours are read from %s each time ROCm is configured, so they follow the version that the tree pins. "+
			"compat %s supplies those that it does not show.", repository, e.compat))
		set = append(set, attribute{xlaAttribute, quote(label)})
	} else if e.external {
		w.note("compat " + e.compat + " is assumed, since the tree has no " + xlatree.DefsFile + " that would show its age. Run with --compat to change it.")
	}
	return set
}

// noteDifferences adds a note for each behaviour on which a call and the tree's old rules disagree.
func (w *rewiring) noteDifferences(at callSite) {
	dict, ok := at.keyword(behavioursAttribute).(*build.DictExpr)
	if !ok {
		return
	}
	for _, reading := range w.expected.behaviours {
		i := slices.IndexFunc(dict.List, func(entry *build.KeyValueExpr) bool { return stringValue(entry.Key) == string(reading.Behaviour) })
		if i >= 0 && stringValue(dict.List[i].Value) != reading.Value {
			w.note(fmt.Sprintf("%s keeps %s = %s, and the tree shows %q (%s). To follow the tree, run with --reread.",
				at.source.name, reading.Behaviour, build.FormatString(dict.List[i].Value), reading.Value, reading.Evidence))
		}
	}
}

// updateCall edits the attributes of a call.
func (w *rewiring) updateCall(at callSite) {
	set, drop := w.attributesFor(at)
	at.source.setAttributes(at.call, set, drop)
}

// newCall returns the text of a call at the top level of a file, with the attributes that a new one gets.
func (w *rewiring) newCall(s *source, function string, first ...attribute) string {
	set, _ := w.attributesFor(callSite{source: s})
	switch set = append(first, set...); {
	case len(set) == 0:
		return ""
	case len(set) == 1 && !strings.Contains(set[0].value, "\n"):
		return function + "(" + set[0].text("") + ")\n"
	}
	var text strings.Builder
	for _, a := range set {
		text.WriteString("    " + a.text("    ") + ",\n")
	}
	return function + "(\n" + text.String() + ")\n"
}
