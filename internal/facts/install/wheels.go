package install

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/format/version"
)

// The directories of TheRock's wheels in site-packages. A build may append a suffix to each.
const (
	coreWheel      = "_rocm_sdk_core"
	develWheel     = "_rocm_sdk_devel"
	librariesWheel = "_rocm_sdk_libraries"
	// packedDevelWheel holds the archive that rocm-sdk init unpacks into develWheel.
	packedDevelWheel = "rocm_sdk_devel"
)

// wheels returns the unpacked ROCm wheels in a Python prefix or a site-packages directory. The devel wheel is
// first, since it has the whole install.
func wheels(h *host.Host, dir string) []string {
	places := []string{dir}
	for _, lib := range []string{"lib", "lib64"} {
		for _, python := range h.Newest(path.Join(dir, lib), "python") {
			places = append(places, python+"/site-packages", python+"/dist-packages")
		}
	}
	var roots []string
	for _, wheel := range []string{develWheel, coreWheel} {
		for _, place := range places {
			for _, name := range h.List(place, wheel) {
				roots = append(roots, path.Join(place, name))
			}
		}
	}
	return roots
}

func (in *Install) isWheel() bool {
	name := path.Base(in.h.Real(in.Root()))
	return strings.HasPrefix(name, coreWheel) || strings.HasPrefix(name, develWheel)
}

// wheelAdvice returns the advice for an install made of wheels. There are three steps: install the wheels,
// unpack the development tree, and use that tree as the root. Steps that are already done are left out.
func (in *Install) wheelAdvice(p Purpose, parts []string) string {
	site := path.Dir(in.h.Real(in.Root()))
	has := func(prefix string) bool { return len(in.h.List(site, prefix)) > 0 }
	if !slices.ContainsFunc(parts, func(part string) bool { return !inCoreWheel(part) }) {
		return "pip install --force-reinstall --no-deps " + in.pipRequirement(site, "rocm-sdk-core", p.Release) + in.wheelIndex(site, p.Release)
	}
	extras, complete := []string{"libraries", "devel"}, has(librariesWheel) && (has(develWheel) || has(packedDevelWheel))
	if splitByTarget(p.Release) || p.KernelsOnly {
		for _, processor := range p.processors() {
			extras, complete = append(extras, "device-"+processor), complete && in.hasDeviceWheel(site, processor)
		}
	}
	devel := path.Join(site, append(in.h.List(site, develWheel), develWheel)[0])
	use := "set ROCM_PATH=" + devel
	pip := `pip install "rocm[` + strings.Join(extras, ",") + `]"` + in.wheelIndex(site, p.Release) + " && rocm-sdk init"
	switch {
	case in.h.Same(devel, in.Root()), p.KernelsOnly:
		return pip
	case !has(develWheel) && complete:
		return "rocm-sdk init; then " + use
	case has(develWheel) && Open(in.h, devel).hasAny(parts):
		return use + ", which is the whole tree; " + coreWheel + " has only the compiler and the runtime"
	}
	return pip + "; then " + use
}

func inCoreWheel(part string) bool {
	return slices.Contains([]string{ClangPart, LinkerPart, BundlerPart, ObjcopyPart, SPIRVPart, BitcodePart, OpenMPPart, DXGPart}, part)
}

// hasAny reports whether the install has the headers of any component in parts. That is enough to recommend
// it as the root. Whatever else it lacks is reported once it is the root.
func (in *Install) hasAny(parts []string) bool {
	return slices.ContainsFunc(Components(), func(c *Component) bool { return slices.Contains(parts, c.Name) && in.IncludeDir(c) != "" })
}

func (in *Install) hasDeviceWheel(site, processor string) bool {
	return len(in.h.List(site, "rocm_sdk_device_"+processor+"-")) > 0
}

// wheelVersion returns the version that pip recorded for the core wheel, or "".
func (in *Install) wheelVersion(site string) string {
	const prefix = "rocm_sdk_core-"
	for _, name := range in.h.List(site, prefix) {
		if number, ok := strings.CutSuffix(name[len(prefix):], ".dist-info"); ok {
			return number
		}
	}
	return ""
}

func (in *Install) pipRequirement(site, wheel string, release version.Version) string {
	if number := in.wheelVersion(site); number != "" {
		return wheel + "==" + number
	} else if release.Major != 0 {
		return wheel + "==" + release.String()
	}
	return wheel
}

// wheelIndex returns the option that names AMD's index, since PyPI has none of the wheels. Nightly
// builds and the releases for one family have many indexes, and pip does not record which was used.
func (in *Install) wheelIndex(site string, release version.Version) string {
	switch prerelease := strings.Trim(in.wheelVersion(site), "0123456789.") != ""; {
	case prerelease || !splitByTarget(release):
		return " --index-url URL_THAT_ROCM_CAME_FROM"
	case release.Before(10, 0):
		return " --index-url https://repo.amd.com/rocm/whl-multi-arch/"
	}
	return " --index-url https://stable.repo.amd.com/rocm/whl-next/"
}
