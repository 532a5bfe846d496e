// Package codeobject lists the AMD GPU targets that a file holds code for, and the kernels in that code. It
// can also put an offload bundle into a host object.
//
// Listing reads only headers and metadata, so its memory does not grow with the file. The formats are those
// of LLVM's ClangOffloadBundler, OffloadingDesign and AMDGPUUsage pages.
package codeobject

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// ErrUnknownFormat is returned for a file whose format Scan does not read.
var ErrUnknownFormat = errors.New("not an ELF file, offload bundle, static archive or wheel")

// ErrNewerFormat is wrapped by the error for a version of a format that Scan does not know. Such a file may be intact.
var ErrNewerFormat = errors.New("its format is newer than these rules")

// A Unit is an object, library, executable or bundle file that holds device code.
type Unit struct {
	// Member is the name inside a wheel or static archive, and "" for the file
	// itself. An archive's member inside a wheel is "lib/libk.a(k.o)".
	Member  string
	Bundles []Bundle
}

// IsRelocatable reports whether any of its code still awaits a device link.
func (u Unit) IsRelocatable() bool {
	return slices.ContainsFunc(u.Bundles, func(b Bundle) bool { return b.Relocatable })
}

// A Bundle is the device code of one translation unit or device link. The
// runtime picks a code object from each bundle on its own, so a GPU can fit
// some bundles of a unit and not others.
type Bundle struct {
	// Targets are the target IDs as recorded, such as "gfx90a:xnack-",
	// "gfx11-generic" or "amdgcnspirv". Only a split library has none.
	Targets    []string
	Compressed bool
	// Relocatable marks code that still awaits a device link (-fgpu-rdc).
	Relocatable bool
	// KernelPacks are the paths at which a split library looks for its device code. Such a library has one
	// Bundle, without targets.
	KernelPacks []string
	// IsNarrowed is set if it has OnlyTargetsMark.
	IsNarrowed bool
	// Mislabels are the targets whose code is for another processor.
	Mislabels []Mislabel
}

// Scan returns the units of r that hold device code, in file order.
//
// An unreadable member of a wheel or archive does not hide the others: Scan
// returns those together with an error that names it.
func Scan(r io.ReaderAt, size int64) ([]Unit, error) {
	var s scanner
	err := s.scanFile(r, size)
	return s.units, err
}

func (s *scanner) scanFile(r io.ReaderAt, size int64) error {
	file := io.NewSectionReader(r, 0, max(size, 0))
	f, err := sniff(file)
	if err != nil {
		return err
	}
	return s.scan(file, f, "")
}

// maxEntries bounds the result's memory. The largest ROCm libraries hold some
// tens of thousands of code objects.
const maxEntries = 1 << 19

var errTooManyEntries = errors.New("more code objects than any real file holds: the file is damaged")

// A scanner holds the state of one Scan.
type scanner struct {
	units   []Unit
	entries int
	// visitor receives the kernels of each code object. If it is nil, code objects are not opened.
	visitor Visitor
	// onCode receives the code of each target as it is, or is nil.
	onCode func(target string, code *io.SectionReader) error
	// uncompressed counts the bytes of the compressed bundles so far.
	uncompressed uint64
	// isNarrowed says whether the last table of a bundle had an entry of the size of OnlyTargetsMark for the host.
	isNarrowed bool
	// member is the name of the unit that is being read.
	member string
	// tableDecoder is reused for the table of each zstd bundle. It is created on first use.
	tableDecoder *zstd.Decoder
}

// countEntry charges one code object to the maxEntries budget.
func (s *scanner) countEntry() error {
	if s.entries++; s.entries > maxEntries {
		return errTooManyEntries
	}
	return nil
}

func (s *scanner) scan(r *io.SectionReader, f format, member string) error {
	var bundles []Bundle
	var err error
	s.member = member
	switch f {
	case formatZip:
		return s.scanZip(r)
	case formatArchive:
		return s.scanArchive(r, member)
	case formatThinArchive:
		err = errors.New("a thin archive holds only the names of its objects: give the objects themselves")
	case formatELF:
		bundles, err = s.readELF(r)
	case formatBundle:
		bundles, err = s.readBundles(r)
	case formatBitcode, formatUnknown:
		err = ErrUnknownFormat
	}
	if err != nil {
		return inMember(member, err)
	}
	if len(bundles) > 0 {
		s.units = append(s.units, Unit{Member: member, Bundles: bundles})
	}
	return nil
}

func inMember(member string, err error) error {
	if member == "" || err == nil {
		return err
	}
	return fmt.Errorf("member %q: %w", member, err)
}

// maxFailures is the number of unreadable members after which the rest of an archive or wheel is skipped, so
// that a damaged one does not yield an endless message.
const maxFailures = 20

// failures collects the errors of a container's members.
type failures []error

// add records err, if any, and reports whether the scan should go on.
func (f *failures) add(err error) bool {
	if err == nil {
		return true
	}
	*f = append(*f, err)
	if len(*f) < maxFailures && !errors.Is(err, errTooManyEntries) {
		return true
	}
	*f = append(*f, errors.New("the remaining members were not read"))
	return false
}
