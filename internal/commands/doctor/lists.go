package doctor

import (
	"fmt"
	"slices"
)

// maxEvidence is the most lines of evidence that a finding shows.
const maxEvidence = 8

// truncate cuts a list of evidence to maxEvidence lines.
func truncate(lines []string) []string {
	if len(lines) <= maxEvidence {
		return lines
	}
	return append(slices.Clone(lines[:maxEvidence-1]), fmt.Sprintf("and %d more", len(lines)-maxEvidence+1))
}

// countOf returns a number with a noun, such as "1 GPU" or "2 GPUs".
func countOf(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
