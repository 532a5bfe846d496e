package config

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/origin"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

const (
	maxEntries = 4096
	// maxRefused is where a list stops being checked: so many errors mean that it is something else.
	maxRefused = 20
	// firstMixedSPIRV is the first clang that takes SPIR-V beside other targets.
	firstMixedSPIRV = 20
)

// expand turns a list that the user wrote into targets. Removals apply last, wherever they stand.
func (r *resolver) expand(list Named, native []gfx.Target) []gfx.Target {
	entries := gfx.Split(list.Value)
	if len(entries) > maxEntries {
		r.Findings.Error(finding.BadTarget, fmt.Sprintf("%s has more entries than the limit of %d", list.By, maxEntries), "remove the repeats")
		return nil
	}
	before := len(r.Findings.Only(finding.Error))
	var wanted, removed []gfx.Target
	seen := map[string]bool{}
	for _, entry := range entries {
		if seen[strings.ToLower(entry)] || len(r.Findings.Only(finding.Error)) >= before+maxRefused {
			continue
		}
		seen[strings.ToLower(entry)] = true
		if name, remove := strings.CutPrefix(entry, "-"); remove {
			removed = gfx.Add(removed, r.entry(name, list.By, native, true)...)
		} else {
			wanted = gfx.Add(wanted, r.entry(entry, list.By, native, false)...)
		}
	}
	wanted = slices.DeleteFunc(wanted, func(t gfx.Target) bool {
		return slices.Contains(removed, t) || slices.Contains(removed, gfx.Target{Processor: t.Processor})
	})
	r.checkList(list, wanted)
	if len(r.Findings.Only(finding.Error)) > before {
		return nil
	}
	if len(wanted) == 0 && len(r.Findings.With(finding.NoTargets)) == 0 {
		r.Findings.Error(finding.BadTarget, fmt.Sprintf("%s is %.60q, which leaves no target", list.By, list.Value),
			"name at least one, such as gfx90a, or unset "+r.toUnset(list.By)+" to detect")
	}
	return wanted
}

// entry returns what one entry stands for, or refuses it.
func (r *resolver) entry(entry string, by origin.Setting, native []gfx.Target, removing bool) []gfx.Target {
	lower := strings.ToLower(entry)
	switch members := gfx.Members(lower); {
	case isPlaceholder(entry):
		return nil
	case lower == "native":
		return native
	case lower == "all" && r.Bitcode == nil:
		r.Findings.Error(finding.BadTarget, by.String()+`: "all" means what the install can build, and no device libraries were found`, "install ROCm, or name the targets")
		return nil
	case lower == "all":
		return r.all()
	case members != nil:
		return r.family(entry, by, members, removing)
	}
	t, err := gfx.Parse(entry)
	if _, known := gfx.Lookup(t.Processor); err == nil && !known && (r.Bitcode == nil || !slices.Contains(r.Bitcode.Processors(), t.Processor)) {
		err = fmt.Errorf("%.60q is not a GPU target", entry)
	}
	if err != nil {
		suggestion := gfx.Suggest(entry, r.goodNames())
		if removing || lostDash(entry) {
			suggestion = "-" + suggestion
		}
		r.Findings.Error(finding.BadTarget, by.String()+": "+err.Error(), "did you mean "+suggestion+"?")
		return nil
	}
	return []gfx.Target{t}
}

// lostDash reports whether an entry starts with what an en dash becomes in the wrong encoding.
func lostDash(entry string) bool {
	return slices.ContainsFunc([]string{"\ufffd", "?", "â€“"}, func(remains string) bool { return strings.HasPrefix(entry, remains+"gfx") })
}

// family returns the members that can be built. A family is a wish for a kind of GPU, so it only
// fails when none of them can be.
func (r *resolver) family(name string, by origin.Setting, members []string, removing bool) []gfx.Target {
	targets := r.buildable(members)
	var where []string
	for _, member := range members {
		if why := r.obstacle(member); why != "" {
			where = append(where, member+": "+why)
		}
	}
	if removing || where == nil {
		return targets
	}
	if len(targets) == 0 {
		r.Findings.Error(finding.BadTarget, by.String()+": no member of "+name+" can be built", "use a newer ROCm", where...)
	} else {
		r.Findings.Warn(finding.TargetLeftOut, by.String()+": some members of "+name+" are left out", "use a newer ROCm to build them too", where...)
	}
	return targets
}

func (r *resolver) checkList(list Named, targets []gfx.Target) {
	for _, t := range targets {
		if why := r.obstacle(t.Processor); why != "" {
			cure := "use a ROCm that supports it"
			if r.Bitcode != nil && len(r.all()) > 0 {
				cure += "; the nearest target that this one builds is " + gfx.Suggest(t.Processor, gfx.Strings(r.all()))
			}
			r.Findings.Error(finding.BadTarget, list.By.String()+": cannot build for "+t.Processor+": "+why, cure)
		} else if r.refusesFeature(t) {
			r.Findings.Error(finding.BadTarget, list.By.String()+": "+r.DescribeClang()+" does not take sramecc for "+t.Processor,
				fmt.Sprintf("name %s, which runs in both modes; or use clang %d", t.Processor, gfx.Describe(t.Processor).SRAMECCSince))
		} else if t.Processor == gfx.SPIRV && len(targets) > 1 && r.Clang != nil && r.Clang.Major != 0 && r.Clang.Major < firstMixedSPIRV {
			r.Findings.Error(finding.BadTarget, list.By.String()+": "+r.DescribeClang()+" builds "+gfx.SPIRV+" only alone", "remove it, or the others")
		}
	}
	if err := gfx.CheckCombination(targets); err != nil {
		r.Findings.Error(finding.BadTarget, list.By.String()+": "+err.Error(), "keep only the plain name, which runs in every mode, or give each ID the same features")
	}
}

// goodNames are the entries that a bad one may be a slip for.
func (r *resolver) goodNames() []string {
	var names []string
	for _, p := range gfx.Processors() {
		names = append(append(names, p.Name), p.Aliases...)
	}
	if r.Bitcode != nil {
		names = append(names, r.Bitcode.Processors()...)
	}
	for _, family := range gfx.Families() {
		names = append(names, family.Name)
	}
	return append(names, "native", "all")
}
