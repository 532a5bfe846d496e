package config

import (
	"fmt"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// Linked returns the bitcode files that a plain call of clang links for one target. Clang is asked
// if there is one, since packagers change its defaults.
func Linked(h *host.Host, request Request, target Named) ([]string, finding.List) {
	request.Targets = target
	r := resolve(h, request, Need{Bitcode: true, Targets: true})
	if !r.Findings.Failed() && len(r.Targets) != 1 {
		r.Findings.Error(finding.BadTarget, fmt.Sprintf("%s takes one target, and %q stands for %d", target.By, target.Value, len(r.Targets)), "name one of them")
	}
	if r.Findings.Failed() {
		return nil, r.Findings
	}
	return r.linked(r.Targets[0]), r.Findings
}

func (r *resolver) linked(t gfx.Target) []string {
	major := r.Bitcode.LLVM()
	codeObject := defaultCodeObject(major)
	var flags []string
	if t.IsGeneric() {
		flags = []string{codeObjectFlag(gfx.GenericCodeObject)}
	}
	asked := r.Clang != nil && r.askClang(t, flags...) == nil
	if asked {
		if len(r.Clang.Answer.Bitcode) > 0 || t.Processor == gfx.SPIRV {
			return r.Clang.Answer.Bitcode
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
	if asked && codeObject < wanted && r.askClang(t, codeObjectFlag(codeObject)) == nil && len(r.Clang.Answer.Bitcode) > 0 {
		return r.Clang.Answer.Bitcode
	}
	if r.Clang != nil {
		major = max(major, r.Clang.Major)
	}
	return r.Bitcode.Linked(gfx.Describe(t.Processor), codeObject, major)
}

func codeObjectFlag(version int) string { return fmt.Sprint("-mcode-object-version=", version) }
