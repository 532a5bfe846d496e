package config

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

const (
	maxTargetEntries = 4096
	// maxTargetErrors stops the checking of a list. A value with that many errors is not a list of targets.
	maxTargetErrors = 20
	// firstClangWithMixedSPIRV is the first clang that takes SPIR-V beside other targets.
	firstClangWithMixedSPIRV = 20
)

// expandTargets turns the user's list into targets. Removals, such as "-gfx906", apply last, wherever they are in the
// list.
func (r *resolver) expandTargets(list UserValue, native []gfx.Target) []gfx.Target {
	entries := gfx.Split(list.Value)
	if len(entries) > maxTargetEntries {
		r.Findings.Error(finding.BadTarget, fmt.Sprintf("%s has more entries than the limit of %d", list.By, maxTargetEntries), "remove the repeats")
		return nil
	}
	before := len(r.Findings.Only(finding.Error))
	var wanted, removed []gfx.Target
	seen := map[string]bool{}
	for _, entry := range entries {
		if seen[strings.ToLower(entry)] || len(r.Findings.Only(finding.Error)) >= before+maxTargetErrors {
			continue
		}
		seen[strings.ToLower(entry)] = true
		if name, remove := strings.CutPrefix(entry, "-"); remove {
			removed = gfx.Add(removed, r.expandEntry(name, list.By, native, true)...)
		} else {
			wanted = gfx.Add(wanted, r.expandEntry(entry, list.By, native, false)...)
		}
	}
	wanted = slices.DeleteFunc(wanted, func(t gfx.Target) bool {
		return slices.Contains(removed, t) || slices.Contains(removed, gfx.Target{Processor: t.Processor})
	})
	r.checkTargets(list, wanted)
	if len(r.Findings.Only(finding.Error)) > before {
		return nil
	}
	if len(wanted) == 0 && len(r.Findings.With(finding.NoTargets)) == 0 {
		r.Findings.Error(finding.BadTarget, fmt.Sprintf("%s is %.60q, which leaves no target", list.By, list.Value),
			"name at least one, such as gfx90a, or unset "+r.toUnset(list.By)+" to detect")
	}
	return wanted
}

// expandEntry returns the targets of one entry of a list, or reports an error.
func (r *resolver) expandEntry(entry string, by origin.Setting, native []gfx.Target, removing bool) []gfx.Target {
	lower := strings.ToLower(entry)
	switch members := gfx.Members(lower); {
	case isPlaceholder(entry):
		return nil
	case lower == "native":
		return native
	case lower == "all" && r.Bitcode == nil:
		r.Findings.Error(finding.BadTarget, by.String()+`: "all" means what the install can build, and no device libraries were found`,
			"install ROCm, or name the targets")
		return nil
	case lower == "all":
		return r.allTargets()
	case members != nil:
		return r.expandFamily(entry, by, members, removing)
	}
	t, err := gfx.Parse(entry)
	if _, known := gfx.Lookup(t.Processor); err == nil && !known && (r.Bitcode == nil || !slices.Contains(r.Bitcode.Processors(), t.Processor)) {
		err = fmt.Errorf("%.60q is not a GPU target", entry)
	}
	if err != nil {
		suggestion := gfx.Suggest(entry, r.validEntries())
		if removing || startsWithMangledDash(entry) {
			suggestion = "-" + suggestion
		}
		r.Findings.Error(finding.BadTarget, by.String()+": "+err.Error(), "did you mean "+suggestion+"?")
		return nil
	}
	return []gfx.Target{t}
}

// startsWithMangledDash reports whether an entry starts with an en dash that was decoded in the wrong encoding.
func startsWithMangledDash(entry string) bool {
	return slices.ContainsFunc([]string{"\ufffd", "?", "â€“"}, func(remains string) bool { return strings.HasPrefix(entry, remains+"gfx") })
}

// expandFamily returns the members of a family that the install can build. That is an error only if there are none.
func (r *resolver) expandFamily(name string, by origin.Setting, members []string, removing bool) []gfx.Target {
	targets := r.buildable(members)
	var where []string
	for _, member := range members {
		if why := r.whyUnbuildable(member); why != "" {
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

func (r *resolver) checkTargets(list UserValue, targets []gfx.Target) {
	for _, t := range targets {
		if why := r.whyUnbuildable(t.Processor); why != "" {
			fix := "use a ROCm that supports it"
			if r.Bitcode != nil && len(r.allTargets()) > 0 {
				fix += "; the nearest target that this one builds is " + gfx.Suggest(t.Processor, gfx.Strings(r.allTargets()))
			}
			r.Findings.Error(finding.BadTarget, list.By.String()+": cannot build for "+t.Processor+": "+why, fix)
		} else if r.refusesSRAMECC(t) {
			r.Findings.Error(finding.BadTarget, list.By.String()+": "+r.DescribeClang()+" does not take sramecc for "+t.Processor,
				fmt.Sprintf("name %s, which runs in both modes; or use clang %d", t.Processor, gfx.Describe(t.Processor).SRAMECCSince))
		} else if t.Processor == gfx.SPIRV && len(targets) > 1 && r.Clang != nil && r.Clang.Major != 0 && r.Clang.Major < firstClangWithMixedSPIRV {
			r.Findings.Error(finding.BadTarget, list.By.String()+": "+r.DescribeClang()+" builds "+gfx.SPIRV+" only as the sole target",
				"remove it, or remove the other targets")
		}
	}
	if err := gfx.CheckCombination(targets); err != nil {
		r.Findings.Error(finding.BadTarget, list.By.String()+": "+err.Error(),
			"keep only the processor without features, which runs in every mode, or name the same features in each of its target IDs")
	}
}

// validEntries returns the entries from which "did you mean" picks.
func (r *resolver) validEntries() []string {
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
