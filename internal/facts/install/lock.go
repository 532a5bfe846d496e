package install

import (
	"slices"
	"strings"
)

// Lock holds what is needed to tell the user how to add a part to a lock file.
type Lock struct {
	// Command is the command line that updates the lock file, and Components are those that it was made with.
	Command    string
	Components []string
}

func (l *Lock) howToAdd(parts []string) string {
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
