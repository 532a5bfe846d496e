package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

// HowToAdd returns the command or advice that installs components or other parts, for the chosen targets and clang.
func (c *Config) HowToAdd(parts ...string) string { return c.Install.HowToAdd(c.Purpose(), parts...) }

// Purpose returns what decides the names of the packages to install: the release, the targets and clang's version.
func (c *Config) Purpose() install.Purpose {
	p := install.Purpose{Release: c.Release.Version, Targets: c.Targets}
	if c.Clang != nil {
		p.Clang = c.Clang.Major
	}
	return p
}

// DescribeMissing says which file of an unusable component is missing, and where it was looked for.
func (c *Config) DescribeMissing(component Component) string {
	root := strings.TrimSuffix(c.Install.Root(), "/")
	if component.Headers != nil && component.IncludeDir == "" {
		return "no " + root + "/include/" + component.Headers[0]
	}
	name := component.Libraries[len(component.Libraries)-1]
	if component.Name == install.HIP {
		name = component.Libraries[0]
	}
	return "no " + name + ".so in " + cmp.Or(strings.Join(c.Install.LibDirs(), ", "), root+"/lib")
}

// missingComponentFindings reports an incomplete HIP, and in one note every component that TensorFlow and XLA use in
// this release and that the install lacks.
func (r *resolver) missingComponentFindings() finding.List {
	var list finding.List
	if hip := r.Component(install.HIP); !hip.Usable() {
		list.Warn(finding.NoHIPHeaders, "HIP is only partly installed, so nothing can be built against it", r.HowToAdd(hip.Name), r.DescribeMissing(hip))
	}
	var titles, where, names []string
	for _, c := range r.Components {
		if c.Since.Major != 0 && !r.Release.Before(c.Since.Major, c.Since.Minor) && !c.Usable() {
			titles, where, names = append(titles, c.Title), append(where, r.DescribeMissing(c)), append(names, c.Name)
		}
	}
	if titles != nil {
		list.Note(finding.ComponentsAbsent, "absent: "+strings.Join(titles, ", ")+"; only the targets that use them will fail", r.HowToAdd(names...), where...)
	}
	return list
}

// IsKnownComponent reports whether a name is in the built-in table of components.
func IsKnownComponent(name string) bool {
	return slices.ContainsFunc(install.Components(), func(c *install.Component) bool { return c.Name == name })
}

func (r *resolver) readComponents() {
	rows := install.Components()
	r.Components = make([]Component, 0, len(rows))
	for _, row := range rows {
		if c, lazy := r.lazyComponent(row); lazy {
			r.Components = append(r.Components, c)
			continue
		}
		c := Component{Component: row}
		if row.Name == install.HIP {
			c.Found = r.hipVersion
		} else if r.need.Versions.has(row) {
			c.Found = r.Install.Version(row)
		}
		if row.VersionIsOnlyShown {
			c.Number, _ = row.Encoding.Encode(c.Found.Version) // 0 if it is malformed
		} else {
			c.Number = r.versionNumber(row.Title, c.Found, row.Encoding)
		}
		if r.need.Libraries {
			c.Library, c.IncludeDir = r.Install.Library(row), r.Install.IncludeDir(row)
		}
		if len(r.Install.Prefixes) > 1 && c.Found.Exists() {
			r.checkOneVersion(c)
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

// versionNumber returns a version as the integer that rocm_config.h uses. It returns 0 for an absent version, and
// reports an error for a malformed one.
func (r *resolver) versionNumber(title string, found install.Found, encoding version.Encoding) int {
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

// checkOneVersion reports an error if two prefixes of the install hold different versions of a component.
func (r *resolver) checkOneVersion(c Component) {
	for _, prefix := range r.Install.Prefixes {
		if other := install.Open(r.h, prefix).Version(c.Component); other.Exists() && other.Version != c.Found.Version {
			r.Findings.Error(finding.MixedInstalls, "the install's prefixes hold two versions of "+c.Title,
				"list only one of them in ROCM_PATH and "+string(envvar.MultiplePaths),
				c.Found.String()+" in "+c.Found.From, other.String()+" in "+other.From)
		}
	}
}
