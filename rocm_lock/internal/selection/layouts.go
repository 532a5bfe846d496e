package selection

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/rocm_config/catalog"
	"rules_rocm/rocm_lock/internal/apt"
)

// A layout is one packager's way to name ROCm's packages.
type layout interface {
	// packages returns those that hold a part's headers and library, or none if the repositories lack it.
	packages(catalog.Part) []string
	// checkTargets refuses a part that has no kernels for one of the targets.
	checkTargets(catalog.Part) error
	// companions returns the packages that must lie in one tree with a package, though it does not name them.
	companions(name string) []string
	// replacement returns what to take in place of a dependency, or nil.
	replacement(name string) []string
	// isForTarget reports whether a package serves only some GPU targets.
	isForTarget(name string) bool
}

// detect returns the layout of the first repository that has HIP. A distribution that follows it may have a ROCm of its own.
func detect(indexes []apt.Index, all *pool, request Request) (layout, error) {
	hip := catalog.Components()[0]
	for i := range indexes {
		own := newPool(indexes[i : i+1])
		var found layout
		switch series := theRockSeries(own); {
		case len(series) > 0:
			return newTheRock(all, series, request)
		case own.has(hip.AMD):
			found = classic{pool: own}
		case own.has(hip.Debian):
			found = debian{pool: all, clang: debianClang(all)}
		default:
			continue
		}
		if request.Release != "" {
			return nil, fmt.Errorf("--release chooses among TheRock's amdrocm packages, and %s has none\n  fix: leave it out: here the URL and the suite give the release", indexes[i].Record.URL)
		}
		return found, nil
	}
	return nil, errors.New("no repository has ROCm: none has " + hip.Debian + ", " + hip.AMD + " or " + theRockPrefix + hip.TheRock + "X.Y\n" +
		"  fix: correct --repository and --suite; Ubuntu has ROCm in --sections main,universe")
}

// allTargets is the part of a layout whose libraries hold the kernels for every target.
type allTargets struct{}

func (allTargets) checkTargets(catalog.Part) error { return nil }
func (allTargets) companions(string) []string      { return nil }
func (allTargets) replacement(string) []string     { return nil }
func (allTargets) isForTarget(string) bool         { return false }

// classic is AMD's layout up to ROCm 7.2. Its pool is AMD's repository alone.
type classic struct {
	allTargets
	*pool
}

// classicRuntime is what HIP's headers do not depend on in every release.
const classicRuntime = "hip-runtime-amd"

func (c classic) packages(part catalog.Part) []string {
	if !c.has(part.AMD) {
		return nil
	}
	names := []string{part.AMD, strings.TrimSuffix(part.AMD, "-dev")}
	if part.AMD == catalog.Components()[0].AMD {
		names[1] = classicRuntime
	}
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !c.has(name) })
}

// debian is the layout of Debian and Ubuntu.
type debian struct {
	allTargets
	*pool
	// clang is the major version of the clang that goes with their HIP.
	clang string
}

// debianHipcc names that clang among its dependencies. It is not taken itself, since it needs Perl and all of LLVM's tools.
const debianHipcc = "hipcc"

func debianClang(p *pool) string {
	for _, hipcc := range p.versions[debianHipcc] {
		if match := regexp.MustCompile(`(?:^|[ ,])clang-(\d+)`).FindStringSubmatch(hipcc.Depends); match != nil {
			return match[1]
		}
	}
	return ""
}

func (d debian) packages(part catalog.Part) []string {
	pattern := strings.Replace(part.Debian, debianHipcc, "clang-#", 1)
	name := strings.ReplaceAll(pattern, "#", d.clang)
	if !d.has(name) && strings.HasPrefix(pattern, "rocm-") { // the bitcode has a number only from clang 17
		name = strings.TrimSuffix(pattern, "-#")
	}
	if !d.has(name) {
		return nil
	}
	return []string{name}
}
