// Package kernels lists the resources that GPU kernels use: registers, LDS, scratch and spills, and the
// occupancy that follows from them.
package kernels

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"rules_rocm/internal/format/codeobject"
)

// A Kernel is one kernel's code for one target.
type Kernel struct {
	Name          string `json:"name"`
	Symbol        string `json:"symbol"`
	Target        string `json:"target"`
	File          string `json:"file"`
	Member        string `json:"member"`
	VGPRs         int    `json:"vgprs"`
	AGPRs         int    `json:"agprs"`
	SGPRs         int    `json:"sgprs"`
	LDS           int    `json:"lds"`
	Scratch       int    `json:"scratch"`
	DynamicStack  bool   `json:"dynamic_stack"`
	VGPRSpills    int    `json:"vgpr_spills"`
	SGPRSpills    int    `json:"sgpr_spills"`
	WavefrontSize int    `json:"wavefront_size"`
	CodeSize      int    `json:"code_size"`
	// BlockSize is the number of threads in a block that Occupancy assumes.
	BlockSize int        `json:"block_size"`
	Occupancy *Occupancy `json:"occupancy"`
}

// Spills reports whether any register is spilled.
func (k *Kernel) Spills() bool { return k.VGPRSpills > 0 || k.SGPRSpills > 0 }

// A Query selects kernels. The zero value selects all.
type Query struct {
	// Filter must match a part of the name or of the symbol.
	Filter *regexp.Regexp
	// Target is a target ID. A bare processor also matches its target IDs with features.
	Target string
	// BlockSize is the number of threads in a block. If it is 0 or above a kernel's launch bound, that bound
	// is used.
	BlockSize int
}

// maxKernels bounds the memory of a List, at several times what the largest wheels hold.
const maxKernels = 1 << 21

// A List collects the kernels that a Query selects.
type List struct {
	Query
	kernels []*Kernel
	// Targets lists the targets of all code in the files, whether it was selected or not.
	Targets []string
	// names holds each symbol and its demangled name once for all targets. A symbol that the filter rejects
	// maps to nil.
	names map[string]*names
}

type names struct{ symbol, demangled string }

// Add reads a file. Its error has a line for each reason why kernels of the file may be missing.
func (l *List) Add(name string, file io.ReaderAt, size int64) error {
	v := visitor{list: l, file: name}
	problems := []error{codeobject.Visit(file, size, &v)}
	for why, locations := range v.skipped {
		if len(locations) > 0 && skipMessages[why] != "" {
			problems = append(problems, fmt.Errorf("%s %s", describeLocations(locations), skipMessages[why]))
		}
	}
	return errors.Join(problems...)
}

// skipMessages explains why the kernels of some code are not listed. SPIR-V has no message, because it is not an
// error: it has no registers until a program runs.
var skipMessages = [...]string{
	codeobject.Bitcode:      "is bitcode, which gets its registers at the device link: name the linked library or program",
	codeobject.SPIRV:        "",
	codeobject.InKernelPack: "was moved to kernel packs, which cannot be read: name a build of the library that is not split",
	codeobject.NoMetadata:   "has no metadata of code object version 3 or later: build it with a newer compiler, or give its assembly an .amdgpu_metadata block",
}

func describeLocations(locations []codeobject.Location) string {
	text := "the code"
	if locations[0].Target != "" {
		text += " for " + locations[0].Target
	}
	if locations[0].Member != "" {
		text += fmt.Sprintf(" in %q", locations[0].Member)
	}
	if len(locations) > 1 {
		text += fmt.Sprintf(" (and %d more)", len(locations)-1)
	}
	return text
}

// WorstFirst returns the kernels with the most spills first. Ties go to the most scratch, then the lowest
// occupancy, then the most VGPRs.
func (l *List) WorstFirst() []*Kernel {
	share := func(k *Kernel) float64 {
		if k.Occupancy == nil {
			return 1
		}
		return float64(k.Occupancy.Waves) / float64(k.Occupancy.MaxWaves)
	}
	slices.SortStableFunc(l.kernels, func(a, b *Kernel) int {
		if order := cmp.Or(b.VGPRSpills-a.VGPRSpills, b.SGPRSpills-a.SGPRSpills, b.Scratch-a.Scratch, cmp.Compare(share(a), share(b)), b.VGPRs-a.VGPRs); order != 0 {
			return order
		}
		return strings.Compare(a.Name, b.Name)
	})
	return l.kernels
}

// A visitor adds the kernels of one file to a list.
type visitor struct {
	list    *List
	file    string
	skipped [len(skipMessages)][]codeobject.Location
}

func (v *visitor) Wants(target string) bool {
	l := v.list
	if i, found := slices.BinarySearch(l.Targets, target); !found {
		l.Targets = slices.Insert(l.Targets, i, target)
	}
	return l.Target == "" || target == l.Target || strings.HasPrefix(target, l.Target+":")
}

func (v *visitor) Skipped(at codeobject.Location, why codeobject.SkipReason) {
	v.skipped[why] = append(v.skipped[why], at)
}

func (v *visitor) Kernel(at codeobject.Location, k codeobject.Kernel) error {
	l := v.list
	if len(l.kernels) == maxKernels || len(l.names) == maxKernels {
		return fmt.Errorf("there are more than %d kernels: name fewer files, or one target", maxKernels)
	}
	name := l.namesOf(k.Symbol)
	if name == nil {
		return nil
	}
	blockSize := min(k.MaxBlockSize, cmp.Or(l.BlockSize, k.MaxBlockSize))
	l.kernels = append(l.kernels, &Kernel{
		Name: name.demangled, Symbol: name.symbol, Target: at.Target, File: v.file, Member: at.Member,
		VGPRs: k.VGPRs, AGPRs: k.AGPRs, SGPRs: k.SGPRs, VGPRSpills: k.VGPRSpills, SGPRSpills: k.SGPRSpills,
		LDS: k.LDS, Scratch: k.Scratch, DynamicStack: k.DynamicStack, CodeSize: k.CodeSize,
		WavefrontSize: k.WavefrontSize, BlockSize: blockSize, Occupancy: occupancy(at.Target, k, blockSize),
	})
	return nil
}

func (l *List) namesOf(symbol string) *names {
	found, known := l.names[symbol]
	if known {
		return found
	}
	// A short symbol can demangle to a name of any length, so the name is cut at 2^16 bytes.
	found = &names{symbol, demangle.Filter(withoutUnitID(symbol), demangle.LLVMStyle, demangle.MaxLength(16))}
	if l.Filter != nil && !l.Filter.MatchString(found.demangled) && !l.Filter.MatchString(symbol) {
		found = nil
	}
	if l.names == nil {
		l.names = map[string]*names{}
	}
	l.names[symbol] = found
	return found
}

// withoutUnitID removes the suffix with which clang keeps the static kernels of relocatable code apart.
func withoutUnitID(symbol string) string {
	name, _, _ := strings.Cut(symbol, ".intern.")
	return name
}
