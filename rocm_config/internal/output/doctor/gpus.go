package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/rocm_config/internal/facts/gpu"
	"rules_rocm/rocm_config/internal/facts/origin"
	"rules_rocm/rocm_config/internal/output/render"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/tables/envvar"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// GPU is a GPU as a program that was started here would find it.
type GPU struct {
	config.GPU
	// Mode is the target ID that the runtime matches code against.
	Mode gfx.Target
	// Index is its number in ROCR_VISIBLE_DEVICES, or -1 if the runtime passes over it.
	Index int
	// Visible is set when the runtime can open it and no mask hides it.
	Visible bool
}

// name is the real processor, and what it is taken for if that differs.
func (g GPU) name() string {
	if g.OverriddenBy != "" {
		return cmp.Or(g.Processor, "unknown") + " as " + g.Runs
	}
	return cmp.Or(g.Processor, "unknown")
}

// runtimeView applies what the runtime does and a build does not: it obeys CUDA's mask, and masks that hide everything.
func (e *exam) runtimeView() []GPU {
	var gpus []GPU
	var open []gpu.GPU
	for _, g := range e.detected.GPUs {
		seen := GPU{GPU: g, Mode: e.modeOf(g), Index: -1}
		if !g.Unreachable {
			seen.Index, open = len(open), append(open, g.GPU)
		}
		gpus = append(gpus, seen)
	}
	visible := open
	if masks := e.masks(open); len(masks) > 0 {
		visible = masks[len(masks)-1].Visible
	}
	for i := range gpus {
		gpus[i].Visible = slices.Contains(visible, gpus[i].GPU.GPU)
	}
	return gpus
}

// modeOf takes XNACK to be off unless it is asked for. Only on integrated GPUs does the default
// vary with the kernel, and there it is left open.
func (e *exam) modeOf(g config.GPU) gfx.Target {
	p, mode := gfx.Describe(g.Runs), gfx.Target{Processor: g.Runs}
	if p.SRAMECC {
		mode.SRAMECC = g.SRAMECC
	}
	_, known := gfx.Lookup(g.Runs)
	switch asked := e.h.Getenv(envvar.XNACK); {
	case !known || !p.XNACK:
	case asked == "1":
		mode.XNACK = gfx.On
	case asked == "0" || g.Kind != gfx.Integrated:
		mode.XNACK = gfx.Off
	}
	return mode
}

// visibleGPUs returns the GPUs that programs see and whose processor is known.
func (e *exam) visibleGPUs() []GPU {
	return slices.DeleteFunc(slices.Clone(e.GPUs), func(g GPU) bool { return !g.Visible || g.Runs == "" })
}

// showOnly returns the setting that leaves programs just the visible GPUs that keep accepts, or "" for none.
func (e *exam) showOnly(keep func(GPU) bool) string {
	var indices []string
	for _, g := range e.visibleGPUs() {
		if keep(g) {
			indices = append(indices, strconv.Itoa(g.Index))
		}
	}
	if indices == nil {
		return ""
	}
	setting := string(envvar.ROCRVisible) + "=" + strings.Join(indices, ",")
	if name, set := e.hipMask(); set {
		setting += " and without " + config.WithSuccessors(e.h, origin.Variable(name))
	}
	return setting
}

func (e *exam) isBuiltFor(g GPU) bool {
	return slices.ContainsFunc(e.Config.Targets, func(t gfx.Target) bool { return t.RunsOn(g.Mode) })
}

// gpusWithoutTarget finds the GPUs that programs will see and have no code for.
func gpusWithoutTarget(e *exam) {
	if len(e.Config.Targets) == 0 {
		return
	}
	hide := e.showOnly(e.isBuiltFor)
	if hide != "" { // The warning below replaces this note, and adds what to do at run time.
		e.Findings = e.Findings.Without(finding.IntegratedGPU)
	}
	for _, g := range e.visibleGPUs() {
		if e.isBuiltFor(g) || !sound(g) && g.Kind != gfx.Integrated {
			continue
		}
		var cures []string
		if hide != "" {
			cures = append(cures, "hide it from programs with "+hide)
		}
		if e.canBuild(g.Runs) {
			cures = append(cures, "add it in .bazelrc: "+config.RepoEnv(envvar.Targets, e.targetsWith(g)))
		}
		cure := cmp.Or(strings.Join(cures, "; or "), "use a ROCm that supports it")
		if g.Kind == gfx.Integrated && hide != "" {
			e.Findings.Warn(finding.IntegratedGPU, g.name()+" is an integrated GPU that is left out of the build, and programs still see it", cure)
		} else if e.Config.TargetsNamed() || hide != "" {
			e.Findings.Note(finding.GPUWithoutTarget, "no target runs on the "+g.Mode.String()+" here", cure)
		}
	}
}

func (e *exam) canBuild(processor string) bool {
	_, buildable := e.Config.Spellings[processor]
	return buildable || e.Config.Spellings == nil
}

// targetsWith returns the list of targets that also serves g. The plain name replaces the other
// IDs of its processor, beside which clang would refuse it.
func (e *exam) targetsWith(g GPU) string {
	others := slices.DeleteFunc(slices.Clone(e.Config.Targets), func(t gfx.Target) bool { return t.Processor == g.Runs })
	return strings.Join(append(gfx.Strings(others), g.Runs), ",")
}

// targetsWithoutGPU is silent on a machine with no GPU, which can only be building for others.
func targetsWithoutGPU(e *exam) {
	var idle, here []string
	for _, g := range e.GPUs {
		if g.Runs != "" {
			here = appendNew(here, g.Mode.String())
		}
	}
	for _, t := range e.Config.Targets {
		if !slices.ContainsFunc(e.GPUs, func(g GPU) bool { return t.RunsOn(g.Mode) || !sound(g) && t.RunsOn(gfx.Target{Processor: g.Processor}) }) {
			idle = append(idle, t.String())
		}
	}
	if e.Config.TargetsNamed() && idle != nil && here != nil {
		e.Findings.Note(finding.TargetWithoutGPU, fmt.Sprintf("%s names %s, which no GPU here runs", render.Origin(e.Config.TargetsFrom), strings.Join(idle, ", ")),
			"nothing, if you build for other machines; else name \"native\", and builds take less time", "here: "+strings.Join(here, ", "))
	}
}
