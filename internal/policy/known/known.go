// Package known lists the combinations of ROCm, compilers, GPUs and systems that are known to break.
//
// Doctor and the actions each fill in the Facts that they have, and get the rows that hold.
package known

import (
	"slices"
	"strings"

	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/finding"
)

// Facts describe a machine, a file or a failed compile. A fact that is zero is unknown, and makes no row hold.
type Facts struct {
	// HIP is the runtime's version.
	HIP version.Version

	// Subject names the file or the targets that the next facts are about.
	Subject string
	// HasCompressedBundle is set if some offload bundle is compressed.
	HasCompressedBundle bool
	// HasBundleForOthers is set if some bundle is meant for other GPUs than one that is there.
	HasBundleForOthers bool
	// PortableTargets are the generic or SPIR-V targets that a GPU depends on, and Processors are those that could replace them.
	PortableTargets, Processors []string
	// ExecutableStackLibrary is a library that asks for an executable stack, and that dlopen would load with the subject.
	ExecutableStackLibrary string
	// GlibcVersions are the symbol versions that the C library defines.
	GlibcVersions []string

	// GPUsWithSaveArea are the processors of the GPUs whose topology has cwsr_size.
	GPUsWithSaveArea []string
	// NoinlineMacro is the header of HIP that defines __noinline__, and NoinlineAttribute one of libstdc++ that has it as an attribute.
	NoinlineMacro, NoinlineAttribute string

	// Diagnostics are what a compiler printed before it failed.
	Diagnostics string
}

// A Row is one combination that breaks.
type Row struct {
	Severity finding.Severity
	Code     finding.Code
	// Source is the public report.
	Source string

	holds    func(Facts) bool
	describe func(Facts) (what, fix string)
}

// Findings returns a finding for each row that holds.
func Findings(facts Facts) finding.List {
	var found finding.List
	for _, row := range table {
		if row.holds(facts) {
			what, fix := row.describe(facts)
			found.Add(row.Severity, row.Code, what, fix, "see "+row.Source)
		}
	}
	return found
}

// UnpacksBundles reports whether a HIP runtime can load a compressed offload bundle.
func UnpacksBundles(hip version.Version) bool {
	return !compressedBundle.holds(Facts{HIP: hip, HasCompressedBundle: true})
}

func (f Facts) hipIsBefore(major, minor int) bool {
	return f.HIP.Major > 0 && f.HIP.Before(major, minor)
}

// printed returns the condition that a failed compile has printed all these texts.
func printed(texts ...string) func(Facts) bool {
	return func(f Facts) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(f.Diagnostics, text) })
	}
}

func always(what, fix string) func(Facts) (string, string) {
	return func(Facts) (string, string) { return what, fix }
}
