package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// GPU is a GPU as a program started from the user's shell would see it.
type GPU config.RunTimeGPU

// name returns the real processor, followed by the one that an override makes it run as.
func (g GPU) name() string {
	if g.OverriddenBy != "" {
		return cmp.Or(g.Processor, "unknown") + " as " + g.RunsAs
	}
	return cmp.Or(g.Processor, "unknown")
}

func (e *checker) gpusAtRunTime() (gpus []GPU) {
	all, _ := config.AtRunTime(e.h, e.detected.GPUs)
	for _, g := range all {
		gpus = append(gpus, GPU(g))
	}
	return gpus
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
	if name, set := config.HIPMask(e.h); set {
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
