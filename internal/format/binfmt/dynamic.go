package binfmt

import (
	"debug/elf"
	"errors"
	"io"
	"strings"
)

// These limits bound the work on a damaged file. They are far above what the largest ROCm library needs.
const (
	maxDynamicStrings = 256 << 20
	maxDynamicEntries = 4096
	maxNameBytes      = 1 << 20 // of all the names that are read from one file
)

var errDamaged = errors.New("damaged dynamic section")

// dynamicSection reads the dynamic section of a file. The methods of elf.File are not used for two reasons. They
// need a section table, which the loader does not. Each of them also loads the whole string table, which is
// megabytes in libLLVM.
type dynamicSection struct {
	file        *elf.File
	values      map[elf.DynTag][]uint64
	stringTable io.ReaderAt
	bytesRead   int
	err         error
}

func openDynamic(f *elf.File) (*dynamicSection, error) {
	d := &dynamicSection{file: f, values: map[elf.DynTag][]uint64{}}
	var table io.ReaderAt
	var size uint64
	if section := f.SectionByType(elf.SHT_DYNAMIC); section != nil && int(section.Link) < len(f.Sections) {
		table, size, d.stringTable = section.ReaderAt, section.Size, f.Sections[section.Link].ReaderAt
	}
	for _, p := range f.Progs {
		if p.Type == elf.PT_DYNAMIC && table == nil {
			table, size = p, p.Filesz
		}
	}
	if table == nil || size == 0 {
		return nil, errors.New("no dynamic section")
	}
	width := 4 * int(f.Class)
	data := make([]byte, min(size, uint64(2*width*maxDynamicEntries)))
	if _, err := table.ReadAt(data, 0); err != nil {
		return nil, errDamaged
	}
	word := func(b []byte) uint64 {
		if width == 4 {
			return uint64(f.ByteOrder.Uint32(b))
		}
		return f.ByteOrder.Uint64(b)
	}
	for ; len(data) >= 2*width && word(data) != uint64(elf.DT_NULL); data = data[2*width:] {
		tag := elf.DynTag(word(data))
		d.values[tag] = append(d.values[tag], word(data[width:]))
	}
	if d.stringTable == nil {
		d.stringTable = d.tableAt(elf.DT_STRTAB)
	}
	return d, nil
}

// tableAt returns a reader that starts at the address in a dynamic entry, or nil.
func (d *dynamicSection) tableAt(tag elf.DynTag) io.ReaderAt {
	for _, address := range d.values[tag] {
		for _, p := range d.file.Progs {
			if p.Type == elf.PT_LOAD && address >= p.Vaddr && address-p.Vaddr < p.Filesz {
				return io.NewSectionReader(p, int64(address-p.Vaddr), int64(p.Filesz-(address-p.Vaddr)))
			}
		}
	}
	return nil
}

func (d *dynamicSection) stringsOf(tag elf.DynTag) []string {
	var names []string
	for _, offset := range d.values[tag] {
		names = append(names, d.stringAt(d.stringTable, offset))
	}
	return names
}

func (d *dynamicSection) stringAt(table io.ReaderAt, offset uint64) string {
	if table != nil && offset < maxDynamicStrings && d.bytesRead < maxNameBytes && d.err == nil {
		for size := 256; size <= 64<<10; size *= 16 {
			buffer := make([]byte, size)
			n, _ := table.ReadAt(buffer, int64(offset)) // a short read is judged by the missing NUL
			if text, _, ended := strings.Cut(string(buffer[:n]), "\x00"); ended {
				d.bytesRead += len(text) + 16 // empty names must use up the limit too
				return text
			}
		}
	}
	d.err = errDamaged
	return ""
}
