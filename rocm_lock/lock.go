package main

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"rules_rocm/internal/format/lockfile"
	"rules_rocm/rocm_lock/internal/apt"
	"rules_rocm/rocm_lock/internal/fetch"
	"rules_rocm/rocm_lock/internal/inspect"
	"rules_rocm/rocm_lock/internal/selection"
)

// newLock resolves a request. It reuses what the old lock, which may be empty, says of packages that have not changed.
func newLock(ctx context.Context, client *fetch.Client, r *request, old *lockfile.Lock) (l *lockfile.Lock, err error) {
	l = &lockfile.Lock{
		Format: lockfile.Format, Architecture: r.Architecture, Components: r.Components, Targets: r.Targets, Release: r.Release,
		ExtraPackages: r.ExtraPackages, FromHost: r.FromHost,
	}
	inspector, err := inspect.New(client)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, inspector.Close()) }()
	var indexes []*apt.Index
	for _, source := range r.sources {
		index, readErr := source.Read(ctx, client, r.Architecture, time.Now())
		if readErr != nil {
			return nil, readErr
		}
		defer func() { err = errors.Join(err, index.Close()) }()
		indexes, l.Repositories = append(indexes, index), append(l.Repositories, index.Repository)
	}
	if old.Checksum != checksum(old) {
		old = new(lockfile.Lock)
	}
	// A library's files may show that it needs more packages. Each round knows more libraries than the last, so this ends.
	r.Needs = map[string]lockfile.Needs{}
	for known := -1; len(r.Needs) > known; {
		known = len(r.Needs)
		toolkit, err := selection.Choose(indexes, r.Request)
		if err != nil {
			return nil, err
		}
		if err := addToolkit(ctx, l, old, inspector, toolkit); err != nil {
			return nil, err
		}
		for name, library := range l.Libraries {
			if !reflect.ValueOf(library.Needs).IsZero() {
				r.Needs[name] = library.Needs
			}
		}
	}
	l.Checksum = checksum(l)
	return l, nil
}

// addToolkit sets a lock's packages, its root, and what each of its libraries is.
func addToolkit(ctx context.Context, l, old *lockfile.Lock, inspector *inspect.Inspector, toolkit *selection.Toolkit) (err error) {
	l.Groups, l.Libraries, l.Packages = toolkit.Groups, map[string]lockfile.Library{}, map[string]lockfile.Package{}
	for _, name := range slices.Sorted(maps.Keys(toolkit.Packages)) {
		if l.Packages[name], err = toolkit.Packages[name].LockEntry(); err != nil {
			return err
		}
	}
	hasChanged := func(name string) bool { return l.Packages[name].SHA256 != old.Packages[name].SHA256 }
	isSameCore := !slices.ContainsFunc(l.Groups[lockfile.Core].Packages, hasChanged)
	if isSameCore {
		inspector.Root = old.Root
	}
	for _, c := range toolkit.Components {
		library, present := old.Libraries[c.Name]
		if !isSameCore || slices.ContainsFunc(slices.Concat(c.Packages, c.FallbackPackages), hasChanged) || !present && c.Required {
			if library, present, err = inspector.Library(ctx, toolkit, c); err != nil {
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
