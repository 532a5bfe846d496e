package cdefine

import "strings"

// joinLines splices each line that ends in a backslash to the next. Like GCC and clang, it allows
// spaces after the backslash.
func joinLines(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		if head, continued := strings.CutSuffix(strings.TrimRight(line, " \t\n"), `\`); continued {
			line = head
		}
		out.WriteString(line)
	}
	return out.String()
}

// stripComments replaces each comment by a space. A comment cannot start inside a string or character
// literal, which ends at its closing quote or at the end of the line.
func stripComments(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for {
		i := strings.IndexAny(text, `/"'`)
		if i < 0 {
			return out.String() + text
		}
		out.WriteString(text[:i])
		switch text = text[i:]; {
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[2:], "*/")
			out.WriteByte(' ')
		case strings.HasPrefix(text, "//"):
			_, text, _ = strings.Cut(text, "\n")
			out.WriteByte('\n')
		default:
			end := tokenEnd(text)
			out.WriteString(text[:end])
			text = text[end:]
		}
	}
}

// tokenEnd returns the length of the slash, string literal or character literal that text starts with.
func tokenEnd(text string) int {
	if text[0] == '/' {
		return 1
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0], '\n':
			return i + 1
		}
	}
	return len(text)
}
