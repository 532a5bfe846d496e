// Package repository computes the contents of a toolkit's repository, such as @local_config_rocm: the text of its
// files, its symbolic links, and what Bazel must watch. The repository rule writes these out and adds its templates.
package repository

import (
	"slices"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/tables/finding"
)

// Reply is the output of "rocm_config configure", which the repository rule reads.
type Reply struct {
	Schema int `json:"schema"` // It comes first, so that the rule can find the reply among an executor's other output.
	// Layout is the constant Layout. The rules refuse a reply with another value.
	Layout int `json:"layout"`
	// Error is the message that the rule fails with, or "". Notice is a message for the rule to print, or "".
	Error      string            `json:"error"`
	Notice     string            `json:"notice"`
	Repository string            `json:"repository"`
	Files      map[string]string `json:"files"`
	Links      map[string]string `json:"links"`
	Watch      host.Inputs       `json:"watch"`
	// Downloads is set only in the reply of "rocm_config downloads".
	Downloads *config.Downloads `json:"downloads,omitempty"`
}

// Layout is the version of the generated files and of the driver's command line. The rules and the binary must agree on it.
const Layout = 3

// The generated files that the templates refer to by name.
const (
	ConfigFile = "rocm/config.bzl"
	HeaderFile = "rocm/rocm/rocm_config.h"
)

// Build returns the reply for a configuration.
func Build(h *host.Host, c *config.Config, place placement.Placement, table ComponentTable) Reply {
	b := newBuilder(h, c, place, table)
	if !c.Findings.Failed() {
		if !place.Downloaded() { // For a downloaded toolkit XLA looks in DistView, which does have the bitcode.
			c.AdviseXLA(h)
		}
		b.build()
		c.Findings = slices.Concat(config.ReadErrors(h.Faults()), c.Findings, b.checkPaths()).Distinct()
	}
	reply := ErrorReply(c.Findings)
	reply.Repository = place.Repository
	if reply.Error == "" {
		reply.Files, reply.Links, reply.Watch = b.files, b.links, b.watchList()
		reply.Notice = render.Style{}.Findings(slices.Concat(
			// A build flag or a rule may name the targets. If none does, the compile says so.
			slices.DeleteFunc(c.Findings.Only(finding.Warning), func(f finding.Finding) bool { return f.Code == finding.NoTargets }),
			c.Findings.Only(finding.Note).With(finding.IntegratedGPU, finding.Overridden, finding.InstallChosen),
		)) + b.noSplitCompileNotice()
	}
	return reply
}

// noSplitCompileNotice tells the user, once, if this clang cannot compile each GPU target separately, which makes
// builds slower.
func (b *builder) noSplitCompileNotice() string {
	if b.Clang.Probe.Tools.Known() || b.Clang.Major < config.OldestClang {
		return ""
	}
	return "note: " + b.DescribeClang() + " does not show with -### how it joins the code for several GPUs\n" +
		"    The HIP rules compile all targets of a source in one action, and their output groups are empty.\n"
}

// ErrorReply returns a reply that holds only the errors among some findings.
func ErrorReply(findings finding.List) Reply {
	return Reply{Schema: render.Schema, Layout: Layout, Error: render.Style{}.Findings(findings.Only(finding.Error))}
}
