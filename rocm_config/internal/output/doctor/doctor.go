// Package doctor looks for what would make a build or a GPU program fail, beyond what config.Resolve reports.
// It changes nothing on the machine. A false alarm is a bug, so a check that is not sure reports nothing.
package doctor

import (
	"context"
	"io"
	"slices"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/loader"
	"rules_rocm/rocm_config/internal/facts/origin"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/tables/finding"
)

// Options are what is asked beyond the plain examination.
type Options struct {
	// Files are binaries to match against the GPUs. With any, and without Compile, what matters
	// only to a build is not looked at.
	Files []string
	// Compile builds a small program for each target, and tells Progress of each step.
	Compile  bool
	Progress io.Writer
}

// Report is the result of an examination.
type Report struct {
	Config *config.Config
	// System names the distribution and the kernel, as far as they are known.
	System   string
	GPUs     []GPU
	Builds   []Build
	Files    []File
	Findings finding.List

	filesOnly bool
}

// exam is a report in the making.
type exam struct {
	Report
	// h is lenient: what doctor cannot read, it says nothing about.
	h       *host.Host
	request config.Request
	// detected is the configuration as it would be if no target were named.
	detected *config.Config
	loader   *loader.Loader
	// otherDirs caches rocmDirs.
	otherDirs []string
}

// Examine configures as a build would, and then runs every check that applies.
func Examine(h *host.Host, request config.Request, options Options) *Report {
	e := &exam{h: h.Lenient(), request: request, loader: loader.New(h)}
	e.filesOnly = len(options.Files) > 0 && !options.Compile
	interrupt, finish := context.Background(), func() {}
	if options.Compile {
		interrupt, finish = holdSignals()
		h.StopWith(interrupt)
	}
	e.configure(h)
	e.System = describeSystem(e.h)
	e.GPUs = e.runtimeView()
	for _, c := range checks() {
		if c.scope == running || !e.filesOnly && (c.scope == building || e.Config.Install != nil) {
			c.run(e)
		}
	}
	if options.Compile {
		e.compile(interrupt, options.Progress)
	}
	finish() // The temporary directory is gone, so a held signal may now end the process.
	for _, name := range options.Files {
		e.examineFile(name)
	}
	e.Findings = e.Findings.Distinct().WorstFirst()
	config.ExplainValues(h, e.Findings)
	return &e.Report
}

// configure takes over the findings of configuring. Named targets turn detection off there, and
// the GPUs still matter to programs, so they are then detected apart.
func (e *exam) configure(h *host.Host) {
	if !e.filesOnly {
		e.Config = config.Resolve(h, e.request, config.Everything())
		e.Findings = slices.Concat(e.Config.Findings, config.NoteNamedDownloads(h.Getenv, e.request))
		if e.detected = e.Config; !e.Config.TargetsNamed() {
			return
		}
	}
	native := e.request
	native.Targets = config.Named{Value: "native", By: origin.Flag("targets")}
	e.detected = config.Resolve(h, native, config.Need{Targets: true})
	if e.filesOnly {
		e.Config = e.detected
	}
	e.Findings = slices.Concat(e.Findings, config.Faults(e.detected.Topology.Faults), e.detected.Findings.With(finding.MasksHideAll, finding.BadVariable))
}
