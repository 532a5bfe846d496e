package config

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// chooseTargets takes the named targets, else those of a lock or a target.lst, else the detected ones.
func (r *resolver) chooseTargets() {
	named := r.flagOrVariable(r.request.Targets, envvar.Targets, envvar.HCCTargets)
	if strings.TrimSpace(named.Value) == "" {
		named = r.lockedTargets()
	}
	if named.Value == "" {
		named = r.targetsFile()
	}
	detect := named.Value == "" || strings.Contains(strings.ToLower(named.Value), "native")
	var native []gfx.Target
	if detect || r.need.ListGPUs {
		native = r.detectTargets(detect)
	}
	if named.Value != "" {
		r.Targets, r.TargetsFrom = r.expandTargets(named, native), named.By
	} else if r.Targets = native; len(native) > 0 {
		r.TargetsFrom = origin.Detected
	}
	r.checkRuntimeLoadsTargets()
	if r.need.TargetExpansions && r.Bitcode != nil {
		r.TargetExpansions = r.targetExpansions(native)
	}
}

// targetsFile reads target.lst from where rocm_agent_enumerator would. A file that lists no target is ignored.
func (r *resolver) targetsFile() UserValue {
	file := r.h.Getenv(envvar.TargetList)
	named := file != ""
	if named {
		file = r.h.Abs(file)
	} else if r.Install == nil {
		return UserValue{}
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
			if !isPlaceholder(entry) && len(entries) <= maxTargetEntries { // One entry over the limit is enough for expandTargets to refuse the list.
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
	return UserValue{strings.Join(entries, ","), origin.File(file)}
}

// isPlaceholder reports whether an entry is what rocm_agent_enumerator prints for a CPU.
func isPlaceholder(entry string) bool { return strings.EqualFold(entry, "gfx000") }

// targetExpansions returns a table from every valid entry, in lower case, to its targets. Starlark expands the targets
// flag with it.
func (r *resolver) targetExpansions(native []gfx.Target) map[string][]gfx.Target {
	table := map[string][]gfx.Target{"all": r.allTargets(), "gfx000": nil}
	if len(native) > 0 {
		table["native"] = native
	}
	for _, plain := range r.buildable(append(r.Bitcode.Processors(), gfx.SPIRV)) {
		p := gfx.Describe(plain.Processor)
		for _, t := range gfx.Variants(p) {
			if r.tooOldForSRAMECC(t) && !slices.Contains(r.Targets, t) {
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
