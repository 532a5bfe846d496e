// Package config holds all policy. Resolve turns the facts of a machine and a request into a
// configuration, each value with its origin.
package config

import (
	"slices"

	"rules_rocm/rocm_config/internal/facts/compiler"
	"rules_rocm/rocm_config/internal/facts/gpu"
	"rules_rocm/rocm_config/internal/facts/host"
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

// resolver is a configuration in the making.
type resolver struct {
	*Config
	h       *host.Host
	request Request
	need    Need
	hip     install.Found
	// processors asks clang, at most once, which processors it knows.
	processors func() []string
}

// Resolve answers a request. It never stops at the first problem: all are in the findings.
func Resolve(h *host.Host, request Request, need Need) *Config {
	return resolve(h, request, need).Config
}

func resolve(h *host.Host, request Request, need Need) *resolver {
	r := &resolver{Config: &Config{Compat: request.Compat, Lock: request.Lock}, h: h, request: request, need: need}
	r.chooseInstall()
	if r.Install != nil && need.Versions != NoVersions {
		r.readComponents()
		r.checkAgainstLock()
		r.chooseRelease()
	}
	aboutInstall := len(r.Findings)
	if need.Bitcode || need.Targets || need.Compilers {
		r.choosePair()
	}
	if r.Install != nil && need.Compilers {
		r.chooseHost()
		r.askCompilers()
		r.readExtras()
		r.chooseCXXLibrary()
	}
	if need.Targets {
		r.chooseTargets()
		r.checkLockedKernels()
	}
	if r.Components != nil && need.Compilers { // the cures name the targets' packages, so they are worded last
		r.Findings = slices.Insert(r.Findings, aboutInstall, r.absentComponents()...)
	}
	r.Findings = append(Faults(append(r.Topology.Faults, h.Faults()...)), r.Findings...)
	ExplainValues(h, r.Findings)
	return r
}

// Faults turns what could not be read into errors.
func Faults(faults []host.Fault) finding.List {
	var list finding.List
	for _, f := range faults {
		list.Error(finding.Unreadable, "cannot read "+f.Path+": "+f.Err.Error(),
			"repair it or its permissions, or reinstall the package that it belongs to")
	}
	return list
}

// RepoEnv returns the line of .bazelrc that sets a variable for repository rules.
func RepoEnv(name envvar.Name, value string) string {
	return "build --repo_env=" + string(name) + "=" + value
}
