package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/rocm_config/internal/facts/gpu"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/tables/envvar"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// overrides returns the names of the overrides that are set: the plain one, and those for a node.
func (e *exam) overrides() []envvar.Name {
	return slices.DeleteFunc(e.h.EnvNames(envvar.Override), func(name envvar.Name) bool {
		node, err := strconv.Atoi(strings.TrimPrefix(string(name), string(envvar.Override)+"_"))
		return name != envvar.Override && (err != nil || name != gpu.OverrideFor(node))
	})
}

// malformedOverrides also covers those that detection did not read, for want of a GPU.
func malformedOverrides(e *exam) {
	for _, name := range e.overrides() {
		if _, ok := gpu.ParseOverride(e.h.Getenv(name)); !ok {
			e.Findings = append(e.Findings, config.BadOverride(name, e.h.Getenv(name))...)
		}
	}
}

// idleOverrides finds overrides for one node that the runtime will not apply.
func idleOverrides(e *exam) {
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
				"end the name with a GPU's node number, in which the CPUs count too", brief(nodes)...)
		case release.Number != 0 && release.Before(6, 1):
			e.Findings.Warn(finding.VariableIgnored, fmt.Sprintf("the build obeys %s, and the runtime of ROCm %s does not", name, release),
				"use "+string(envvar.Override)+" and hide the other GPUs, or use a newer ROCm")
		}
	}
}

// sound reports whether a GPU is taken for a processor of its own generation.
func sound(g GPU) bool {
	return g.Processor == "" || gfx.Generation(g.Processor) == gfx.Generation(g.Runs)
}

// soundTargets returns the targets, less those that only a wrong override has brought about. Advice on those would work against unsetting it.
func (e *exam) soundTargets() []gfx.Target {
	return slices.DeleteFunc(slices.Clone(e.Config.Targets), func(t gfx.Target) bool {
		return !e.Config.TargetsNamed() && !slices.ContainsFunc(e.GPUs, func(g GPU) bool { return g.Runs == t.Processor && sound(g) })
	})
}

// dropOverride returns the cure that gives a GPU its own name back, and removes the note of configuring that advises the opposite.
func (e *exam) dropOverride(g GPU) string {
	e.Findings = slices.DeleteFunc(e.Findings, func(f finding.Finding) bool {
		return f.Code == finding.Overridden && f.Mentions(string(g.OverriddenBy))
	})
	cure := "unset " + string(g.OverriddenBy)
	next, takesOver := gpu.ParseOverride(e.h.Getenv(envvar.Override))
	if takesOver && g.OverriddenBy != envvar.Override && (next == g.Runs || gfx.Generation(next) != gfx.Generation(g.Processor)) {
		cure += " and " + string(envvar.Override)
	}
	return cure
}

// overrideMismatch finds a GPU that is given the code of another generation, which it cannot execute.
func overrideMismatch(e *exam) {
	for _, g := range e.visibleGPUs() {
		if sound(g) {
			continue
		}
		value, cure := e.h.Getenv(g.OverriddenBy), e.dropOverride(g)
		e.Findings = slices.DeleteFunc(e.Findings, func(f finding.Finding) bool { // The override is the only cause of these findings.
			return g.LeftOut != "" && (f.Code == finding.TargetLeftOut && f.Mentions(g.Runs) && !e.Config.TargetsNamed() ||
				f.Code == finding.NoTargets && f.Severity != finding.Error && e.canBuild(g.Processor))
		})
		needy := slices.IndexFunc(e.GPUs, func(o GPU) bool { return o.OverriddenBy == g.OverriddenBy && sound(o) })
		if needy >= 0 {
			cure += fmt.Sprintf(", and set %s=%s for the %s alone", gpu.OverrideFor(e.GPUs[needy].Node), value, e.GPUs[needy].Processor)
		}
		if hide := e.showOnly(sound); hide != "" {
			cure += "; or hide the " + g.Processor + " with " + hide
		}
		e.Findings.Warn(finding.OverrideMismatch,
			fmt.Sprintf("%s=%s makes the runtime take %s for %s, a processor of another generation", g.OverriddenBy, value, g.Processor, g.Runs), cure)
	}
}
