package install

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/format/version"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// The directories of TheRock's wheels in site-packages. A build may append a suffix to each.
const (
	coreWheel      = "_rocm_sdk_core"
	develWheel     = "_rocm_sdk_devel"
	librariesWheel = "_rocm_sdk_libraries"
	// packedDevelWheel holds the archive that rocm-sdk init unpacks into develWheel.
	packedDevelWheel = "rocm_sdk_devel"
)

// splitByTarget reports whether a release has a package of kernels for each target, not for each family.
func splitByTarget(release version.Version) bool { return !release.Before(7, 14) }

// PackagedByTarget reports whether the kernels for another target can be added to this install as a package.
func (in *Install) PackagedByTarget(release version.Version) bool {
	lenient := Open(in.h.Lenient(), in.Prefixes...)
	_, packaged := lenient.theRockSeries()
	return splitByTarget(release) && (packaged || lenient.isWheel())
}

// theRockSeries returns X.Y if the install is TheRock's deb or rpm packages in /opt/rocm/core-X.Y.
// The root may be /opt/rocm itself, whose directories are links into that one.
func (in *Install) theRockSeries() (version.Version, bool) {
	for _, dir := range in.under("lib", "include") {
		if name, ok := strings.CutPrefix(path.Dir(in.h.Real(dir)), in.h.Real(DefaultRoot)+"/core-"); ok {
			series, err := version.Parse(name)
			return series, err == nil
		}
	}
	return version.Version{}, false
}

// theRockNames returns the packages of a row. A zero series gives the names without a release.
func theRockNames(row packages, f family, series version.Version, processors []string) []string {
	if row.theRock == "" {
		return nil
	}
	name := func(stem string) string {
		if stem = "amdrocm-" + f.amdName(stem); series.Major == 0 {
			return stem
		}
		return fmt.Sprintf("%s%d.%d", stem, series.Major, series.Minor)
	}
	for _, group := range theRockGroups {
		if group.name != row.theRock {
			continue
		}
		headers, libraries := name(group.name+"-dev"), name(group.name)
		if !group.perTarget || len(processors) == 0 {
			return []string{headers, libraries} // the headers do not depend on the libraries
		}
		var names []string
		for _, processor := range processors {
			if splitByTarget(series) {
				names = appendNew(names, headers, libraries+"-"+processor)
			} else {
				suffix := "-" + gfx.PackageFamily(processor)
				names = appendNew(names, headers+suffix, libraries+suffix)
			}
		}
		return names
	}
	return []string{name(row.theRock)}
}

func (in *Install) isWheel() bool {
	name := path.Base(in.h.Real(in.Root()))
	return strings.HasPrefix(name, coreWheel) || strings.HasPrefix(name, develWheel)
}

// wheelCure leaves out the steps that have been taken: installing the wheels, unpacking the
// development tree, and using that tree as the root.
func (in *Install) wheelCure(p Purpose, parts []string) string {
	site := path.Dir(in.h.Real(in.Root()))
	has := func(prefix string) bool { return len(in.h.List(site, prefix)) > 0 }
	if !slices.ContainsFunc(parts, func(part string) bool { return !inCoreWheel(part) }) {
		return "pip install --force-reinstall --no-deps " + in.pinned(site, "rocm-sdk-core", p.Release) + in.wheelIndex(site, p.Release)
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
	return slices.Contains([]string{ClangPart, LinkerPart, BundlerPart, BitcodePart, OpenMPPart, DXGPart}, part)
}

// hasAny reports whether the install has the headers of any of the components among parts. That is
// enough to make it the better root, which is then examined in its turn.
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

func (in *Install) pinned(site, wheel string, release version.Version) string {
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
