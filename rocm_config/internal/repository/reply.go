// Package repository lays out @local_config_rocm: the text of its files, its links, and what to
// watch. The repository rule writes what it is told here, and adds only its templates.
package repository

import (
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/config"
	"rules_rocm/rocm_config/internal/driver"
	"rules_rocm/rocm_config/internal/finding"
	"rules_rocm/rocm_config/internal/host"
	"rules_rocm/rocm_config/internal/install"
	"rules_rocm/rocm_config/internal/render"
	"rules_rocm/rocm_config/internal/settings"
)

// Reply is the answer to the repository rule.
type Reply struct {
	Schema int `json:"schema"` // first, so that the rule can find the reply among other output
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

// Options say how the repository reaches the install. With neither Toolkit nor Remote, it is local.
type Options struct {
	// Name is the repository's directory under external/.
	Name string
	// Toolkit is where Bazel unpacked a pinned toolkit.
	Toolkit string
	// Remote is set when this machine is an executor, to which the repository cannot link.
	Remote bool
}

// The generated files that templates and other packages know by name.
const (
	ConfigFile = "rocm/config.bzl"
	HeaderFile = "rocm/rocm/rocm_config.h"
)

// builder is a reply in the making.
type builder struct {
	Options
	*config.Config
	h     *host.Host
	files map[string]string
	links map[string]string
	// includes is the install's merged include directory, and runtime what each component needs when it runs.
	includes []install.Entry
	runtime  map[string][]install.Runtime
}

// Build returns the reply for a configuration.
func Build(h *host.Host, c *config.Config, o Options) Reply {
	b := &builder{Options: o, Config: c, h: h, files: map[string]string{}, links: map[string]string{}}
	if !c.Findings.Failed() {
		if o.Toolkit == "" { // a pinned toolkit's header names the view, which has the bitcode in its place
			c.AdviseXLA(h)
		}
		b.build()
		c.Findings = slices.Concat(config.Faults(h.Faults()), c.Findings, b.refusePaths()).Distinct()
	}
	reply := Refusal(c.Findings)
	reply.Repository, reply.Values = o.Name, render.NewDocument(c)
	if reply.Error == "" {
		reply.Files, reply.Links, reply.Watch = b.files, b.links, b.inputs()
		reply.Notice = render.Style{}.Findings(slices.Concat(
			c.Findings.Only(finding.Warning),
			c.Findings.Only(finding.Note).With(finding.IntegratedGPU, finding.Overridden, finding.InstallChosen),
		))
	}
	return reply
}

// Refusal returns a reply that holds only findings.
func Refusal(findings finding.List) Reply {
	return Reply{Schema: render.Schema, Error: render.Style{}.Findings(findings.Only(finding.Error)), Findings: findings.WorstFirst()}
}

func (b *builder) build() {
	b.includes, b.runtime = b.Install.Includes(), map[string][]install.Runtime{}
	for _, c := range b.Components {
		b.runtime[c.Name] = b.Install.Runtime(c.Component)
	}
	b.layOutView()
	driverSettings, toolkitPath := settings.New(b.Config, b.place), b.Install.Root()
	if b.Toolkit != "" {
		b.links["rocm/"+toolkitLink] = b.Toolkit
		driverSettings.Toolkit, driverSettings.HIPInclude = b.inExecRoot(""), b.inExecRoot(includeView)
		driverSettings.NoTargets = strings.ReplaceAll(driverSettings.NoTargets, b.Toolkit, b.place(b.Toolkit))
		toolkitPath = "../" + b.Name + "/rocm/" + distView
	}
	b.files[HeaderFile] = render.Header(b.Config, toolkitPath)
	b.files[ConfigFile] = b.values(driverSettings).bzl(b.Config, b.place)
	b.files["crosstool/clang/bin/"+driver.SettingsName] = render.JSON(driverSettings, "  ")
	b.files["summary.txt"] = render.Style{}.Table(render.Summary(b.Config))
}

// inputs leaves out what the rule tracks by other means: a toolkit by its hash, an executor not at all.
func (b *builder) inputs() host.Inputs {
	inputs := b.h.Inputs()
	untracked := func(p string) bool {
		return b.Remote || b.Toolkit != "" && install.Within(p, b.Toolkit) || !carriable(p)
	}
	inputs.Paths = slices.DeleteFunc(inputs.Paths, untracked)
	return inputs
}
