package render

import (
	"strings"
	"unicode/utf8"
)

// Row is one line of a table.
type Row struct{ Label, Value, Origin string }

// maxValueWidth keeps one long value from pushing every origin off the screen.
const maxValueWidth = 26

// Table aligns rows. An origin that does not fit beside its value goes under it.
func (s Style) Table(rows []Row) string {
	labelWidth, valueWidth := 0, 0
	for _, row := range rows {
		labelWidth = max(labelWidth, utf8.RuneCountInString(row.Label)+2)
		if width := utf8.RuneCountInString(row.Value) + 2; row.Origin != "" && width <= maxValueWidth {
			valueWidth = max(valueWidth, width)
		}
	}
	pad := func(after string, width int) string { return strings.Repeat(" ", width-utf8.RuneCountInString(after)) }
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(s.paint(bold, row.Label) + pad(row.Label, labelWidth) + s.wrap(row.Value, labelWidth, labelWidth))
		if row.Origin != "" {
			column := labelWidth + valueWidth
			firstWord, _, _ := strings.Cut(row.Origin, " ")
			switch {
			case s.Width > 0 && column+utf8.RuneCountInString(firstWord) > s.Width:
				column = labelWidth
				fallthrough
			case utf8.RuneCountInString(row.Value)+2 > valueWidth:
				text.WriteString("\n" + pad("", column))
			default:
				text.WriteString(pad(row.Value, valueWidth))
			}
			text.WriteString(s.paint(dim, s.wrap(row.Origin, column, column)))
		}
		text.WriteByte('\n')
	}
	return text.String()
}
