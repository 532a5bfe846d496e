package selection

import (
	"slices"

	"rules_rocm/rocm_lock/internal/apt"
)

// pool holds the packages of some repositories.
type pool struct {
	// versions has each name's packages in order of preference: by repository, and then the newest first.
	versions map[string][]*apt.Package
	// providers has, for each virtual package, the names of the packages that provide it.
	providers map[string][]string
}

func newPool(indexes []apt.Index) *pool {
	p := &pool{map[string][]*apt.Package{}, map[string][]string{}}
	for _, index := range indexes {
		byName := map[string][]*apt.Package{}
		for _, pkg := range index.Packages {
			byName[pkg.Name] = append(byName[pkg.Name], pkg)
			for _, provided := range pkg.Provides {
				p.providers[provided.Name] = append(p.providers[provided.Name], pkg.Name)
			}
		}
		for name, packages := range byName {
			slices.SortStableFunc(packages, func(a, b *apt.Package) int { return apt.CompareVersions(b.Version, a.Version) })
			p.versions[name] = append(p.versions[name], packages...)
		}
	}
	return p
}

func (p *pool) has(name string) bool { return len(p.versions[name]) > 0 }
