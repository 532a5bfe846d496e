package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/format/version"
	"rules_rocm/rocm_config/internal/tables/envvar"
	"rules_rocm/rocm_config/internal/tables/finding"
)

// HowToAdd says how to add components or other parts to the install, for the targets and the clang in use.
func (c *Config) HowToAdd(parts ...string) string { return c.Install.HowToAdd(c.Purpose(), parts...) }

// Purpose returns what the names of packages depend on.
func (c *Config) Purpose() install.Purpose {
	p := install.Purpose{Release: c.Release.Version, Targets: c.Targets}
	if c.Clang != nil {
		p.Clang = c.Clang.Major
	}
	return p
}

// Lacks says what is missing of a component that is not Usable, and where it was looked for.
func (c *Config) Lacks(component Component) string {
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

// absentComponents names, in one finding, what TensorFlow and XLA would miss in this release.
func (r *resolver) absentComponents() finding.List {
	var list finding.List
	if hip := r.Component(install.HIP); !hip.Usable() {
		list.Warn(finding.NoHIPHeaders, "HIP is only partly installed, so nothing can be built against it", r.HowToAdd(hip.Name), r.Lacks(hip))
	}
	var titles, where, names []string
	for _, c := range r.Components {
		if c.Since.Major != 0 && !r.Release.Before(c.Since.Major, c.Since.Minor) && !c.Usable() {
			titles, where, names = append(titles, c.Title), append(where, r.Lacks(c)), append(names, c.Name)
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
