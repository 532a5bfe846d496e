package launcher

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/gfx"
)

// choices are the GPUs that a test may get.
type choices struct {
	// gpus are in the order of the user's masks.
	gpus []config.RunTimeGPU
	// needsXNACK is set if they fit only with HSA_XNACK=1, which the user has not set either way.
	needsXNACK bool
	// lockFiles are the files to hold the locks. The first that can be opened is the same for every test on the machine.
	lockFiles []string
}

func countGPUs(count int) string {
	if count == 1 {
		return "a GPU"
	}
	return fmt.Sprint(count, " GPUs")
}

func (r Request) fits(gpu gfx.Target) bool {
	runs := func(id string) bool {
		target, err := gfx.Parse(id)
		return err == nil && target.RunsOn(gpu)
	}
	return !slices.ContainsFunc(r.TargetLists, func(list []string) bool { return !slices.ContainsFunc(list, runs) })
}

func (r Request) choose(h *host.Host, machine *config.Config) (choices, error) {
	all, visible := config.AtRunTime(h, machine.GPUs)
	usable := config.WithoutIntegrated(visible)
	c := choices{gpus: slices.DeleteFunc(slices.Clone(usable), func(g config.RunTimeGPU) bool { return !r.fits(g.TargetID) })}
	if _, isSet := h.LookupEnv(envvar.XNACK); !isSet {
		withXNACK := slices.DeleteFunc(slices.Clone(usable), func(g config.RunTimeGPU) bool {
			if gfx.Describe(g.RunsAs).XNACK {
				g.TargetID.XNACK = gfx.On
			}
			return !r.fits(g.TargetID)
		})
		if len(c.gpus) < r.GPUs && len(withXNACK) >= r.GPUs {
			c.gpus, c.needsXNACK = withXNACK, true
		}
	}
	if len(c.gpus) < r.GPUs {
		return c, r.tooFew(machine, all, usable, len(c.gpus))
	}
	for _, node := range h.List(machine.Topology.Dir, "") {
		c.lockFiles = append(c.lockFiles, machine.Topology.Dir+"/"+node+"/properties")
	}
	c.lockFiles = append(c.lockFiles, "/dev/dxg", "/dev/kfd")
	return c, nil
}

func (r Request) tooFew(machine *config.Config, all, usable []config.RunTimeGPU, fitting int) error {
	var lists, details []string
	for _, list := range r.TargetLists {
		lists = append(lists, strings.Join(list, ", "))
	}
	details = append(details, "built for "+cmp.Or(strings.Join(lists, ", with a library for "), "any GPU"))
	for _, g := range all {
		state := "fits"
		switch {
		case g.Unreachable:
			state = "has no " + g.RenderNode()
		case !g.Visible:
			state = "is hidden by a *_VISIBLE_DEVICES variable"
		case !slices.Contains(usable, g):
			state = "is integrated, beside a discrete GPU. To use it, hide the others"
		case !r.fits(g.TargetID):
			state = "does not fit"
		}
		details = append(details, fmt.Sprintf("node %d, %s, %s", g.Node, cmp.Or(g.TargetID.String(), "unknown"), state))
	}
	if len(all) == 0 {
		details = append(details, "no GPU is listed in "+machine.Topology.Dir)
	}
	return problem.New(fmt.Errorf("%s needs %s that its code fits, and this machine has %d", r.Label, countGPUs(r.GPUs), fitting),
		"build it for this machine's GPUs, or run it on another machine. rocm_config doctor says why a GPU is missing", details...)
}
