package config

import (
	"slices"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/tables/finding"
)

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
	if r.Components != nil && need.Compilers { // The fixes name packages for the targets, so this comes last.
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
