// Package config chooses the install, the compilers and the GPU targets. The packages under facts only report what a
// machine has; Resolve applies the user's flags and variables to that, and records where each choice came from.
package config

import (
	"fmt"
	"path"

	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/facts/gpu"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// Config is the result of Resolve. A field is zero if the Need did not ask for it, or if nothing was found.
type Config struct {
	Install     *install.Install
	InstallFrom origin.Origin
	Release     Release
	Components  []Component
	Compat      Compat
	// Lock is nil unless the toolkit comes from a lock file.
	Lock *Lock

	Bitcode      *install.Bitcode
	BitcodeFrom  origin.Origin
	Clang        *Clang
	HostCompiler *HostCompiler
	CXXLibrary   CXXLibrary
	HIPCCFlags   HIPCCFlags

	// GPUs are all the GPUs that were found, in the order in which the HSA runtime lists them.
	GPUs        []GPU
	ForTests    ForTests
	Topology    gpu.Topology
	WSL         bool
	Targets     []gfx.Target
	TargetsFrom origin.Origin
	// TargetExpansions maps each valid entry of a target list, such as "native" or a family, to its targets.
	TargetExpansions map[string][]gfx.Target

	Findings finding.List

	rocminfoRuns []RocminfoRun
	// dxgDetectionOn is set if HSA_ENABLE_DXG_DETECTION is 1, which makes the runtime look for GPUs under WSL2.
	dxgDetectionOn bool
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

// Component is a row of the table of components, together with the files that the install has for it.
type Component struct {
	*install.Component
	Found      install.Found
	Number     int
	Library    install.Library
	IncludeDir string
	// Group names the group of a lock that holds the component, if that group is fetched only on use. Only the version
	// and the soname are known then.
	Group string
}

// Usable reports whether a target can be built against the component.
func (c Component) Usable() bool {
	return c.Group != "" || (c.Library.Exists() || c.Libraries == nil) && (c.IncludeDir != "" || c.Headers == nil)
}

// Clang is the compiler for device code.
type Clang struct {
	install.Clang
	From origin.Origin
	// Probed is set if clang was run. Probe is what it printed.
	Probed bool
	Probe  compiler.Device
	// CodeObject is the code object version to compile with.
	CodeObject int
	// NeedsCodeObjectFlag is set if CodeObject is not clang's default, so that -mcode-object-version must be passed.
	NeedsCodeObjectFlag bool
	// SharedLibraries are the libraries of a downloaded toolkit that clang and its tools need to start.
	SharedLibraries install.Loaded
}

// GPU is a GPU, with the effect of the user's variables on it.
type GPU struct {
	gpu.GPU
	// RunsAs is the processor that the runtime treats it as. HSA_OVERRIDE_GFX_VERSION makes that differ from Processor.
	RunsAs string
	// OverriddenBy is the variable that makes RunsAs differ from Processor, or "".
	OverriddenBy envvar.Name
	// Hidden is set if ROCR_VISIBLE_DEVICES or HIP_VISIBLE_DEVICES hides it from programs.
	Hidden bool
	// Unreachable is set if the runtime skips it because its render node is missing, while another GPU's exists.
	Unreachable bool
	// LeftOut says why it is not among the detected targets, or is "".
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

// HIPPrefix returns the prefix whose include directory has HIP's headers.
func (c *Config) HIPPrefix() string {
	if c.Install == nil {
		return ""
	}
	if dir := c.Install.IncludeDir(install.Named(install.HIP)); dir != "" {
		return path.Dir(dir)
	}
	return c.Install.Root()
}

// DescribeClang returns clang's version and path, for a message.
func (c *Config) DescribeClang() string { return c.Clang.Title() + " at " + c.Clang.Path }

// Title is "clang" and as much of its version as is known.
func (c *Clang) Title() string {
	if c.Probe.Version != "" {
		return "clang " + c.Probe.Version
	}
	if c.Major != 0 {
		return fmt.Sprint("clang ", c.Major)
	}
	return "clang"
}
