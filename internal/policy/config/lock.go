package config

import (
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/format/lockfile"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/tables/finding"
)

// Lock is a lock file that rocm_lock wrote.
type Lock struct {
	*lockfile.Lock
	// File is its path, as the user would write it.
	File string
}

// Command returns the shell command that updates the lock file.
func (l *Lock) Command() string { return words.Join([]string{"rocm_lock", "--output", l.File}) }

// ReadLock reads a lock, and refuses one that these rules or this machine cannot use.
func ReadLock(h *host.Host, file string) (*Lock, finding.List) {
	var findings finding.List
	const regenerate = "restore it, or write it anew with rocm_lock --repository URL --suite SUITE --keyring FILE --output "
	text, err := h.ReadText(h.Abs(file))
	if err != nil {
		findings.Error(finding.BadLock, "cannot read the lock "+file+": "+err.Error(), regenerate+words.Quote(file))
		return nil, findings
	}
	decoded, err := lockfile.Decode([]byte(text))
	if err != nil {
		findings.Error(finding.BadLock, file+" "+err.Error(), regenerate+words.Quote(file))
		return nil, findings
	}
	l := &Lock{decoded, file}
	if cpu := strings.Replace(runtime.GOARCH, "ppc64le", "ppc64el", 1); l.Architecture != cpu {
		findings.Error(finding.BadLock, fmt.Sprintf("%s holds packages for %q, and this machine is %s", file, l.Architecture, cpu),
			"for this machine, write a separate lock with --architecture "+cpu)
	}
	for _, group := range slices.Sorted(maps.Keys(l.Groups)) {
		if group != lockfile.Core && !IsKnownComponent(group) {
			findings.Error(finding.BadLock, fmt.Sprintf("%s has the group %q, which is not a component that these rules know", file, group),
				"use a newer rules_rocm, or regenerate the lock with the rocm_lock of this release")
		}
	}
	return l, findings
}

// useLock makes the unpacked packages of the lock the install.
func (r *resolver) useLock() {
	l := r.request.Lock
	var prefixes []string
	for _, tree := range r.request.Trees {
		prefixes = append(prefixes, path.Join(tree, l.Root))
	}
	if !r.useInstall(origin.LockedToolkit, prefixes...) {
		r.Install = nil
		r.Findings.Error(finding.BadLock, "the packages of "+l.File+" have no HIP in "+l.Root+": "+hipMarkerFiles, "remove the lock, and write it anew with rocm_lock")
		return
	}
	r.Install.Trees, r.Install.Lock = r.request.Trees, &install.Lock{Command: l.Command(), Components: l.Components}
}

// lazyComponent describes a component from the lock file alone, if its group is fetched only when a build needs it.
func (r *resolver) lazyComponent(row *install.Component) (c Component, lazy bool) {
	if r.request.Lock == nil || r.request.Group != "" {
		return c, false
	}
	locked := r.request.Lock.Libraries[row.Name]
	if locked.Group == "" || locked.Group == lockfile.Core {
		return c, false
	}
	c = Component{Component: row, Group: locked.Group, Library: install.Library{Soname: locked.Soname}}
	if locked.Version != "" {
		c.Found.Version, c.Found.Err = version.Parse(locked.Version)
		c.Found.From = r.request.Lock.File
	}
	c.Number = r.versionNumber(row.Title, c.Found, row.Encoding)
	return c, true
}

// checkAgainstLock reports an unpacked library whose version or soname differs from the lock file's, from which
// rocm_config.h was written.
func (r *resolver) checkAgainstLock() {
	l := r.request.Lock
	if l == nil || r.request.Group == "" {
		return
	}
	for _, c := range r.Components {
		var found string
		if c.Found.Exists() {
			found = c.Found.String()
		}
		if locked := l.Libraries[c.Name]; locked.Group == r.request.Group && (locked.Version != found || locked.Soname != c.Library.Soname) {
			r.Findings.Error(finding.BadLock, l.File+" does not describe the "+c.Title+" in the packages that it lists",
				"restore the lock, or remove it and write it anew with rocm_lock",
				fmt.Sprintf("the lock has version %q and soname %q", locked.Version, locked.Soname), fmt.Sprintf("the packages have %q and %q", found, c.Library.Soname))
		}
	}
}

// lockedTargets returns the targets in the lock file, which replace detection.
func (r *resolver) lockedTargets() UserValue {
	if r.request.Lock == nil {
		return UserValue{}
	}
	return UserValue{strings.Join(r.request.Lock.Targets, ","), origin.File(r.request.Lock.File)}
}
