package doctor

import (
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// Document is the output of "doctor --json". A string that is not known is "".
type Document struct {
	Schema   int           `json:"schema"`
	Usable   bool          `json:"usable"`
	System   string        `json:"system"`
	Root     string        `json:"root"`
	Release  string        `json:"rocm"`
	HIP      string        `json:"hip"`
	Compiler string        `json:"compiler"`
	GPUs     []DocumentGPU `json:"gpus"`
	Targets  []string      `json:"targets"`
	Builds   []Build       `json:"builds"`
	Files    []File        `json:"files"`
	Findings finding.List  `json:"findings"`
}

// DocumentGPU is one GPU or partition.
type DocumentGPU struct {
	Node      int    `json:"node"`
	Processor string `json:"processor"`
	RunsAs    string `json:"runs_as"`
	Visible   bool   `json:"visible"`
}

// Document converts the report to its JSON form.
func (r *Report) Document() Document {
	d := Document{
		Schema: render.Schema, Usable: !r.Findings.Failed(), System: r.System, GPUs: []DocumentGPU{}, Targets: []string{},
		Builds: append([]Build{}, r.Builds...), Files: append([]File{}, r.Files...), Findings: r.Findings,
	}
	for _, g := range r.GPUs {
		d.GPUs = append(d.GPUs, DocumentGPU{g.Node, g.Processor, g.TargetID.String(), g.Visible})
	}
	c := r.Config
	if r.filesOnly {
		return d
	}
	if d.Targets = gfx.Strings(c.Targets); c.Install != nil {
		d.Root = c.Install.Root()
	}
	if c.Release.Number != 0 {
		d.Release = c.Release.String()
	}
	if hip := c.Component(install.HIP); hip.Number != 0 {
		d.HIP = hip.Found.String()
	}
	if c.Clang != nil {
		d.Compiler = c.Clang.Title()
	}
	return d
}
