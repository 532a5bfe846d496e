package vendoring

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/xlatree"

	"github.com/bazelbuild/buildtools/build"
)

// The attributes that vendor writes.
const (
	compatAttribute     = "compat"
	behavioursAttribute = "behaviours"
	xlaAttribute        = "xla"
	// distAttribute is XLA's own. It led the old rule to a toolkit, which ours finds by itself.
	distAttribute = "rocm_dist"
)

// A site is a call of one of our macros, or a configure tag, or the place for a new one.
type site struct {
	source *source
	call   *build.CallExpr // nil for a new one
	remote bool
	// ours is set if the call already uses these rules, and vendored if it takes them from a copy.
	ours, vendored bool
}

func (at site) keyword(key string) build.Expr {
	if at.call == nil {
		return nil
	}
	return keyword(at.call, key)
}

// attributesFor returns the attributes to set in a call, and those to take out of it.
//
// A call that already uses these rules is the user's to tune, and changes only on request. The
// exception is one that release 0.1.0 wrote, which guessed a generation and knew no behaviours.
func (w *rewiring) attributesFor(at site) (set []attribute, drop []string) {
	drop = []string{distAttribute}
	said := stringValue(at.keyword(compatAttribute))
	switch {
	case w.options.Compat != "":
		return w.preset(at, w.options.Compat), append(drop, xlaAttribute)
	case w.options.Reread:
		return w.fromTree(at), append(drop, behavioursAttribute, xlaAttribute)
	case !at.ours:
		if compat := w.chosenCompat(); compat != "" {
			return w.preset(at, compat), drop
		}
		return w.fromTree(at), drop
	case !w.isGuess(at):
		w.noteDifferences(at)
		return nil, drop
	case !at.vendored:
		return w.preset(at, said), drop
	}
	w.note(fmt.Sprintf("%s had compat = %q alone, which an earlier vendor guessed. The call now follows the tree's own text. "+
		"If that preset was your choice, run again with --compat %[2]s.", at.source.name, said))
	return w.fromTree(at), drop
}

// isGuess reports whether a call has only the tree's generation, where the tree has more to say.
func (w *rewiring) isGuess(at site) bool {
	return at.keyword(behavioursAttribute) == nil && at.keyword(xlaAttribute) == nil && w.looksGuessed(at, stringValue(at.keyword(compatAttribute)))
}

func (w *rewiring) looksGuessed(at site, compat string) bool {
	generation, _ := w.tree.generation()
	return compat != "" && compat == generation && (len(w.expected.behaviours) > 0 || w.xlaFor(at) != "")
}

// chosenCompat returns the preset that the user gave the tree's other calls, or "".
func (w *rewiring) chosenCompat() string {
	for _, b := range w.bindings {
		for _, c := range b.calls() {
			at := b.site(w.tree, c.CallExpr)
			dict, isDict := at.keyword(behavioursAttribute).(*build.DictExpr)
			presetOnly := at.keyword(xlaAttribute) == nil && (at.keyword(behavioursAttribute) == nil || isDict && len(dict.List) == 0)
			if compat := stringValue(at.keyword(compatAttribute)); compat != "" && at.ours && presetOnly && (!at.vendored || !w.isGuess(at)) {
				return compat
			}
		}
	}
	return ""
}

// preset returns the attributes for a preset that the user chose. Empty behaviours tell it from a guess.
func (w *rewiring) preset(at site, compat string) []attribute {
	w.compat = compat
	set := []attribute{{compatAttribute, quote(compat)}}
	if w.looksGuessed(at, compat) || at.keyword(behavioursAttribute) != nil {
		set = append(set, attribute{behavioursAttribute, "{}"})
	}
	return set
}

// xlaFor returns the label by which a call can follow the XLA that the tree downloads, or "".
// An executor cannot read that repository.
func (w *rewiring) xlaFor(at site) string {
	if !w.expected.external || at.remote {
		return ""
	}
	return at.source.xlaLabel()
}

// fromTree returns the attributes that the tree's text calls for.
func (w *rewiring) fromTree(at site) []attribute {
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
	if label := w.xlaFor(at); label != "" {
		repository, _, _ := strings.Cut(label, "//")
		w.note(fmt.Sprintf("the behaviours are read from %s each time ROCm is configured, so they follow the version that the tree pins. "+
			"compat %s supplies those that it does not show.", repository, e.compat))
		set = append(set, attribute{xlaAttribute, quote(label)})
	} else if e.external {
		w.note("compat " + e.compat + " is assumed, since the tree has no " + xlatree.DefsFile + " to tell by. Run with --compat to change it.")
	}
	return set
}

// noteDifferences says where a call and the tree disagree: either the user or the tree has changed.
func (w *rewiring) noteDifferences(at site) {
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

// settle edits the attributes of a call.
func (w *rewiring) settle(at site) {
	set, drop := w.attributesFor(at)
	at.source.setAttributes(at.call, set, drop)
}

// newCall returns the text of a call at the top level of a file, with the attributes that a new one gets.
func (w *rewiring) newCall(s *source, function string, first ...attribute) string {
	set, _ := w.attributesFor(site{source: s})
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
