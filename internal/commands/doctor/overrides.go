package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/facts/gpu"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// overrides returns the names of the HSA_OVERRIDE_GFX_VERSION variables that are set, including those for a single
// node.
func (e *checker) overrides() []envvar.Name {
	return slices.DeleteFunc(e.h.EnvNames(envvar.Override), func(name envvar.Name) bool {
		node, err := strconv.Atoi(strings.TrimPrefix(string(name), string(envvar.Override)+"_"))
		return name != envvar.Override && (err != nil || name != gpu.OverrideFor(node))
	})
}

// malformedOverrides reports overrides that are not versions, including those that detection did not read because there
// is no GPU.
func malformedOverrides(e *checker) {
	for _, name := range e.overrides() {
		if _, ok := gpu.ParseOverride(e.h.Getenv(name)); !ok {
			e.Findings = append(e.Findings, config.BadOverride(name, e.h.Getenv(name))...)
		}
	}
}

// ignoredOverrides reports an override for a single node that the runtime will not apply.
func ignoredOverrides(e *checker) {
	var nodes []string
	for _, g := range e.GPUs {
		if !g.Unreachable {
			nodes = append(nodes, fmt.Sprintf("node %d is %s", g.Node, g.name()))
		}
	}
	for _, name := range e.overrides() {
		switch release := e.Config.Release; {
		case name == envvar.Override || nodes == nil:
		case !slices.ContainsFunc(e.GPUs, func(g GPU) bool { return !g.Unreachable && gpu.OverrideFor(g.Node) == name }):
			e.Findings.Warn(finding.VariableIgnored, string(name)+" has no effect: that node is not a GPU",
				"end the variable's name with a GPU's KFD node number; CPUs are nodes too", truncate(nodes)...)
		case release.Number != 0 && release.Before(6, 1):
			e.Findings.Warn(finding.VariableIgnored, fmt.Sprintf("the build obeys %s, and the runtime of ROCm %s does not", name, release),
				"use "+string(envvar.Override)+" and hide the other GPUs, or use a newer ROCm")
		}
	}
}

// runsAsOwnGeneration reports whether a GPU is treated as a processor of its real generation. Code for another
// generation cannot run on it.
func runsAsOwnGeneration(g GPU) bool {
	return g.Processor == "" || gfx.Generation(g.Processor) == gfx.Generation(g.RunsAs)
}

// realTargets returns the targets, except those that only a wrong override has caused. Advice on those would contradict
// the advice to unset it.
func (e *checker) realTargets() []gfx.Target {
	return slices.DeleteFunc(slices.Clone(e.Config.Targets), func(t gfx.Target) bool {
		return !e.Config.TargetsNamed() && !slices.ContainsFunc(e.GPUs, func(g GPU) bool { return g.RunsAs == t.Processor && runsAsOwnGeneration(g) })
	})
}

// adviseUnsettingOverride returns the fix that unsets a GPU's override. It also removes the note from configuring that
// advises keeping the variable.
func (e *checker) adviseUnsettingOverride(g GPU) string {
	e.Findings = slices.DeleteFunc(e.Findings, func(f finding.Finding) bool {
		return f.Code == finding.Overridden && f.Mentions(string(g.OverriddenBy))
	})
	fix := "unset " + string(g.OverriddenBy)
	next, takesOver := gpu.ParseOverride(e.h.Getenv(envvar.Override))
	if takesOver && g.OverriddenBy != envvar.Override && (next == g.RunsAs || gfx.Generation(next) != gfx.Generation(g.Processor)) {
		fix += " and " + string(envvar.Override)
	}
	return fix
}

// overrideMismatch reports a GPU that an override makes run the code of another generation.
func overrideMismatch(e *checker) {
	for _, g := range e.visibleGPUs() {
		if runsAsOwnGeneration(g) {
			continue
		}
		value, fix := e.h.Getenv(g.OverriddenBy), e.adviseUnsettingOverride(g)
		e.Findings = slices.DeleteFunc(e.Findings, func(f finding.Finding) bool { // The override is the only cause of these findings.
			return g.LeftOut != "" && (f.Code == finding.TargetLeftOut && f.Mentions(g.RunsAs) && !e.Config.TargetsNamed() ||
				f.Code == finding.NoTargets && f.Severity != finding.Error && e.canBuild(g.Processor))
		})
		needsOverride := slices.IndexFunc(e.GPUs, func(o GPU) bool { return o.OverriddenBy == g.OverriddenBy && runsAsOwnGeneration(o) })
		if needsOverride >= 0 {
			fix += fmt.Sprintf(", and set %s=%s for the %s alone", gpu.OverrideFor(e.GPUs[needsOverride].Node), value, e.GPUs[needsOverride].Processor)
		}
		if hide := e.howToShowOnly(runsAsOwnGeneration); hide != "" {
			fix += "; or hide the " + g.Processor + " with " + hide
		}
		e.Findings.Warn(finding.OverrideMismatch,
			fmt.Sprintf("%s=%s makes the runtime treat %s as %s, a processor of another generation", g.OverriddenBy, value, g.Processor, g.RunsAs), fix)
	}
}
