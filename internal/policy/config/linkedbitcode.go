package config

import (
	"fmt"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// LinkedBitcode returns the device libraries that clang links by default for one target. It runs clang if there is one,
// since packagers change the defaults.
func LinkedBitcode(h *host.Host, request Request, target UserValue) ([]string, finding.List) {
	request.Targets = target
	r := resolve(h, request, Need{Bitcode: true, Targets: true})
	if !r.Findings.Failed() && len(r.Targets) != 1 {
		r.Findings.Error(finding.BadTarget, fmt.Sprintf("%s takes one target, and %q stands for %d", target.By, target.Value, len(r.Targets)), "name one of them")
	}
	if r.Findings.Failed() {
		return nil, r.Findings
	}
	return r.linkedBitcode(r.Targets[0]), r.Findings
}

func (r *resolver) linkedBitcode(t gfx.Target) []string {
	major := r.Bitcode.LLVM()
	codeObject := defaultCodeObject(major)
	var flags []string
	if t.IsGeneric() {
		flags = []string{codeObjectFlag(gfx.GenericCodeObject)}
	}
	probed := r.Clang != nil && r.probeClang(t, flags...) == nil
	if probed {
		if len(r.Clang.Probe.Bitcode) > 0 || t.Processor == gfx.SPIRV {
			return r.Clang.Probe.Bitcode
		}
		codeObject = r.Clang.CodeObject
	}
	if t.IsGeneric() {
		codeObject = gfx.GenericCodeObject
	}
	wanted := codeObject
	for codeObject > 4 && !r.Bitcode.Has(install.ABI(codeObject)) {
		codeObject--
	}
	// Clang lists no file when the ABI library for its default code object version is missing.
	// A build then passes the lower version, so do the same here.
	if probed && codeObject < wanted && r.probeClang(t, codeObjectFlag(codeObject)) == nil && len(r.Clang.Probe.Bitcode) > 0 {
		return r.Clang.Probe.Bitcode
	}
	if r.Clang != nil {
		major = max(major, r.Clang.Major)
	}
	return r.Bitcode.Linked(gfx.Describe(t.Processor), codeObject, major)
}

func codeObjectFlag(version int) string { return fmt.Sprint("-mcode-object-version=", version) }
