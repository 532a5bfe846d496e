package repository

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/finding"
)

// DriverSettings returns the driver's settings for a configuration that has no errors. Paths are in the form that
// actions use.
func DriverSettings(c *config.Config, place placement.Placement) *toolkit.Settings {
	hip := c.Component(install.HIP)
	s := &toolkit.Settings{
		Release:        strings.TrimSpace(fmt.Sprint("ROCm ", c.Release, " ", c.Clang.Probe.Banner)),
		Clang:          place.ActionPath(c.Clang.Path),
		ClangMajor:     c.Clang.Major,
		ClangTriple:    c.Clang.Probe.Triple,
		ResourceDir:    place.ActionPath(c.Clang.ResourceDir),
		Remote:         place.Remote,
		Tools:          c.Clang.Probe.Tools,
		HIPPrefix:      place.ActionPath(c.HIPPrefix()),
		HIPVersion:     hip.Found.String(),
		Bitcode:        place.ActionPath(c.Bitcode.Dir),
		CompileAppend:  c.HIPCCFlags.CompileAppend,
		LinkAppend:     c.HIPCCFlags.LinkAppend,
		Verbose:        c.HIPCCFlags.Verbose,
		HowToAddSPIRV:  c.HowToAdd(install.SPIRVPart),
		NoTargetsError: noTargetsMessage(c, place),
	}
	s.Tools.Linker, s.Tools.Bundler = place.ActionPath(s.Tools.Linker), place.ActionPath(s.Tools.Bundler)
	if place.Repository != "" {
		s.Repository = path.Dir(place.ExecPath(""))
	}
	if place.Downloaded() {
		s.Downloaded, s.HIPInclude = true, place.ExecPath(placement.IncludeView)
		s.ROCmIncludeNames = c.Install.ROCmIncludeNames()
		for _, dir := range c.Clang.SharedLibraries.Dirs {
			s.LibraryPath = append(s.LibraryPath, place.ActionPath(dir))
		}
	} else if hip.IncludeDir != "" && !c.Install.SearchedAnyway(hip.IncludeDir) {
		s.HIPInclude = place.ActionPath(hip.IncludeDir)
	}
	if library := hip.Library.Path; library != "" {
		if s.Runtime = []string{place.ActionPath(library)}; !c.Install.SearchedAnyway(path.Dir(library)) && !place.IsInput(library) {
			s.Runtime = append(s.Runtime, "-Xlinker", "-rpath", "-Xlinker", path.Dir(library))
		}
	}
	if c.Clang.NeedsCodeObjectFlag {
		s.CodeObject = c.Clang.CodeObject
	}
	if c.Clang.Major != 0 && c.Clang.Major < config.OldestClang {
		s.DeviceCompileError = plainMessage(c.Findings.With(finding.Unsupported))
	} else if hip.IncludeDir == "" {
		s.DeviceCompileError = plainMessage(c.Findings.With(finding.NoHIPHeaders))
	}
	if c.HostCompiler != nil {
		s.Host, s.HostIsClang, s.Sysroot = place.ActionPath(c.HostCompiler.Path), c.HostCompiler.IsClang, place.ActionPath(c.HostCompiler.Sysroot)
		s.CXXLibrary = c.CXXLibraryFlags(place.ActionPath)
		for _, dir := range c.HostCompiler.Includes {
			s.HostIncludes = append(s.HostIncludes, place.ActionPath(dir))
		}
	}
	return s
}

// noTargetsMessage says why detection found no target, or returns "". The settings are an input of every compile, so
// they must not hold the absolute path of a downloaded toolkit, even in a quote from rocminfo.
func noTargetsMessage(c *config.Config, place placement.Placement) string {
	if len(c.Findings.With(finding.NoTargets)) == 0 {
		return ""
	}
	return plainMessage(finding.List{c.ExplainNoTargets(func(a config.RocminfoRun) config.RocminfoRun {
		if place.Downloaded() && strings.Contains(a.Outcome, place.Toolkit) {
			a.Outcome = "failed"
		}
		return config.RocminfoRun{Path: place.ActionPath(a.Path), Outcome: a.Outcome}
	})})
}

// plainMessage formats findings without their severity and code, for an error that the driver or a target prints.
func plainMessage(findings finding.List) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, problem.New(errors.New(f.What), f.Fix, f.Where...).Error())
	}
	return strings.Join(lines, "\n")
}
