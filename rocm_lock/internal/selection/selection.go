// Package selection chooses the packages of a toolkit, and sorts them into groups that are fetched
// only when a build needs them. It reads nothing but the indexes that it is given.
package selection

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/rocm_config/catalog"
	"rules_rocm/rocm_config/lockfile"
	"rules_rocm/rocm_lock/internal/apt"
)

// Request is what the user asks for. Its fields are the flags of the same names.
type Request struct {
	Components, Targets     []string
	ExtraPackages, FromHost []string
	Release, Architecture   string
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

// requestable returns the parts that --components can name.
func requestable() []catalog.Part { return slices.Concat(catalog.Components(), catalog.Options()) }

func hipPart() catalog.Part { return catalog.Components()[0] }

// ComponentNames returns the names that --components takes, sorted.
func ComponentNames() []string {
	var names []string
	for _, part := range requestable() {
		names = append(names, part.Name)
	}
	return sortedSet(names)
}

// Choose selects the packages for a request.
func Choose(indexes []apt.Index, request Request) (*Toolkit, error) {
	r := &resolver{pool: newPool(indexes), request: request, constraints: map[string][]constraint{}}
	var err error
	if r.layout, err = detectLayout(indexes, r.pool, request); err != nil {
		return nil, err
	}
	required := requiredComponents(request)
	onlyRequired := func(parts []catalog.Part) []catalog.Part {
		return slices.DeleteFunc(parts, func(part catalog.Part) bool { return !slices.Contains(required, part.Name) })
	}
	coreRoots, err := r.packagesOf(slices.Concat([]catalog.Part{hipPart()}, catalog.Toolchain(), onlyRequired(catalog.Options())))
	if err != nil {
		return nil, err
	}
	for _, name := range request.ExtraPackages {
		if !r.has(name) {
			return nil, fmt.Errorf("no repository has the package %.100q\n  fix: correct --packages", name)
		}
		coreRoots = append(coreRoots, name)
	}
	libraryRoots, err := r.packagesOf(onlyRequired(catalog.Components()))
	if err != nil {
		return nil, err
	}
	if err := r.resolve(slices.Concat(coreRoots, libraryRoots)); err != nil {
		return nil, err
	}
	return r.toolkit(coreRoots, required), nil
}

// requiredComponents returns HIP, the requested components, and the components that their targets link.
func requiredComponents(request Request) []string {
	links := map[string][]string{}
	for _, part := range catalog.Components() {
		links[part.Name] = part.Deps
	}
	return closure(links, append([]string{catalog.HIP}, request.Components...), excludeNone)
}

// packagesOf returns the packages of some parts. It fails for a part that the repositories lack.
func (r *resolver) packagesOf(parts []catalog.Part) ([]string, error) {
	var all []string
	for _, part := range parts {
		if err := r.layout.checkTargets(part); err != nil {
			return nil, err
		}
		names := r.layout.packages(part)
		if names == nil {
			return nil, fmt.Errorf("the repositories have no package of %s\n    they have: %s\n  fix: correct --components, or use a repository that has it",
				part.Name, strings.Join(r.availableComponents(), ", "))
		}
		all = append(all, names...)
	}
	return all, nil
}

// availableComponents returns the components that the repositories have, even if only for other GPU targets.
func (r *resolver) availableComponents() []string {
	var names []string
	for _, part := range requestable() {
		if r.layout.packages(part) != nil || r.layout.checkTargets(part) != nil {
			names = append(names, part.Name)
		}
	}
	return sortedSet(names)
}
