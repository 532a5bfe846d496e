// Package compiler probes clang and the host compiler for their versions, include directories and tools, and
// finds GCC installations. It makes no choices. The functions that only run a compiler may be called
// concurrently.
package compiler

import (
	"errors"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/format/version"
)

// Identity is what GCC or clang prints about itself with -v.
type Identity struct {
	IsClang bool
	Version string // such as "17.0.0", or "" if the compiler printed none
	Banner  string
	Triple  string
	// GCC is the GCC installation whose libstdc++ a clang uses. It is "" for GCC itself.
	GCC string
	// Includes are the built-in include directories, as the compiler spells them. Some may not exist.
	Includes []string
}

// Major is the major version, or 0.
func (i Identity) Major() int { return version.Major(i.Version) }

func probeVersion(h *host.Host, program string) (Identity, error) {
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
