package cpp

import (
	"slices"
	"strings"
)

// HasGuard reports whether a file starts with "#ifndef NAME" and "#define NAME", and ends with the #endif of those.
func HasGuard(text string) bool {
	var name string
	count, depth := 0, 0
	for line := range Lines(text) {
		count++
		switch {
		case count == 1 && line.Directive == "ifndef" && len(line.Tokens) == 1:
			name, depth = line.Tokens[0], 1
		case depth == 0 || count == 2 && (line.Directive != "define" || !slices.Contains(line.Tokens, name)):
			return false
		case strings.HasPrefix(line.Directive, "if"):
			depth++
		case line.Directive == "endif":
			depth--
		}
	}
	return count > 2
}

// CertainIncludes returns the headers that a file includes under no condition but its guard.
func CertainIncludes(text string) (headers []Header) {
	depth := 0
	if HasGuard(text) {
		depth = -1
	}
	for line := range Lines(text) {
		switch {
		case strings.HasPrefix(line.Directive, "if"):
			depth++
		case line.Directive == "endif":
			depth--
		case depth <= 0 && IsInclude(line.Directive) && len(line.Tokens) > 0:
			if header, isLiteral := ParseHeader(line.Tokens[0]); isLiteral {
				headers = append(headers, header)
			}
		}
	}
	return headers
}
