package selection

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"pault.ag/go/debian/dependency"

	"rules_rocm/internal/problem"
	"rules_rocm/rocm_lock/internal/apt"
)

// hostPackages are the patterns of what a toolkit takes from the machine: glibc and the C++ toolchain,
// and the interpreters and system tools that only ROCm's scripts and its installation use.
var hostPackages = []string{
	"libc6", "libc6-*", "libc-bin", "libc-dev", "libc-dev-bin", "linux-libc-dev",
	"libgcc1", "libgcc-*", "libstdc++*", "lib32*", "libobjc*", "binutils", "binutils-*", "gcc", "gcc-*", "g++", "g++-*", "cpp", "cpp-*", "build-essential",
	"python", "python3", "python3-*", "python3.*", "libpython3*", "perl", "perl-*", "perlapi-*", "lib*-perl",
	"adduser", "bash", "coreutils", "debconf", "debconf-2.0", "dpkg", "file", "init-system-helpers", "kmod", "libfile-*", "pciutils", "sudo", "ucf",
}

// maxAttempts limits the search. A lock of all of ROCm tries about 300 packages.
const maxAttempts = 20_000

// A resolver chooses packages and their dependencies as apt does: the requested packages first, and then depth first,
// each dependency in its turn, with the first alternative that fits. Where apt would give up, it also tries other versions.
type resolver struct {
	*pool
	layout  layout
	request Request
	// implied returns the packages that a package needs although it does not say so.
	implied func(name string) []string

	chosen map[string]*apt.Package
	// dependencies has, for each chosen package, the chosen packages that it depends on directly.
	dependencies map[string][]string
	attempts     int
	// triesAllVersions is set once the preferred versions, which are all that apt considers, have not sufficed.
	triesAllVersions bool
	// unmet, unless it is nil, collects the dependencies that no repository has. They then do not stop the search.
	unmet map[string]bool
}

// A goal is a dependency of a package, or of the request if dependent is "".
type goal struct {
	dependency.Relation
	dependent string
}

func goalsFor(dependent string, names []string) (goals []goal) {
	for _, name := range names {
		goals = append(goals, goal{dependency.Relation{Possibilities: []dependency.Possibility{apt.Named(name)}}, dependent})
	}
	return goals
}

func (g goal) String() string {
	return cmp.Or(g.dependent, "the lock") + " needs " + g.Relation.String()
}

// A deadEnd says why no choice meets a goal.
type deadEnd struct {
	// culprits are the chosen packages that lead to it. Changing the choice of any other cannot help.
	culprits []string
	reasons  []string
}

func (*deadEnd) Error() string { return "no choice of packages meets all dependencies" }

// resolve chooses some packages and all that they depend on.
func (r *resolver) resolve(roots []string) error {
	attempt := func(unmet map[string]bool) error {
		r.chosen, r.dependencies, r.attempts, r.unmet = map[string]*apt.Package{}, map[string][]string{}, 0, unmet
		return r.meet(goalsFor("", roots))
	}
	if attempt(nil) == nil {
		return nil
	}
	r.triesAllVersions = true
	err := attempt(nil)
	end, isDeadEnd := errors.AsType[*deadEnd](err)
	if !isDeadEnd {
		return err
	}
	if attempt(map[string]bool{}) == nil { // This lists all that is missing, and not just the first.
		return problem.New(errors.New("no repository has these dependencies"),
			"add your distribution as another --repository, with its --suite and --keyring;\nor leave packages to the machine with --from-host",
			slices.Sorted(maps.Keys(r.unmet))...)
	}
	const maxReasons = 12
	return problem.New(end, "use repositories of one release, or leave a package to the machine with --from-host", end.reasons[:min(len(end.reasons), maxReasons)]...)
}

// meet meets goals in their order. If it fails, it leaves the choices as they were.
func (r *resolver) meet(goals []goal) error {
	if len(goals) == 0 {
		return nil
	}
	g, rest := goals[0], goals[1:]
	candidates := r.candidates(g)
	if i := slices.IndexFunc(candidates, func(c *apt.Package) bool { return r.chosen[c.Name] == c }); i >= 0 {
		return r.record(g, candidates[i], r.meet(rest))
	}
	if len(candidates) == 0 && r.unmet != nil {
		r.unmet[g.Relation.String()+", for "+g.dependent] = true
		return r.meet(rest)
	}
	end := &deadEnd{culprits: []string{g.dependent}, reasons: []string{g.String()}}
	for _, c := range candidates {
		if g.dependent != "" && r.isFromHost(c.Name) {
			return r.meet(rest)
		}
		if obstacle, reason := r.obstacleTo(c); obstacle != "" {
			end.culprits, end.reasons = append(end.culprits, obstacle), append(end.reasons, reason)
			continue
		}
		err := r.try(c, g, rest)
		deeper, isDeadEnd := errors.AsType[*deadEnd](err)
		if !isDeadEnd || !slices.Contains(deeper.culprits, c.Name) {
			return r.record(g, c, err)
		}
		end.culprits = union(end.culprits, slices.DeleteFunc(deeper.culprits, func(name string) bool { return name == c.Name }))
		end.reasons = union(end.reasons, deeper.reasons)
	}
	return end
}

// record notes, after a success, which package met a goal.
func (r *resolver) record(g goal, c *apt.Package, err error) error {
	if err == nil {
		r.dependencies[g.dependent] = slices.Insert(r.dependencies[g.dependent], 0, c.Name)
	}
	return err
}

// try chooses a package for a goal, and meets its dependencies and the other goals.
func (r *resolver) try(c *apt.Package, g goal, rest []goal) error {
	if r.attempts++; r.attempts > maxAttempts {
		return problem.New(fmt.Errorf("no choice of packages was found within the limit of %d attempts", maxAttempts),
			"use repositories of one release, or name the alternatives that you want with --packages")
	}
	own, err := r.goalsOf(c)
	if err != nil {
		return err
	}
	if g.dependent == "" {
		own, rest = rest, own
	}
	r.chosen[c.Name] = c
	if err = r.meet(slices.Concat(own, rest)); err != nil {
		delete(r.chosen, c.Name)
	}
	return err
}

// goalsOf returns a package's dependencies, without those that the machine meets.
func (r *resolver) goalsOf(pkg *apt.Package) ([]goal, error) {
	if r.layout.isTakenAlone(pkg.Name) {
		return nil, nil
	}
	relations, err := pkg.Dependencies()
	goals := goalsFor(pkg.Name, r.implied(pkg.Name))
nextRelation:
	for _, relation := range relations {
		for _, wanted := range relation.Possibilities {
			substitutes, isReplaced := r.layout.substitutes(wanted.Name)
			if isReplaced || r.isFromHost(wanted.Name) {
				goals = append(goals, goalsFor(pkg.Name, substitutes)...)
				continue nextRelation
			}
		}
		goals = append(goals, goal{relation, pkg.Name})
	}
	return goals, err
}

// candidates returns the packages that meet a goal, in order of preference. The preferred versions come first.
// For each alternative, apt prefers a real package, and then a provider of high priority.
func (r *resolver) candidates(g goal) []*apt.Package {
	var preferred, others []*apt.Package
	for _, wanted := range slices.DeleteFunc(slices.Clone(g.Possibilities), r.isForeign) {
		rank := func(pkg *apt.Package) int {
			if pkg.Name == wanted.Name {
				return len(priorities)
			}
			return slices.Index(priorities, pkg.Priority)
		}
		found := r.find(wanted.Name)
		slices.SortStableFunc(found, func(a, b *apt.Package) int { return cmp.Compare(rank(b), rank(a)) })
		for _, pkg := range found {
			switch {
			case !pkg.Satisfies(wanted) || g.dependent == "" && pkg.Name != wanted.Name:
			case r.versions(pkg.Name)[0] == pkg:
				preferred = append(preferred, pkg)
			case r.triesAllVersions:
				others = append(others, pkg)
			}
		}
	}
	return append(preferred, others...)
}

var priorities = []string{"extra", "optional", "standard", "important", "required"}

// isForeign reports whether a relationship is with a package of another architecture.
func (r *resolver) isForeign(wanted dependency.Possibility) bool {
	return wanted.Arch != nil && !slices.Contains([]string{"any", "native", r.request.Architecture}, wanted.Arch.String())
}

// obstacleTo returns a chosen package that rules another out, and why; or "".
func (r *resolver) obstacleTo(c *apt.Package) (name, reason string) {
	if other := r.chosen[c.Name]; other != nil {
		return c.Name, fmt.Sprintf("%s cannot be both %s and %s", c.Name, other.Version, c.Version)
	}
	for _, other := range r.chosen {
		for _, pair := range [][2]*apt.Package{{c, other}, {other, c}} {
			for _, refused := range pair[0].Conflicts {
				if !r.isForeign(refused) && pair[1].Satisfies(refused) && (name == "" || other.Name < name) {
					name, reason = other.Name, fmt.Sprintf("%s %s conflicts with %s %s", pair[0].Name, pair[0].Version, pair[1].Name, pair[1].Version)
				}
			}
		}
	}
	return name, reason
}

// union returns a list with those of more names appended that it lacks.
func union(list, more []string) []string {
	for _, name := range more {
		if !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}

func (r *resolver) isFromHost(name string) bool {
	return slices.Contains(r.request.FromHost, name) || slices.ContainsFunc(hostPackages, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // The patterns are well formed.
		return matches
	})
}

// closure returns some nodes of a graph and all that they lead to, nearest first.
// It neither returns nor passes through a node that is excluded.
func closure(edges map[string][]string, starts []string, excluded func(string) bool) []string {
	var found []string
	seen := map[string]bool{}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !seen[name] && !excluded(name) {
			seen[name] = true
			found = append(found, name)
			queue = append(queue, edges[name]...)
		}
	}
	return found
}

// excludeNone is for a closure that is complete.
func excludeNone(string) bool { return false }

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
