package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/facts/gpu"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// detectTargets fills in Config.GPUs and returns the targets for them. If the user named the targets, targetsWanted is
// false, and it then runs no program and adds no finding.
func (r *resolver) detectTargets(targetsWanted bool) []gfx.Target {
	var findings finding.List
	r.GPUs = r.numberGPUs(r.findGPUs(targetsWanted))
	var found []gpu.GPU
	index := make(map[gpu.GPU]int, len(r.GPUs))
	for i, g := range r.GPUs {
		if !g.Unreachable {
			index[g.GPU], found = i, append(found, g.GPU)
		}
	}
	visible := r.applyMasks(found, &findings)
	r.applyOverrides(&findings)
	hasDiscrete := slices.ContainsFunc(visible, func(g gpu.GPU) bool { return g.Kind == gfx.Discrete && g.Processor != "" })
	var targets []gfx.Target
	for _, v := range visible {
		g := &r.GPUs[index[v]]
		g.Hidden = false
		if g.LeftOut = r.reasonToLeaveOut(g, hasDiscrete, &findings); g.LeftOut == "" {
			targets = gfx.Add(targets, gfx.Target{Processor: g.RunsAs})
		}
	}
	if r.ForTests = r.forTests(); !targetsWanted {
		return targets
	}
	r.noteDetectionChoices(targets, &findings)
	r.Findings = append(r.Findings, findings...)
	if len(targets) == 0 {
		r.reportNoTargets()
	}
	return targets
}

// numberGPUs marks the GPUs whose render node is missing, and renumbers the others as the runtime does. It marks none
// if no GPU has a render node, as while a container image is built, or if --sysfs replaces /sys.
func (r *resolver) numberGPUs(found []gpu.GPU) []GPU {
	hasNode := func(g gpu.GPU) bool { return g.RenderMinor != 0 && r.h.Lenient().Exists(g.RenderNode()) }
	trustRenderNodes := r.Topology.Exists && r.h.Abs(cmp.Or(r.flagOrVariable(r.request.Sysfs, envvar.Sysfs).Value,
		"/sys")) == "/sys" && slices.ContainsFunc(found, hasNode)
	var gpus []GPU
	skipped := 0
	for _, g := range found {
		unreachable := trustRenderNodes && g.RenderMinor != 0 && !hasNode(g)
		if unreachable {
			skipped++
		} else {
			g.Node -= skipped
		}
		gpus = append(gpus, GPU{GPU: g, RunsAs: g.Processor, Hidden: true, Unreachable: unreachable})
	}
	return gpus
}

// findGPUs reads the KFD topology in sysfs, and falls back on rocminfo.
func (r *resolver) findGPUs(mayRun bool) []gpu.GPU {
	sysfs, view := r.flagOrVariable(r.request.Sysfs, envvar.Sysfs), r.h
	dir := r.h.Abs(cmp.Or(sysfs.Value, "/sys"))
	if !mayRun {
		view = r.h.Lenient()
	} else if sysfs.Value != "" && !r.h.IsDir(dir) {
		r.Findings.Error(finding.BadVariable, sysfs.By.String()+" names "+dir+", which is not a directory", "name a directory to use in place of /sys")
	}
	if r.Topology = gpu.ReadKFD(view, dir); !mayRun {
		r.Topology.Faults = nil
	}
	t := r.Topology
	if len(t.GPUs) > 0 {
		return t.GPUs
	}
	// rocminfo reads the same topology, so it can add something only under WSL2 or where there is no topology.
	if r.WSL = gpu.WSL(r.h); !mayRun || !r.WSL && t.Exists {
		return nil
	}
	r.dxgDetectionOn = r.WSL && r.h.Getenv(envvar.DXGDetection) == "1"
	programs := []string{r.h.Which("rocminfo")}
	if r.Install != nil && !r.h.Same(r.Install.Tool("rocminfo"), programs[0]) {
		programs = slices.Insert(programs, 0, r.Install.Tool("rocminfo"))
	}
	for _, program := range slices.DeleteFunc(programs, func(p string) bool { return p == "" }) {
		gpus, err := gpu.AskRocminfo(r.h, program)
		outcome := "lists no GPU"
		switch {
		case len(gpus) > 0:
			return gpus
		case errors.Is(err, host.ErrNotAsked):
			outcome = "was not run"
		case err != nil:
			outcome = err.Error()
		}
		r.rocminfoRuns = append(r.rocminfoRuns, RocminfoRun{program, outcome})
	}
	return nil
}

// applyMasks returns the GPUs that ROCR_VISIBLE_DEVICES and HIP_VISIBLE_DEVICES leave. If they leave none, it warns and
// returns all.
func (r *resolver) applyMasks(all []gpu.GPU, findings *finding.List) []gpu.GPU {
	visible := all
	var masks []string
	for _, mask := range []struct {
		name  envvar.Name
		apply func([]gpu.GPU, string) gpu.Masked
	}{{envvar.ROCRVisible, gpu.MaskROCr}, {envvar.HIPVisible, gpu.MaskHIP}} {
		if list, set := r.h.LookupEnv(mask.name); set {
			visible, masks = mask.apply(visible, list).Visible, append(masks, fmt.Sprintf("%s=%.80q", mask.name, list))
		}
	}
	if r.masksHideAll = len(visible) == 0 && len(all) > 0; r.masksHideAll {
		findings.Warn(finding.MasksHideAll, "every GPU is hidden by "+strings.Join(masks, " with ")+"; the build ignores that",
			"programs will see no GPU until it is unset or corrected; HIP's indices count within what ROCR_VISIBLE_DEVICES leaves")
		return all
	}
	return visible
}

func (r *resolver) applyOverrides(findings *finding.List) {
	for i := range r.GPUs {
		g := &r.GPUs[i]
		if g.Unreachable {
			continue
		}
		for _, name := range []envvar.Name{envvar.Override, gpu.OverrideFor(g.Node)} {
			value, set := r.h.LookupEnv(name)
			if processor, ok := gpu.ParseOverride(value); ok {
				g.RunsAs, g.OverriddenBy = processor, name
			} else if set {
				*findings = append(*findings, BadOverride(name, value)...).Distinct()
			}
		}
		if g.RunsAs == g.Processor {
			g.OverriddenBy = ""
		}
	}
}

// BadOverride returns the warning for an HSA_OVERRIDE_GFX_VERSION whose value is not a version.
func BadOverride(name envvar.Name, value string) finding.List {
	var list finding.List
	list.Warn(finding.BadVariable, fmt.Sprintf("%s is %.40q, not a version such as 10.3.0; the build ignores it, and the runtime fails on it", name, value),
		"unset it, or write major.minor.step in decimal: gfx90a is 9.0.10")
	return list
}

const leftOutIntegrated = "integrated, beside a discrete GPU"

func (r *resolver) reasonToLeaveOut(g *GPU, hasDiscrete bool, findings *finding.List) string {
	if g.Kind == gfx.Integrated && hasDiscrete {
		return leftOutIntegrated
	}
	if g.RunsAs == "" {
		findings.Warn(finding.UnknownGPU, fmt.Sprintf("the GPU with PCI id %#04x is left out: the kernel does not say which processor it is", g.DeviceID),
			"use Linux 5.15 or later, or name it in "+string(envvar.Targets), "from "+g.From)
		return "unknown processor"
	}
	if why := r.whyUnbuildable(g.RunsAs); why != "" {
		findings.Warn(finding.TargetLeftOut, g.RunsAs+" is left out: "+why, "use a ROCm that supports it")
		return "the install cannot build it"
	}
	return ""
}

// noteDetectionChoices adds a note for each GPU that is left out as integrated, or is built for as another processor.
func (r *resolver) noteDetectionChoices(targets []gfx.Target, findings *finding.List) {
	for _, g := range r.GPUs {
		if target := (gfx.Target{Processor: g.RunsAs}); g.LeftOut == leftOutIntegrated && !slices.Contains(targets, target) {
			findings.Note(finding.IntegratedGPU, g.Processor+" is left out of the build: it is "+leftOutIntegrated,
				"to include it, set "+string(envvar.Targets)+"="+strings.Join(append(gfx.Strings(targets), g.RunsAs), ","))
		} else if g.OverriddenBy != "" && g.LeftOut == "" && !g.Hidden {
			findings.Note(finding.Overridden, fmt.Sprintf("%s makes the runtime treat %s as %s, so the build targets the latter", g.OverriddenBy,
				cmp.Or(g.Processor, "a GPU"), g.RunsAs),
				"programs need the same variable when they run")
		}
	}
}
