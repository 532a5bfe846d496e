// Package starlark writes values as a .bzl file of constants. buildtools does all quoting and layout.
package starlark

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bazelbuild/buildtools/build"
)

// Value is a Starlark expression.
type Value = build.Expr

// Field is a constant of a file, or a field of a struct.
type Field struct {
	name  string
	value Value
}

// Set returns the field name = value.
func Set(name string, value Value) Field { return Field{name, value} }

// String is a string literal. Letters outside ASCII stay as they are: buildtools would write their
// bytes in octal, which only Bazel reads back as the same text.
func String(s string) Value {
	literal := &build.StringExpr{Value: s}
	if !strings.ContainsFunc(s, func(r rune) bool { return r == utf8.RuneError || !strconv.IsPrint(r) }) {
		literal.Token = strconv.Quote(s) // buildtools uses the token only if it unquotes to the value
	}
	return literal
}

// Int is a whole number.
func Int(n int) Value { return &build.LiteralExpr{Token: strconv.Itoa(n)} }

// Bool is True or False.
func Bool(b bool) Value {
	if b {
		return &build.Ident{Name: "True"}
	}
	return &build.Ident{Name: "False"}
}

// Strings is a list of strings.
func Strings(all []string) Value {
	list := &build.ListExpr{ForceMultiLine: len(all) > 1}
	for _, s := range all {
		list.List = append(list.List, String(s))
	}
	return list
}

// Dict is a dictionary, sorted by its keys. Many entries that are all the same become a comprehension over the keys.
func Dict[V any](entries map[string]V, value func(V) Value) Value {
	dict := &build.DictExpr{ForceMultiLine: len(entries) > 0}
	keys := slices.Sorted(maps.Keys(entries))
	for _, key := range keys {
		dict.List = append(dict.List, &build.KeyValueExpr{Key: String(key), Value: value(entries[key])})
	}
	const many = 20
	differs := func(entry *build.KeyValueExpr) bool { return !reflect.DeepEqual(entry.Value, dict.List[0].Value) }
	if len(keys) < many || slices.ContainsFunc(dict.List, differs) {
		return dict
	}
	name := &build.Ident{Name: "name"}
	body := &build.KeyValueExpr{Key: name, Value: dict.List[0].Value}
	return &build.Comprehension{Curly: true, ForceMultiLine: true, Body: body, Clauses: []build.Expr{&build.ForClause{Vars: name, X: Strings(keys)}}}
}

// Struct is a call of struct.
func Struct(fields ...Field) Value {
	return &build.CallExpr{X: &build.Ident{Name: "struct"}, List: assignments(fields), ForceMultiLine: true}
}

// File returns the text of a .bzl file that defines constants.
func File(doc string, constants ...Field) string {
	return format(doc, nil, constants)
}

// PrivateFile is like File, for a file that only its own package may load.
func PrivateFile(doc string, constants ...Field) string {
	return format(doc, []build.Expr{&build.CallExpr{X: &build.Ident{Name: "visibility"}, List: []build.Expr{String("private")}}}, constants)
}

func format(doc string, calls []build.Expr, constants []Field) string {
	statements := append([]build.Expr{&build.StringExpr{Value: doc, TripleQuote: true}}, calls...)
	for i, assignment := range assignments(constants) {
		// The printer keeps statements apart only if it sees a line between them.
		assignment.(*build.AssignExpr).LHS.(*build.Ident).NamePos.Line = 10 * (i + 1)
		if strings.Contains(build.FormatString(assignment), "/external/") { // a run path has to lead there
			assignment.Comment().Before = []build.Comment{{Token: "# buildifier: disable=external-path"}}
		}
		statements = append(statements, assignment)
	}
	return string(build.FormatWithoutRewriting(&build.File{Type: build.TypeBzl, Stmt: statements}))
}

func assignments(fields []Field) []build.Expr {
	list := make([]build.Expr, len(fields))
	for i, f := range fields {
		list[i] = &build.AssignExpr{LHS: &build.Ident{Name: f.name}, Op: "=", RHS: f.value}
	}
	return list
}
