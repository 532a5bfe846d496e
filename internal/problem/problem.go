// Package problem is the error that says what is wrong and what to do about it.
package problem

import "strings"

// An Error is a failure that the user can mend.
type Error struct {
	Cause error
	// Where are lines of evidence.
	Where []string
	// Fix may have several lines.
	Fix string
}

// New returns an Error.
func New(cause error, fix string, where ...string) error { return &Error{cause, where, fix} }

func (e *Error) Error() string {
	lines := append([]string{strings.TrimSuffix(e.Cause.Error(), "\n")}, e.Where...)
	return strings.Join(lines, "\n    ") + "\n" + FixLine(e.Fix)
}

func (e *Error) Unwrap() error { return e.Cause }

// FixLine returns the last part of every message.
func FixLine(fix string) string { return "  fix: " + strings.ReplaceAll(fix, "\n", "\n       ") }
