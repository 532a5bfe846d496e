package config

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/facts/xlatree"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

// chooseRelease takes the release that the user named, or else the one in the install's version files, or else derives
// it from HIP's version.
func (r *resolver) chooseRelease() {
	var recorded []install.Found
	looked := r.h.Trace(func() { recorded = r.Install.Releases() })
	named := r.namedRelease()
	if named.Value != "" {
		v, err := version.Parse(named.Value)
		recorded = slices.Insert(recorded, 0, install.Found{Version: v, From: named.By.String(), Err: err})
	}
	if len(recorded) == 0 {
		r.deriveRelease(looked)
	} else {
		first := recorded[0]
		r.Release = Release{Version: first.Version, From: origin.File(first.From), Number: r.versionNumber("ROCm", first, version.Standard)}
		if named.Value != "" {
			r.Release.From = named.By
		}
		for _, other := range recorded[1:] {
			if first.Err == nil && other.Err == nil && other.Version != first.Version {
				r.Findings.Warn(finding.ReleaseUncertain, "two sources give different ROCm releases; using "+first.String(),
					"remove the one that is left over from another release", first.String()+" from "+first.From, other.String()+" from "+other.From)
			}
		}
	}
	if oldest := r.Compat.OldestROCm; r.Release.Number != 0 && r.Release.Before(oldest.Major, oldest.Minor) {
		r.Findings.Warn(finding.Unsupported, fmt.Sprintf("ROCm %s is older than the %s that %s requires: rocm_config.h will not compile", r.Release, oldest,
			r.Compat.SourceOf(xlatree.OldestROCm)),
			"use a newer ROCm")
	}
}

func (r *resolver) deriveRelease(looked []string) {
	if r.hipVersion.Err != nil {
		return
	}
	fix := "name the release with --rocm-version, or in .bazelrc: " + RepoEnv(envvar.Release, "X.Y.Z")
	if r.request.IgnoreInstallVariables {
		fix = "name the release with " + r.request.Release.By.String()
	}
	d, known := install.Derive(r.hipVersion.Version)
	if !known || d.Others != "" && d.Preview && r.Install.TheRock() {
		files := slices.DeleteFunc(looked, func(p string) bool { return !strings.Contains(p, "version") || r.h.Lenient().IsDir(p) })
		r.Findings.Error(finding.NoRelease, "no file records the ROCm release, and it does not follow from HIP "+r.hipVersion.String(),
			fix, finding.Labelled("looked in", files)...)
		return
	}
	r.Release = Release{Version: d.Release, From: origin.DerivedFromHIP(r.hipVersion.Version)}
	r.Release.Number = r.versionNumber("ROCm", install.Found{Version: d.Release}, version.Standard)
	if d.Others != "" {
		r.Findings.Warn(finding.ReleaseUncertain,
			fmt.Sprintf("no file records the ROCm release; HIP %s suggests ROCm %s, which is used, but %s had that HIP too", r.hipVersion, d.Release, d.Others), fix)
	} else if d.LastPatch != 0 { // Only the patch number is uncertain.
		last := version.Version{Major: d.Release.Major, Minor: d.Release.Minor, Patch: d.LastPatch}
		r.Findings.Note(finding.ReleaseUncertain,
			fmt.Sprintf("no file records the ROCm release; ROCm %s to %s share HIP %s, and the first is assumed", d.Release, last, d.Shared), fix)
	}
}
