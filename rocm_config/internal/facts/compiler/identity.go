// Package compiler asks clang and the host compiler about themselves. It makes no choices, and its
// functions may run side by side.
package compiler

import (
	"errors"
	"strings"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/format/version"
)

// Identity is what any compiler says of itself.
type Identity struct {
	IsClang bool
	Version string // such as "17.0.0"; "" if it did not say
	Banner  string
	Triple  string
	// GCC is the directory of the GCC whose C++ library a clang takes.
	GCC string
	// Includes are its built-in include directories, as it spells them. Some may not exist.
	Includes []string
}

// Major is the major version, or 0.
func (i Identity) Major() int { return version.Major(i.Version) }

func askVersion(h *host.Host, program string) (Identity, error) {
	result, err := h.Run(host.Command{Args: []string{program, "--version"}})
	if err == nil && result.Status != 0 {
		err = errors.New(result.Complaint())
	}
	return parseIdentity(result.Stdout + result.Stderr), err
}

func parseIdentity(text string) Identity {
	var id Identity
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if triple, ok := strings.CutPrefix(line, "Target: "); ok {
			id.Triple = triple
		} else if dir, ok := strings.CutPrefix(line, "Selected GCC installation: "); ok {
			id.GCC = dir
		}
		for _, name := range []string{"clang version ", "gcc version "} {
			if _, rest, ok := strings.Cut(line, name); ok && id.Version == "" && version.Major(rest) > 0 {
				id.IsClang, id.Banner = name[0] == 'c', line
				id.Version = rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789."))]
			}
		}
	}
	return id
}
