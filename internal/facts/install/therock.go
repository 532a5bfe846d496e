package install

import (
	"fmt"
	"path"
	"strings"

	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/gfx"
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
	for _, dir := range in.existingDirs("lib", "include") {
		if name, ok := strings.CutPrefix(path.Dir(in.h.Real(dir)), in.h.Real(DefaultRoot)+"/core-"); ok {
			series, err := version.Parse(name)
			return series, err == nil
		}
	}
	return version.Version{}, false
}

// theRockNames returns TheRock's package names for a row. If series is zero, the names have no release in
// them.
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
			return []string{headers, libraries} // the -dev package does not depend on the libraries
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

// TheRock reports whether the install was built by TheRock, AMD's build system from ROCm 7.9.
func (in *Install) TheRock() bool {
	return len(in.existingDirs("share/therock", "lib/rocm_sysdeps")) > 0
}
