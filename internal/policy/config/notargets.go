package config

import (
	"cmp"
	"slices"

	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

// RocminfoRun is a run of rocminfo that listed no GPU.
type RocminfoRun struct {
	Path string
	// Outcome says what happened, in words that follow Path, such as "lists no GPU". It may quote rocminfo's output.
	Outcome string
}

// reportNoTargets adds the finding that there is no target. It is only a warning if the Need allows that.
func (r *resolver) reportNoTargets() {
	f := r.ExplainNoTargets(func(run RocminfoRun) RocminfoRun { return run })
	if r.need.AllowNoTargets {
		f.Severity = finding.Warning
	}
	r.Findings.Add(f.Severity, f.Code, f.What, f.Fix, f.Where...)
}

// ExplainNoTargets says why detection found no target. Each path that it names goes through rewrite, so that the caller
// can replace it.
func (c *Config) ExplainNoTargets(rewrite func(RocminfoRun) RocminfoRun) finding.Finding {
	what, fix := "no AMD GPU was found", "name the targets in "+string(envvar.Targets)+" (in .bazelrc: "+RepoEnv(envvar.Targets, "gfx90a,gfx1030")+")"
	var where []string
	if len(c.GPUs) > 0 {
		what = "the build can target none of this machine's GPUs"
		for _, g := range c.GPUs {
			why := cmp.Or(g.LeftOut, "hidden by a *_VISIBLE_DEVICES variable")
			if g.Unreachable {
				why = "there is no " + g.RenderNode()
			}
			if line := cmp.Or(g.RunsAs, rewrite(RocminfoRun{Path: g.From}).Path) + ": " + why; !slices.Contains(where, line) {
				where = append(where, line)
			}
		}
	} else {
		if c.Topology.Exists {
			where = append([]string{c.Topology.Dir + " lists no GPU"}, finding.Labelled("not allowed to read", c.Topology.Denied)...)
		} else {
			where = []string{c.Topology.Dir + " does not exist"}
		}
		for _, run := range c.rocminfoRuns {
			run = rewrite(run)
			where = append(where, run.Path+" "+run.Outcome)
		}
		if c.WSL {
			what = "no AMD GPU was found under WSL2, where only rocminfo can list them"
			needs := "ROCm 7.2 needs " + string(envvar.DXGDetection) + "=1"
			if c.dxgDetectionOn {
				needs = "from ROCm 7.2 it needs librocdxg, and AMD's driver in Windows"
			}
			fix = "make rocminfo list the GPU (" + needs + "), or " + fix
		}
	}
	return finding.Finding{Code: finding.NoTargets, Severity: finding.Error, What: what + ", and no target is named", Where: where, Fix: fix}
}
