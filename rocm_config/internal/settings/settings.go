// Package settings turns a configuration into the settings of the driver, which itself knows no
// configuration.
package settings

import (
	"fmt"
	"path"
	"strings"

	"rules_rocm/rocm_config/internal/config"
	"rules_rocm/rocm_config/internal/driver"
	"rules_rocm/rocm_config/internal/finding"
	"rules_rocm/rocm_config/internal/install"
)

// New returns the settings for a configuration that has not failed. Each path goes through place.
func New(c *config.Config, place func(string) string) *driver.Settings {
	hip := c.Component(install.HIP)
	s := &driver.Settings{
		Release:       strings.TrimSpace(fmt.Sprint("ROCm ", c.Release, " ", c.Clang.Answer.Banner)),
		Clang:         place(c.Clang.Path),
		ClangMajor:    c.Clang.Major,
		Steps:         c.Clang.Answer.Steps,
		HIPPrefix:     place(c.HIPPrefix()),
		HIPVersion:    hip.Found.String(),
		Bitcode:       place(c.Bitcode.Dir),
		CompileAppend: c.Extras.CompileAppend,
		LinkAppend:    c.Extras.LinkAppend,
		Verbose:       c.Extras.Verbose,
		NoTargets:     message(c.Findings.With(finding.NoTargets)),
	}
	s.Steps.Linker, s.Steps.Bundler = place(s.Steps.Linker), place(s.Steps.Bundler)
	if hip.IncludeDir != "" && !c.Install.SearchedAnyway(hip.IncludeDir) {
		s.HIPInclude = place(hip.IncludeDir)
	}
	if library := hip.Library.Path; library != "" {
		if s.Runtime = []string{place(library)}; !c.Install.SearchedAnyway(path.Dir(library)) && place(library) == library {
			s.Runtime = append(s.Runtime, "-Xlinker", "-rpath", "-Xlinker", path.Dir(library))
		}
	}
	if c.Clang.Forced {
		s.CodeObject = c.Clang.CodeObject
	}
	if c.Clang.Major != 0 && c.Clang.Major < config.OldestClang {
		s.NoDevice = message(c.Findings.With(finding.Unsupported))
	} else if hip.IncludeDir == "" {
		s.NoDevice = message(c.Findings.With(finding.NoHIPHeaders))
	}
	if c.Host != nil {
		s.Host, s.HostIsClang, s.Sysroot = place(c.Host.Path), c.Host.IsClang, place(c.Host.Sysroot)
	}
	return s
}

func message(findings finding.List) string {
	var lines []string
	for _, f := range findings {
		lines = append(append(append(lines, f.What), finding.Labelled("   ", f.Where)...), "  fix: "+f.Cure)
	}
	return strings.Join(lines, "\n")
}
