package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/facts/gpu"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// GPU is a GPU as a program started from the user's shell would see it.
type GPU struct {
	config.GPU
	// TargetID is the processor, with its xnack and sramecc settings, that the runtime matches code objects against.
	TargetID gfx.Target
	// Index is its index in ROCR_VISIBLE_DEVICES, or -1 if the runtime skips it.
	Index int
	// Visible is set if the runtime can open it and no *_VISIBLE_DEVICES variable hides it.
	Visible bool
}

// name returns the real processor, followed by the one that an override makes it run as.
func (g GPU) name() string {
	if g.OverriddenBy != "" {
		return cmp.Or(g.Processor, "unknown") + " as " + g.RunsAs
	}
	return cmp.Or(g.Processor, "unknown")
}

// gpusAtRunTime returns the GPUs as the runtime sees them. Unlike a build, the runtime obeys CUDA_VISIBLE_DEVICES, and
// a variable that hides every GPU.
func (e *checker) gpusAtRunTime() []GPU {
	var gpus []GPU
	var open []gpu.GPU
	for _, g := range e.detected.GPUs {
		seen := GPU{GPU: g, TargetID: e.targetIDOf(g), Index: -1}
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

// targetIDOf assumes that XNACK is off unless HSA_XNACK is 1. On an integrated GPU the default depends on the kernel,
// so it is left unspecified there.
func (e *checker) targetIDOf(g config.GPU) gfx.Target {
	p, mode := gfx.Describe(g.RunsAs), gfx.Target{Processor: g.RunsAs}
	if p.SRAMECC {
		mode.SRAMECC = g.SRAMECC
	}
	_, known := gfx.Lookup(g.RunsAs)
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
func (e *checker) visibleGPUs() []GPU {
	return slices.DeleteFunc(slices.Clone(e.GPUs), func(g GPU) bool { return !g.Visible || g.RunsAs == "" })
}

// howToShowOnly returns the ROCR_VISIBLE_DEVICES setting that leaves only the visible GPUs that keep accepts, or "" if
// it accepts none.
func (e *checker) howToShowOnly(keep func(GPU) bool) string {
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
		setting += " and without " + config.NamesToUnset(e.h, origin.Variable(name))
	}
	return setting
}

func (e *checker) isBuiltFor(g GPU) bool {
	return slices.ContainsFunc(e.Config.Targets, func(t gfx.Target) bool { return t.RunsOn(g.TargetID) })
}

// gpusWithoutTarget reports the GPUs that programs will see and have no code for.
func gpusWithoutTarget(e *checker) {
	if len(e.Config.Targets) == 0 {
		return
	}
	hide := e.howToShowOnly(e.isBuiltFor)
	if hide != "" { // The warning below replaces this note, and adds what to do at run time.
		e.Findings = e.Findings.Without(finding.IntegratedGPU)
	}
	for _, g := range e.visibleGPUs() {
		if e.isBuiltFor(g) || !runsAsOwnGeneration(g) && g.Kind != gfx.Integrated {
			continue
		}
		var fixes []string
		if hide != "" {
			fixes = append(fixes, "hide it from programs with "+hide)
		}
		if e.canBuild(g.RunsAs) {
			fixes = append(fixes, "add it in .bazelrc: "+config.RepoEnv(envvar.Targets, e.targetsWith(g)))
		}
		fix := cmp.Or(strings.Join(fixes, "; or "), "use a ROCm that supports it")
		if g.Kind == gfx.Integrated && hide != "" {
			e.Findings.Warn(finding.IntegratedGPU, g.name()+" is an integrated GPU that is left out of the build, and programs still see it", fix)
		} else if e.Config.TargetsNamed() || hide != "" {
			e.Findings.Note(finding.GPUWithoutTarget, "no target runs on the "+g.TargetID.String()+" here", fix)
		}
	}
}

func (e *checker) canBuild(processor string) bool {
	_, buildable := e.Config.TargetExpansions[processor]
	return buildable || e.Config.TargetExpansions == nil
}

// targetsWith returns the list of targets with g's processor added. That replaces the processor's targets with
// features, since clang refuses both together.
func (e *checker) targetsWith(g GPU) string {
	others := slices.DeleteFunc(slices.Clone(e.Config.Targets), func(t gfx.Target) bool { return t.Processor == g.RunsAs })
	return strings.Join(append(gfx.Strings(others), g.RunsAs), ",")
}

// targetsWithoutGPU notes named targets that no GPU here runs. It is silent on a machine with no GPU, which must be
// building for others.
func targetsWithoutGPU(e *checker) {
	var idle, here []string
	for _, g := range e.GPUs {
		if g.RunsAs != "" {
			here = appendNew(here, g.TargetID.String())
		}
	}
	for _, t := range e.Config.Targets {
		if !slices.ContainsFunc(e.GPUs, func(g GPU) bool {
			return t.RunsOn(g.TargetID) || !runsAsOwnGeneration(g) && t.RunsOn(gfx.Target{Processor: g.Processor})
		}) {
			idle = append(idle, t.String())
		}
	}
	if e.Config.TargetsNamed() && idle != nil && here != nil {
		e.Findings.Note(finding.TargetWithoutGPU, fmt.Sprintf("%s names %s, which no GPU here runs", render.Origin(e.Config.TargetsFrom), strings.Join(idle, ", ")),
			"none is needed if you build for other machines; otherwise name \"native\", and builds take less time", "here: "+strings.Join(here, ", "))
	}
}
