package selection

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/rocm_config/catalog"
	"rules_rocm/rocm_lock/internal/apt"
)

const theRockPrefix = "amdrocm-"

// theRock is AMD's layout from ROCm 7.11. A name is the prefix, a stem such as "blas" or "blas-dev",
// the series such as "7.14", and perhaps a processor or a family. The index says which stems are split.
type theRock struct {
	*pool
	series     string
	processors []string
	// suffixes has the processors or families that each stem is packaged for.
	suffixes map[string][]string
}

// theRockSeries returns the releases, as X.Y, whose runtime a pool has, the newest first.
func theRockSeries(p *pool) []string {
	runtime := regexp.MustCompile(`^` + theRockPrefix + catalog.Components()[0].TheRock + `(\d+\.\d+)$`)
	var series []string
	for name := range p.versions {
		if match := runtime.FindStringSubmatch(name); match != nil {
			series = append(series, match[1])
		}
	}
	slices.SortFunc(series, func(a, b string) int { return compareVersions(b, a) })
	return series
}

// isRelease reports whether a version is, or starts with, a release. 7.1 is not the start of 7.14.
func isRelease(version, release string) bool {
	rest, ok := strings.CutPrefix(version, release)
	return ok && (rest == "" || rest[0] < '0' || rest[0] > '9')
}

// newTheRock takes the other releases' versions out of the pool.
func newTheRock(p *pool, series []string, request Request) (layout, error) {
	t := theRock{pool: p, series: series[0], suffixes: map[string][]string{}}
	if release := request.Release; release != "" {
		var known []string
		t.series = ""
		for _, each := range series {
			for _, runtime := range p.versions[theRockPrefix+catalog.Components()[0].TheRock+each] {
				if known = append(known, runtime.Version); t.series == "" && isRelease(runtime.Version, release) {
					t.series = each
				}
			}
		}
		if t.series == "" {
			return nil, fmt.Errorf("the repository has no release %q\n    it has: %s\n  fix: correct --release", release, strings.Join(known, ", "))
		}
		for name, versions := range p.versions {
			if strings.HasPrefix(name, theRockPrefix) {
				p.versions[name] = slices.DeleteFunc(versions, func(entry *apt.Package) bool { return !isRelease(entry.Version, release) })
			}
		}
	}
	for _, target := range request.Targets {
		processor, _, _ := strings.Cut(target, ":")
		t.processors = append(t.processors, processor)
	}
	for _, name := range slices.Sorted(maps.Keys(p.versions)) {
		if stem, suffix := t.split(name); suffix != "" && t.has(name) {
			t.suffixes[stem] = append(t.suffixes[stem], suffix)
		}
	}
	return t, nil
}

func (t theRock) name(stem string) string { return theRockPrefix + stem + t.series }

// split returns the stem of a name of this series, or "", and its processor or family, or "".
func (t theRock) split(name string) (stem, suffix string) {
	rest, ours := strings.CutPrefix(name, theRockPrefix)
	stem, suffix, inSeries := strings.Cut(rest, t.series)
	if !ours || !inSeries || suffix != "" && !strings.HasPrefix(suffix, "-gfx") {
		return "", ""
	}
	return stem, strings.TrimPrefix(suffix, "-")
}

// suffixFor returns what a stem's package for a processor ends in, or "".
func (t theRock) suffixFor(stem, processor string) string {
	for _, suffix := range []string{processor, catalog.PackageFamily(processor)} {
		if slices.Contains(t.suffixes[stem], suffix) {
			return suffix
		}
	}
	return ""
}

// forTargets returns a stem's packages for the chosen targets.
func (t theRock) forTargets(stem string) []string {
	var names []string
	for _, processor := range t.processors {
		if suffix := t.suffixFor(stem, processor); suffix != "" {
			names = append(names, t.name(stem)+"-"+suffix)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ofStem never returns the plain name of a split stem, which brings every target.
func (t theRock) ofStem(stem string) []string {
	switch host := t.name(stem + "-host"); {
	case t.has(host):
		return append([]string{host}, t.forTargets(stem)...)
	case t.suffixes[stem] != nil:
		return t.forTargets(stem)
	case t.has(t.name(stem)):
		return []string{t.name(stem)}
	}
	return nil
}

func (t theRock) packages(part catalog.Part) []string {
	libraries := t.ofStem(part.TheRock)
	if part.TheRock == "" || libraries == nil {
		return nil
	}
	return append(t.ofStem(part.TheRock+"-dev"), libraries...)
}

func (t theRock) checkTargets(part catalog.Part) error {
	stem := part.TheRock
	known := "\n    it is packaged for: " + strings.Join(t.suffixes[stem], ", ")
	if t.suffixes[stem] == nil {
		return nil
	} else if len(t.processors) == 0 {
		return fmt.Errorf("%s has a package for each GPU target, and none is named%s\n  fix: add --targets", part.Name, known)
	}
	for _, processor := range t.processors {
		if t.suffixFor(stem, processor) == "" {
			return fmt.Errorf("ROCm %s has no %s for the target %s%s\n  fix: correct --targets, or leave the component out", t.series, part.Name, processor, known)
		}
	}
	if families := t.forTargets(stem); len(families) > 1 && !t.has(t.name(stem+"-host")) {
		return fmt.Errorf("%s each hold a whole %s, so one toolkit cannot have both\n  fix: write a lock for each family of GPUs, or use ROCm 7.14 or later",
			strings.Join(families[:2], " and "), part.Name)
	}
	return nil
}

// companions are a library's kernels, which it looks for from its own real place.
func (t theRock) companions(name string) []string {
	stem, _ := t.split(name)
	if stem, isHost := strings.CutSuffix(stem, "-host"); isHost {
		return t.forTargets(stem)
	}
	return nil
}

func (t theRock) replacement(name string) []string {
	stem, suffix := t.split(name)
	if unnumbered, ok := strings.CutPrefix(name, theRockPrefix); ok && stem == "" { // it stands for the newest series, which need not be this one
		return t.ofStem(unnumbered)
	} else if suffix == "" && t.suffixes[stem] != nil {
		return append([]string{}, t.ofStem(stem)...)
	}
	return nil
}

func (t theRock) isForTarget(name string) bool {
	_, suffix := t.split(name)
	return suffix != ""
}
