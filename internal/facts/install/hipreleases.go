package install

import (
	"fmt"

	"rules_rocm/internal/format/version"
)

// DerivedRelease is the ROCm release that a version of HIP implies.
type DerivedRelease struct {
	Release version.Version
	// Others names other releases that shipped the same version of HIP, or is "".
	Others string
	// Preview is set if Others are preview releases of TheRock.
	Preview bool
	// LastPatch is the patch number of the last release that may have shipped this build of HIP. It is 0 if
	// only one release did.
	LastPatch int
	// Shared is the part of HIP's version that the releases up to LastPatch have in common.
	Shared string
}

// Derive returns the earliest release that shipped a HIP version. It fails for a HIP that is newer
// than the table: since ROCm 10 the two numbers have nothing in common.
func Derive(hip version.Version) (DerivedRelease, bool) {
	var d DerivedRelease
	known := false
	for _, row := range hipSeries {
		if hip.Major == row.major && row.first <= hip.Minor && hip.Minor <= row.last {
			d, known = row.DerivedRelease, true
			if d.Release == (version.Version{}) {
				d.Release = version.Version{Major: hip.Major, Minor: hip.Minor}
			}
			break
		}
	}
	for _, row := range hipBuilds {
		if row.hip == [3]int{hip.Major, hip.Minor, hip.Patch} || row.hip == [3]int{hip.Major, hip.Minor, anyBuild} {
			d.Release.Patch, d.LastPatch, d.Others = row.patch, row.lastPatch, ""
			if d.Shared = hip.String(); row.hip[2] == anyBuild {
				d.Shared = fmt.Sprintf("%d.%d", hip.Major, hip.Minor)
			}
		}
	}
	return d, known
}

// hipSeries maps HIP major.first to major.last to a release. The first row that fits counts.
// With no Release given, the release has HIP's own major and minor.
var hipSeries = []struct {
	major, first, last int
	DerivedRelease
}{
	{1, 5, 5, DerivedRelease{Release: version.Version{Major: 2, Minor: 7}, Others: "2.0 to 2.6"}},
	{2, 8, 8, DerivedRelease{Others: "2.9"}},
	{2, 10, 10, DerivedRelease{}},
	{3, 0, 10, DerivedRelease{}},
	{4, 4, 4, DerivedRelease{Release: version.Version{Major: 4, Minor: 5}}},
	{4, 0, 5, DerivedRelease{}},
	{5, 0, 7, DerivedRelease{}},
	{6, 0, 4, DerivedRelease{}},
	{7, 0, 0, DerivedRelease{}},
	{7, 1, 2, DerivedRelease{Others: "7.9 to 7.11", Preview: true}},
	{7, 12, 14, DerivedRelease{}},
	{7, 15, 15, DerivedRelease{Release: version.Version{Major: 10}}},
	{7, 16, 16, DerivedRelease{Release: version.Version{Major: 10, Minor: 1}}},
	{7, 17, 17, DerivedRelease{Release: version.Version{Major: 10, Minor: 2}}},
}

// anyBuild matches every build of a HIP series for which it is not known which release shipped which build.
const anyBuild = -1

// hipBuilds maps a build of HIP to the patch numbers of the first and the last release that shipped it.
// lastPatch is 0 if there was only one. A build is listed if a patch number is not 0, or if its series alone
// is ambiguous.
var hipBuilds = []struct {
	hip              [3]int
	patch, lastPatch int
}{
	{[3]int{4, 3, anyBuild}, 0, 1},
	{[3]int{4, 4, anyBuild}, 0, 2},
	{[3]int{5, 0, anyBuild}, 0, 2},
	{[3]int{5, 1, anyBuild}, 0, 3},
	{[3]int{5, 2, 21153}, 3, 0},
	{[3]int{5, 3, anyBuild}, 0, 3},
	{[3]int{5, 4, anyBuild}, 0, 3},
	{[3]int{5, 5, 30202}, 1, 0},
	{[3]int{5, 6, 31062}, 1, 0},
	{[3]int{5, 7, 31921}, 0, 1},
	{[3]int{6, 0, 32831}, 2, 0},
	{[3]int{6, 1, 40092}, 1, 0},
	{[3]int{6, 1, 40093}, 2, 0},
	{[3]int{6, 2, 41134}, 1, 4},
	{[3]int{6, 3, 42133}, 1, 0},
	{[3]int{6, 3, 42134}, 2, 3},
	{[3]int{6, 4, 43483}, 1, 0},
	{[3]int{6, 4, 43484}, 2, 3},
	{[3]int{7, 0, 51831}, 2, 0},
	{[3]int{7, 1, 25424}, 0, 0},
	{[3]int{7, 1, 52802}, 1, 0},
	{[3]int{7, 2, 26015}, 0, 0},
	{[3]int{7, 2, 53211}, 1, 4},
}
