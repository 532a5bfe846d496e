package config

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/facts/origin"
	"rules_rocm/rocm_config/internal/facts/xlatree"
	"rules_rocm/rocm_config/internal/format/version"
	"rules_rocm/rocm_config/internal/tables/envvar"
	"rules_rocm/rocm_config/internal/tables/finding"
)

func (r *resolver) readComponents() {
	rows := install.Components()
	r.Components = make([]Component, 0, len(rows))
	for _, row := range rows {
		if c, lazy := r.fromLock(row); lazy {
			r.Components = append(r.Components, c)
			continue
		}
		c := Component{Component: row}
		if row.Name == install.HIP {
			c.Found = r.hip
		} else if r.need.Versions.has(row) {
			c.Found = r.Install.Version(row)
		}
		c.Number = r.encode(row.Title, c.Found, row.Encoding)
		if r.need.Libraries {
			c.Library, c.IncludeDir = r.Install.Library(row), r.Install.IncludeDir(row)
		}
		if len(r.Install.Prefixes) > 1 && c.Found.Exists() {
			r.checkClash(c)
		}
		r.Components = append(r.Components, c)
	}
	if miopen := r.Component(install.MIOpen); !miopen.Found.Exists() && len(r.h.Faults()) == 0 {
		if dir := r.Install.IncludeDir(miopen.Component); dir != "" && len(r.h.List(dir+"/miopen", "")) > 0 {
			r.Findings.Error(finding.BadVersion, "MIOpen's headers are in "+dir+", but miopen/version.h gives no version",
				"reinstall it: "+r.HowToAdd(miopen.Name))
		}
	}
}

// encode returns a version's number: 0 if it is absent, and an error if it is not sound.
func (r *resolver) encode(title string, found install.Found, encoding version.Encoding) int {
	number, err := encoding.Encode(found.Version)
	if found.Err != nil {
		number, err = 0, found.Err
	}
	if err != nil {
		r.Findings.Error(finding.BadVersion, fmt.Sprintf("cannot use the version of %s: %v", title, err),
			"correct it, or reinstall the package that it comes from", "from "+found.From)
	}
	return number
}

// checkClash refuses two prefixes that hold different versions of one component.
func (r *resolver) checkClash(c Component) {
	for _, prefix := range r.Install.Prefixes {
		if other := install.Open(r.h, prefix).Version(c.Component); other.Exists() && other.Version != c.Found.Version {
			r.Findings.Error(finding.MixedInstalls, "the install's prefixes hold two versions of "+c.Title,
				"list only one of them in ROCM_PATH and "+string(envvar.MultiplePaths),
				c.Found.String()+" in "+c.Found.From, other.String()+" in "+other.From)
		}
	}
}

// chooseRelease takes the release that the user names, else the recorded one, else one derived from HIP.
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
		r.Release = Release{Version: first.Version, From: origin.File(first.From), Number: r.encode("ROCm", first, version.Standard)}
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
	if oldest := r.Compat.Oldest; r.Release.Number != 0 && r.Release.Before(oldest.Major, oldest.Minor) {
		r.Findings.Warn(finding.Unsupported, fmt.Sprintf("ROCm %s is older than the %s that %s requires: rocm_config.h will not compile", r.Release, oldest, r.Compat.Source(xlatree.OldestROCm)),
			"use a newer ROCm")
	}
}

func (r *resolver) deriveRelease(looked []string) {
	if r.hip.Err != nil {
		return
	}
	cure := "name the release with --rocm-version, or in .bazelrc: " + RepoEnv(envvar.Release, "X.Y.Z")
	if r.request.OwnInstall {
		cure = "name the release with " + r.request.Release.By.String()
	}
	d, known := install.Derive(r.hip.Version)
	if !known || d.Others != "" && d.Preview && r.Install.TheRock() {
		files := slices.DeleteFunc(looked, func(p string) bool { return !strings.Contains(p, "version") || r.h.Lenient().IsDir(p) })
		r.Findings.Error(finding.NoRelease, "no file records the ROCm release, and it does not follow from HIP "+r.hip.String(),
			cure, finding.Labelled("looked in", files)...)
		return
	}
	r.Release = Release{Version: d.Release, From: origin.DerivedFromHIP(r.hip.Version)}
	r.Release.Number = r.encode("ROCm", install.Found{Version: d.Release}, version.Standard)
	if d.Others != "" {
		r.Findings.Warn(finding.ReleaseUncertain,
			fmt.Sprintf("no file records the ROCm release; HIP %s is taken for ROCm %s, but %s had it too", r.hip, d.Release, d.Others), cure)
	} else if d.LastPatch != 0 { // only the last number is in doubt
		last := version.Version{Major: d.Release.Major, Minor: d.Release.Minor, Patch: d.LastPatch}
		r.Findings.Note(finding.ReleaseUncertain,
			fmt.Sprintf("no file records the ROCm release; ROCm %s to %s share HIP %s, and the first is taken", d.Release, last, d.Shared), cure)
	}
}
