package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"

	"rules_rocm/internal/format/lockfile"
	"rules_rocm/internal/problem"
	"rules_rocm/rocm_lock/internal/apt"
	"rules_rocm/rocm_lock/internal/selection"
)

// request holds every input of a lock, except the contents of the repositories.
type request struct {
	selection.Request
	sources []*apt.Source
}

// usageError is a wrong command line.
type usageError struct{ error }

// isUpdate reports whether the command line names no repository, so that those of the existing lock are used.
func (o *options) isUpdate() bool { return o.repositories[0].url == nil }

// newRequest takes each setting from its flag, or else from the old lock, which is empty for a new one.
func newRequest(o *options, old *lockfile.Lock) (*request, error) {
	flagOrRecorded := func(flag, recorded []string) []string {
		if flag != nil {
			return flag
		}
		return sortedSet(recorded)
	}
	r := &request{Request: selection.Request{
		Components:    flagOrRecorded(o.components, old.Components),
		Targets:       flagOrRecorded(o.targets, old.Targets),
		ExtraPackages: flagOrRecorded(o.extraPackages, old.ExtraPackages),
		FromHost:      flagOrRecorded(o.fromHost, old.FromHost),
		Release:       *cmp.Or(o.release, &old.Release),
		Architecture:  cmp.Or(o.architecture, old.Architecture, "amd64"),
	}}
	for _, name := range r.Components {
		if _, err := parseComponents(name); err != nil {
			return nil, problem.New(fmt.Errorf("%s names an %w", o.output, err), "give --components, or use a newer rocm_lock")
		}
	}
	var err error
	if o.isUpdate() {
		r.sources, err = sourcesFromLock(o.repositories[0], old.Repositories)
	} else {
		r.sources, err = sourcesFromFlags(o.repositories)
	}
	return r, err
}

// sharedValue returns the value of a flag that is given exactly once, and so serves every repository. Otherwise it returns "".
func sharedValue(all []repositoryFlags, value func(repositoryFlags) string) string {
	given := slices.DeleteFunc(slices.Clone(all), func(r repositoryFlags) bool { return value(r) == "" })
	if len(given) != 1 {
		return ""
	}
	return value(given[0])
}

func sourcesFromFlags(all []repositoryFlags) ([]*apt.Source, error) {
	var sources []*apt.Source
	for _, flags := range all {
		flags.suite = cmp.Or(flags.suite, sharedValue(all, func(r repositoryFlags) string { return r.suite }))
		if !flags.allowUnsigned {
			flags.keyring = cmp.Or(flags.keyring, sharedValue(all, func(r repositoryFlags) string { return r.keyring }))
		}
		source := &apt.Source{URLs: []*url.URL{flags.url}, Sections: []string{"main"}}
		if err := flags.apply(source); err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func sourcesFromLock(flags repositoryFlags, records []lockfile.Repository) ([]*apt.Source, error) {
	if len(records) != 1 && (flags.suite != "" || flags.mirrors != nil || flags.sections != nil || flags.allowUnsigned) {
		return nil, usageError{fmt.Errorf("the lock has %d repositories, so it is not clear which is to change: name them all again with --repository", len(records))}
	}
	var sources []*apt.Source
	for _, record := range records {
		source := &apt.Source{Suite: record.Suite, Sections: record.Sections, AllowUnsigned: record.AllowUnsigned, AllowExpired: record.AllowExpired}
		for _, text := range append([]string{record.URL}, record.Mirrors...) {
			base, err := parseURL(text)
			if err != nil {
				return nil, fmt.Errorf("the lock records the repository %.200q: %w", text, err)
			}
			source.URLs = append(source.URLs, base)
		}
		if len(record.Keys) > 0 {
			var keys [][]byte
			for _, fingerprint := range slices.Sorted(maps.Keys(record.Keys)) {
				keys = append(keys, record.Keys[fingerprint])
			}
			var err error
			if source.Keyring, err = apt.ParseKeyring(bytes.Join(keys, nil)); err != nil && flags.keyring == "" {
				return nil, problem.New(fmt.Errorf("the lock's keys for %s are damaged: %w", record.URL, err), "give --keyring")
			}
		}
		if err := flags.apply(source); err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// apply overrides a source's settings with the flags that are given, and checks that nothing is missing.
func (flags repositoryFlags) apply(s *apt.Source) error {
	s.Suite = cmp.Or(flags.suite, s.Suite)
	s.AllowUnsigned, s.AllowExpired = s.AllowUnsigned || flags.allowUnsigned, s.AllowExpired || flags.allowExpired
	if flags.sections != nil {
		s.Sections = sortedSet(flags.sections)
	}
	if flags.mirrors != nil {
		s.URLs = append(s.URLs[:1], flags.mirrors...)
	}
	if flags.keyring != "" {
		data, err := readFile(flags.keyring)
		if err == nil {
			s.Keyring, err = apt.ParseKeyring(data)
		}
		if err != nil {
			return problem.New(fmt.Errorf("cannot read OpenPGP keys from %s: %w", flags.keyring, err),
				"download the repository's public key, and give that file to --keyring")
		}
	}
	switch where := s.URLs[0].Redacted(); {
	case s.Suite == "":
		return usageError{fmt.Errorf("%s needs a --suite, such as bookworm, noble or stable", where)}
	case len(s.Keyring) == 0 && !s.AllowUnsigned:
		return usageError{fmt.Errorf("%s needs a --keyring; or, if it has no signature, --allow-unsigned", where)}
	}
	return nil
}

// readFile reads a lock or a keyring. The limit guards against a path such as /dev/zero.
func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, lockfile.MaxSize+1))
	if len(data) > lockfile.MaxSize {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", name, lockfile.MaxSize>>20)
	}
	return data, errors.Join(err, file.Close())
}
