package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"rules_rocm/internal/format/lockfile"
	"rules_rocm/rocm_lock/internal/apt"
	"rules_rocm/rocm_lock/internal/fetch"
	"rules_rocm/rocm_lock/internal/inspect"
	"rules_rocm/rocm_lock/internal/selection"
)

// newLock resolves a request. It reuses what the old lock, which may be empty, says of packages that have not changed.
func newLock(ctx context.Context, client *fetch.Client, r *request, old *lockfile.Lock) (*lockfile.Lock, error) {
	l := &lockfile.Lock{
		Format: lockfile.Format, Architecture: r.Architecture, Components: r.Components, Targets: r.Targets, Release: r.Release,
		ExtraPackages: r.ExtraPackages, FromHost: r.FromHost, Libraries: map[string]lockfile.Library{}, Packages: map[string]lockfile.Package{},
	}
	var indexes []apt.Index
	for _, source := range r.sources {
		index, err := source.Read(ctx, client, r.Architecture, time.Now())
		if err != nil {
			return nil, err
		}
		indexes = append(indexes, index)
		l.Repositories = append(l.Repositories, index.Repository)
	}
	toolkit, err := selection.Choose(indexes, r.Request)
	if err != nil {
		return nil, err
	}
	l.Groups = toolkit.Groups
	for _, name := range slices.Sorted(maps.Keys(toolkit.Packages)) {
		if l.Packages[name], err = toolkit.Packages[name].LockEntry(); err != nil {
			return nil, err
		}
	}
	inspector, err := inspect.New(client, toolkit)
	if err != nil {
		return nil, err
	}
	return l, errors.Join(addLibraries(ctx, l, old, inspector, toolkit.Components), inspector.Close())
}

// addLibraries sets a lock's root, and the version and soname of each of its libraries.
func addLibraries(ctx context.Context, l, old *lockfile.Lock, inspector *inspect.Inspector, components []selection.Component) error {
	sameCore := sameGroup(l, old, lockfile.Core)
	if sameCore {
		inspector.Root = old.Root
	}
	for _, c := range components {
		library, present := old.Libraries[c.Name]
		oldEntryHolds := sameCore && sameGroup(l, old, c.Group) && (present || !c.Required)
		if !oldEntryHolds {
			var err error
			if library, present, err = inspector.Library(ctx, c); err != nil {
				return err
			}
		}
		if present {
			library.Group = c.Group
			l.Libraries[c.Name] = library
		}
	}
	l.Root = inspector.Root
	return nil
}

// sameGroup reports whether a group has the same files in two locks.
func sameGroup(a, b *lockfile.Lock, group string) bool {
	return slices.EqualFunc(a.Groups[group].Packages, b.Groups[group].Packages, func(inA, inB string) bool {
		return a.Packages[inA].SHA256 == b.Packages[inB].SHA256
	})
}
