package config

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/policy/known"
	"rules_rocm/internal/tables/gfx"
)

// clangMayNotKnow reports whether the table of processors lacks this processor for clang's version. AMD's fork may know
// it anyway.
func (r *resolver) clangMayNotKnow(processor string) bool {
	p, inTable := gfx.Lookup(processor)
	return r.Clang != nil && r.Clang.Major != 0 && (!inTable || !p.InLLVM(r.Clang.Major))
}

// whyUnbuildable says why the install cannot build for a processor, or returns "".
func (r *resolver) whyUnbuildable(processor string) string {
	var reasons []string
	if b := r.Bitcode; b != nil && processor != gfx.SPIRV {
		needed := []string{install.ISA(processor)}
		if (gfx.Target{Processor: processor}).IsGeneric() {
			needed = append(needed, install.ABI(gfx.GenericCodeObject))
		}
		if i := slices.IndexFunc(needed, func(name string) bool { return !b.Has(name) }); i >= 0 {
			reasons = append(reasons, "the install has no bitcode for it ("+b.File(needed[i])+")")
		}
	}
	if p, inTable := gfx.Lookup(processor); r.clangMayNotKnow(processor) {
		knows := !inTable
		if reasons == nil && processor != gfx.SPIRV && r.clangProcessors() != nil {
			knows = slices.Contains(r.clangProcessors(), processor)
		}
		if !knows && p.FirstLLVM > r.Clang.Major {
			reasons = append(reasons, fmt.Sprintf("%s does not know it (LLVM %d does)", r.DescribeClang(), p.FirstLLVM))
		} else if !knows {
			reasons = append(reasons, r.DescribeClang()+" does not know it")
		}
	}
	return strings.Join(reasons, ", and ")
}

// tooOldForSRAMECC reports whether, by the table of processors, clang is too old for the sramecc feature of a target.
func (r *resolver) tooOldForSRAMECC(t gfx.Target) bool {
	return t.SRAMECC != gfx.Any && r.Clang != nil && r.Clang.Major != 0 && r.Clang.Major < gfx.Describe(t.Processor).SRAMECCSince
}

// refusesSRAMECC runs clang to see whether it rejects a target's sramecc feature, since AMD's fork differs from the
// table.
func (r *resolver) refusesSRAMECC(t gfx.Target) bool {
	if t.SRAMECC == gfx.Any || r.Clang == nil || gfx.Describe(t.Processor).SRAMECCSince == 0 {
		return false
	}
	if takes, said := compiler.AskTarget(r.h, r.Clang.Path, t.String()); said {
		return !takes
	}
	return r.tooOldForSRAMECC(t)
}

// buildable returns a target, without features, for each of the processors that the install can build for.
func (r *resolver) buildable(processors []string) []gfx.Target {
	var targets []gfx.Target
	for _, name := range processors {
		if r.whyUnbuildable(name) == "" {
			targets = append(targets, gfx.Target{Processor: name})
		}
	}
	return targets
}

// allTargets returns the targets for the entry "all". It omits generic targets, which would only repeat the others.
func (r *resolver) allTargets() []gfx.Target {
	return slices.DeleteFunc(r.buildable(r.Bitcode.Processors()), gfx.Target.IsGeneric)
}

// IsPortable reports whether a target's code runs on several processors: a generic target, or SPIR-V.
func IsPortable(t gfx.Target) bool { return t.IsGeneric() || t.Processor == gfx.SPIRV }

// checkRuntimeLoadsTargets warns of targets that clang can build and the install's HIP runtime cannot load.
func (r *resolver) checkRuntimeLoadsTargets() {
	portable := slices.DeleteFunc(slices.Clone(r.Targets), func(t gfx.Target) bool { return !IsPortable(t) })
	if len(portable) == 0 {
		return
	}
	var members []string
	for _, p := range gfx.Processors() {
		if slices.ContainsFunc(portable, func(t gfx.Target) bool { return t.Processor == p.Generic }) && r.whyUnbuildable(p.Name) == "" {
			members = append(members, p.Name)
		}
	}
	facts := known.Facts{HIP: r.hipVersion.Version, Subject: "programs", PortableTargets: gfx.Strings(portable), Processors: members}
	r.Findings = append(r.Findings, known.Findings(facts)...)
}
