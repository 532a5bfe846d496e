package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_rocm/internal/format/lockfile"
	"rules_rocm/rocm_lock/internal/fetch"
)

// summary has a line for each group: what a build downloads, and for which libraries.
func summary(l *lockfile.Lock) string {
	var text strings.Builder
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(l.Groups)), func(name string) bool { return name == lockfile.Core })
	for _, group := range append([]string{lockfile.Core}, others...) {
		var size int64
		for _, name := range l.Groups[group].Packages {
			size += l.Packages[name].Size
		}
		var contents []string
		if group == lockfile.Core {
			contents = []string{"the compiler"}
		}
		for _, name := range slices.Sorted(maps.Keys(l.Libraries)) {
			if l.Libraries[name].Group == group {
				contents = append(contents, strings.TrimSpace(name+" "+l.Libraries[name].Version))
			}
		}
		fmt.Fprintf(&text, "%10s in %3d packages: %s\n", fetch.Megabytes(size), len(l.Groups[group].Packages),
			cmp.Or(strings.Join(contents, ", "), "what other libraries need"))
	}
	return text.String()
}

// changes has a line for each package that differs between two locks.
func changes(old, l *lockfile.Lock) string {
	var text strings.Builder
	for _, name := range sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(old.Packages)), maps.Keys(l.Packages))) {
		switch before, after := old.Packages[name], l.Packages[name]; {
		case before.SHA256 == "":
			fmt.Fprintf(&text, "    %s %s is new\n", name, after.Version)
		case after.SHA256 == "":
			fmt.Fprintf(&text, "    %s %s is dropped\n", name, before.Version)
		case before.Version != after.Version:
			fmt.Fprintf(&text, "    %s goes from %s to %s\n", name, before.Version, after.Version)
		case before.SHA256 != after.SHA256:
			fmt.Fprintf(&text, "    %s %s has different contents under the same version\n", name, after.Version)
		case !slices.Equal(before.URLs, after.URLs):
			fmt.Fprintf(&text, "    %s %s has different URLs\n", name, after.Version)
		}
	}
	return text.String()
}
