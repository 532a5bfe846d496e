package selection

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/problem"
	"rules_rocm/rocm_lock/internal/apt"
)

// A layout is one packager's way of naming and splitting ROCm's packages.
type layout interface {
	// packages returns the packages with a part's headers and library, or nil if the repositories lack the part.
	packages(part) []string
	// checkTargets fails if a part has no kernels for one of the requested GPU targets, and needs them.
	checkTargets(part) error
	// packLibrary returns the package of the library whose kernel packages hold a pack, such as "blas", or "".
	packLibrary(pack string) string
	// kernelPackages returns the packages with a library's kernels, on which the library's package does not depend.
	kernelPackages(name string) []string
	// substitutes returns the packages to take in place of a dependency, and whether to replace it at all.
	substitutes(name string) (names []string, replaced bool)
	// isTakenAlone reports whether a package is locked without its dependencies.
	isTakenAlone(name string) bool
	// isTargetSpecific reports whether a package serves only some GPU targets.
	isTargetSpecific(name string) bool
}

// detectLayout returns the layout of the first repository that has HIP.
// A later repository, which is there for other dependencies, may have a ROCm of its own.
func detectLayout(all *pool, request Request) (layout, error) {
	hip := hipPart
	for _, index := range all.indexes {
		repository := &pool{indexes: []*apt.Index{index}}
		var found layout
		switch series := theRockSeries(repository); {
		case len(series) > 0:
			return newTheRock(all, series, request)
		case repository.has(hip.AMD):
			found = classic{pool: repository}
		case repository.has(hip.Debian):
			found = debian{pool: all, clang: debianClang(all)}
		default:
			continue
		}
		if request.Release != "" {
			return nil, problem.New(fmt.Errorf("--release chooses among TheRock's amdrocm packages, and %s has none", index.Repository.URL),
				"leave it out: here the URL and the suite give the release")
		}
		return found, nil
	}
	return nil, problem.New(fmt.Errorf("no repository has ROCm: none has %s, %s or %sX.Y", hip.Debian, hip.AMD, theRockPrefix+hip.TheRock),
		"correct --repository and --suite; Ubuntu has ROCm in --sections main,universe")
}

// unsplit is embedded in the layouts whose libraries hold the kernels for every GPU target.
type unsplit struct{}

func (unsplit) checkTargets(part) error             { return nil }
func (unsplit) packLibrary(string) string           { return "" }
func (unsplit) kernelPackages(string) []string      { return nil }
func (unsplit) substitutes(string) ([]string, bool) { return nil, false }
func (unsplit) isTakenAlone(string) bool            { return false }
func (unsplit) isTargetSpecific(string) bool        { return false }

// classic is AMD's layout up to ROCm 7.2. Its pool is AMD's repository alone.
type classic struct {
	unsplit
	*pool
}

// classicRuntime has HIP's library. The package of HIP's headers does not depend on it in every release.
const classicRuntime = "hip-runtime-amd"

func (c classic) packages(wanted part) []string {
	if !c.has(wanted.AMD) {
		return nil
	}
	names := []string{wanted.AMD, strings.TrimSuffix(wanted.AMD, "-dev")}
	if wanted.AMD == hipPart.AMD {
		names[1] = classicRuntime
	}
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !c.has(name) })
}

// debian is the layout of Debian and Ubuntu.
type debian struct {
	unsplit
	*pool
	// clang is the major version of the clang that goes with their HIP.
	clang string
}

// debianHipcc names that clang among its dependencies. It is not locked itself, since it needs Perl and all of LLVM's tools.
const debianHipcc = "hipcc"

var versionedClang = regexp.MustCompile(`^clang-(\d+)$`)

// debianClang returns the major version of the clang that hipcc depends on, or "".
func debianClang(p *pool) string {
	for _, hipcc := range p.versions(debianHipcc) {
		relations, _ := hipcc.Dependencies() // If they are malformed, the missing clang is reported later.
		for _, relation := range relations {
			for _, wanted := range relation.Possibilities {
				if match := versionedClang.FindStringSubmatch(wanted.Name); match != nil {
					return match[1]
				}
			}
		}
	}
	return ""
}

func (d debian) packages(wanted part) []string {
	pattern := strings.Replace(wanted.Debian, debianHipcc, "clang-#", 1)
	name := strings.ReplaceAll(pattern, "#", d.clang)
	// The package of the device libraries has clang's version in its name only from clang 17.
	if !d.has(name) && strings.HasPrefix(pattern, "rocm-") {
		name = strings.TrimSuffix(pattern, "-#")
	}
	switch major, _ := strconv.Atoi(d.clang); {
	case !d.has(name):
		return nil
	case wanted.Name == install.BundlerPart && major >= firstBundlerWithObjcopy && d.has(d.llvmTools()):
		return []string{name, d.llvmTools()}
	}
	return []string{name}
}

// firstBundlerWithObjcopy does not start without llvm-objcopy, on which Debian's package does not depend.
const firstBundlerWithObjcopy = 16

func (d debian) llvmTools() string {
	return strings.ReplaceAll(install.PackageNamesOf(install.ObjcopyPart).Debian, "#", d.clang)
}

// isTakenAlone is true of LLVM's tools. llvm-objcopy needs no more than clang does, and the others would bring curl and its TLS libraries.
func (d debian) isTakenAlone(name string) bool { return name == d.llvmTools() }
