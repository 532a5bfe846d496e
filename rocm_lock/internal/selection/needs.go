package selection

import (
	"slices"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/lockfile"
)

// needsOf returns what a component needs of others: by the table, and by what its packages have shown.
func (r *resolver) needsOf(component string) lockfile.Needs {
	row, shown := install.Named(component), r.request.Needs[component]
	return lockfile.Needs{Headers: slices.Concat(row.HeadersOf, shown.Headers), KernelPacks: slices.Concat(row.KernelPacks, shown.KernelPacks)}
}

// impliedDependencies returns, for the packages of each component, those that hold the headers which it includes and
// the kernels which it loads. Depends leaves many of them out.
func (r *resolver) impliedDependencies() map[string][]string {
	implied := map[string][]string{}
	for _, wanted := range componentParts() {
		own, needs := r.layout.packages(wanted), r.needsOf(wanted.Name)
		if own == nil {
			continue
		}
		for _, other := range partsNamed(needs.Headers...) {
			implied[own[0]] = union(implied[own[0]], r.layout.packages(other))
		}
		library := r.layout.packLibrary(wanted.TheRock)
		implied[library] = union(implied[library], r.packLibraries(wanted.Name))
	}
	return implied
}

// packLibraries returns the packages of the libraries whose kernel packages hold some of a component's kernels.
func (r *resolver) packLibraries(component string) (names []string) {
	for _, pack := range r.needsOf(component).KernelPacks {
		if name := r.layout.packLibrary(pack); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// checkChosenTargets fails if a library that was chosen only as a dependency has no kernels for a GPU target.
func (r *resolver) checkChosenTargets() error {
	for _, wanted := range componentParts() {
		if r.chosen[r.layout.packLibrary(wanted.TheRock)] != nil {
			if err := r.layout.checkTargets(wanted); err != nil {
				return err
			}
		}
	}
	return nil
}
