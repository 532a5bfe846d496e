// Package selection chooses the packages of a toolkit, and sorts them into groups that are fetched
// only when a build needs them. It reads nothing but the indexes that it is given.
package selection

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_rocm/rocm_config/catalog"
	"rules_rocm/rocm_config/lockfile"
	"rules_rocm/rocm_lock/internal/apt"
)

// Request is what the user asks for. Components are names that Known returns.
type Request struct {
	Components, Targets     []string
	ExtraPackages, FromHost []string
	Release                 string
}

// Selection is the answer.
type Selection struct {
	Packages map[string]*apt.Package
	Groups   map[string]lockfile.Group
	// Components are those whose packages are all there, whether they were asked for or not. HIP is the first.
	Components []Component
}

// Component says where a component's files are.
type Component struct {
	Name, Group string
	// Asked is set if the lock is of no use without it.
	Asked bool
	// Likely are the packages that should have its headers and its library. Others are the rest of its group's that it needs.
	Likely, Others []string
}

func offered() []catalog.Part { return slices.Concat(catalog.Components(), catalog.Options()) }

// Known returns the names that can be asked for, sorted.
func Known() []string {
	var names []string
	for _, part := range offered() {
		names = append(names, part.Name)
	}
	return slices.Sorted(slices.Values(names))
}

// Choose answers a request.
func Choose(indexes []apt.Index, request Request) (*Selection, error) {
	g := &graph{pool: newPool(indexes), fromHost: request.FromHost, bounds: map[string][]bound{}}
	var err error
	if g.layout, err = detect(indexes, g.pool, request); err != nil {
		return nil, err
	}
	asked := append([]string{catalog.HIP}, request.Components...)
	for _, part := range slices.Backward(catalog.Components()) { // a component follows those that it links
		if slices.Contains(asked, part.Name) {
			asked = append(asked, part.Deps...)
		}
	}
	isAsked := func(part catalog.Part) bool { return slices.Contains(asked, part.Name) }
	only := func(parts []catalog.Part) []catalog.Part {
		return slices.DeleteFunc(parts, func(part catalog.Part) bool { return !isAsked(part) })
	}
	core, err := g.rootsOf(slices.Concat(catalog.Components()[:1], catalog.Toolchain(), only(catalog.Options())))
	if err != nil {
		return nil, err
	}
	for _, name := range request.ExtraPackages {
		if !g.has(name) {
			return nil, fmt.Errorf("no repository has the package %.100q\n  fix: correct --packages", name)
		}
		core = append(core, name)
	}
	libraries, err := g.rootsOf(only(catalog.Components()))
	if err != nil {
		return nil, err
	}
	if err := g.resolve(slices.Concat(core, libraries)); err != nil {
		return nil, err
	}
	return g.group(g.reach(core, func(string) bool { return false }), isAsked), nil
}

// rootsOf returns the packages of some parts, each of which must have some.
func (g *graph) rootsOf(parts []catalog.Part) ([]string, error) {
	var roots []string
	for _, part := range parts {
		if err := g.layout.checkTargets(part); err != nil {
			return nil, err
		}
		names := g.layout.packages(part)
		if names == nil {
			var available []string
			for _, other := range offered() {
				if g.layout.packages(other) != nil || g.layout.checkTargets(other) != nil {
					available = append(available, other.Name)
				}
			}
			return nil, fmt.Errorf("the repositories have no package of %s\n    they have: %s\n  fix: correct --components, or use a repository that has it",
				part.Name, strings.Join(slices.Sorted(slices.Values(available)), ", "))
		}
		roots = append(roots, names...)
	}
	return roots, nil
}

// present returns the components whose packages were all chosen, without their groups.
func (g *graph) present(isAsked func(catalog.Part) bool) []Component {
	var components []Component
	isRoot := map[string]bool{}
	for _, part := range slices.Concat(offered(), catalog.Toolchain()) {
		for _, name := range g.layout.packages(part) {
			isRoot[name] = true
		}
	}
	for _, part := range catalog.Components() {
		roots := g.layout.packages(part)
		if roots == nil || slices.ContainsFunc(roots, func(name string) bool { return g.chosen[name] == nil }) {
			continue
		}
		c := Component{Name: part.Name, Asked: isAsked(part), Likely: roots}
		for _, root := range roots {
			for _, name := range g.needs[root] { // Debian's libfoo-dev leads to its libfooN
				if !isRoot[name] && g.chosen[name].SourceName == g.chosen[root].SourceName {
					c.Likely = append(c.Likely, name)
				}
			}
		}
		components = append(components, c)
	}
	return components
}

// group gives each component that is not in the core a group, which it shares with those that have a package in common.
// A package that is no component's own, such as libsqlite3, is in each group that needs it.
func (g *graph) group(core []string, isAsked func(catalog.Part) bool) *Selection {
	s := &Selection{Packages: g.chosen, Groups: map[string]lockfile.Group{}, Components: g.present(isAsked)}
	owner := map[string]string{}
	for _, name := range core {
		owner[name] = lockfile.Core
	}
	for _, c := range s.Components {
		group := c.Name
		for _, name := range c.Likely {
			if earlier := owner[name]; earlier != "" && earlier != lockfile.Core {
				for each := range owner {
					if owner[each] == group {
						owner[each] = earlier
					}
				}
				group = earlier
			} else if earlier == "" {
				owner[name] = group
			}
		}
	}
	own := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(owner)) {
		own[owner[name]] = append(own[owner[name]], name)
	}
	for name, starts := range own {
		group := lockfile.Group{Packages: g.reach(starts, func(p string) bool { return owner[p] != "" && owner[p] != name })}
		for _, p := range g.reach(starts, func(p string) bool { return owner[p] == lockfile.Core }) {
			if owner[p] != "" && owner[p] != name {
				group.Needs = append(group.Needs, owner[p])
			}
		}
		slices.Sort(group.Packages)
		group.ByTarget = slices.ContainsFunc(group.Packages, g.layout.isForTarget)
		s.Groups[name] = group
	}
	s.closeNeeds()
	for i := range s.Components {
		c := &s.Components[i]
		c.Group = lockfile.Core
		for _, name := range c.Likely {
			if owner[name] != lockfile.Core {
				c.Group = owner[name]
			}
		}
		// A package of kernels alone is large, and has nothing to read.
		onlyKernels := g.companionsOf(c.Likely)
		c.Others = g.reach(c.Likely, func(p string) bool { return !slices.Contains(s.Groups[c.Group].Packages, p) })
		c.Likely = slices.DeleteFunc(c.Likely, func(p string) bool { return slices.Contains(onlyKernels, p) })
		c.Others = slices.DeleteFunc(c.Others, g.layout.isForTarget)
	}
	return s
}

func (g *graph) companionsOf(names []string) []string {
	var all []string
	for _, name := range names {
		all = append(all, g.layout.companions(name)...)
	}
	return all
}

// closeNeeds adds to each group's needs those of the groups that it needs.
func (s *Selection) closeNeeds() {
	for name, group := range s.Groups {
		needs := map[string]bool{name: true}
		for queue := slices.Clone(group.Needs); len(queue) > 0; queue = queue[1:] {
			if !needs[queue[0]] {
				needs[queue[0]], queue = true, append(queue, s.Groups[queue[0]].Needs...)
			}
		}
		delete(needs, name)
		group.Needs = slices.Sorted(maps.Keys(needs))
		s.Groups[name] = group
	}
}
