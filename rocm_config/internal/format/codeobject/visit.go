package codeobject

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
)

// An Obstacle is why some device code shows no kernels.
type Obstacle int

// The obstacles.
const (
	// Bitcode awaits a device link, where its registers are allocated.
	Bitcode Obstacle = iota
	// SPIRV is compiled when the program starts.
	SPIRV
	// InKernelPack is the code of a split library. Its target is not known.
	InKernelPack
	// NoMetadata is a code object of version 2, or assembly that describes no kernel.
	NoMetadata
)

// A Place is where a code object is in a file.
type Place struct {
	// Member is as in Unit.
	Member string
	Target string
}

// A Visitor is told of a file's kernels, in file order.
type Visitor interface {
	// Wants reports whether the code of a target is to be read.
	Wants(target string) bool
	Kernel(Place, Kernel) error
	PassedOver(Place, Obstacle)
}

// Visit reads the kernels of whatever Scan reads. It keeps none of them.
func Visit(r io.ReaderAt, size int64, v Visitor) error {
	s := scanner{visitor: v}
	return s.scanFile(r, size)
}

func (s *scanner) passOver(target string, why Obstacle) {
	if s.visitor != nil {
		s.visitor.PassedOver(Place{s.member, target}, why)
	}
}

// visitBundle goes from front to back, since the bundle may be a stream.
func (s *scanner) visitBundle(bundle *io.SectionReader, table codeTable) error {
	if s.visitor == nil {
		return nil
	}
	var end uint64
	for _, code := range slices.SortedStableFunc(slices.Values(table), func(a, b codeRange) int { return cmp.Compare(a.offset, b.offset) }) {
		if code.size == 0 {
			continue
		}
		// Otherwise a small file could have the same bytes read thousands of times.
		if code.offset < end {
			return errors.New("its code objects overlap: the file is damaged")
		}
		end = code.offset + code.size
		data, err := slice(bundle, code.offset, code.size, "the code for "+code.target)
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
	if s.visitor == nil || !s.visitor.Wants(target) {
		return nil
	}
	f, err := sniff(code)
	switch {
	case err != nil:
	case target == spirvTarget:
		s.passOver(target, SPIRV)
	case f == formatBitcode:
		s.passOver(target, Bitcode)
	case f == formatELF:
		err = s.visitObject(target, code)
	default:
		err = errors.New("it is neither a code object nor bitcode")
	}
	if err != nil {
		return fmt.Errorf("the code for %s: %w", target, err)
	}
	return nil
}

func (s *scanner) visitObject(target string, code *io.SectionReader) error {
	header, err := decodeAt[elf.Header64](code, 0, "the ELF header")
	if err != nil {
		return err
	}
	described, unread := false, code.Size()
	err = eachNoteArea(code, header, func(notes *io.SectionReader) error {
		if unread -= notes.Size(); unread < 0 {
			return errors.New("its notes overlap: the file is damaged")
		}
		return eachMetadata(notes, func(metadata io.Reader) error {
			described = true
			return eachKernel(metadata, func(k Kernel) error { return s.visitor.Kernel(Place{s.member, target}, k) })
		})
	})
	if err == nil && !described {
		s.passOver(target, NoMetadata)
	}
	return err
}

// eachNoteArea prefers the program headers, which a linked code object has at its start, beside its notes.
func eachNoteArea(code *io.SectionReader, header elf.Header64, visit func(*io.SectionReader) error) error {
	open := func(offset, size uint64) error {
		notes, err := slice(code, offset, size, "the notes")
		if err != nil {
			return err
		}
		return visit(notes)
	}
	if header.Phnum == 0 {
		return eachSection(code, header, func(sec section) error {
			if elf.SectionType(sec.Type) != elf.SHT_NOTE {
				return nil
			}
			return open(sec.Off, sec.Size)
		})
	}
	var areas []elf.Prog64
	for i := range uint64(header.Phnum) {
		segment, err := decodeAt[elf.Prog64](code, header.Phoff+i*uint64(header.Phentsize), "the program headers")
		if err != nil {
			return err
		}
		if elf.ProgType(segment.Type) == elf.PT_NOTE {
			areas = append(areas, segment)
		}
	}
	for _, area := range areas {
		if err := open(area.Off, area.Filesz); err != nil {
			return err
		}
	}
	return nil
}

// eachMetadata visits each NT_AMDGPU_METADATA note. A code object that was linked from several objects has one of each.
func eachMetadata(notes *io.SectionReader, visit func(io.Reader) error) error {
	const (
		what         = "a note"
		headerSize   = 12
		metadataType = 32
		owner        = "AMDGPU\x00" // each owner numbers its note types by itself
	)
	aligned := func(size uint32) uint64 { return (uint64(size) + 3) &^ 3 }
	for offset := uint64(0); offset+headerSize <= uint64(notes.Size()); {
		note, err := decodeAt[struct{ NameSize, Size, Type uint32 }](notes, offset, what)
		if err != nil {
			return err
		}
		nameOffset := offset + headerSize
		offset = nameOffset + aligned(note.NameSize)
		content, err := slice(notes, offset, uint64(note.Size), what)
		if err == nil && note.Type == metadataType && note.NameSize == uint32(len(owner)) {
			var name [len(owner)]byte
			if name, err = decodeAt[[len(owner)]byte](notes, nameOffset, what); err == nil && string(name[:]) == owner {
				err = visit(content)
			}
		}
		if err != nil {
			return err
		}
		offset += aligned(note.Size)
	}
	return nil
}
