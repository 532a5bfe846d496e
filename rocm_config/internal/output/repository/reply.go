// Package repository lays out @local_config_rocm: the text of its files, its links, and what to
// watch. The repository rule writes what it is told here, and adds only its templates.
package repository

import (
	"slices"

	"rules_rocm/rocm_config/internal/actions/driver"
	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/output/render"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/policy/placement"
	"rules_rocm/rocm_config/internal/tables/finding"
)

// Reply is the answer to the repository rule.
type Reply struct {
	Schema int `json:"schema"` // first, so that the rule can find the reply among other output
	// Layout is the version of the generated files and of the driver's steps. bzl/private/reply.bzl refuses another.
	Layout int `json:"layout"`
	// Error is the message to fail with, or "". Notice is what to show otherwise, or "".
	Error      string            `json:"error"`
	Notice     string            `json:"notice"`
	Repository string            `json:"repository"`
	Values     render.Document   `json:"values"`
	Files      map[string]string `json:"files"`
	Links      map[string]string `json:"links"`
	Watch      host.Inputs       `json:"watch"`
	Findings   finding.List      `json:"findings"`
}

// Layout is the version of the generated files and of the driver's command line. The rules and the binary must agree on it.
const Layout = 2

// The generated files that templates and other packages know by name.
const (
	ConfigFile = "rocm/config.bzl"
	HeaderFile = "rocm/rocm/rocm_config.h"
)

// builder is a reply in the making.
type builder struct {
	*config.Config
	place placement.Placement
	h     *host.Host
	files map[string]string
	links map[string]string
	table Table
	// components are the configuration's, and those that the workspace added.
	components []config.Component
	surveys    map[string]host.Survey
	// includes is the install's merged include directory, and runtime what each component needs when it runs.
	includes []install.Entry
	runtime  map[string][]install.Runtime
}

func newBuilder(h *host.Host, c *config.Config, place placement.Placement, table Table) *builder {
	return &builder{Config: c, place: place, h: h, table: table, surveys: map[string]host.Survey{}, files: map[string]string{}, links: map[string]string{}}
}

// Build returns the reply for a configuration.
func Build(h *host.Host, c *config.Config, place placement.Placement, table Table) Reply {
	b := newBuilder(h, c, place, table)
	if !c.Findings.Failed() {
		if !place.Pinned() { // a pinned toolkit's header names the view, which has the bitcode in its place
			c.AdviseXLA(h)
		}
		b.build()
		c.Findings = slices.Concat(config.Faults(h.Faults()), c.Findings, b.refusePaths()).Distinct()
	}
	reply := Refusal(c.Findings)
	reply.Repository, reply.Values = place.Repository, render.NewDocument(c)
	if reply.Error == "" {
		reply.Files, reply.Links, reply.Watch = b.files, b.links, b.inputs()
		reply.Notice = render.Style{}.Findings(slices.Concat(
			c.Findings.Only(finding.Warning),
			c.Findings.Only(finding.Note).With(finding.IntegratedGPU, finding.Overridden, finding.InstallChosen),
		)) + b.singleCallNotice()
	}
	return reply
}

// singleCallNotice says once, when configuring, why every build will be slower.
func (b *builder) singleCallNotice() string {
	if b.Clang.Answer.Steps.Known() || b.Clang.Major < config.OldestClang {
		return ""
	}
	return "note: " + b.DescribeClang() + " does not show with -### how it joins the code for several GPUs\n" +
		"    The HIP rules compile all targets of a source in one action, and their output groups are empty.\n"
}

// Refusal returns a reply that holds only findings.
func Refusal(findings finding.List) Reply {
	return Reply{Schema: render.Schema, Layout: Layout, Error: render.Style{}.Findings(findings.Only(finding.Error)), Findings: findings.WorstFirst()}
}

// readComponents finds the files of those rows of the workspace's table that this repository has targets for.
func (b *builder) readComponents(wanted func(*install.Component) bool) {
	b.Install, b.runtime = b.Install.WithRows(b.table.rows), map[string][]install.Runtime{}
	for _, row := range b.Install.Rows() {
		i := slices.IndexFunc(b.Components, func(c config.Component) bool { return c.Name == row.Name })
		switch {
		case !wanted(row):
		case i >= 0 && b.Components[i].Group != "":
			b.components = append(b.components, config.Component{Component: row, Group: b.Components[i].Group})
		default:
			b.components = append(b.components, config.Component{Component: row, Library: b.Install.Library(row), IncludeDir: b.Install.IncludeDir(row)})
			b.runtime[row.Name] = b.Install.Runtime(row)
		}
	}
}

func (b *builder) build() {
	b.readComponents(func(*install.Component) bool { return true })
	b.includes = b.Install.Includes()
	b.layOutView()
	driverSettings := DriverSettings(b.Config, b.place)
	b.files[HeaderFile] = render.Header(b.Config, b.place.RunTimeRoot(b.Install.Root()))
	b.files[ConfigFile] = b.values(driverSettings).bzl(b.Config, b.place)
	b.files["summary.txt"] = render.Style{}.Table(render.Summary(b.Config))
	b.separateLinks()
	driverSettings.HeaderView = b.headerView()
	b.files["crosstool/clang/bin/"+driver.SettingsName] = render.JSON(driverSettings, "  ")
}

// survey walks a directory once, however many libraries need it.
func (b *builder) survey(dir string) host.Survey {
	if _, known := b.surveys[dir]; !known {
		b.surveys[dir] = b.h.Survey(dir)
	}
	return b.surveys[dir]
}

// inputs returns what was read and what the rule must watch of it.
func (b *builder) inputs() host.Inputs {
	inputs := b.h.Inputs()
	inputs.Paths = slices.DeleteFunc(inputs.Paths, func(p string) bool { return !b.place.Watches(p) || !carriable(p) })
	return inputs
}
