package config

import (
	"strings"

	"rules_rocm/rocm_config/internal/facts/install"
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
	return "no " + name + ".so in " + strings.Join(append(c.Install.LibDirs(), root+"/lib")[:max(len(c.Install.LibDirs()), 1)], ", ")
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
