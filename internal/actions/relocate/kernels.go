package relocate

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/gfx"
)

// withTensile are the libraries that load the kernels of their matrix products from a directory.
var withTensile = []string{install.RocBLAS, install.HipBLASLt, "hipsparselt"}

// isForTargets reports whether a file is for any processor, or for one that the GPU targets run on.
func (j *Job) isForTargets(name string) bool {
	processor := install.ProcessorIn(name)
	return processor == "" || len(j.Targets) == 0 || slices.ContainsFunc(j.Targets, func(t gfx.Target) bool { return t.RunsOn(gfx.Target{Processor: processor}) })
}

// checkKernels refuses a bundle in which one of ROCm's libraries would fail on one of the GPU targets.
func (j *Job) checkKernels() error {
	var faults []string
	for _, c := range install.Components() {
		for _, name := range slices.Sorted(maps.Keys(j.chosen)) {
			stem, _, isShared := strings.Cut(path.Base(name), ".so")
			// rocBLAS links hipBLASLt, and calls it only on the GPUs that it has kernels for.
			isOptional := c.Name == install.HipBLASLt && !slices.Contains(j.direct, path.Base(name))
			if !isShared || !slices.Contains(c.Libraries, stem) || isOptional {
				continue
			}
			for _, target := range j.Targets {
				if reason := j.whyLacking(c, name, target); reason != "" && !target.IsGeneric() && target.Processor != gfx.SPIRV {
					faults = append(faults, fmt.Sprintf("%s has no kernels for %s: %s", c.Title, target, reason))
				}
			}
		}
	}
	if faults == nil {
		return nil
	}
	return problem.New(fmt.Errorf("%s would fail on some of its GPU targets", j.Label), "use a ROCm that was built for them, or leave them out of the targets", faults...)
}

// whyLacking says where a library's kernels for a target are missing, or returns "". They lie in the library itself, in its directory, or in packs.
func (j *Job) whyLacking(c *install.Component, name string, target gfx.Target) string {
	units, _ := toolkit.ScanFile(j.chosen[name]) // a bundle of a newer format is taken to have them
	var has []string
	isPacked := false
	for _, unit := range units {
		for _, bundle := range unit.Bundles {
			has, isPacked = append(has, bundle.Targets...), isPacked || bundle.KernelPacks != nil
		}
	}
	slices.SortFunc(has, gfx.Compare)
	runs := func(id string) bool { code, _ := gfx.Parse(id); return code.RunsOn(target) }
	if has != nil && !slices.ContainsFunc(has, runs) {
		return name + " has " + strings.Join(slices.Compact(has), ", ")
	}
	filesIn := func(dir string, files map[string]string) []string {
		return slices.DeleteFunc(slices.Collect(maps.Keys(files)), func(file string) bool { return !strings.HasPrefix(file, dir) })
	}
	isForTarget := func(file string) bool { return install.ProcessorIn(file) == target.Processor }
	isForFamily := func(file string) bool { return install.ProcessorIn(file) == "" }
	if packs := filesIn(".kpack/", j.chosen); isPacked && !slices.ContainsFunc(packs, isForTarget) && !slices.ContainsFunc(packs, isForFamily) {
		return ".kpack has no pack for it"
	}
	// The runfiles lack the files of other targets, so a directory of Tensile's may have arrived with none.
	if dir := libDir + "/" + c.LibData; slices.Contains(withTensile, c.Name) && !slices.ContainsFunc(filesIn(dir, j.chosen), isForTarget) {
		return dir + " has no file for it"
	}
	return ""
}
