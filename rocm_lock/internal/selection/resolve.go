package selection

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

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

// A constraint is a dependency that the chosen version of a package must satisfy.
type constraint struct {
	wanted    dependency.Possibility
	dependent string
}

// A resolver chooses packages and their dependencies. It does not read Conflicts or Breaks.
type resolver struct {
	*pool
	layout  layout
	request Request
	// constraints has those on each package. They are kept from one attempt to the next.
	constraints map[string][]constraint

	chosen map[string]*apt.Package
	// dependencies has, for each chosen package, the chosen packages that it depends on directly.
	dependencies map[string][]string
	// unmet describes the dependencies that no repository has.
	unmet []string
}

// errRestart ends an attempt in which a package was chosen before a constraint that rules it out was known.
var errRestart = errors.New("a chosen package violates a new constraint")

// resolve chooses some packages and all that they depend on.
// Each restart adds a constraint that the next attempt obeys, so the loop ends.
func (r *resolver) resolve(roots []string) error {
	err := errRestart
	for errors.Is(err, errRestart) {
		r.chosen, r.dependencies, r.unmet = map[string]*apt.Package{}, map[string][]string{}, nil
		err = r.chooseAll(roots)
	}
	if err == nil && r.unmet != nil {
		return problem.New(errors.New("no repository has these dependencies"),
			"add your distribution as another --repository, with its --suite and --keyring;\nor leave packages to the machine with --from-host", r.unmet...)
	}
	return err
}

func (r *resolver) chooseAll(names []string) error {
	for _, name := range names {
		if r.chosen[name] == nil {
			if err := r.choose(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// choose picks a version of a package, and then its dependencies.
func (r *resolver) choose(name string) error {
	pkg := r.preferredVersion(name, r.constraints[name]...)
	if pkg == nil {
		var conflicting []string
		for _, c := range r.constraints[name] {
			conflicting = append(conflicting, c.dependent+" needs "+c.wanted.String())
		}
		return problem.New(fmt.Errorf("no version of %s suits all packages that need it: %s", name, strings.Join(sortedSet(conflicting), "; ")),
			"use repositories of one release")
	}
	r.chosen[name] = pkg
	relations, err := pkg.Dependencies()
	if err != nil {
		return err
	}
	dependencies := r.layout.kernelPackages(name)
	for _, relation := range relations {
		names, err := r.satisfy(name, relation)
		if err != nil {
			return err
		}
		dependencies = append(dependencies, names...)
	}
	r.dependencies[name] = dependencies
	return r.chooseAll(dependencies)
}

// preferredVersion returns the first version of a package that obeys the constraints, or nil.
func (r *resolver) preferredVersion(name string, constraints ...constraint) *apt.Package {
	for _, pkg := range r.versions[name] {
		if !slices.ContainsFunc(constraints, func(c constraint) bool { return !pkg.Satisfies(c.wanted) }) {
			return pkg
		}
	}
	return nil
}

// A candidate is a package that could satisfy a dependency, and the constraint that this puts on its version.
type candidate struct {
	name string
	constraint
}

// satisfy returns the packages that meet one dependency of a package. It returns none if the machine meets it.
func (r *resolver) satisfy(dependent string, relation dependency.Relation) ([]string, error) {
	var candidates []candidate
	for _, wanted := range relation.Possibilities {
		if r.isFromHost(wanted.Name) {
			return nil, nil
		}
		if substitutes, replaced := r.layout.substitutes(wanted.Name); replaced {
			return substitutes, nil
		}
		if wanted.Arch != nil && !slices.Contains([]string{"any", "native", r.request.Architecture}, wanted.Arch.String()) {
			continue
		}
		c := constraint{wanted, dependent}
		for _, name := range append([]string{wanted.Name}, r.providers[wanted.Name]...) {
			if r.preferredVersion(name, c) != nil {
				candidates = append(candidates, candidate{name, c})
			}
		}
	}
	if candidates == nil {
		r.unmet = append(r.unmet, relation.String()+", for "+dependent)
		return nil, nil
	}
	best := r.bestCandidate(candidates)
	if r.isFromHost(best.name) {
		return nil, nil
	}
	r.constraints[best.name] = append(r.constraints[best.name], best.constraint)
	if earlier := r.chosen[best.name]; earlier != nil && !earlier.Satisfies(best.wanted) {
		return nil, errRestart
	}
	return []string{best.name}, nil
}

// bestCandidate prefers a package that is already chosen, as apt prefers one that is installed, and otherwise takes the first.
func (r *resolver) bestCandidate(candidates []candidate) candidate {
	for _, c := range candidates {
		if pkg := r.chosen[c.name]; pkg != nil && pkg.Satisfies(c.wanted) {
			return c
		}
	}
	for _, c := range candidates {
		if r.chosen[c.name] != nil {
			return c // Another version of it will do.
		}
	}
	return candidates[0]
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
