package install

import (
	"slices"
	"strings"
)

// Lock is what a cure must know of the lock that a toolkit comes from.
type Lock struct {
	// Command updates it, and Components are those that it was asked for.
	Command    string
	Components []string
}

func (l *Lock) cure(parts []string) string {
	var offered []string
	for _, part := range parts {
		if part == OpenMPPart || part == EmulatorPart || componentAmong(Components(), part) != nil {
			offered = append(offered, part)
		}
	}
	if offered == nil {
		return "add the package that has it to the lock: " + l.Command + " --packages NAME"
	}
	return "add it to the lock: " + l.Command + " --components " + strings.Join(appendNew(slices.Clone(l.Components), offered...), ",")
}
