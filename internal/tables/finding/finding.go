// Package finding defines the form of every error, warning and note: what is wrong, where, and how to fix it.
package finding

import (
	"slices"
	"strings"
	"unicode"
)

// Severity says how much a finding matters.
type Severity string

const (
	// Note is worth knowing, and nothing is wrong.
	Note Severity = "note"
	// Warning is likely to make a build or a program fail.
	Warning Severity = "warning"
	// Error means that the command's result cannot be used.
	Error Severity = "error"
)

// Finding is one message for the user. What states the problem, Where lists the evidence, and Fix says how
// to fix it.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	What     string   `json:"what"`
	Where    []string `json:"where"`
	Fix      string   `json:"cure"`
}

// Mentions reports whether a name, such as a variable's, occurs in What as a whole word.
func (f Finding) Mentions(name string) bool {
	isBreak := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return slices.Contains(strings.FieldsFunc(f.What, isBreak), name)
}

// List collects findings in the order in which they were made.
type List []Finding

// Add appends a finding, unless the same one is there already.
func (l *List) Add(severity Severity, code Code, what, fix string, where ...string) {
	same := func(f Finding) bool { return f.Code == code && f.What == what && slices.Equal(f.Where, where) }
	if !slices.ContainsFunc(*l, same) {
		*l = append(*l, Finding{code, severity, what, append([]string{}, where...), fix})
	}
}

// Error adds an error.
func (l *List) Error(code Code, what, fix string, where ...string) {
	l.Add(Error, code, what, fix, where...)
}

// Warn adds a warning.
func (l *List) Warn(code Code, what, fix string, where ...string) {
	l.Add(Warning, code, what, fix, where...)
}

// Note adds a note.
func (l *List) Note(code Code, what, fix string, where ...string) {
	l.Add(Note, code, what, fix, where...)
}

// Only returns the findings of the given severities, in that order.
func (l List) Only(severities ...Severity) List {
	kept := List{}
	for _, severity := range severities {
		for _, f := range l {
			if f.Severity == severity {
				kept = append(kept, f)
			}
		}
	}
	return kept
}

// WorstFirst returns all findings, errors first.
func (l List) WorstFirst() List { return l.Only(Error, Warning, Note) }

// Failed reports whether there is an error.
func (l List) Failed() bool { return len(l.Only(Error)) > 0 }

// With returns the findings that have one of the codes.
func (l List) With(codes ...Code) List {
	return slices.DeleteFunc(slices.Clone(l), func(f Finding) bool { return !slices.Contains(codes, f.Code) })
}

// Labelled returns each path with label before it, as lines for a finding's Where.
func Labelled(label string, paths []string) []string {
	lines := make([]string, len(paths))
	for i, p := range paths {
		lines[i] = label + " " + p
	}
	return lines
}

// Distinct returns the list without repeats.
func (l List) Distinct() List {
	var kept List
	for _, f := range l {
		kept.Add(f.Severity, f.Code, f.What, f.Fix, f.Where...)
	}
	return kept
}

// Without returns the findings that have another code.
func (l List) Without(code Code) List {
	return slices.DeleteFunc(slices.Clone(l), func(f Finding) bool { return f.Code == code })
}
