package config

import (
	"errors"
	"slices"

	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/tables/finding"
)

// ManglingFlags runs both compilers, and returns the flags that make clang mangle names as the host compiler does.
func (c *Config) ManglingFlags(h *host.Host) []string {
	if c.HostCompiler == nil || !c.HostCompiler.Probed || !c.Clang.Probed {
		return nil
	}
	assemble := func(program string, flags []string) (string, error) {
		args := slices.Concat([]string{program}, flags, compiler.ManglingProbeFlags)
		result, err := h.Run(host.Command{Args: args, Stdin: compiler.ManglingProbe, Unset: compiler.Overriding()})
		if errors.Is(err, host.ErrNotAsked) {
			return "", nil
		}
		if err == nil && result.Signal != 0 {
			err = errors.New(result.Complaint())
		}
		if err != nil {
			c.Findings.Error(finding.CompilerFailed, program+" "+err.Error(), "run the build again; if that fails too, reinstall the compiler")
		}
		return result.Stdout, err
	}
	wanted, _ := assemble(c.HostCompiler.Path, nil) // an error is among the findings
	flags, _ := compiler.MatchMangling(wanted, c.Clang.Major, func(flags []string) (string, error) { return assemble(c.Clang.Path, flags) })
	return flags
}
