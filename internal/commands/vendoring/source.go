package vendoring

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// A source is a Starlark file under edit. The parser says where things are and
// the edits replace just those bytes, so the rest of the file stays as it is.
type source struct {
	name     string
	original []byte
	created  bool
	crlf     bool   // every line ends in CRLF; text has LF
	hasBOM   bool   // the file starts with a byte-order mark; text does not
	text     string // as parsed, before any splice
	file     *build.File
	splices  []splice
}

// A splice replaces text[start:end].
type splice struct {
	start, end int
	text       string
}

const byteOrderMark = "\ufeff"

// newSource returns a file that is not Starlark, or not parsed yet.
func newSource(name string, data []byte) *source {
	s := &source{name: name, original: data}
	s.text, s.hasBOM = strings.CutPrefix(string(data), byteOrderMark)
	if n := strings.Count(s.text, "\r\n"); n > 0 && n == strings.Count(s.text, "\n") {
		s.crlf, s.text = true, strings.ReplaceAll(s.text, "\r\n", "\n")
	}
	return s
}

func parseSource(name string, data []byte) (*source, error) {
	s := newSource(name, data)
	var err error
	s.file, err = build.Parse(name, []byte(s.text))
	return s, err
}

// result returns the file with its edits.
func (s *source) result() ([]byte, error) {
	if len(s.splices) == 0 {
		return s.original, nil
	}
	slices.SortStableFunc(s.splices, func(a, b splice) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	var out []byte
	done := 0
	for _, sp := range s.splices {
		if sp.start < done {
			return nil, fmt.Errorf("%s: two edits overlap: put each ROCm call in a statement of its own", s.name)
		}
		out = append(append(out, s.text[done:sp.start]...), sp.text...)
		done = sp.end
	}
	out = append(out, s.text[done:]...)
	if s.file != nil {
		edited, err := build.Parse(s.name, out)
		if err != nil {
			return nil, fmt.Errorf("the edited file would not parse (%w): run buildifier on it and try again", err)
		}
		// In a file that was formatted, formatting touches only what the edits
		// disturbed, such as the place of a load among its sorted neighbours.
		if s.wasFormatted() {
			out = build.Format(edited)
		}
	}
	if s.hasBOM {
		out = append([]byte(byteOrderMark), out...)
	}
	if s.crlf {
		out = bytes.ReplaceAll(out, []byte("\n"), []byte("\r\n"))
	}
	return out, nil
}

func (s *source) wasFormatted() bool {
	// Format rewrites the syntax tree, so it gets one of its own.
	file, err := build.Parse(s.name, []byte(s.text))
	return err == nil && string(build.Format(file)) == s.text
}

func span(x build.Expr) (start, end int) {
	from, to := x.Span()
	return from.Byte, to.Byte
}

func (s *source) insert(at int, text string) {
	s.splices = append(s.splices, splice{at, at, text})
}

func (s *source) replace(x build.Expr, text string) {
	start, end := span(x)
	s.splices = append(s.splices, splice{start, end, text})
}

// lineStart returns the offset of the line that holds at.
func (s *source) lineStart(at int) int {
	return strings.LastIndexByte(s.text[:at], '\n') + 1
}

// restOfLine returns the code between at and the line's end or comment, and the
// offset of the next line. No string may start there.
func (s *source) restOfLine(at int) (code string, next int) {
	line, _, _ := strings.Cut(s.text[at:], "\n")
	code, _, _ = strings.Cut(line, "#")
	return strings.TrimSpace(code), min(at+len(line)+1, len(s.text))
}

// indentation returns the text before x, and whether x starts its line.
func (s *source) indentation(x build.Expr) (string, bool) {
	start, _ := span(x)
	before := s.text[s.lineStart(start):start]
	return before, strings.TrimSpace(before) == ""
}

// removeStatement deletes a statement's lines. If it shares a line, or its
// block needs a statement, "pass" takes its place.
func (s *source) removeStatement(x build.Expr, onlyInBlock bool) {
	start, end := span(x)
	code, next := s.restOfLine(end)
	if _, startsLine := s.indentation(x); !startsLine || code != "" || onlyInBlock {
		s.replace(x, "pass")
		return
	}
	s.splices = append(s.splices, splice{s.lineStart(start), next, ""})
}

// addParagraph inserts top-level statements at the start of a line or at the
// end of the file, with a blank line on either side.
func (s *source) addParagraph(at int, text string) {
	before, after := s.text[:at], s.text[at:]
	if before != "" && !strings.HasSuffix(before, "\n\n") {
		text = "\n" + text
		if !strings.HasSuffix(before, "\n") {
			text = "\n" + text
		}
	}
	if after != "" && !strings.HasPrefix(after, "\n") {
		text += "\n"
	}
	s.insert(at, text)
}

func quote(value string) string {
	return build.FormatString(&build.StringExpr{Value: value})
}
