// Package cpp reads C++ text as the preprocessor's first phases do: it finds the tokens and the directives, and expands nothing.
package cpp

import (
	"iter"
	"strings"
)

// A Line is a logical line, without its comments.
type Line struct {
	// Directive is the word after "#", such as "include". It is "" for a line of code.
	Directive string
	// Tokens are those after the directive. A header's name, with its quotes or angle brackets, is one token.
	// Each other punctuation character is a token of its own.
	Tokens []string
}

var splices = strings.NewReplacer("\\\r\n", "", "\\\n", "")

// Lines returns the lines of a text that have any token. The slice of tokens is reused for the next line.
func Lines(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		rest := splices.Replace(strings.TrimPrefix(text, "\ufeff"))
		var tokens []string
		for rest != "" {
			tokens, rest = cutLine(rest, tokens[:0])
			line := Line{Tokens: tokens}
			if len(tokens) > 1 && tokens[0] == "#" {
				line = Line{Directive: tokens[1], Tokens: tokens[2:]}
			}
			if len(tokens) > 0 && !yield(line) {
				return
			}
		}
	}
}

func cutLine(text string, tokens []string) ([]string, string) {
	for text != "" {
		switch c := text[0]; {
		case c == '\n' || c == '\r':
			return tokens, text[1:]
		case c == ' ' || c == '\t' || c == '\f' || c == '\v':
			text = text[1:]
		case strings.HasPrefix(text, "//"):
			text = text[lengthUpTo(text, "\n\r"):]
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[2:], "*/")
		default:
			length := tokenLength(text, expectsHeader(tokens))
			tokens, text = append(tokens, text[:length]), text[length:]
		}
	}
	return tokens, ""
}

// expectsHeader reports whether a "<" after these tokens starts a header's name.
func expectsHeader(tokens []string) bool {
	n := len(tokens)
	return n == 2 && tokens[0] == "#" && IsInclude(tokens[1]) || n > 2 && tokens[n-1] == "(" && strings.HasPrefix(tokens[n-2], "__has_include")
}

func tokenLength(text string, isHeader bool) int {
	switch c := text[0]; {
	case c == '<' && isHeader:
		return min(lengthUpTo(text, ">\n")+1, lengthUpTo(text, "\n"))
	case c == '"' || c == '\'':
		return literalLength(text)
	case !isLetter(c) && !isDigit(c):
		return 1
	}
	length := 1
	for length < len(text) && (isLetter(text[length]) || isDigit(text[length]) || text[length] == '\'' && isDigit(text[0])) {
		length++
	}
	if strings.HasPrefix(text[length-1:], `R"`) && length <= len("u8R") {
		delimiter, body, _ := strings.Cut(text[length+1:], "(")
		_, after, _ := strings.Cut(body, ")"+delimiter+`"`)
		return len(text) - len(after)
	}
	return length
}

// literalLength returns the length of a string or a character, which ends at its closing quote or before the end of the line.
func literalLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\n':
			return i
		case text[0]:
			return i + 1
		}
	}
	return len(text)
}

func lengthUpTo(text, characters string) int {
	if i := strings.IndexAny(text, characters); i >= 0 {
		return i
	}
	return len(text)
}

func isLetter(c byte) bool {
	return c == '_' || c == '$' || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80
}
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsIdentifier reports whether a token is an identifier or a keyword.
func IsIdentifier(token string) bool { return isLetter(token[0]) && !strings.HasSuffix(token, `"`) }

// IsInclude reports whether a directive reads another file.
func IsInclude(directive string) bool {
	return directive == "include" || directive == "include_next" || directive == "import"
}

// A Header is the operand of an #include.
type Header struct {
	Name     string
	IsQuoted bool
}

// ParseHeader returns the header that a token names. It reports false for a macro.
func ParseHeader(token string) (Header, bool) {
	if len(token) < 3 || token[0] != '"' && token[0] != '<' {
		return Header{}, false
	}
	return Header{Name: token[1 : len(token)-1], IsQuoted: token[0] == '"'}, true
}
