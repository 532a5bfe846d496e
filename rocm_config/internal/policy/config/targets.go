package config

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/compiler"
	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/facts/origin"
	"rules_rocm/rocm_config/internal/tables/envvar"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// chooseTargets takes the named targets, else those of a lock or a target.lst, else the detected ones.
func (r *resolver) chooseTargets() {
	named := r.named(r.request.Targets, envvar.Targets, envvar.HCCTargets)
	if strings.TrimSpace(named.Value) == "" {
		named = r.lockedTargets()
	}
	if named.Value == "" {
		named = r.targetsFile()
	}
	detect := named.Value == "" || strings.Contains(strings.ToLower(named.Value), "native")
	var native []gfx.Target
	if detect || r.need.ListGPUs {
		native = r.detect(detect)
	}
	if named.Value != "" {
		r.Targets, r.TargetsFrom = r.expand(named, native), named.By
	} else if r.Targets = native; len(native) > 0 {
		r.TargetsFrom = origin.Detected
	}
	r.checkRuntime()
	if r.need.Spellings && r.Bitcode != nil {
		r.Spellings = r.spellings(native)
	}
}

// targetsFile reads the list that rocm_agent_enumerator would obey. A file without targets is passed over.
func (r *resolver) targetsFile() Named {
	file := r.h.Getenv(envvar.TargetList)
	named := file != ""
	if named {
		file = r.h.Abs(file)
	} else if r.Install == nil {
		return Named{}
	} else if file = path.Join(r.Install.Root(), "bin/target.lst"); r.Install.Tool("rocm_agent_enumerator") != "" {
		if beside := path.Join(path.Dir(r.h.Real(r.Install.Tool("rocm_agent_enumerator"))), "target.lst"); r.h.Exists(beside) && !r.h.Same(beside, file) {
			file = beside
		}
	}
	text, exists := r.h.Text(file)
	var entries []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		for entry := range gfx.Entries(line) {
			if !isPlaceholder(entry) && len(entries) <= maxEntries { // one too many is enough to be refused
				entries = append(entries, entry)
			}
		}
	}
	if len(entries) == 0 && named {
		problem := "does not exist"
		if exists {
			problem = "lists no target"
		}
		r.Findings.Warn(finding.BadTargetsFile, "ROCM_TARGET_LST names "+file+", which "+problem+"; detecting instead", "correct it, or unset it")
	}
	return Named{strings.Join(entries, ","), origin.File(file)}
}

// isPlaceholder reports whether an entry is what rocm_agent_enumerator prints for a CPU.
func isPlaceholder(entry string) bool { return strings.EqualFold(entry, "gfx000") }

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

// LoadsPortableCode reports whether a HIP runtime loads code for a generic target or for SPIR-V. One that is not known is taken to.
func LoadsPortableCode(hip install.Found) bool {
	return !hip.Exists() || hip.Err != nil || !hip.Before(6, 4)
}

// checkRuntime warns of targets that clang builds, and that the install's HIP does not load.
func (r *resolver) checkRuntime() {
	portable := slices.DeleteFunc(slices.Clone(r.Targets), func(t gfx.Target) bool { return !t.IsGeneric() && t.Processor != gfx.SPIRV })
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

// spellings lets Starlark check and expand a list by looking up its entries in lower case.
func (r *resolver) spellings(native []gfx.Target) map[string][]gfx.Target {
	table := map[string][]gfx.Target{"all": r.all(), "gfx000": nil}
	if len(native) > 0 {
		table["native"] = native
	}
	for _, plain := range r.buildable(append(r.Bitcode.Processors(), gfx.SPIRV)) {
		p := gfx.Describe(plain.Processor)
		for _, t := range gfx.Variants(p) {
			if r.lacksFeature(t) && !slices.Contains(r.Targets, t) {
				continue
			}
			table[t.String()] = []gfx.Target{t}
			if t.SRAMECC != gfx.Any && t.XNACK != gfx.Any {
				table[p.Name+":xnack"+string(t.XNACK)+":sramecc"+string(t.SRAMECC)] = []gfx.Target{t}
			}
		}
		for _, alias := range p.Aliases {
			table[alias] = []gfx.Target{plain}
		}
	}
	for _, family := range gfx.Families() {
		if members := r.buildable(family.Members); len(members) > 0 {
			table[family.Name] = members
		}
	}
	return table
}
