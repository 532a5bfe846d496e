package selection

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"pault.ag/go/debian/dependency"
	"pault.ag/go/debian/version"

	"rules_rocm/rocm_lock/internal/apt"
)

// hostPackages are the patterns of what a toolkit takes from the machine: glibc and the C++ toolchain,
// and the interpreters and system tools that only ROCm's scripts and its installation use.
var hostPackages = [...]string{
	"libc6", "libc6-*", "libc-bin", "libc-dev", "libc-dev-bin", "linux-libc-dev",
	"libgcc1", "libgcc-*", "libstdc++*", "lib32*", "libobjc*", "binutils", "binutils-*", "gcc", "gcc-*", "g++", "g++-*", "cpp", "cpp-*", "build-essential",
	"python", "python3", "python3-*", "python3.*", "libpython3*", "perl", "perl-*", "perlapi-*", "lib*-perl",
	"adduser", "bash", "coreutils", "debconf", "debconf-2.0", "dpkg", "file", "init-system-helpers", "kmod", "libfile-*", "pciutils", "sudo", "ucf",
}

// pool is the packages of all repositories.
type pool struct {
	// versions has each name's packages: the first repository's first, and the newest first within one.
	versions  map[string][]*apt.Package
	providers map[string][]string
}

func newPool(indexes []apt.Index) *pool {
	p := &pool{map[string][]*apt.Package{}, map[string][]string{}}
	for _, index := range indexes {
		own := map[string][]*apt.Package{}
		for _, entry := range index.Packages {
			own[entry.Name] = append(own[entry.Name], entry)
			for provided := range strings.SplitSeq(entry.Provides, ",") {
				if name, _, _ := strings.Cut(provided, "("); strings.TrimSpace(name) != "" {
					p.providers[strings.TrimSpace(name)] = append(p.providers[strings.TrimSpace(name)], entry.Name)
				}
			}
		}
		for name, entries := range own {
			slices.SortStableFunc(entries, func(a, b *apt.Package) int { return compareVersions(b.Version, a.Version) })
			p.versions[name] = append(p.versions[name], entries...)
		}
	}
	return p
}

func (p *pool) has(name string) bool { return len(p.versions[name]) > 0 }

// compareVersions takes a malformed version for the oldest.
func compareVersions(a, b string) int { return version.Compare(parseVersion(a), parseVersion(b)) }

func parseVersion(text string) version.Version {
	v, _ := version.Parse(text)
	return v
}

// relations returns what a package depends on: a list of alternatives for each need.
func relations(p *apt.Package) ([]dependency.Relation, error) {
	parsed, err := dependency.Parse(strings.Join(strings.Fields(p.Depends), " "))
	if err != nil {
		return nil, fmt.Errorf("cannot read the dependencies of %s, %.200q: %w", p.Name, p.Depends, err)
	}
	return parsed.Relations, nil
}

// bound is a limit on a package's version, and the package that sets it.
type bound struct {
	dependency.VersionRelation
	by string
}

// graph is the chosen packages and what each needs.
type graph struct {
	*pool
	layout   layout
	fromHost []string
	// bounds outlive an attempt: the next starts with all that the earlier ones learned.
	bounds map[string][]bound
	chosen map[string]*apt.Package
	needs  map[string][]string
	// unmet are the dependencies that no repository has.
	unmet []string
}

// errNewBound ends an attempt in which a package was chosen before a bound on it was known.
var errNewBound = errors.New("a chosen package is out of bounds")

// resolve chooses some packages and all that they need.
func (g *graph) resolve(roots []string) error {
	err := errNewBound
	for errors.Is(err, errNewBound) {
		g.chosen, g.needs, g.unmet, err = map[string]*apt.Package{}, map[string][]string{}, nil, nil
		for i := 0; i < len(roots) && err == nil; i++ {
			err = g.add(roots[i])
		}
	}
	if err == nil && g.unmet != nil {
		return fmt.Errorf("no repository has these dependencies:\n    %s\n  fix: add your distribution as another --repository, with its --suite and --keyring;\n"+
			"       or leave packages to the machine with --from-host", strings.Join(g.unmet, "\n    "))
	}
	return err
}

func (g *graph) isFromHost(name string) bool {
	return slices.Contains(g.fromHost, name) || slices.ContainsFunc(hostPackages[:], func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // the patterns are well formed
		return matches
	})
}

// best returns the first package of a name that is within some bounds, or nil.
func (g *graph) best(name string, bounds ...bound) *apt.Package {
	for _, p := range g.versions[name] {
		if !slices.ContainsFunc(bounds, func(b bound) bool { return !b.SatisfiedBy(parseVersion(p.Version)) }) {
			return p
		}
	}
	return nil
}

func (g *graph) add(name string) error {
	if g.chosen[name] != nil {
		return nil
	}
	p := g.best(name, g.bounds[name]...)
	if p == nil {
		var wishes []string
		for _, b := range g.bounds[name] {
			wishes = append(wishes, fmt.Sprintf("%s needs %s %s", b.by, b.Operator, b.Number))
		}
		return fmt.Errorf("no version of %s suits all that need it: %s\n  fix: use repositories of one release", name, strings.Join(wishes, "; "))
	}
	g.chosen[name] = p
	all, err := relations(p)
	if err != nil {
		return err
	}
	needs := g.layout.companions(name)
	for _, relation := range all {
		needed, err := g.meet(p, relation.Possibilities)
		if err != nil {
			return err
		}
		needs = append(needs, needed...)
	}
	g.needs[name] = needs
	for _, needed := range needs {
		if err := g.add(needed); err != nil {
			return err
		}
	}
	return nil
}

// meet returns the packages that satisfy one need of p. It is none if the machine does.
func (g *graph) meet(p *apt.Package, alternatives []dependency.Possibility) ([]string, error) {
	var words, possible []string
	bounds := map[string]bound{}
	for _, alternative := range alternatives {
		name := alternative.Name
		if g.isFromHost(name) {
			return nil, nil
		}
		if instead := g.layout.replacement(name); instead != nil {
			return instead, nil
		}
		if words = append(words, alternative.String()); alternative.Version == nil && g.has(name) {
			possible = append(possible, name)
		} else if alternative.Version != nil {
			if b := (bound{*alternative.Version, p.Name}); g.best(name, b) != nil {
				possible, bounds[name] = append(possible, name), b
			}
		}
	}
	for _, alternative := range alternatives {
		if !g.has(alternative.Name) {
			possible = append(possible, g.providers[alternative.Name]...)
		}
	}
	if len(possible) == 0 {
		g.unmet = append(g.unmet, strings.Join(words, " | ")+", for "+p.Name)
		return nil, nil
	}
	name := possible[max(slices.IndexFunc(possible, func(name string) bool { return g.chosen[name] != nil }), 0)]
	if g.isFromHost(name) {
		return nil, nil
	}
	if b, bounded := bounds[name]; bounded && !slices.Contains(g.bounds[name], b) {
		g.bounds[name] = append(g.bounds[name], b)
		if earlier := g.chosen[name]; earlier != nil && !b.SatisfiedBy(parseVersion(earlier.Version)) {
			return nil, errNewBound
		}
	}
	return []string{name}, nil
}

// reach returns, nearest first, the packages that some others lead to, themselves included. It neither takes nor passes those at which it stops.
func (g *graph) reach(starts []string, stop func(string) bool) []string {
	var found []string
	seen := map[string]bool{}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !seen[name] && !stop(name) {
			seen[name], found, queue = true, append(found, name), append(queue, g.needs[name]...)
		}
	}
	return found
}
