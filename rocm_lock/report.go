package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_rocm/rocm_config/lockfile"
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
		var holds []string
		if group == lockfile.Core {
			holds = []string{"the compiler"}
		}
		for _, name := range slices.Sorted(maps.Keys(l.Libraries)) {
			if l.Libraries[name].Group == group {
				holds = append(holds, strings.TrimSpace(name+" "+l.Libraries[name].Version))
			}
		}
		fmt.Fprintf(&text, "%10s in %3d packages: %s\n", fetch.Megabytes(size), len(l.Groups[group].Packages), cmp.Or(strings.Join(holds, ", "), "what other libraries need"))
	}
	return text.String()
}

// changes has a line for each package that differs between two locks.
func changes(old, l *lockfile.Lock) string {
	var text strings.Builder
	for _, name := range sorted(slices.AppendSeq(slices.Collect(maps.Keys(old.Packages)), maps.Keys(l.Packages))) {
		switch was, is := old.Packages[name], l.Packages[name]; {
		case was.SHA256 == "":
			fmt.Fprintf(&text, "    %s %s is new\n", name, is.Version)
		case is.SHA256 == "":
			fmt.Fprintf(&text, "    %s %s is dropped\n", name, was.Version)
		case was.Version != is.Version:
			fmt.Fprintf(&text, "    %s goes from %s to %s\n", name, was.Version, is.Version)
		case was.SHA256 != is.SHA256:
			fmt.Fprintf(&text, "    %s %s has other contents under the same version\n", name, is.Version)
		case !slices.Equal(was.URLs, is.URLs):
			fmt.Fprintf(&text, "    %s %s has other URLs\n", name, is.Version)
		}
	}
	return text.String()
}
