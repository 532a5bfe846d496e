package codeobject

import (
	"debug/elf"
	"io"
)

// eachNoteArea visits each note segment or, in an unlinked code object, each note section. Segments are
// preferred because they are listed at the start of the file, and sections at its end.
func eachNoteArea(code *io.SectionReader, header elf.Header64, visit func(*io.SectionReader) error) error {
	open := func(offset, size uint64) error {
		notes, err := subrange(code, offset, size, "the notes")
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

// eachMetadata visits each NT_AMDGPU_METADATA note. A code object that was linked from several objects has
// one note for each.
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
		content, err := subrange(notes, offset, uint64(note.Size), what)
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
