package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"rules_rocm/rocm_config/lockfile"
	"rules_rocm/rocm_lock/internal/apt"
	"rules_rocm/rocm_lock/internal/fetch"
	"rules_rocm/rocm_lock/internal/inspect"
	"rules_rocm/rocm_lock/internal/selection"
)

// newLock answers a request. It does not download again what the old lock, which may be empty, has read.
func newLock(ctx context.Context, client *fetch.Client, r *request, old *lockfile.Lock) (*lockfile.Lock, error) {
	l := &lockfile.Lock{
		Format: lockfile.Format, Architecture: r.architecture, Components: r.Components, Targets: r.Targets, Release: r.Release,
		ExtraPackages: r.ExtraPackages, FromHost: r.FromHost, Libraries: map[string]lockfile.Library{}, Packages: map[string]lockfile.Package{},
	}
	var indexes []apt.Index
	for _, source := range r.sources {
		index, err := source.Read(ctx, client, r.architecture, time.Now())
		if err != nil {
			return nil, err
		}
		indexes, l.Repositories = append(indexes, index), append(l.Repositories, index.Record)
	}
	chosen, err := selection.Choose(indexes, r.Request)
	if err != nil {
		return nil, err
	}
	l.Groups = chosen.Groups
	for _, name := range slices.Sorted(maps.Keys(chosen.Packages)) {
		if l.Packages[name], err = chosen.Packages[name].Locked(); err != nil {
			return nil, err
		}
	}
	inspector, err := inspect.New(client, chosen)
	if err != nil {
		return nil, err
	}
	return l, errors.Join(addLibraries(ctx, l, old, inspector, chosen.Components), inspector.Close())
}

func addLibraries(ctx context.Context, l, old *lockfile.Lock, inspector *inspect.Inspector, components []selection.Component) error {
	if sameGroup(l, old, lockfile.Core) {
		inspector.Root = old.Root
	}
	for _, c := range components {
		library, present := old.Libraries[c.Name]
		if !sameGroup(l, old, lockfile.Core) || !sameGroup(l, old, c.Group) || !present && c.Asked {
			var err error
			if library, present, err = inspector.Library(ctx, c); err != nil {
				return err
			}
		}
		if library.Group = c.Group; present {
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
