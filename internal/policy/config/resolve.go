package config

import (
	"slices"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/tables/finding"
)

// resolver fills in a Config. Each of its choose methods sets some fields and adds findings.
type resolver struct {
	masksHideAll bool
	*Config
	h          *host.Host
	request    Request
	need       Need
	hipVersion install.Found
	// clangProcessors returns the processors that clang knows. It runs clang at most once.
	clangProcessors func() []string
}

// Resolve computes the parts of the configuration that need selects. It goes on after an error, so that one run reports
// every problem in Config.Findings.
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
	installFindingsEnd := len(r.Findings)
	if need.Bitcode || need.Targets || need.Compilers {
		r.chooseClangAndBitcode()
	}
	if r.Install != nil && need.Compilers {
		r.chooseHostCompiler()
		r.probeCompilers()
		r.readHIPCCFlags()
		r.chooseCXXLibrary()
	}
	if need.Targets {
		r.chooseTargets()
	}
	if r.Components != nil && need.Compilers { // The fixes name packages for the targets, so this comes last.
		r.Findings = slices.Insert(r.Findings, installFindingsEnd, r.missingComponentFindings()...)
	}
	r.Findings = append(ReadErrors(append(r.Topology.Faults, h.Faults()...)), r.Findings...)
	ExplainStrayText(h, r.Findings)
	return r
}

// ReadErrors returns an error finding for each file that exists and could not be read.
func ReadErrors(faults []host.Fault) finding.List {
	var list finding.List
	for _, f := range faults {
		list.Error(finding.Unreadable, "cannot read "+f.Path+": "+f.Err.Error(),
			"repair it or its permissions, or reinstall the package that it belongs to")
	}
	return list
}
