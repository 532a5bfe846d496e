package doctor

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/finding"
)

// numberedLikeHeaders are the components whose library's file name repeats the first numbers of the
// version in their headers. Other libraries are numbered by their ABI.
var numberedLikeHeaders = []struct {
	component string
	// since is the first major version for which that holds, and numbers is how many are repeated.
	since, numbers int
}{
	{install.HIP, 4, 2}, {install.RocBLAS, 4, 2}, {"hipblas", 2, 2}, {install.HipBLASLt, 1, 1},
}

// leftoverLibraries reports a library of another release than its headers, as an interrupted upgrade or a manual copy
// leaves.
func leftoverLibraries(e *checker) {
	for _, c := range e.Config.Components {
		if c.Library.Soname == "" || !c.Found.Exists() || !install.Within(c.Found.From, c.IncludeDir) {
			continue
		}
		file := e.h.Real(c.Library.Path)
		if mismatch := e.describeVersionMismatch(c, fileNumbers(file)); mismatch != "" {
			e.Findings.Warn(finding.LeftoverLibrary, "the library of "+c.Title+" and its headers are of different releases: programs may fail to link, or misread its data",
				"remove the one that is left over, and install "+c.Title+" again: "+e.Config.HowToAdd(c.Name),
				file+" is "+mismatch, c.Found.From+" is version "+c.Found.String())
		}
	}
}

// fileNumbers returns the numbers that follow ".so." in a library's name.
func fileNumbers(file string) []int {
	var numbers []int
	_, suffix, _ := strings.Cut(path.Base(file), ".so.")
	for word := range strings.SplitSeq(suffix, ".") {
		n, err := strconv.Atoi(word)
		if err != nil {
			break
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// describeVersionMismatch returns the version that a library's file name shows, if that contradicts its headers or the
// release, and "" otherwise.
func (e *checker) describeVersionMismatch(c config.Component, numbers []int) string {
	for _, row := range numberedLikeHeaders {
		if row.component != c.Name || c.Found.Major < row.since {
			continue
		}
		ofFile := numbers[:min(len(numbers), row.numbers)]
		if !slices.Equal(ofFile, []int{c.Found.Major, c.Found.Minor}[:len(ofFile)]) {
			var parts []string
			for _, n := range ofFile {
				parts = append(parts, strconv.Itoa(n))
			}
			return "version " + strings.Join(parts, ".")
		}
	}
	// AMD's packages end the name with the release, as in librocfft.so.0.1.60002. Others put HIP's build number there.
	release := e.Config.Release
	if len(numbers) != 3 || numbers[2] < 30000 || c.Name == install.HIP || release.Number == 0 || release.Derived() {
		return ""
	}
	if major, minor := numbers[2]/10000, numbers[2]/100%100; major != release.Major || minor != release.Minor {
		return fmt.Sprintf("from ROCm %d.%d, in an install of %s", major, minor, release.Version)
	}
	return ""
}
