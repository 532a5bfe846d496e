package gpu

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/gfx"
)

// WSL reports whether the machine is WSL2, whose GPUs only the runtime can list.
func WSL(h *host.Host) bool { return h.Lenient().Exists("/dev/dxg") }

// AskRocminfo lists the GPUs by running rocminfo. It unsets the variables that hide or rename GPUs, so that
// the result is the same as KFD's topology would be.
func AskRocminfo(h *host.Host, program string) ([]GPU, error) {
	c := host.Command{Args: []string{program}, Unset: append(h.EnvNames(envvar.Override), envvar.ROCRVisible)}
	if h.Getenv(envvar.DXGDetection) == "" {
		c.Set = map[envvar.Name]string{envvar.DXGDetection: "1"}
	}
	result, err := h.Run(c)
	if err != nil {
		return nil, err
	}
	if result.Status != 0 {
		result.Stdout = stripColours(result.Stdout)
		return nil, errors.New(result.Complaint())
	}
	gpus := ParseRocminfo(result.Stdout)
	for i := range gpus {
		gpus[i].From = program
	}
	return gpus, nil
}

// agentKeys are the fields that are used from each agent in rocminfo's output.
var agentKeys = []string{"Name", "Node", "Uuid", "Chip ID", "ISA", "Memory Properties"}

// ParseRocminfo reads the agents whose name is a processor's. CPUs and NPUs have other names.
func ParseRocminfo(text string) []GPU {
	var agents []map[string]string
	for line := range strings.Lines(stripColours(text)) {
		key, value, ok := strings.Cut(strings.TrimSpace(line), ":")
		if number, isAgent := strings.CutPrefix(key, "Agent "); !ok && isAgent && version.Major(number) > 0 && len(agents) < maxNodes {
			agents = append(agents, map[string]string{})
		} else if ok && len(agents) > 0 {
			agent, value := agents[len(agents)-1], strings.TrimSpace(value)
			if isa, isISA := strings.CutPrefix(value, "amdgcn-amd-amdhsa--"); isISA {
				key, value = "ISA", isa
			}
			if _, seen := agent[key]; !seen && slices.Contains(agentKeys, key) {
				agent[key] = value
			}
		}
	}
	var gpus []GPU
	for node, agent := range agents {
		if t, err := gfx.Parse(agent["Name"]); err == nil && strings.HasPrefix(agent["Name"], "gfx") {
			if number, err := strconv.Atoi(agent["Node"]); err == nil { // an old APU has the same node as its CPU
				node = number
			}
			gpus = append(gpus, fromAgent(node, t.Processor, agent))
		}
	}
	return gpus
}

func fromAgent(node int, processor string, agent map[string]string) GPU {
	g := GPU{Processor: processor, Node: node, DeviceID: uint16(version.Major(agent["Chip ID"]))}
	if id, err := strconv.ParseUint(strings.TrimPrefix(agent["Uuid"], "GPU-"), 16, 64); err == nil {
		g.UniqueID = id
	}
	if isa, err := gfx.Parse(agent["ISA"]); err == nil {
		g.SRAMECC = isa.SRAMECC
	}
	if g.Kind = kindOf(g); g.Kind == gfx.Unclassified {
		if g.Kind = gfx.Discrete; agent["Memory Properties"] == "APU" {
			g.Kind = gfx.Integrated
		}
	}
	return g
}

// stripColours removes the escape sequences with which rocminfo colours its messages.
func stripColours(text string) string {
	return regexp.MustCompile(`\x1b\[[0-9;]*m?`).ReplaceAllString(text, "")
}
