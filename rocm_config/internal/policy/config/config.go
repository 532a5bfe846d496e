// Package config chooses the install, the compilers and the GPU targets. The packages under facts only report what a
// machine has; Resolve applies the user's flags and variables to that, and records where each choice came from.
package config

import (
	"fmt"
	"path"

	"rules_rocm/rocm_config/internal/facts/compiler"
	"rules_rocm/rocm_config/internal/facts/gpu"
	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/facts/origin"
	"rules_rocm/rocm_config/internal/format/version"
	"rules_rocm/rocm_config/internal/tables/envvar"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// Config is the answer. What was not needed or not found is zero.
type Config struct {
	Install     *install.Install
	InstallFrom origin.Origin
	Release     Release
	Components  []Component
	Compat      Compat
	// Lock is nil unless the toolkit comes from one.
	Lock *Lock

	Bitcode     *install.Bitcode
	BitcodeFrom origin.Origin
	Clang       *Clang
	Host        *HostCompiler
	CXXLibrary  CXXLibrary
	Extras      Extras

	// GPUs are all that were seen, in the runtime's order.
	GPUs        []GPU
	Topology    gpu.Topology
	WSL         bool
	Targets     []gfx.Target
	TargetsFrom origin.Origin
	// Spellings maps each entry that a list of targets may have to what it stands for.
	Spellings map[string][]gfx.Target

	Findings finding.List

	rocminfoAttempts []Attempt
	// detectsDXG is set if the user has told the runtime to look for the GPUs of WSL2.
	detectsDXG bool
}

// TargetsNamed reports whether the user named the targets, so that they were not detected.
func (c *Config) TargetsNamed() bool {
	_, named := c.TargetsFrom.(origin.Setting)
	return named
}

// Release is the ROCm release.
type Release struct {
	version.Version
	Number int
	From   origin.Origin
}

// Derived reports whether the release follows from HIP's version, because nothing records it.
func (r Release) Derived() bool {
	_, derived := r.From.(origin.DerivedFromHIP)
	return derived
}

// Component is what the install has of one component.
type Component struct {
	*install.Component
	Found      install.Found
	Number     int
	Library    install.Library
	IncludeDir string
	// Group is set for a component of a lock that has not been fetched. Only its version and soname are known.
	Group string
}

// Usable reports whether a target can be built against the component.
func (c Component) Usable() bool {
	return c.Group != "" || (c.Library.Exists() || c.Libraries == nil) && (c.IncludeDir != "" || c.Headers == nil)
}

// Clang is the compiler of device code.
type Clang struct {
	install.Clang
	From origin.Origin
	// Asked is set when Answer is the compiler's own.
	Asked  bool
	Answer compiler.Device
	// CodeObject is the code-object version to compile with, and Forced is set if clang must be told so.
	CodeObject int
	Forced     bool
	// Loaded is what it and its tools load from a pinned toolkit.
	Loaded install.Loaded
}

// GPU is a GPU and what was made of it.
type GPU struct {
	gpu.GPU
	// Runs is the processor that the runtime takes it for.
	Runs string
	// OverriddenBy is the variable that makes Runs differ from the real processor.
	OverriddenBy envvar.Name
	// Hidden is set when a mask keeps it from programs.
	Hidden bool
	// Unreachable is set when the runtime passes over it, since its render node is missing and another GPU's is there.
	Unreachable bool
	// LeftOut says why detection does not build for it.
	LeftOut string
}

// Component returns the component with that name.
func (c *Config) Component(name string) Component {
	for _, component := range c.Components {
		if component.Name == name {
			return component
		}
	}
	return Component{Component: install.Named(name)}
}

// HIPPrefix is the prefix whose include directory has HIP's headers.
func (c *Config) HIPPrefix() string {
	if c.Install == nil {
		return ""
	}
	if dir := c.Install.IncludeDir(install.Named(install.HIP)); dir != "" {
		return path.Dir(dir)
	}
	return c.Install.Root()
}

// DescribeClang names the compiler's version and path.
func (c *Config) DescribeClang() string { return c.Clang.Title() + " at " + c.Clang.Path }

// Title is "clang" and as much of its version as is known.
func (c *Clang) Title() string {
	if c.Answer.Version != "" {
		return "clang " + c.Answer.Version
	}
	if c.Major != 0 {
		return fmt.Sprint("clang ", c.Major)
	}
	return "clang"
}
