package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/compiler"
	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// doubtful reports whether the table gives reason to ask clang about a processor.
func (r *resolver) doubtful(processor string) bool {
	p, known := gfx.Lookup(processor)
	return r.Clang != nil && r.Clang.Major != 0 && (!known || !p.InLLVM(r.Clang.Major))
}

// obstacle says why the install cannot build for a processor, or returns "".
func (r *resolver) obstacle(processor string) string {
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
	if p, inTable := gfx.Lookup(processor); r.doubtful(processor) {
		knows := !inTable
		if reasons == nil && processor != gfx.SPIRV && r.processors() != nil {
			knows = slices.Contains(r.processors(), processor)
		}
		if !knows && p.FirstLLVM > r.Clang.Major {
			reasons = append(reasons, fmt.Sprintf("%s does not know it (LLVM %d does)", r.DescribeClang(), p.FirstLLVM))
		} else if !knows {
			reasons = append(reasons, r.DescribeClang()+" does not know it")
		}
	}
	return strings.Join(reasons, ", and ")
}

// lacksFeature reports whether, by the table, this clang is too old for a feature that a target names.
func (r *resolver) lacksFeature(t gfx.Target) bool {
	return t.SRAMECC != gfx.Any && r.Clang != nil && r.Clang.Major != 0 && r.Clang.Major < gfx.Describe(t.Processor).SRAMECCSince
}

// refusesFeature asks clang about a feature that came later than its processor. AMD's fork differs from the table.
func (r *resolver) refusesFeature(t gfx.Target) bool {
	if t.SRAMECC == gfx.Any || r.Clang == nil || gfx.Describe(t.Processor).SRAMECCSince == 0 {
		return false
	}
	if takes, said := compiler.AskTarget(r.h, r.Clang.Path, t.String()); said {
		return !takes
	}
	return r.lacksFeature(t)
}

// buildable returns the plain targets of those processors that the install can build.
func (r *resolver) buildable(processors []string) []gfx.Target {
	var targets []gfx.Target
	for _, name := range processors {
		if r.obstacle(name) == "" {
			targets = append(targets, gfx.Target{Processor: name})
		}
	}
	return targets
}

// all is what "all" stands for. Generic targets would only repeat the others.
func (r *resolver) all() []gfx.Target {
	return slices.DeleteFunc(r.buildable(r.Bitcode.Processors()), gfx.Target.IsGeneric)
}

// IsPortable reports whether a target's code runs on several processors: a generic target, or SPIR-V.
func IsPortable(t gfx.Target) bool { return t.IsGeneric() || t.Processor == gfx.SPIRV }

// LoadsPortableCode reports whether a HIP runtime loads code for a generic target or for SPIR-V. One that is not known is taken to.
func LoadsPortableCode(hip install.Found) bool {
	return !hip.Exists() || hip.Err != nil || !hip.Before(6, 4)
}

// checkRuntime warns of targets that clang builds, and that the install's HIP does not load.
func (r *resolver) checkRuntime() {
	portable := slices.DeleteFunc(slices.Clone(r.Targets), func(t gfx.Target) bool { return !IsPortable(t) })
	if len(portable) == 0 || LoadsPortableCode(r.hip) {
		return
	}
	var members []string
	for _, p := range gfx.Processors() {
		if slices.ContainsFunc(portable, func(t gfx.Target) bool { return t.Processor == p.Generic }) && r.obstacle(p.Name) == "" {
			members = append(members, p.Name)
		}
	}
	r.Findings.Warn(finding.RuntimeTooOld,
		fmt.Sprintf("HIP loads code for %s from ROCm 6.4, and this is HIP %s: programs build, and find no kernel", strings.Join(gfx.Strings(portable), ", "), r.hip),
		"run them on ROCm 6.4 or later, or name the processors: "+cmp.Or(strings.Join(members, ","), "native"))
}
