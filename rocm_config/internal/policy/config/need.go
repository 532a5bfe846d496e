package config

import "rules_rocm/rocm_config/internal/facts/install"

// Need says which parts of a configuration an answer needs. No other work is done.
type Need struct {
	// Versions selects the components whose versions are read. With any, the ROCm release is read too.
	Versions Versions
	// Libraries finds each component's library, soname and include directory. It needs Versions.
	Libraries bool
	// Bitcode fails without the device libraries.
	Bitcode bool
	// Compilers chooses both compilers from the files around them, and fails without a clang.
	Compilers bool
	// ProbeCompilers runs each compiler for its version and include directories. It needs Compilers.
	ProbeCompilers bool
	// Targets expands the named targets, or detects them. It does without an install.
	Targets bool
	// AllowNoTargets makes it a warning that there is no target, since host code builds without one.
	AllowNoTargets bool
	// ListGPUs lists the GPUs even when the targets are named. It needs Targets.
	ListGPUs bool
	// Spellings fills Config.Spellings. It needs Targets.
	Spellings bool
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

// hip reports whether the answer fails without an install that has HIP.
func (n Need) hip() bool { return n.Versions != NoVersions || n.Compilers }

// ForHeader is what rocm_config.h needs.
func ForHeader() Need { return Need{Versions: HeaderVersions, Libraries: true} }

// ForLegacy is what the lines of find_rocm_config.py need.
func ForLegacy() Need { return Need{Versions: LegacyVersions} }

// ForDriver is what the driver's settings need, short of running a compiler.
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
	n.ProbeCompilers, n.ListGPUs, n.Spellings = true, true, true
	return n
}
