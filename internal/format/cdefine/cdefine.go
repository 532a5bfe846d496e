// Package cdefine reads integer macros from a C header, as a preprocessor would see them.
package cdefine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Macros holds the object-like macros of one header.
type Macros struct{ byName map[string]macro }

type macro struct {
	text        string
	branch      int32  // the innermost #if branch around it whose condition cannot be evaluated, or 0
	conflicting string // a different value that another such branch gives it
}

// Parse reads a header whose lines end in "\n". It returns the macros that a compiler would see. Some of
// ROCm's headers forward to another with #include, and keep their old text inside #if 0. For those it also
// returns the macros in the disabled text.
func Parse(text string) (active, disabled Macros) {
	active, disabled = Macros{map[string]macro{}}, Macros{map[string]macro{}}
	var nesting conditionals
	forwards := false
	for line := range strings.Lines(stripComments(joinLines(text))) {
		line, ok := strings.CutPrefix(strings.TrimSpace(line), "#")
		if !ok {
			continue
		}
		directive, rest := cutWord(line)
		name, value := cutWord(rest)
		into := active
		if nesting.isSkipped() {
			into = disabled
		}
		switch directive {
		case "define":
			if !strings.HasPrefix(value, "(") { // a function-like macro
				into.define(name, macro{text: strings.TrimSpace(value), branch: nesting.branch()})
			}
		case "undef":
			// An #undef in a branch that may be skipped keeps an outer definition, which can then conflict
			// with a new one. A branch with a higher number is nested in the current one.
			if into.byName[name].branch >= nesting.branch() {
				delete(into.byName, name)
			}
		case "include":
			forwards = forwards || !nesting.isSkipped()
		case "ifndef":
			old, defined := active.byName[name]
			nesting.enter(!defined, defined && nesting.inside(old.branch))
		case "if", "ifdef", "elif", "elifdef", "elifndef", "else", "endif":
			nesting.applyDirective(directive, rest)
		}
	}
	if !forwards {
		clear(disabled.byName)
	}
	return active, disabled
}

func (m Macros) define(name string, next macro) {
	if old, ok := m.byName[name]; ok && old.branch != next.branch {
		next.conflicting = old.conflicting
		if old.text != next.text {
			next.conflicting = old.text
		}
	}
	m.byName[name] = next
}

// Int returns the value of the first of names that is defined. Leading zeros do not make a number
// octal: these headers are filled in from versions such as 3.00.0.
func (m Macros) Int(names ...string) (value int, defined bool, err error) {
	i := slices.IndexFunc(names, func(name string) bool { _, ok := m.byName[name]; return ok })
	if i < 0 {
		return 0, false, nil
	}
	text := names[i]
	for range 8 { // one macro may stand for another
		def, ok := m.byName[text]
		if !ok {
			break
		}
		if def.conflicting != "" {
			return 0, true, fmt.Errorf("%s is %.20s or %.20s, depending on an #if", names[i], def.conflicting, def.text)
		}
		text = trimParentheses(def.text)
	}
	digits, base := strings.TrimRight(strings.ToLower(text), "ul"), 10
	if hex, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(digits, base, 31)
	if err != nil {
		return 0, true, fmt.Errorf("%s is %.40q, not a whole number that fits an int", names[i], text)
	}
	return int(n), true, nil
}

// trimParentheses removes spaces and enclosing parentheses.
func trimParentheses(text string) string {
	for text = strings.TrimSpace(text); strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")"); {
		text = strings.TrimSpace(text[1 : len(text)-1])
	}
	return text
}

// cutWord splits off the identifier that text starts with, after any spaces.
func cutWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t\f\v")
	end := strings.IndexFunc(text, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
	if end < 0 {
		return text, ""
	}
	return text[:end], text[end:]
}
