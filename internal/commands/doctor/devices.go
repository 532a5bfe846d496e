package doctor

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

const kfdNode = "/dev/kfd"

// sysfsOverride returns the directory that was named in place of /sys, or "".
func (e *checker) sysfsOverride() string {
	return cmp.Or(e.request.Sysfs.Value, e.h.Getenv(envvar.Sysfs))
}

func (e *checker) inContainer() bool {
	return e.h.Exists("/.dockerenv") || e.h.Exists("/run/.containerenv")
}

// deviceNodes returns the device files that the runtime opens. It opens those of GPUs that *_VISIBLE_DEVICES hides too.
func (e *checker) deviceNodes() []string {
	if !e.detected.Topology.Exists || len(e.GPUs) == 0 {
		return nil
	}
	nodes := []string{kfdNode}
	for _, g := range e.GPUs {
		if g.Index >= 0 && g.RenderMinor != 0 {
			nodes = appendNew(nodes, g.RenderNode())
		}
	}
	return nodes
}

func missingDevices(e *checker) {
	missing := slices.DeleteFunc(e.deviceNodes(), func(p string) bool {
		_, err := e.h.Stat(p)
		return !host.Absent(err)
	})
	const pass = "start the container with --device=/dev/kfd --device=/dev/dri"
	where := truncate(finding.Labelled("no", missing))
	switch {
	case len(missing) == 0:
	case e.sysfsOverride() != "":
		e.Findings.Note(finding.DeviceMissing, "the GPUs that "+e.sysfsOverride()+" lists have no devices here: programs build, and cannot use them",
			"none is needed if it describes another machine; otherwise "+pass, where...)
	case e.inContainer():
		e.Findings.Warn(finding.DeviceMissing, "the GPU's devices were not passed into this container: programs build, and find no GPU", pass, where...)
	default:
		e.Findings.Warn(finding.DeviceMissing, "the kernel lists a GPU whose devices are missing: programs build, and find no GPU",
			"if they were not passed into a container or sandbox, "+pass+"; else run sudo udevadm trigger", where...)
	}
}

func deniedDevices(e *checker) {
	var where, fixes []string
	for _, p := range e.deviceNodes() {
		if d, exists := e.h.Device(p); exists && !d.Usable {
			group := fmt.Sprintf("%s (%d)", cmp.Or(d.Group, "without a name"), d.GID)
			where = append(where, fmt.Sprintf("%s has mode %04o and group %s", p, uint32(d.Mode), group))
			fixes = appendNew(fixes, e.accessFix(d))
		}
	}
	if where != nil {
		e.Findings.Warn(finding.DeviceDenied, "you may not open the GPU's devices: programs build, and find no GPU", strings.Join(fixes, "; "), truncate(where)...)
	}
}

func (e *checker) accessFix(d host.Device) string {
	const groupReadWrite, unmappedGID = 0o060, 65534
	switch {
	case d.GID == unmappedGID:
		return "the group is not mapped into this user namespace: join it outside, and start podman with --group-add keep-groups"
	case d.Mode&groupReadWrite != groupReadWrite || d.GID == 0:
		return `add the udev rule SUBSYSTEM=="kfd|drm", KERNEL=="kfd|renderD*", GROUP="render", MODE="0660", and join that group`
	case e.inContainer() || d.Group == "":
		return fmt.Sprintf("start the container with --group-add %d (groups match by number, not by name)", d.GID)
	}
	return "sudo usermod -aG " + d.Group + " $USER, then log in again"
}

// withheldGPUs reports GPUs that a container or a scheduler denies to this process, which shifts the indices of the
// others.
func withheldGPUs(e *checker) {
	where := finding.Labelled("not allowed to read", e.detected.Topology.Denied)
	for _, g := range e.GPUs {
		if g.Index < 0 {
			where = append(where, fmt.Sprintf("no %s, for %s", g.RenderNode(), g.name()))
		}
	}
	if len(where) > 0 && len(e.GPUs) > 0 {
		e.Findings.Note(finding.HiddenGPU, "programs here cannot reach "+countOf(len(where),
			"GPU")+" of this machine; the indices in *_VISIBLE_DEVICES count only the others",
			"none is needed if that is intended; otherwise ask the container or the scheduler for more", truncate(where)...)
	}
}

// gpusWithoutCompute reports AMD cards that have a render node and that KFD, the kernel's compute driver, does not
// list.
func gpusWithoutCompute(e *checker) {
	if t := e.detected.Topology; len(t.Denied) > 0 || len(t.Faults) > 0 || e.detected.WSL || !t.Exists && len(e.GPUs) > 0 {
		return
	}
	drm := path.Join(e.h.Abs(cmp.Or(e.sysfsOverride(), "/sys")), "class/drm")
	var where []string
	for _, node := range e.h.List(drm, "renderD") {
		listed := slices.ContainsFunc(e.GPUs, func(g GPU) bool { return g.RenderMinor == 0 || path.Base(g.RenderNode()) == node })
		if listed {
			continue
		}
		if vendor, _ := e.h.Text(path.Join(drm, node, "device/vendor")); strings.TrimSpace(vendor) == "0x1002" {
			id, _ := e.h.Text(path.Join(drm, node, "device/device"))
			where = append(where, path.Join(drm, node)+", PCI id "+cmp.Or(strings.TrimSpace(id), "unknown"))
		}
	}
	if where != nil {
		e.Findings.Note(finding.HiddenGPU, "the kernel's compute driver does not list an AMD GPU that its graphics driver has",
			"sudo dmesg | grep -i kfd says why: the kernel may be too old for it, or its slot may lack PCIe atomics", where...)
	}
}
