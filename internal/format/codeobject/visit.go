package codeobject

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A SkipReason says why the kernels of some device code cannot be listed.
type SkipReason int

// The reasons.
const (
	// Bitcode has no register counts until the device link.
	Bitcode SkipReason = iota
	// SPIRV has no register counts until the runtime compiles it.
	SPIRV
	// InKernelPack is the code of a split library. Its target is not known.
	InKernelPack
	// NoMetadata is a code object of version 2, or assembly that describes no kernel.
	NoMetadata
)

// A Location says where a code object is in a file.
type Location struct {
	// Member has the same meaning as Unit.Member.
	Member string
	Target string
}

// A Visitor receives a file's kernels, in file order.
type Visitor interface {
	// Wants reports whether the code of a target is to be read.
	Wants(target string) bool
	Kernel(Location, Kernel) error
	Skipped(Location, SkipReason)
}

// Visit passes each kernel in a file to v, and keeps none of them in memory. It reads the same formats as
// Scan.
func Visit(r io.ReaderAt, size int64, v Visitor) error {
	s := scanner{visitor: v}
	return s.scanFile(r, size)
}

func (s *scanner) reportSkipped(target string, why SkipReason) {
	if s.visitor != nil {
		s.visitor.Skipped(Location{s.member, target}, why)
	}
}

// visitBundle visits a bundle's code objects in the order of their offsets, because a compressed bundle is
// cheap to read only forwards.
func (s *scanner) visitBundle(bundle *io.SectionReader, table codeTable) error {
	if s.visitor == nil && s.onCode == nil {
		return nil
	}
	var end uint64
	for _, code := range slices.SortedStableFunc(slices.Values(table), func(a, b codeRange) int { return cmp.Compare(a.offset, b.offset) }) {
		if code.size == 0 {
			continue
		}
		// Overlapping code objects would let a small damaged file be read thousands of times.
		if code.offset < end {
			return errors.New("its code objects overlap: the file is damaged")
		}
		end = code.offset + code.size
		data, err := subrange(bundle, code.offset, code.size, "the code for "+code.target)
		if err == nil {
			err = s.visitCode(code.target, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) visitCode(target string, code *io.SectionReader) error {
	if s.onCode != nil {
		return s.onCode(target, code)
	}
	if s.visitor == nil || !s.visitor.Wants(target) {
		return nil
	}
	f, err := sniff(code)
	switch {
	case err != nil:
	case target == spirvTarget:
		s.reportSkipped(target, SPIRV)
	case f == formatBitcode:
		s.reportSkipped(target, Bitcode)
	case f == formatELF:
		err = s.visitCodeObject(target, code)
	default:
		err = errors.New("it is neither a code object nor bitcode")
	}
	if err != nil {
		return fmt.Errorf("the code for %s: %w", target, err)
	}
	return nil
}

func (s *scanner) visitCodeObject(target string, code *io.SectionReader) error {
	header, err := decodeAt[elf.Header64](code, 0, "the ELF header")
	if err != nil {
		return err
	}
	hasMetadata, unread, sizes := false, code.Size(), functionSizes(code, header)
	err = eachNoteArea(code, header, func(notes *io.SectionReader) error {
		if unread -= notes.Size(); unread < 0 {
			return errors.New("its notes overlap: the file is damaged")
		}
		return eachMetadata(notes, func(metadata io.Reader) error {
			hasMetadata = true
			return eachKernel(metadata, func(k Kernel) error {
				k.CodeSize = sizes[k.Symbol]
				return s.visitor.Kernel(Location{s.member, target}, k)
			})
		})
	})
	if err == nil && !hasMetadata {
		s.reportSkipped(target, NoMetadata)
	}
	return err
}
