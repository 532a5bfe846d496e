package host

import (
	"slices"
	"strings"
	"unicode"
)

// extractPasted extracts a snapshot from the bug report that it was pasted into. It drops the text before it, a
// Markdown fence, the indentation or ">" before its lines, and trailing spaces. It also returns the number of
// lines before the snapshot. If text has no snapshot, it returns "".
func extractPasted(text string) (snapshot string, skipped int) {
	isMargin := func(r rune) bool { return r == '>' || unicode.IsSpace(r) }
	bare := func(line string) string {
		return strings.TrimRightFunc(strings.TrimLeftFunc(line, isMargin), unicode.IsSpace)
	}
	marginOf := func(line string) string { return line[:len(line)-len(strings.TrimLeftFunc(line, isMargin))] }

	if !strings.Contains(text, snapshotMagic) { // a web page may turn spaces into no-break spaces
		text = strings.ReplaceAll(text, "\u00a0", " ")
	}
	// A fence may have been typed on the first and the last line.
	lines := strings.Split(strings.NewReplacer("```"+snapshotMagic, "```\n"+snapshotMagic, endMarker+" --```", endMarker+" --\n```").Replace(text), "\n")
	first := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(bare(line), snapshotMagic) })
	if first < 0 {
		return "", 0
	}
	fenced := slices.ContainsFunc(lines[:first], func(line string) bool { return isFence(bare(line)) })
	lines = lines[first:]
	margin := marginOf(lines[0])
	if len(lines) > 1 && strings.HasPrefix(bare(lines[1]), "texts ") { // a paste often starts after the first line's margin
		margin = marginOf(lines[1])
	}
	padded := strings.TrimRightFunc(lines[0], unicode.IsSpace) != lines[0]
	lines[0] = bare(lines[0])
	for i := 1; i < len(lines); i++ {
		line, indented := strings.CutPrefix(lines[i], margin)
		if !indented && bare(line) == "" {
			line = ""
		}
		if padded || strings.HasPrefix(line, "-- ") {
			line = strings.TrimRightFunc(line, unicode.IsSpace)
		}
		if lines[i] = line; fenced && isFence(bare(line)) {
			lines = append(lines[:i], "")
		}
	}
	return strings.Join(lines, "\n"), first
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}
