package render

import (
	"strings"

	"rules_rocm/internal/tables/finding"
)

// Findings returns findings for people, worst first, with a blank line between them.
func (s Style) Findings(list finding.List) string {
	var paragraphs []string
	for _, f := range list.WorstFirst() {
		paragraphs = append(paragraphs, s.finding(f))
	}
	return strings.Join(paragraphs, "\n")
}

func (s Style) finding(f finding.Finding) string {
	label := string(f.Severity) + ":"
	color := map[finding.Severity]sgrCode{finding.Error: red, finding.Warning: yellow, finding.Note: cyan}[f.Severity]
	lines := []string{s.paint(color, label) + " " + s.wrap(f.What+" ["+string(f.Code)+"]", len(label)+1, 2)}
	for _, where := range f.Where {
		lines = append(lines, "    "+s.wrap(where, 4, 6))
	}
	if f.Fix != "" {
		lines = append(lines, "  "+s.paint(bold, "fix:")+" "+s.wrap(f.Fix, 7, 7))
	}
	return strings.Join(lines, "\n") + "\n"
}
