package selection

import (
	"cmp"
	"slices"

	"rules_rocm/rocm_lock/internal/apt"
)

// pool holds the packages of some repositories.
type pool struct {
	indexes []*apt.Index
	// isHidden, if it is set, leaves packages out.
	isHidden func(*apt.Package) bool
}

// find returns the packages that have or provide a name, in order of preference: by repository, then the last
// provider first, which is how apt breaks that tie, and then the newest version first.
func (p *pool) find(name string) (all []*apt.Package) {
	for _, index := range p.indexes {
		found := index.Find(name)
		first := map[string]int{}
		for i, pkg := range slices.Backward(found) {
			first[pkg.Name] = i
		}
		slices.SortStableFunc(found, func(a, b *apt.Package) int {
			return cmp.Or(cmp.Compare(first[b.Name], first[a.Name]), apt.CompareVersions(b.Version, a.Version))
		})
		all = append(all, found...)
	}
	return slices.DeleteFunc(all, func(pkg *apt.Package) bool { return p.isHidden != nil && p.isHidden(pkg) })
}

// versions returns the packages that have a name. The first is what apt calls the candidate.
func (p *pool) versions(name string) []*apt.Package {
	return slices.DeleteFunc(p.find(name), func(pkg *apt.Package) bool { return pkg.Name != name })
}

func (p *pool) has(name string) bool { return len(p.versions(name)) > 0 }

// names returns the sorted names that start with a prefix.
func (p *pool) names(prefix string) (all []string) {
	for _, index := range p.indexes {
		all = append(all, index.Names(prefix)...)
	}
	return slices.DeleteFunc(sortedSet(all), func(name string) bool { return !p.has(name) })
}
