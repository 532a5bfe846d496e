package compiler

import (
	"errors"
	"strings"

	"rules_rocm/internal/facts/host"
)

// AskHost runs the host compiler for its version and include directories, by preprocessing an empty C++ file
// with the toolchain's flags.
func AskHost(h *host.Host, program string, flags []string) (Identity, error) {
	args := append([]string{program, "-E", "-v", "-no-canonical-prefixes", "-x", "c++", "/dev/null"}, flags...)
	result, err := h.Run(host.Command{Args: args})
	if err != nil {
		return Identity{}, err
	}
	id := ParseSearchList(result.Stderr + result.Stdout)
	if result.Status != 0 {
		return id, errors.New(result.Complaint())
	}
	if id.Version == "" {
		includes := id.Includes
		id, err = probeVersion(h, program)
		id.Includes = includes
	}
	return id, err
}

// ParseSearchList parses the output of a compiler's -E -v.
func ParseSearchList(text string) Identity {
	id := parseIdentity(text)
	_, list, _ := strings.Cut(text, "#include <...> search starts here:\n")
	for line := range strings.Lines(list) {
		dir, indented := strings.CutPrefix(strings.TrimSuffix(line, "\n"), " ")
		if !indented {
			break
		}
		id.Includes = append(id.Includes, dir)
	}
	return id
}
