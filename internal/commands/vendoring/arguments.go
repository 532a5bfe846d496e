package vendoring

import (
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// An attribute is a keyword argument. Its value is Starlark text, indented as at the top of a file.
type attribute struct{ key, value string }

func indented(text, indent string) string { return strings.ReplaceAll(text, "\n", "\n"+indent) }

func (a attribute) text(indent string) string { return a.key + " = " + indented(a.value, indent) }

// lineIndent returns the white space that opens the line on which x starts.
func (s *source) lineIndent(x build.Expr) string {
	before, _ := s.indentation(x)
	return before[:len(before)-len(strings.TrimLeft(before, " \t"))]
}

// sameValue reports whether an expression equals some Starlark text, apart from spaces, commas and the kind of quotes.
func sameValue(x build.Expr, text string) bool {
	plain := strings.NewReplacer(" ", "", "\n", "", ",", "", "'", `"`)
	return plain.Replace(build.FormatString(x)) == plain.Replace(text)
}

// setAttributes sets keyword arguments of a call, and removes those in drop that are not being set. A new argument goes
// last, but before *args and **kwargs, and copies the layout of the one before it.
func (s *source) setAttributes(call *build.CallExpr, set []attribute, drop []string) {
	dropped := func(arg build.Expr) bool {
		assign, ok := arg.(*build.AssignExpr)
		return ok && slices.Contains(drop, identName(assign.LHS)) &&
			!slices.ContainsFunc(set, func(a attribute) bool { return a.key == identName(assign.LHS) })
	}
	kept := slices.DeleteFunc(slices.Clone(call.List), dropped)
	var previous build.Expr
	for _, arg := range kept {
		if unary, ok := arg.(*build.UnaryExpr); ok && strings.HasPrefix(unary.Op, "*") {
			break
		}
		previous = arg
	}
	var leading []string
	for _, a := range set {
		switch old := keyword(call, a.key); {
		case old != nil && sameValue(old, a.value):
		case old != nil:
			s.replace(old, indented(a.value, s.lineIndent(old)))
		case previous != nil:
			s.addArgument(previous, a.text(s.lineIndent(previous)))
		default:
			leading = append(leading, a.text(s.lineIndent(call)))
		}
	}
	if len(leading) > 0 {
		if len(kept) > 0 {
			leading = append(leading, "")
		}
		s.insert(call.ListStart.Byte+1, strings.Join(leading, ", "))
	}
	s.removeArguments(call, dropped)
}

// addArgument adds an argument to a call, after another and laid out like it.
func (s *source) addArgument(previous build.Expr, argument string) {
	_, end := span(previous)
	code, next := s.restOfLine(end)
	if indent, startsLine := s.indentation(previous); startsLine && code == "," {
		s.insert(next, indent+argument+",\n")
	} else {
		s.insert(end, ", "+argument)
	}
}

// removeArguments deletes some arguments of a call, each with one comma.
func (s *source) removeArguments(call *build.CallExpr, unwanted func(build.Expr) bool) {
	for i, arg := range call.List {
		if !unwanted(arg) {
			continue
		}
		start, end := span(arg)
		code, next := s.restOfLine(end)
		_, startsLine := s.indentation(arg)
		switch {
		case startsLine && code == ",":
			start, end = s.lineStart(start), next
		case i+1 < len(call.List):
			end, _ = span(call.List[i+1])
		default:
			// The last argument is removed with the comma before it, unless the previous argument took that comma.
			if _, before := span(call.List[max(i-1, 0)]); i > 0 && !unwanted(call.List[i-1]) && !strings.Contains(s.text[before:start], "\n") {
				start = before
			} else {
				end = call.Pos.Byte
			}
		}
		s.splices = append(s.splices, splice{start, end, ""})
	}
}
