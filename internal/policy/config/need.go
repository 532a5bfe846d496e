package config

import "rules_rocm/internal/facts/install"

// Need selects the parts of a Config that a command uses. Resolve skips the work for the others.
type Need struct {
	// Versions selects the components whose versions are read. With any, the ROCm release is read too.
	Versions Versions
	// Libraries finds each component's library, soname and include directory. It needs Versions.
	Libraries bool
	// Bitcode makes it an error if there are no device libraries.
	Bitcode bool
	// Compilers chooses clang and the host compiler without running them, and makes it an error if there is no clang.
	Compilers bool
	// ProbeCompilers runs each compiler for its version and include directories. It needs Compilers.
	ProbeCompilers bool
	// Targets expands the named targets, or detects them. It works without an install.
	Targets bool
	// AllowNoTargets lowers the lack of any target to a warning, since host code builds without one.
	AllowNoTargets bool
	// ListGPUs lists the GPUs even when the targets are named. It needs Targets.
	ListGPUs bool
	// TargetExpansions fills in Config.TargetExpansions. It needs Targets.
	TargetExpansions bool
}

// Versions is a set of components. HIP is in each set but the empty one.
type Versions uint8

const (
	// NoVersions is the empty set.
	NoVersions Versions = iota
	// HeaderVersions is the components whose versions rocm_config.h defines.
	HeaderVersions
	// LegacyVersions is the components that find_rocm_config.py prints.
	LegacyVersions
	// AllVersions is every component that has headers.
	AllVersions
)

func (v Versions) has(c *install.Component) bool {
	switch v {
	case HeaderVersions:
		return c.Name == install.MIOpen
	case LegacyVersions:
		return c.Legacy.Key != ""
	case AllVersions:
		return c.Headers != nil
	}
	return false
}

// requiresHIP reports whether it is an error to find no install with HIP.
func (n Need) requiresHIP() bool { return n.Versions != NoVersions || n.Compilers }

// ForHeader is what rocm_config.h needs.
func ForHeader() Need { return Need{Versions: HeaderVersions, Libraries: true} }

// ForLegacy is what the lines of find_rocm_config.py need.
func ForLegacy() Need { return Need{Versions: LegacyVersions} }

// ForDriver is what the driver's settings need. It runs no compiler.
func ForDriver() Need {
	return Need{Versions: AllVersions, Libraries: true, Bitcode: true, Compilers: true, Targets: true, AllowNoTargets: true}
}

// ForGroup is what the repository of one group of a lock needs.
func ForGroup() Need {
	return Need{Versions: AllVersions, Libraries: true, Targets: true, AllowNoTargets: true}
}

// Everything is the whole configuration.
func Everything() Need {
	n := ForDriver()
	n.ProbeCompilers, n.ListGPUs, n.TargetExpansions = true, true, true
	return n
}
