// Package doctor looks for what would make a build or a GPU program fail, beyond what config.Resolve reports.
// It changes nothing on the machine. A false alarm is a bug, so a check that is not sure reports nothing.
package doctor

import (
	"context"
	"io"
	"slices"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/finding"
)

// Options holds doctor's arguments.
type Options struct {
	// Files are binaries to match against the GPUs. If there are any and Compile is off, the checks that concern only
	// builds are skipped.
	Files []string
	// Compile builds a small program for each target, and writes each step to Progress.
	Compile  bool
	Progress io.Writer
}

// Report is the result of Examine.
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

// checker holds what the checks read, and the Report that they add to.
type checker struct {
	Report
	// h treats an unreadable file as absent, so that doctor reports nothing about it.
	h       *host.Host
	request config.Request
	// detected is the configuration as it would be if no target were named.
	detected *config.Config
	loader   *loader.Loader
	// cachedROCmDirs holds the result of rocmDirs.
	cachedROCmDirs []string
}

// Examine configures as a build would, and then runs every check that applies.
func Examine(h *host.Host, request config.Request, options Options) *Report {
	e := &checker{h: h.Lenient(), request: request, loader: loader.New(h)}
	e.filesOnly = len(options.Files) > 0 && !options.Compile
	interrupt, finish := context.Background(), func() {}
	if options.Compile {
		interrupt, finish = holdSignals()
		h.StopWith(interrupt)
	}
	e.configure(h)
	e.System = describeSystem(e.h)
	e.GPUs = e.gpusAtRunTime()
	for _, c := range checks() {
		if c.scope == whenRunning || !e.filesOnly && (c.scope == whenBuilding || e.Config.Install != nil) {
			c.run(e)
		}
	}
	if options.Compile {
		e.runTestBuilds(interrupt, options.Progress)
	}
	finish() // The temporary directory is gone, so a held signal may now end the process.
	for _, name := range options.Files {
		e.examineFile(name)
	}
	e.Findings = e.Findings.Distinct().WorstFirst()
	config.ExplainStrayText(h, e.Findings)
	return &e.Report
}

// configure resolves the configuration and copies its findings. Named targets turn detection off, but the GPUs still
// matter to programs, so it then detects them separately.
func (e *checker) configure(h *host.Host) {
	if !e.filesOnly {
		e.Config = config.Resolve(h, e.request, config.Everything())
		e.Findings = slices.Concat(e.Config.Findings, config.NoteNamedDownloads(h.Getenv, e.request))
		if e.detected = e.Config; !e.Config.TargetsNamed() {
			return
		}
	}
	native := e.request
	native.Targets = config.UserValue{Value: "native", By: origin.Flag("targets")}
	e.detected = config.Resolve(h, native, config.Need{Targets: true})
	if e.filesOnly {
		e.Config = e.detected
	}
	e.Findings = slices.Concat(e.Findings, config.ReadErrors(e.detected.Topology.Faults), e.detected.Findings.With(finding.MasksHideAll, finding.BadVariable))
}
