package doctor

import (
	"fmt"
	"slices"

	"rules_rocm/internal/facts/gpu"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

// mask is one of the *_VISIBLE_DEVICES variables, with the GPUs that it chooses among and its result.
type mask struct {
	name    envvar.Name
	value   string
	offered []gpu.GPU
	gpu.Masked
}

func (m mask) String() string { return fmt.Sprintf("%s=%.80q", m.name, m.value) }

// masks returns the masks that are in force, in the order in which they apply.
func (e *checker) masks(gpus []gpu.GPU) []mask {
	var all []mask
	if value, set := e.h.LookupEnv(envvar.ROCRVisible); set {
		all = append(all, mask{envvar.ROCRVisible, value, gpus, gpu.MaskROCr(gpus, value)})
		gpus = all[0].Visible
	}
	if name, set := config.HIPMask(e.h); set {
		value := e.h.Getenv(name)
		all = append(all, mask{name, value, gpus, gpu.MaskHIP(gpus, value)})
	}
	return all
}

// openGPUs returns the GPUs that the runtime can open, before any mask applies.
func (e *checker) openGPUs() []gpu.GPU {
	var open []gpu.GPU
	for _, g := range e.GPUs {
		if g.Index >= 0 {
			open = append(open, g.GPU.GPU)
		}
	}
	return open
}

// brokenMasks reports a mask that hides every GPU, or has an entry at which the runtime stops reading.
func brokenMasks(e *checker) {
	for i, m := range e.masks(e.openGPUs()) {
		offered := countOf(len(m.offered), "GPU")
		if i > 0 {
			offered += " that " + string(envvar.ROCRVisible) + " leaves"
		}
		fix := "correct it, or unset it; its indices count from 0 within the " + offered
		switch {
		case len(m.offered) == 0:
		case len(m.Visible) == 0 && len(e.Findings.With(finding.MasksHideAll)) == 0:
			if m.name == envvar.CUDAVisible {
				fix = "HIP obeys it too: unset it, or set " + string(envvar.HIPVisible) + ", which then takes its place"
			}
			e.Findings.Warn(finding.MasksHideAll, "every GPU is hidden from programs by "+m.String(), fix)
		case len(m.Visible) > 0 && m.Stopped:
			e.Findings.Warn(finding.BadVariable, fmt.Sprintf("the runtime stops reading %s at %.40q, which names no further GPU", m, m.BadEntry), fix)
		}
	}
}

// extendFixForCUDAMask extends the fix for a HIP_VISIBLE_DEVICES that hides every GPU, if CUDA_VISIBLE_DEVICES would do
// the same once that is unset.
func extendFixForCUDAMask(e *checker) {
	value, set := e.h.LookupEnv(envvar.CUDAVisible)
	for _, m := range e.masks(e.openGPUs()) {
		for i, f := range e.Findings {
			if set && m.name == envvar.HIPVisible && f.Code == finding.MasksHideAll && len(m.offered) > 0 && gpu.MaskHIP(m.offered, value).Visible == nil {
				e.Findings[i].Fix += "; if you unset it, unset " + string(envvar.CUDAVisible) + " too, which takes its place"
			}
		}
	}
}

// contradictedCUDAMask reports a CUDA_VISIBLE_DEVICES that HIP_VISIBLE_DEVICES overrides with other GPUs.
func contradictedCUDAMask(e *checker) {
	value, set := e.h.LookupEnv(envvar.CUDAVisible)
	for _, m := range e.masks(e.openGPUs()) {
		if set && m.name == envvar.HIPVisible && !slices.Equal(m.Visible, gpu.MaskHIP(m.offered, value).Visible) {
			e.Findings.Note(finding.VariableIgnored, fmt.Sprintf("HIP obeys %s, and not %s=%.80q", m, envvar.CUDAVisible, value),
				"unset one of them, unless the second is meant for NVIDIA's GPUs")
		}
	}
}
