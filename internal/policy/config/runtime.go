package config

import (
	"slices"

	"rules_rocm/internal/facts/gpu"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/gfx"
)

// A RunTimeGPU is a GPU as a program sees it.
type RunTimeGPU struct {
	GPU
	// TargetID is the processor, with its xnack and sramecc settings, that the runtime matches code objects against.
	TargetID gfx.Target
	// Index is its index in ROCR_VISIBLE_DEVICES, or -1 if the runtime skips it.
	Index int
	// Visible is set if the runtime can open it and no *_VISIBLE_DEVICES variable hides it.
	Visible bool
}

// HIPMask returns the variable by which HIP hides GPUs, and whether it is set.
func HIPMask(h *host.Host) (envvar.Name, bool) {
	if _, set := h.LookupEnv(envvar.HIPVisible); set {
		return envvar.HIPVisible, true
	}
	_, set := h.LookupEnv(envvar.CUDAVisible)
	return envvar.CUDAVisible, set
}

// AtRunTime returns all GPUs as the runtime sees them, and the visible ones in its order. Unlike a build, the runtime
// obeys CUDA_VISIBLE_DEVICES, and a variable that hides every GPU.
func AtRunTime(h *host.Host, detected []GPU) (all, visible []RunTimeGPU) {
	var open []gpu.GPU
	for _, g := range detected {
		seen := RunTimeGPU{GPU: g, TargetID: targetIDOf(h, g), Index: -1}
		if !g.Unreachable {
			seen.Index, open = len(open), append(open, g.GPU)
		}
		all = append(all, seen)
	}
	if list, set := h.LookupEnv(envvar.ROCRVisible); set {
		open = gpu.MaskROCr(open, list).Visible
	}
	if name, set := HIPMask(h); set {
		open = gpu.MaskHIP(open, h.Getenv(name)).Visible
	}
	for _, g := range open {
		i := slices.IndexFunc(all, func(other RunTimeGPU) bool { return other.GPU.GPU == g })
		all[i].Visible = true
		visible = append(visible, all[i])
	}
	return all, visible
}

// targetIDOf assumes that XNACK is off unless HSA_XNACK is 1. On an integrated GPU the default depends on the kernel,
// so it is left unspecified there.
func targetIDOf(h *host.Host, g GPU) gfx.Target {
	p, mode := gfx.Describe(g.RunsAs), gfx.Target{Processor: g.RunsAs}
	if p.SRAMECC {
		mode.SRAMECC = g.SRAMECC
	}
	_, known := gfx.Lookup(g.RunsAs)
	switch asked := h.Getenv(envvar.XNACK); {
	case !known || !p.XNACK:
	case asked == "1":
		mode.XNACK = gfx.On
	case asked == "0" || g.Kind != gfx.Integrated:
		mode.XNACK = gfx.Off
	}
	return mode
}

// WithoutIntegrated leaves out an integrated GPU that is beside a discrete one, as the build does.
func WithoutIntegrated(visible []RunTimeGPU) []RunTimeGPU {
	hasDiscrete := slices.ContainsFunc(visible, func(g RunTimeGPU) bool { return g.Kind == gfx.Discrete && g.Processor != "" })
	return slices.DeleteFunc(slices.Clone(visible), func(g RunTimeGPU) bool { return g.Kind == gfx.Integrated && hasDiscrete })
}

// ForTests is what the build knows of the GPUs that its tests will get.
type ForTests struct {
	// GPUs has the target ID of each. XNACK is left open, since a test chooses it.
	GPUs []gfx.Target
	// Variables are those that decided which GPUs there are, and what they run as.
	Variables map[string]string
}

func (r *resolver) forTests() ForTests {
	tests := ForTests{Variables: map[string]string{}}
	for _, g := range r.GPUs {
		if !g.Hidden && !r.masksHideAll && g.RunsAs != "" && g.LeftOut != leftOutIntegrated {
			id := gfx.Target{Processor: g.RunsAs}
			if gfx.Describe(g.RunsAs).SRAMECC {
				id.SRAMECC = g.SRAMECC
			}
			tests.GPUs = append(tests.GPUs, id)
		}
	}
	for _, name := range append(r.h.EnvNames(envvar.Override), envvar.ROCRVisible, envvar.HIPVisible, envvar.DXGDetection) {
		if value, set := r.h.LookupEnv(name); set && len(r.GPUs) > 0 {
			tests.Variables[string(name)] = value
		}
	}
	if sysfs := r.flagOrVariable(r.request.Sysfs, envvar.Sysfs).Value; sysfs != "" {
		tests.Variables[string(envvar.Sysfs)] = r.h.Abs(sysfs)
	}
	return tests
}
