// Package selection chooses the packages of a toolkit, and sorts them into groups that are fetched
// only when a build needs them. It reads nothing but the indexes that it is given.
package selection

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/lockfile"
	"rules_rocm/internal/problem"
	"rules_rocm/rocm_lock/internal/apt"
)

// Request is what the user asks for. Its fields are the flags of the same names.
type Request struct {
	Components, Targets     []string
	ExtraPackages, FromHost []string
	Release, Architecture   string
	// Needs is no flag. It has what the packages of components have shown to need, beyond the table.
	Needs map[string]lockfile.Needs
}

// Toolkit is the packages that were chosen for a request.
type Toolkit struct {
	Packages map[string]*apt.Package
	Groups   map[string]lockfile.Group
	// Components are those whose packages were all chosen, whether they were requested or not. HIP is the first.
	Components []Component
}

// Component says in which packages a component's files are.
type Component struct {
	Name, Group string
	// Required is set if it was requested, or is a dependency of one that was.
	Required bool
	// Packages are those that should have its headers and its library.
	Packages []string
	// FallbackPackages are their dependencies in the same group, nearest first, in case the files are there instead.
	FallbackPackages []string
}

// ComponentNames returns the names that --components takes, sorted.
func ComponentNames() []string {
	var names []string
	for _, wanted := range requestable {
		names = append(names, wanted.Name)
	}
	return sortedSet(names)
}

// Choose selects the packages for a request.
func Choose(indexes []*apt.Index, request Request) (*Toolkit, error) {
	r := &resolver{pool: &pool{indexes: indexes}, request: request}
	var err error
	if r.layout, err = detectLayout(r.pool, request); err != nil {
		return nil, err
	}
	required := requiredComponents(request)
	onlyRequired := func(parts []part) []part {
		return slices.DeleteFunc(slices.Clone(parts), func(wanted part) bool { return !slices.Contains(required, wanted.Name) })
	}
	coreRoots, err := r.packagesOf(slices.Concat([]part{hipPart}, toolchainParts, onlyRequired(optionalParts)))
	if err != nil {
		return nil, err
	}
	for _, name := range request.ExtraPackages {
		provider, err := r.realName(name)
		if err != nil {
			return nil, err
		}
		coreRoots = append(coreRoots, provider)
	}
	libraryRoots, err := r.packagesOf(onlyRequired(componentParts()))
	if err != nil {
		return nil, err
	}
	implied := r.impliedDependencies()
	r.implied = func(name string) []string { return slices.Concat(r.layout.kernelPackages(name), implied[name]) }
	if err := r.resolve(slices.Concat(coreRoots, libraryRoots)); err != nil {
		return nil, err
	}
	return r.toolkit(coreRoots, required), r.checkChosenTargets()
}

// realName returns the package that --packages means by a name. Like apt, it takes the only one that provides it.
func (r *resolver) realName(name string) (string, error) {
	var providers []string
	for _, pkg := range r.find(name) {
		providers = union(providers, []string{pkg.Name})
	}
	switch {
	case slices.Contains(providers, name):
		return name, nil
	case len(providers) == 0:
		return "", problem.New(fmt.Errorf("no repository has the package %.100q", name), "correct --packages")
	case len(providers) > 1:
		return "", problem.New(fmt.Errorf("several packages provide %s", name), "name one of them in --packages", providers...)
	}
	return providers[0], nil
}

// requiredComponents returns HIP, the requested components, and the components that their targets link.
func requiredComponents(request Request) []string {
	links := map[string][]string{}
	for _, wanted := range componentParts() {
		links[wanted.Name] = wanted.Deps
	}
	return closure(links, append([]string{install.HIP}, request.Components...), excludeNone)
}

// packagesOf returns the packages of some parts. It fails for a part that the repositories lack.
func (r *resolver) packagesOf(parts []part) ([]string, error) {
	var all []string
	for _, wanted := range parts {
		if err := r.layout.checkTargets(wanted); err != nil {
			return nil, err
		}
		names := r.layout.packages(wanted)
		if names == nil {
			return nil, problem.New(fmt.Errorf("the repositories have no package of %s", wanted.Name),
				"correct --components, or use a repository that has it", "they have: "+strings.Join(r.availableComponents(), ", "))
		}
		all = append(all, names...)
	}
	return all, nil
}

// availableComponents returns the components that the repositories have, even if only for other GPU targets.
func (r *resolver) availableComponents() []string {
	var names []string
	for _, wanted := range requestable {
		if r.layout.packages(wanted) != nil || r.layout.checkTargets(wanted) != nil {
			names = append(names, wanted.Name)
		}
	}
	return sortedSet(names)
}
