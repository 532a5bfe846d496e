// Package gpu reads which GPUs a machine has, and models how the runtime's variables hide and
// rename them. It makes no choices.
package gpu

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/tables/gfx"
)

// GPU is one GPU, or one partition of one.
type GPU struct {
	// Node is the runtime's number for the GPU's node. CPU nodes are counted, and unreadable nodes are not.
	Node      int
	Processor string // "" if it is unknown
	Kind      gfx.Kind
	DeviceID  uint16
	UniqueID  uint64 // 0 if it has none
	// RenderMinor is the number of its /dev/dri/renderD node, or 0.
	RenderMinor int
	SRAMECC     gfx.Setting
	// HasSaveArea is set if the kernel states the size of the area in which it saves the GPU's waves.
	HasSaveArea bool
	From        string
}

// UUID returns the name that ROCR_VISIBLE_DEVICES and HIP_VISIBLE_DEVICES know the GPU by, or "".
func (g GPU) UUID() string {
	if g.UniqueID == 0 {
		return ""
	}
	return fmt.Sprintf("GPU-%016x", g.UniqueID)
}

// RenderNode is the path of its device node.
func (g GPU) RenderNode() string { return fmt.Sprintf("/dev/dri/renderD%d", g.RenderMinor) }

// Topology lists the GPUs that KFD, the kernel's compute driver, shows in sysfs.
type Topology struct {
	Dir    string
	Exists bool
	GPUs   []GPU
	Denied []string // nodes that a container or scheduler withholds
	Faults []host.Fault
}

const (
	maxNodes      = 4096
	vendorAMD     = 0x1002
	vendorNVIDIA  = 0x10de
	deviceMI300A  = 0x74a0
	capabilityECC = 0x04000000 // HSA_CAP_SRAM_EDCSUPPORTED
)

// ReadKFD reads the nodes' properties files, which the kernel writes in amdkfd/kfd_topology.c.
func ReadKFD(h *host.Host, sysfs string) Topology {
	t := Topology{Dir: path.Join(sysfs, "class/kfd/kfd/topology/nodes")}
	if resolved := path.Join(sysfs, "devices/virtual/kfd/kfd/topology/nodes"); !h.IsDir(t.Dir) && h.IsDir(resolved) {
		t.Dir = resolved
	}
	t.Exists = h.IsDir(t.Dir)
	nodes := h.List(t.Dir, "")
	if len(nodes) > maxNodes {
		t.Faults = append(t.Faults, host.Fault{Path: t.Dir, Err: fmt.Errorf("more nodes than the limit of %d", maxNodes)})
		return t
	}
	for _, name := range nodes {
		number, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		file := t.Dir + "/" + name + "/properties"
		text, err := h.ReadText(file)
		var p Properties
		if err == nil {
			p, err = ParseProperties(text)
		}
		switch {
		case errors.Is(err, fs.ErrPermission) || host.Absent(err):
			t.Denied = append(t.Denied, file)
		case err != nil:
			t.Faults = append(t.Faults, host.Fault{Path: file, Err: err})
		case p.isGPU():
			g := p.gpu()
			g.Node, g.From = number-len(t.Denied), file
			if g.Kind == gfx.Unclassified {
				g.Kind = detectKind(h.Lenient(), sysfs, g)
			}
			t.GPUs = append(t.GPUs, g)
		}
	}
	return t
}

// Properties holds the values that are used from a node's properties file.
type Properties struct {
	simdCount, version, vendor, device, renderMinor, uniqueID, capability uint64
	hasSIMDCount, hasSaveArea                                             bool
}

// ParseProperties reads "key decimal" lines. Keys come and go between kernels.
func ParseProperties(text string) (Properties, error) {
	var p Properties
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		key, value := line, ""
		if i := strings.IndexAny(line, " \t"); i >= 0 {
			key, value = line[:i], strings.TrimSpace(line[i:])
		}
		slot, bits := &p.simdCount, 32
		switch key {
		case "simd_count":
			p.hasSIMDCount = true
		case "cwsr_size":
			p.hasSaveArea = true
			continue
		case "gfx_target_version":
			slot = &p.version
		case "vendor_id":
			slot = &p.vendor
		case "device_id":
			slot, bits = &p.device, 16
		case "drm_render_minor":
			slot = &p.renderMinor
		case "unique_id":
			slot, bits = &p.uniqueID, 64
		case "capability":
			slot, bits = &p.capability, 64
		default:
			continue
		}
		var err error
		if *slot, err = strconv.ParseUint(value, 10, bits); err != nil {
			return Properties{}, fmt.Errorf("%s is %.40q, not a number of %d bits", key, value, bits)
		}
	}
	if v := p.version; v != 0 && (v < oldestMajor*10000 || v >= 640000 || v/100%100 > 15 || v%100 > 15) {
		return Properties{}, fmt.Errorf("gfx_target_version %d names no processor", v)
	}
	return p, nil
}

func (p Properties) isGPU() bool {
	return (p.simdCount > 0 || !p.hasSIMDCount && p.version != 0) && p.vendor != vendorNVIDIA
}

func (p Properties) gpu() GPU {
	g := GPU{DeviceID: uint16(p.device), UniqueID: p.uniqueID, RenderMinor: int(p.renderMinor), HasSaveArea: p.hasSaveArea}
	if p.version < 110000 && (p.vendor == vendorAMD || p.vendor == 0) {
		g.Processor = gfx.ByPCI(g.DeviceID)
	}
	if p.version == 100307 { // kernels reported this version for gfx1036 until 2022
		g.Processor = "gfx1036"
	} else if g.Processor == "" && p.version != 0 {
		g.Processor = gfx.Name(p.version/10000, p.version/100%100, p.version%100)
	}
	if known, ok := gfx.Lookup(g.Processor); ok && known.SRAMECC && p.capability != 0 {
		if g.SRAMECC = gfx.Off; p.capability&capabilityECC != 0 {
			g.SRAMECC = gfx.On
		}
	}
	g.Kind = kindOf(g)
	return g
}

// kindOf looks up a GPU's kind in the table of processors. Only gfx942 is sold both as a card and as an APU,
// so the MI300A is recognised by its device ID.
func kindOf(g GPU) gfx.Kind {
	if g.DeviceID == deviceMI300A {
		return gfx.ComputeAPU
	}
	return gfx.Describe(g.Processor).Kind
}

// detectKind finds out from sysfs and the driver whether a GPU is integrated, for a processor whose kind is not
// in the table. Without evidence, it is taken to be discrete.
func detectKind(h *host.Host, sysfs string, g GPU) gfx.Kind {
	device := fmt.Sprintf("%s/class/drm/renderD%d/device", sysfs, g.RenderMinor)
	if len(h.List(device, "board_info")) > 0 { // the kernel hides it on APUs
		return gfx.Discrete
	}
	for _, monitor := range h.Newest(device+"/hwmon", "hwmon") {
		if label, _ := h.Text(monitor + "/in1_label"); strings.TrimSpace(label) == "vddnb" {
			return gfx.Integrated
		}
	}
	if apu, err := h.IsAPU(g.RenderNode()); err == nil && apu {
		return gfx.Integrated
	}
	return gfx.Discrete
}
