// Package gfx knows AMD's GPU processors, their families, and the grammar of target IDs.
package gfx

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is the sort of product that a processor is found in.
type Kind uint8

const (
	// Unclassified processors are new, or not in the table.
	Unclassified Kind = iota
	// Discrete processors are cards and accelerators.
	Discrete
	// Integrated processors share a package with the CPU.
	Integrated
	// ComputeAPU processors are integrated, but powerful enough to be the GPU that the user means to use.
	ComputeAPU
	// Generic targets stand for several processors.
	Generic
)

func (k Kind) String() string {
	return [...]string{"unclassified", "discrete", "integrated", "compute APU", "generic"}[k]
}

// SPIRV is the target that is compiled further when a program starts. It has no bitcode.
const SPIRV = "amdgcnspirv"

// GenericCodeObject is the first code-object version that can hold a generic target.
const GenericCodeObject = 6

// Processor is one row of the table.
type Processor struct {
	Name                string
	Kind                Kind
	WavefrontSize       int    // lanes in a wavefront
	XNACK, SRAMECC      bool   // whether a target ID may name the feature
	SRAMECCSince        int    // the first upstream release that takes sramecc, if that is later than FirstLLVM
	Generic             string // the generic target that covers it
	FirstLLVM, LastLLVM int    // the upstream releases that know it; 0 is no limit
	FlushesDenormals    bool   // clang flushes denormals by default
	Aliases             []string
}

// Processors returns the table.
func Processors() []Processor { return processors }

// Lookup finds a processor by its name or an alias.
func Lookup(name string) (Processor, bool) {
	for i := range processors {
		if p := &processors[i]; p.Name == name || slices.Contains(p.Aliases, name) {
			return *p, true
		}
	}
	return Processor{}, false
}

// Describe is like Lookup, but also describes a processor that is newer than the table. It guesses the
// wavefront size from the name, and allows every feature.
func Describe(name string) Processor {
	if p, ok := Lookup(name); ok {
		return p
	}
	p := Processor{Name: name, WavefrontSize: 32, XNACK: true, SRAMECC: true}
	if Generation(name) == "9" {
		p.WavefrontSize = 64
	}
	if strings.HasSuffix(name, "-generic") {
		p.Kind = Generic
	}
	return p
}

// InLLVM reports whether that upstream release knows the processor. AMD's fork may know it earlier.
func (p Processor) InLLVM(major int) bool {
	return major >= p.FirstLLVM && (p.LastLLVM == 0 || major <= p.LastLLVM)
}

// Name returns the name of the processor with that version. The major is in decimal and the rest in
// hexadecimal, so 9.0.10 is gfx90a.
func Name(major, minor, step uint64) string { return fmt.Sprintf("gfx%d%x%x", major, minor, step) }

// Generation returns the major version in a processor's name: "9" for gfx90a, "11" for gfx11-generic.
func Generation(name string) string {
	digits := strings.TrimSuffix(strings.TrimPrefix(name, "gfx"), "-strict")
	if major, _, generic := strings.Cut(digits, "-"); generic {
		return major
	}
	return digits[:max(len(digits)-2, 0)]
}
