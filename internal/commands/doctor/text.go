package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// Text returns the report for people: the versions that a bug report needs, the findings, and their count.
func (r *Report) Text(style render.Style) string {
	var paragraphs []string
	if !r.filesOnly {
		paragraphs = append(paragraphs, style.Table(r.header()))
	}
	for _, f := range r.Files {
		if len(f.Parts) > 0 {
			paragraphs = append(paragraphs, style.Table(f.rows()))
		}
	}
	if len(r.Findings) > 0 {
		paragraphs = append(paragraphs, style.Findings(r.Findings))
	}
	return strings.Join(append(paragraphs, r.verdict()+"\n"), "\n")
}

func describeSystem(h *host.Host) string {
	var parts []string
	text, _ := h.Text("/etc/os-release")
	for line := range strings.Lines(text) {
		if name, ok := strings.CutPrefix(line, "PRETTY_NAME="); ok {
			parts = []string{strings.Trim(name, "\"' \n")}
		}
	}
	if release, ok := h.Text("/proc/sys/kernel/osrelease"); ok {
		parts = append(parts, "Linux "+strings.TrimSpace(release))
	}
	return strings.Join(parts, ", ")
}

func (r *Report) header() []render.Row {
	var rows []render.Row
	add := func(label string, values ...string) {
		if value := strings.Join(slices.DeleteFunc(values, func(v string) bool { return v == "" }), ", "); value != "" {
			rows = append(rows, render.Row{Label: label, Value: value})
		}
	}
	add("System", r.System)
	add("ROCm", r.versions()...)
	if c := r.Config; c.Clang != nil && c.Bitcode != nil && c.Bitcode.Producer != "" {
		add("Compiler", c.Clang.Title(), "bitcode from LLVM "+c.Bitcode.Producer)
	} else if c.Clang != nil {
		add("Compiler", c.Clang.Title())
	}
	add("GPUs", cmp.Or(r.describeGPUs(), "none found"))
	if targets := strings.Join(gfx.Strings(r.Config.Targets), ", "); targets == "" {
		add("Targets", "none")
	} else {
		add("Targets", targets+" ("+render.Origin(r.Config.TargetsFrom)+")")
	}
	var builds []string
	for _, b := range r.Builds {
		builds = append(builds, b.Target+" "+string(b.Outcome))
	}
	add("Builds", builds...)
	return rows
}

func (r *Report) versions() []string {
	c := r.Config
	if c.Install == nil {
		return []string{"none found"}
	}
	versions := []string{c.Release.String() + " in " + c.Install.Root()}
	if c.Release.Number == 0 {
		versions[0] = "in " + c.Install.Root()
	}
	for _, name := range []string{install.HIP, install.MIOpen, install.RocBLAS} {
		switch part := c.Component(name); {
		case part.Number == 0:
		case part.Usable():
			versions = append(versions, part.Title+" "+part.Found.String())
		default:
			versions = append(versions, part.Title+" "+part.Found.String()+" (incomplete)")
		}
	}
	return versions
}

// describeGPUs lists the GPUs, with a count for identical ones.
func (r *Report) describeGPUs() string {
	var names []string
	counts := map[string]int{}
	for _, g := range r.GPUs {
		name := g.name()
		if !g.Visible {
			name += " (hidden)"
		} else if g.Kind == gfx.Integrated {
			name += " (integrated)"
		}
		names = appendNew(names, name)
		counts[name]++
	}
	for i, name := range names {
		if counts[name] > 1 {
			names[i] = fmt.Sprintf("%d x %s", counts[name], name)
		}
	}
	return strings.Join(names, ", ")
}

// rows returns a file's table. Members with the same targets share a row.
func (f File) rows() []render.Row {
	rows := []render.Row{{Label: "File", Value: f.Path}}
	var kinds []string
	members := map[string][]string{}
	for _, part := range f.Parts {
		kind := part.describe(len(f.Parts) == 1)
		kinds, members[kind] = appendNew(kinds, kind), append(members[kind], part.Member)
	}
	for _, kind := range kinds {
		if names := members[kind]; names[0] != "" {
			rows = append(rows, render.Row{Label: "In", Value: strings.Join(truncate(names), ", ")})
		}
		rows = append(rows, render.Row{Label: "Code", Value: kind})
	}
	for _, fit := range f.Fits {
		rows = append(rows, render.Row{Label: "GPU", Value: fit.describe()})
	}
	if len(f.Fits) == 0 {
		rows = append(rows, render.Row{Label: "GPU", Value: "none found"})
	}
	return rows
}

func (p Part) describe(withCount bool) string {
	if p.KernelPacks != nil {
		return cmp.Or(strings.Join(p.Targets, ", "), "none") + " (in kernel packs)"
	}
	var traits []string
	if withCount && p.Bundles > 1 {
		traits = append(traits, countOf(p.Bundles, "bundle"))
	}
	if p.Compressed {
		traits = append(traits, "compressed")
	}
	if p.Relocatable {
		traits = append(traits, "before the device link")
	}
	if traits == nil {
		return strings.Join(p.Targets, ", ")
	}
	return strings.Join(p.Targets, ", ") + " (" + strings.Join(traits, ", ") + ")"
}

func (fit Fit) describe() string {
	name, uses := fit.GPU, strings.Join(fit.Uses, ", ")
	if !fit.Visible {
		name += " (hidden)"
	}
	switch fit.Verdict {
	case FitsAll:
		return name + " fits, with the code for " + uses
	case FitsSome:
		return name + " fits in part, with the code for " + uses
	default:
		return name + " does not fit"
	}
}

func (r *Report) verdict() string {
	var counts []string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning, finding.Note} {
		if n := len(r.Findings.Only(severity)); n > 0 {
			counts = append(counts, countOf(n, string(severity)))
		}
	}
	switch {
	case counts == nil:
		return "No problems found."
	case len(r.Findings.Only(finding.Note)) == len(r.Findings):
		return "No problems found; " + counts[0] + "."
	}
	return strings.Join(counts, ", ") + "."
}
