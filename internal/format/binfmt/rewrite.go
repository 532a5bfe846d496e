package binfmt

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// A Rewritable is a file that is changed in place.
type Rewritable interface {
	io.ReaderAt
	io.WriterAt
}

// A rewriter holds the parts of a 64-bit ELF file that SetRunPath changes.
type rewriter struct {
	file     Rewritable
	order    binary.ByteOrder
	header   elf.Header64
	segments []elf.Prog64
	sections []elf.Section64
	entries  []elf.Dyn64
	strings  []byte
	// dynamic is the index of the dynamic section.
	dynamic int
	err     error
}

func readTable[T any](r *rewriter, offset, size uint64) []T {
	table := make([]T, size/uint64(binary.Size(*new(T))))
	r.err = errors.Join(r.err, binary.Read(io.NewSectionReader(r.file, int64(offset), int64(size)), r.order, table))
	return table
}

func writeTable[T any](r *rewriter, offset uint64, table []T) {
	r.err = errors.Join(r.err, binary.Write(io.NewOffsetWriter(r.file, int64(offset)), r.order, table))
}

// SetRunPath gives a program or a library exactly these directories, as a DT_RPATH or a DT_RUNPATH, and erases those that it had.
// A library that it needs by a path is afterwards needed by its name.
//
// Where the new strings do not fit in place of the old, the dynamic section and its strings move to a new segment at the file's end.
func SetRunPath(file Rewritable, size int64, dirs []string, tag elf.DynTag) error {
	r, err := newRewriter(file, size)
	if err != nil {
		return err
	}
	room := len(r.entries)
	r.entries = r.entries[:max(slices.IndexFunc(r.entries, func(e elf.Dyn64) bool { return e.Tag == int64(elf.DT_NULL) }), 0)]
	for i, e := range r.entries {
		if name := r.stringAt(e.Val); e.Tag == int64(elf.DT_NEEDED) {
			r.entries[i].Val += uint64(len(name) - len(path.Base(name)))
		}
	}
	free, freeSize := r.eraseRunPaths()
	table := &r.sections[r.sections[r.dynamic].Link]
	writeTable(r, table.Off, r.strings)
	if text := strings.Join(dirs, ":"); len(dirs) > 0 {
		if uint64(len(text)) < freeSize {
			copy(r.strings[free:], text)
		} else {
			free, r.strings = uint64(len(r.strings)), append(r.strings, text+"\x00"...)
		}
		r.entries = append(r.entries, elf.Dyn64{Tag: int64(tag), Val: free})
	}
	r.entries = append(r.entries, make([]elf.Dyn64, max(room-len(r.entries), 1))...)
	if len(r.entries) > room || uint64(len(r.strings)) > table.Size {
		r.moveToNewSegment(uint64(size))
	}
	writeTable(r, table.Off, r.strings)
	writeTable(r, r.sections[r.dynamic].Off, r.entries)
	return r.err
}

func newRewriter(file Rewritable, size int64) (*rewriter, error) {
	f, err := elf.NewFile(file)
	if err != nil {
		return nil, ErrNotELF
	}
	r := &rewriter{file: file, order: f.ByteOrder, dynamic: slices.IndexFunc(f.Sections, func(s *elf.Section) bool { return s.Type == elf.SHT_DYNAMIC })}
	if f.Class != elf.ELFCLASS64 || r.dynamic < 0 || int(f.Sections[r.dynamic].Link) >= len(f.Sections) {
		return nil, errors.New("it is no 64-bit file with a dynamic section")
	}
	if slices.ContainsFunc(f.Sections, func(s *elf.Section) bool { return s.Type != elf.SHT_NOBITS && s.FileSize > uint64(size) }) {
		return nil, errDamaged
	}
	r.header = readTable[elf.Header64](r, 0, uint64(binary.Size(r.header)))[0]
	r.segments = readTable[elf.Prog64](r, r.header.Phoff, uint64(len(f.Progs))*uint64(r.header.Phentsize))
	r.sections = readTable[elf.Section64](r, r.header.Shoff, uint64(len(f.Sections))*uint64(r.header.Shentsize))
	if r.err != nil {
		return nil, r.err
	}
	dynamic := r.sections[r.dynamic]
	r.entries, r.strings = readTable[elf.Dyn64](r, dynamic.Off, dynamic.Size), readTable[byte](r, r.sections[dynamic.Link].Off, r.sections[dynamic.Link].Size)
	return r, r.err
}

func (r *rewriter) stringAt(offset uint64) string {
	text, _, _ := bytes.Cut(r.strings[min(offset, uint64(len(r.strings))):], []byte{0})
	return string(text)
}

// eraseRunPaths removes the run paths, and returns the place of the last. A linker may have made a name share a run path's end, which then stays.
func (r *rewriter) eraseRunPaths() (offset, size uint64) {
	isRunPath := func(e elf.Dyn64) bool { return e.Tag == int64(elf.DT_RPATH) || e.Tag == int64(elf.DT_RUNPATH) }
	var names []uint64
	for _, section := range r.sections {
		if section.Type == uint32(elf.SHT_DYNSYM) {
			for _, symbol := range readTable[elf.Sym64](r, section.Off, section.Size) {
				names = append(names, uint64(symbol.Name))
			}
		}
	}
	for _, e := range r.entries {
		if e.Tag == int64(elf.DT_NEEDED) || e.Tag == int64(elf.DT_SONAME) {
			names = append(names, e.Val)
		}
	}
	for _, e := range r.entries {
		// A run path that is itself the end of another string stays too.
		if !isRunPath(e) || e.Val == 0 || e.Val >= uint64(len(r.strings)) || r.strings[e.Val-1] != 0 {
			continue
		}
		end := min(e.Val+uint64(len(r.stringAt(e.Val)))+1, uint64(len(r.strings)))
		for _, name := range names {
			if name >= e.Val {
				end = min(end, name)
			}
		}
		clear(r.strings[e.Val:end])
		offset, size = e.Val, end-e.Val
	}
	r.entries = slices.DeleteFunc(r.entries, isRunPath)
	return offset, size
}

// moveToNewSegment needs one more entry in the table of segments. It takes that of a note, which the loader does not need.
// Only a library can be without notes, and its table can then move into the new segment too.
func (r *rewriter) moveToNewSegment(fileSize uint64) {
	var end, alignment uint64
	lastLoad := 0
	note := slices.IndexFunc(r.segments, func(p elf.Prog64) bool { return p.Type == uint32(elf.PT_NOTE) })
	if note >= 0 {
		r.segments = slices.Delete(r.segments, note, note+1)
	}
	for i, p := range r.segments {
		if p.Type == uint32(elf.PT_LOAD) {
			end, alignment, lastLoad = max(end, p.Vaddr+p.Memsz), max(alignment, p.Align, 1), i
		}
	}
	alignUp := func(value uint64) uint64 { return (value + alignment - 1) / alignment * alignment }
	load := elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_W), Off: alignUp(fileSize), Vaddr: alignUp(end), Paddr: alignUp(end), Align: alignment}
	place := func(size int, kind elf.ProgType) (offset, address uint64) {
		offset, address = load.Off+load.Filesz, load.Vaddr+load.Filesz
		load.Filesz += uint64(size)
		for i, p := range r.segments {
			if p.Type == uint32(kind) {
				p.Off, p.Vaddr, p.Paddr, p.Filesz, p.Memsz = offset, address, address, uint64(size), uint64(size)
				r.segments[i] = p
			}
		}
		return offset, address
	}
	if note < 0 {
		r.header.Phnum++
		r.header.Phoff, _ = place(int(r.header.Phnum)*int(r.header.Phentsize), elf.PT_PHDR)
	}
	dynamic := &r.sections[r.dynamic]
	table := &r.sections[dynamic.Link]
	dynamic.Size, table.Size = uint64(binary.Size(r.entries)), uint64(len(r.strings))
	dynamic.Off, dynamic.Addr = place(int(dynamic.Size), elf.PT_DYNAMIC)
	table.Off, table.Addr = place(len(r.strings), elf.PT_LOOS)
	for i, e := range r.entries {
		if e.Tag == int64(elf.DT_STRTAB) {
			r.entries[i].Val = table.Addr
		} else if e.Tag == int64(elf.DT_STRSZ) {
			r.entries[i].Val = table.Size
		}
	}
	load.Memsz = load.Filesz
	writeTable(r, r.header.Phoff, slices.Insert(r.segments, lastLoad+1, load))
	writeTable(r, r.header.Shoff, r.sections)
	writeTable(r, 0, []elf.Header64{r.header})
}
