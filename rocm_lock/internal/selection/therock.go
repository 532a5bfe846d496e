package selection

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/gfx"
	"rules_rocm/rocm_lock/internal/apt"
)

const theRockPrefix = "amdrocm-"

// theRock is AMD's layout from ROCm 7.11. A name such as amdrocm-blas-dev7.14-gfx942 has the prefix, a stem
// ("blas-dev"), the series ("7.14"), and perhaps a suffix that names a GPU processor or family.
// A stem that has packages with suffixes is "split". From 7.14, the stem STEM-host has a split library without its kernels.
type theRock struct {
	*pool
	series     string
	processors []string
	// suffixes has the processors or families that each stem is packaged for.
	suffixes map[string][]string
}

// theRockSeries returns the releases, as X.Y, whose runtime a pool has, the newest first.
func theRockSeries(p *pool) []string {
	runtime := regexp.MustCompile(`^` + theRockPrefix + hipPart.TheRock + `(\d+\.\d+)$`)
	var series []string
	for _, name := range p.names(theRockPrefix + hipPart.TheRock) {
		if match := runtime.FindStringSubmatch(name); match != nil {
			series = append(series, match[1])
		}
	}
	slices.SortFunc(series, func(a, b string) int { return apt.CompareVersions(b, a) })
	return series
}

// isRelease reports whether a version is, or starts with, a release. 7.1 is not the start of 7.14.
func isRelease(version, release string) bool {
	rest, ok := strings.CutPrefix(version, release)
	return ok && (rest == "" || rest[0] < '0' || rest[0] > '9')
}

// newTheRock chooses a series. If the request names a release, it hides the packages of other releases in the pool.
func newTheRock(p *pool, series []string, request Request) (layout, error) {
	t := theRock{pool: p, series: series[0], suffixes: map[string][]string{}}
	if release := request.Release; release != "" {
		var known []string
		t.series = ""
		for _, each := range series {
			for _, runtime := range p.versions(theRockPrefix + hipPart.TheRock + each) {
				known = append(known, runtime.Version)
				if t.series == "" && isRelease(runtime.Version, release) {
					t.series = each
				}
			}
		}
		if t.series == "" {
			return nil, problem.New(fmt.Errorf("the repository has no release %q", release), "correct --release",
				"it has: "+strings.Join(known, ", "))
		}
		p.isHidden = func(pkg *apt.Package) bool {
			return strings.HasPrefix(pkg.Name, theRockPrefix) && !isRelease(pkg.Version, release)
		}
	}
	for _, target := range request.Targets {
		processor, _, _ := strings.Cut(target, ":")
		t.processors = append(t.processors, processor)
	}
	for _, name := range p.names(theRockPrefix) {
		if stem, suffix := t.parseName(name); suffix != "" {
			t.suffixes[stem] = append(t.suffixes[stem], suffix)
		}
	}
	return t, nil
}

func (t theRock) name(stem string) string { return theRockPrefix + stem + t.series }

// parseName returns the stem and the suffix of a package's name. Both are "" if it is not of this series.
func (t theRock) parseName(name string) (stem, suffix string) {
	rest, hasPrefix := strings.CutPrefix(name, theRockPrefix)
	stem, suffix, inSeries := strings.Cut(rest, t.series)
	if !hasPrefix || !inSeries || suffix != "" && !strings.HasPrefix(suffix, "-gfx") {
		return "", ""
	}
	return stem, strings.TrimPrefix(suffix, "-")
}

// suffixFor returns the suffix of a stem's package for a processor, or "" if there is none.
func (t theRock) suffixFor(stem, processor string) string {
	for _, suffix := range []string{processor, gfx.PackageFamily(processor)} {
		if slices.Contains(t.suffixes[stem], suffix) {
			return suffix
		}
	}
	return ""
}

// targetPackages returns a stem's packages for the chosen targets.
func (t theRock) targetPackages(stem string) []string {
	var names []string
	for _, processor := range t.processors {
		if suffix := t.suffixFor(stem, processor); suffix != "" {
			names = append(names, t.name(stem)+"-"+suffix)
		}
	}
	return sortedSet(names)
}

// stemPackages returns a stem's packages. For a split stem it avoids the name with no suffix, which depends on every target's package.
func (t theRock) stemPackages(stem string) []string {
	switch host := t.name(stem + "-host"); {
	case t.has(host):
		return append([]string{host}, t.targetPackages(stem)...)
	case t.suffixes[stem] != nil:
		return t.targetPackages(stem)
	case t.has(t.name(stem)):
		return []string{t.name(stem)}
	}
	return nil
}

func (t theRock) packages(wanted part) []string {
	libraries := t.stemPackages(wanted.TheRock)
	if wanted.TheRock == "" || libraries == nil {
		return nil
	}
	if wanted.TheRock+"-dev" == llvmHeaders && wanted.Name != install.OpenMPPart {
		return libraries
	}
	return append(t.stemPackages(wanted.TheRock+"-dev"), libraries...)
}

// llvmHeaders is the stem of LLVM's own headers and archives. Of those a build needs only omp.h, and only for OpenMP.
const llvmHeaders = "llvm-dev"

func (t theRock) packLibrary(pack string) string {
	if name := t.name(pack + "-host"); t.has(name) {
		return name
	}
	return ""
}

func (t theRock) checkTargets(wanted part) error {
	stem := wanted.TheRock
	if t.suffixes[stem] == nil || t.has(t.name(stem+"-host")) && compilesKernels(stem) && len(t.processors) > 0 {
		return nil
	}
	known := "\n    it is packaged for: " + strings.Join(t.suffixes[stem], ", ")
	if len(t.processors) == 0 {
		return problem.New(fmt.Errorf("%s has a package for each GPU target, and none is named%s", wanted.Name, known), "add --targets")
	}
	for _, processor := range t.processors {
		if t.suffixFor(stem, processor) == "" {
			return problem.New(fmt.Errorf("ROCm %s has no %s for the target %s%s", t.series, wanted.Name, processor, known),
				"correct --targets, or leave the component out")
		}
	}
	if families := t.targetPackages(stem); len(families) > 1 && !t.has(t.name(stem+"-host")) {
		return problem.New(fmt.Errorf("%s each hold a whole %s, so one toolkit cannot have both", strings.Join(families[:2], " and "), wanted.Name),
			"write a lock for each family of GPUs, or use ROCm 7.14 or later")
	}
	return nil
}

// compilesKernels reports whether a stem's library works on a GPU for which it has no package.
func compilesKernels(stem string) bool {
	return slices.ContainsFunc(componentParts(), func(p part) bool { return p.TheRock == stem && install.Named(p.Name).CompilesKernels })
}

// kernelPackages must be unpacked with the library, which looks for its kernels relative to its own real path.
func (t theRock) kernelPackages(name string) []string {
	stem, _ := t.parseName(name)
	if stem, isHost := strings.CutSuffix(stem, "-host"); isHost {
		return t.targetPackages(stem)
	}
	return nil
}

func (t theRock) substitutes(name string) ([]string, bool) {
	stem, suffix := t.parseName(name)
	if stem == llvmHeaders || name == theRockPrefix+llvmHeaders {
		return nil, true
	}
	if rest, hasPrefix := strings.CutPrefix(name, theRockPrefix); hasPrefix && stem == "" {
		// A name with no series depends on the newest series, which need not be the chosen one.
		names := t.stemPackages(rest)
		return names, names != nil
	}
	if suffix == "" && t.suffixes[stem] != nil {
		return t.stemPackages(stem), true
	}
	return nil, false
}

func (theRock) isTakenAlone(string) bool { return false }

func (t theRock) isTargetSpecific(name string) bool {
	_, suffix := t.parseName(name)
	return suffix != ""
}
