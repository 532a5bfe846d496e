package codeobject

import (
	"bufio"
	"debug/elf"
	"fmt"
	"io"
)

const (
	sectionHeaderSize = 64
	maxSections       = 1 << 20
	// Objects built with -ffunction-sections name a section after each symbol.
	maxSectionNames = 48 << 20
)

// A section is an ELF section header and its name. A very long name is truncated.
type section struct {
	name []byte
	elf.Section64
}

func (sec section) open(file *io.SectionReader) (*io.SectionReader, error) {
	return subrange(file, sec.Off, sec.Size, fmt.Sprintf("section %q", sec.name))
}

// eachSection calls visit with every section of a 64-bit little-endian file.
//
// elf.NewFile is not used because it is not meant for untrusted input: it
// copies every name and unpacks a compressed name table, with no bound on either.
func eachSection(file *io.SectionReader, header elf.Header64, visit func(section) error) error {
	const what = "the section table"
	if header.Shentsize != sectionHeaderSize {
		return fmt.Errorf("section headers of %d bytes: the file is damaged", header.Shentsize)
	}
	// Values too large for the ELF header are kept in section 0.
	first, err := decodeAt[elf.Section64](file, header.Shoff, what)
	if err != nil {
		return err
	}
	count, namesIndex := uint64(header.Shnum), uint64(header.Shstrndx)
	if count == 0 {
		count = first.Size
	}
	if namesIndex == uint64(elf.SHN_XINDEX) {
		namesIndex = uint64(first.Link)
	}
	if count > maxSections || namesIndex == 0 || namesIndex >= count {
		return fmt.Errorf("%d sections with their names in section %d: the file is damaged", count, namesIndex)
	}
	table, err := subrange(file, header.Shoff, count*sectionHeaderSize, what)
	if err != nil {
		return err
	}
	names, err := readSectionNames(file, table, namesIndex)
	if err != nil {
		return err
	}
	headers := bufio.NewReaderSize(table, int(min(table.Size(), 64<<10)))
	for range count {
		h, err := decode[elf.Section64](headers, what)
		if err != nil {
			return err
		}
		if uint64(h.Name) >= uint64(len(names)) {
			return fmt.Errorf("a section's name lies outside the name table: %w", errTruncated)
		}
		name := names[h.Name:]
		name = cString(name[:min(len(name), len(bundleMagic)+maxIDLength)])
		if err := visit(section{name, h}); err != nil {
			return err
		}
	}
	return nil
}

func readSectionNames(file, table *io.SectionReader, index uint64) ([]byte, error) {
	const what = "the table of section names"
	h, err := decodeAt[elf.Section64](table, index*sectionHeaderSize, what)
	if err != nil {
		return nil, err
	}
	if elf.SectionType(h.Type) != elf.SHT_STRTAB {
		return nil, fmt.Errorf("%s is not a string table: the file is damaged", what)
	}
	data, err := subrange(file, h.Off, h.Size, what)
	if err != nil {
		return nil, err
	}
	return readAll(data, maxSectionNames, what)
}
