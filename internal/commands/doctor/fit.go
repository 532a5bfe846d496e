package doctor

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// Verdict says how much of a file a GPU can run.
type Verdict string

// A GPU has code in all of a file's bundles, in some, or in none.
const (
	FitsAll  Verdict = "all"
	FitsSome Verdict = "some"
	FitsNone Verdict = "none"
)

// Fit is a file's verdict for one kind of GPU.
type Fit struct {
	GPU     string  `json:"gpu"`
	Visible bool    `json:"visible"`
	Verdict Verdict `json:"fits"`
	// Uses are the targets whose code the runtime would load.
	Uses []string `json:"uses"`

	targetID gfx.Target
	// gaps says which parts have no code for the GPU.
	gaps []string
	// leavesOut is set if a library with only_targets has none, which is as its author meant.
	leavesOut bool
}

func (f File) fit(mode gfx.Target, visible bool) Fit {
	fit := Fit{GPU: mode.String(), Visible: visible, Verdict: FitsAll, Uses: []string{}, targetID: mode}
	for _, part := range f.Parts {
		lacking := 0
		for _, ids := range part.bundleTargets {
			if id := loadedTarget(ids, mode); id != "" {
				fit.Uses = addTargets(fit.Uses, []string{id})
			} else {
				lacking++
			}
		}
		for _, ids := range part.narrowedTargets {
			if id := loadedTarget(ids, mode); id != "" {
				fit.Uses = addTargets(fit.Uses, []string{id})
			} else {
				fit.leavesOut = true
			}
		}
		if name := cmp.Or(part.Member, "it"); part.KernelPacks != nil && lacking > 0 {
			fit.gaps = append(fit.gaps, "it has kernel packs for "+cmp.Or(strings.Join(part.Targets, ", "), "no target"))
			for _, pattern := range part.KernelPacks {
				fit.gaps = append(fit.gaps, "looked for "+strings.ReplaceAll(pattern, binfmt.KpackTargetPlaceholder, mode.Processor))
			}
		} else if lacking > 0 && lacking == len(part.bundleTargets) {
			fit.gaps = append(fit.gaps, name+" has "+strings.Join(part.Targets, ", "))
		} else if lacking > 0 {
			fit.gaps = append(fit.gaps, fmt.Sprintf("%s has none in %d of %d bundles", name, lacking, len(part.bundleTargets)))
		}
	}
	if len(fit.Uses) == 0 {
		if fit.Verdict = FitsNone; fit.gaps == nil {
			fit.gaps = []string{"it has " + strings.Join(f.Targets, ", ")}
		}
	} else if fit.gaps != nil {
		fit.Verdict = FitsSome
	}
	return fit
}

// loadedTarget returns the target that the runtime would load from a bundle, or "". It prefers the exact processor,
// then its generic target, then SPIR-V.
func loadedTarget(ids []string, mode gfx.Target) string {
	for _, processor := range []string{mode.Processor, gfx.Describe(mode.Processor).Generic, gfx.SPIRV} {
		for _, id := range ids {
			if t, err := gfx.Parse(id); err == nil && t.Processor == processor && t.RunsOn(mode) {
				return id
			}
		}
	}
	return ""
}

// checkFileAgainstGPUs warns of each visible GPU that lacks code in a file. It is an error only if no visible GPU can
// run any of the file.
func (e *checker) checkFileAgainstGPUs(f File) {
	runs := func(mode gfx.Target) bool { return f.fit(mode, true).Verdict == FitsAll }
	usable := slices.ContainsFunc(f.Fits, func(fit Fit) bool { return fit.Visible && fit.Verdict != FitsNone })
	if len(f.Fits) == 0 && len(f.Parts) > 0 && f.Parts[0].KernelPacks != nil && len(f.Targets) == 0 {
		e.Findings.Note(finding.NoDeviceCode, f.Path+" is a split library, and none of its kernel packs is installed",
			"install the package that has the pack for your GPU",
			truncate(finding.Labelled("looked for", f.Parts[0].KernelPacks))...)
	}
	for _, fit := range f.Fits {
		if !fit.Visible || fit.Verdict == FitsAll {
			continue
		}
		fix := "build it with " + fit.targetID.Processor + " among its targets"
		if f.Parts[0].KernelPacks != nil {
			var components []string
			if c := install.Owner(cmp.Or(f.soname, path.Base(f.Path))); c != nil {
				components = []string{c.Name}
			}
			fix = e.fixMissingPack(components, []string{fit.targetID.Processor})
		}
		for _, other := range []struct {
			setting gfx.Setting
			value   string
		}{{gfx.On, "1"}, {gfx.Off, "0"}} {
			if mode := fit.targetID; mode.XNACK != gfx.Any {
				if mode.XNACK = other.setting; runs(mode) {
					fix = "run it with " + string(envvar.XNACK) + "=" + other.value + "; or " + fix
				}
			}
		}
		for _, g := range e.visibleGPUs() {
			if g.TargetID == fit.targetID && g.OverriddenBy != "" && runs(gfx.Target{Processor: g.Processor}) {
				fix = e.adviseUnsettingOverride(g) + ": it has code for the real " + g.Processor
			} else if g.TargetID == fit.targetID && !runsAsOwnGeneration(g) {
				fix = e.adviseUnsettingOverride(g) + ", and use a build with " + g.Processor + " among its targets"
			}
		}
		if hide := e.howToShowOnly(func(g GPU) bool { return runs(g.TargetID) }); hide != "" {
			fix += "; or hide that GPU with " + hide
		}
		severity, what := finding.Warning, f.Path+" has no code for the "+fit.GPU+" here"
		if fit.Verdict == FitsSome {
			what = "parts of " + f.Path + " have no code for the " + fit.GPU + " here"
		} else if !usable {
			severity = finding.Error
		}
		e.Findings.Add(severity, finding.NoCodeForGPU, what, fix, truncate(fit.gaps)...)
	}
}
