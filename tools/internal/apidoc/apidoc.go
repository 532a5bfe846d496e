// Package apidoc turns the docstrings that Bazel's starlark_doc_extract finds into Markdown.
// It stands in for Stardoc, whose renderer needs Java libraries from the network.
package apidoc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Module is the documentation of one .bzl file.
type Module struct {
	Doc     string
	Symbols []Symbol
}

// A Kind decides how a symbol's members are shown.
type Kind int

// The kinds. An aspect and a module extension are Plain, and a tag class is a Rule.
const (
	Plain Kind = iota
	Rule
	Function
	Provider
)

// A Symbol is a rule, function, provider, aspect, module extension or tag class.
type Symbol struct {
	Name, Doc, Returns string
	Kind               Kind
	Members            []Member
}

// A Member is an attribute, a parameter, a provider's field or a target.
type Member struct {
	Name, Doc, Type, Default string
	Required                 bool
}

// A member whose docstring starts with this is left out.
const internalMarker = "Internal."

// A Page is a Markdown page under construction.
type Page struct {
	blocks       []string
	undocumented []error
}

// Add appends paragraphs of Markdown.
func (p *Page) Add(markdown string) {
	p.blocks = append(p.blocks, strings.TrimSpace(markdown))
}

// AddSymbol appends a symbol under a heading that is its name.
func (p *Page) AddSymbol(s Symbol) {
	p.Add("### " + s.Name)
	if s.Kind == Function {
		p.Add("```starlark\n" + signature(s) + "\n```")
	}
	p.Add(p.required(s.Name, s.Doc))
	switch s.Kind {
	case Rule:
		// Bazel adds "name" to a rule with a docstring of its own, and lists a tag's last.
		slices.SortStableFunc(s.Members, func(a, b Member) int { return cmp.Compare(sortKey(a), sortKey(b)) })
		p.AddTable(s.Members, "Attribute", "Type", "Default")
	case Provider:
		p.AddTable(s.Members, "Field")
	case Function:
		// The one-line docstring of a small function describes its parameters in passing.
		if slices.ContainsFunc(s.Members, func(m Member) bool { return m.Doc != "" }) {
			p.AddTable(s.Members, "Parameter")
		}
	}
	if s.Returns != "" {
		p.Add("**Returns:** " + s.Returns)
	}
}

// AddTable appends a row for each member. The columns are its name, its type and its default,
// as far as there are headings for them, and then its docstring.
func (p *Page) AddTable(members []Member, headings ...string) {
	rows := []string{row(append(headings, "Meaning")), strings.Repeat("|---", len(headings)+1) + "|"}
	for _, m := range members {
		if strings.HasPrefix(m.Doc, internalMarker) {
			continue
		}
		cells := []string{code(m.Name), m.Type, code(m.Default)}
		if m.Required {
			cells[2] = "required"
		}
		doc := strings.Join(strings.Fields(p.required(m.Name, m.Doc)), " ")
		rows = append(rows, row(append(cells[:len(headings)], doc)))
	}
	p.Add(strings.Join(rows, "\n"))
}

// Markdown returns the page. The error names everything on it that has no docstring.
func (p *Page) Markdown() (string, error) {
	return strings.Join(p.blocks, "\n\n") + "\n", errors.Join(p.undocumented...)
}

func (p *Page) required(name, doc string) string {
	if doc == "" {
		p.undocumented = append(p.undocumented, fmt.Errorf("%s has no docstring", name))
	}
	return doc
}

func sortKey(attribute Member) string {
	if attribute.Name == "name" {
		return ""
	}
	return attribute.Name
}

func signature(function Symbol) string {
	var parameters []string
	for _, m := range function.Members {
		if m.Default == "" {
			parameters = append(parameters, m.Name)
		} else {
			parameters = append(parameters, m.Name+" = "+m.Default)
		}
	}
	const maxLineLength = 120
	if line := function.Name + "(" + strings.Join(parameters, ", ") + ")"; len(line) <= maxLineLength {
		return line
	}
	return function.Name + "(\n    " + strings.Join(parameters, ",\n    ") + ",\n)"
}

func row(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
