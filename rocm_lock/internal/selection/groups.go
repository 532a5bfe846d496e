package selection

import (
	"cmp"
	"slices"

	"rules_rocm/internal/format/lockfile"
)

// toolkit sorts the chosen packages into groups, once they have been resolved.
func (r *resolver) toolkit(coreRoots, required []string) *Toolkit {
	components := r.chosenComponents(required)
	groupOf := assignGroups(closure(r.dependencies, coreRoots, excludeNone), components)
	r.joinGroups(groupOf, components)
	groups := r.groups(groupOf)
	for i := range components {
		c := &components[i]
		c.Group = lockfile.Core
		var kernels []string
		for _, name := range c.Packages {
			if groupOf[name] != lockfile.Core {
				c.Group = groupOf[name]
			}
			kernels = append(kernels, r.layout.kernelPackages(name)...)
		}
		inGroup := closure(r.dependencies, c.Packages, func(name string) bool { return !slices.Contains(groups[c.Group].Packages, name) })
		// A package of kernels is large and has no header or library, so it is not worth a download.
		c.Packages = slices.DeleteFunc(c.Packages, func(name string) bool { return slices.Contains(kernels, name) })
		c.FallbackPackages = slices.DeleteFunc(inGroup, r.layout.isTargetSpecific)
	}
	return &Toolkit{Packages: r.chosen, Groups: groups, Components: components}
}

// chosenComponents returns the components whose packages were all chosen. It does not set their groups.
func (r *resolver) chosenComponents(required []string) []Component {
	belongsToPart := map[string]bool{}
	for _, wanted := range slices.Concat(requestable, toolchainParts) {
		for _, name := range r.layout.packages(wanted) {
			belongsToPart[name] = true
		}
	}
	var components []Component
	for _, wanted := range componentParts() {
		packages := r.layout.packages(wanted)
		if packages == nil || slices.ContainsFunc(packages, func(name string) bool { return r.chosen[name] == nil }) {
			continue
		}
		c := Component{Name: wanted.Name, Required: slices.Contains(required, wanted.Name), Packages: packages}
		// The tables name Debian's libfoo-dev, and the library is in libfooN: a dependency from the same source package.
		for _, name := range packages {
			for _, dependency := range r.dependencies[name] {
				if !belongsToPart[dependency] && r.chosen[dependency].SourcePackage == r.chosen[name].SourcePackage {
					c.Packages = append(c.Packages, dependency)
				}
			}
		}
		components = append(components, c)
	}
	return components
}

// assignGroups returns the group of each package of the core or of a component. Each component that is not
// in the core gets a group of its name. Components that have a package in common share the earlier one's group.
func assignGroups(core []string, components []Component) map[string]string {
	groupOf := map[string]string{}
	for _, name := range core {
		groupOf[name] = lockfile.Core
	}
	for _, c := range components {
		group := c.Name
		for _, name := range c.Packages {
			switch earlier := groupOf[name]; earlier {
			case "":
				groupOf[name] = group
			case lockfile.Core:
			default:
				rename(groupOf, group, earlier)
				group = earlier
			}
		}
	}
	return groupOf
}

func rename(groupOf map[string]string, from, to string) {
	for member, group := range groupOf {
		if group == from {
			groupOf[member] = to
		}
	}
}

// joinGroups makes one tree of groups that need each other, and of a library and the packages of its kernels, which it
// finds relative to its own real path. The earlier component names the group, unless one of them is the core.
func (r *resolver) joinGroups(groupOf map[string]string, components []Component) {
	join := func(a, b string) {
		place := func(group string) int {
			return slices.IndexFunc(components, func(c Component) bool { return c.Name == group })
		}
		if place(a) < place(b) {
			a, b = b, a
		}
		rename(groupOf, a, b)
	}
	for _, wanted := range componentParts() {
		own := r.layout.packLibrary(wanted.TheRock)
		var together []string
		for _, library := range append(r.packLibraries(wanted.Name), own) {
			together = slices.Concat(together, []string{library}, r.layout.kernelPackages(library))
		}
		first := slices.IndexFunc(together, func(name string) bool { return groupOf[name] != "" })
		if r.chosen[own] == nil || first < 0 { // each group that needs the library then has them all
			continue
		}
		for _, name := range together {
			groupOf[name] = cmp.Or(groupOf[name], groupOf[together[first]])
			join(groupOf[name], groupOf[together[first]])
		}
	}
	groups := r.groups(groupOf)
	for _, c := range components {
		for _, other := range groups[c.Name].Needs {
			if slices.Contains(groups[other].Needs, c.Name) {
				join(other, c.Name)
			}
		}
	}
}

// groups adds their dependencies to the groups. A package that has no group, such as libsqlite3, goes into each group that needs it.
func (r *resolver) groups(groupOf map[string]string) map[string]lockfile.Group {
	members := map[string][]string{}
	for name, group := range groupOf {
		members[group] = append(members[group], name)
	}
	directNeeds := map[string][]string{}
	for group := range members {
		for _, name := range closure(r.dependencies, members[group], func(name string) bool { return groupOf[name] == lockfile.Core }) {
			if groupOf[name] != "" {
				directNeeds[group] = append(directNeeds[group], groupOf[name])
			}
		}
	}
	groups := map[string]lockfile.Group{}
	for group := range members {
		inOtherGroup := func(name string) bool { return groupOf[name] != "" && groupOf[name] != group }
		packages := sortedSet(closure(r.dependencies, members[group], inOtherGroup))
		groups[group] = lockfile.Group{
			Packages: packages,
			Needs:    sortedSet(closure(directNeeds, []string{group}, excludeNone)[1:]),
			ByTarget: slices.ContainsFunc(packages, r.layout.isTargetSpecific),
		}
	}
	return groups
}
