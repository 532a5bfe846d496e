// Package render formats a configuration and its findings: as text for people, JSON, Starlark and rocm_config.h.
// It reads no file and makes no choice.
package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Style is how text for people is laid out. The zero value suits a pipe or a file.
type Style struct {
	Color bool
	// Width is the column at which to break lines; 0 breaks none.
	Width int
}

// sgrCode is the parameter of a terminal's escape sequence for a colour or weight.
type sgrCode string

const (
	bold   sgrCode = "1"
	dim    sgrCode = "2"
	red    sgrCode = "1;31"
	yellow sgrCode = "1;33"
	cyan   sgrCode = "1;36"
)

func (s Style) paint(i sgrCode, text string) string {
	if !s.Color || text == "" {
		return text
	}
	return "\x1b[" + string(i) + "m" + text + "\x1b[0m"
}

// wrap breaks text at spaces. The first line starts at column first, and the others are indented to column others. A
// word is never broken, so that a path can be copied.
func (s Style) wrap(text string, first, others int) string {
	var out strings.Builder
	column := first
	for i, word := range strings.Split(printable(text), " ") {
		length := utf8.RuneCountInString(word)
		if i > 0 && s.Width > 0 && column+1+length > s.Width && column > others {
			out.WriteString("\n" + strings.Repeat(" ", others))
			column = others
		} else if i > 0 {
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += length
	}
	return out.String()
}

// printable escapes control characters, so that a file name cannot send commands to the terminal.
func printable(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
