package codeobject

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// BundlePlaceholder is the text that the host compile embeds in place of the offload bundle, so that it need
// not wait for the device compiles.
const BundlePlaceholder = "The bundle is not attached yet."

// AttachBundle returns a copy of a host object in which bundle replaces the placeholder, or an earlier bundle.
func AttachBundle(object, bundle []byte) ([]byte, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil || file.Class != elf.ELFCLASS64 {
		return nil, errors.New("it is not a 64-bit ELF object")
	}
	index := slices.IndexFunc(file.Sections, func(s *elf.Section) bool { return s.Name == hipSection })
	if index < 0 { // the source has no kernel and no device variable
		return object, nil
	}
	var header elf.Header64
	sections := make([]elf.Section64, len(file.Sections))
	if _, err := binary.Decode(object, file.ByteOrder, &header); err != nil {
		return nil, err
	}
	if _, err := binary.Decode(object[header.Shoff:], file.ByteOrder, sections); err != nil {
		return nil, err
	}
	contents := make([][]byte, len(sections))
	for i, s := range sections {
		if s.Type != uint32(elf.SHT_NOBITS) && s.Type != uint32(elf.SHT_NULL) {
			if s.Off+s.Size > uint64(len(object)) {
				return nil, fmt.Errorf("its section %s is cut off", file.Sections[i].Name)
			}
			contents[i] = object[s.Off:][:s.Size]
		}
	}

	// Some releases of clang end the bundle with a NUL.
	end, ok := bytes.CutPrefix(contents[index], []byte(BundlePlaceholder))
	if bytes.HasPrefix(contents[index], []byte(bundleMagic)) {
		end, ok = nil, true
	}
	if !ok || len(end) > 1 {
		return nil, errors.New("its section " + hipSection + " holds something other than the placeholder for the bundle")
	}
	contents[index] = slices.Concat(bundle, end)
	oldSize := sections[index].Size
	sections[index].Size = uint64(len(contents[index]))
	for i, s := range sections {
		if s.Type == uint32(elf.SHT_SYMTAB) {
			if contents[i], err = resizeSymbols(contents[i], file.ByteOrder, index, oldSize, sections[index].Size); err != nil {
				return nil, err
			}
		}
	}
	return layOut(header, sections, contents, file.ByteOrder)
}

func resizeSymbols(table []byte, order binary.ByteOrder, section int, oldSize, newSize uint64) ([]byte, error) {
	symbols := make([]elf.Sym64, len(table)/elf.Sym64Size)
	if _, err := binary.Decode(table, order, symbols); err != nil {
		return nil, err
	}
	for i, symbol := range symbols {
		if int(symbol.Shndx) == section && symbol.Size == oldSize {
			symbols[i].Size = newSize
		}
	}
	return binary.Append(nil, order, symbols)
}

// layOut writes an ELF file with the sections in their old order. Like LLVM, it puts each at the next aligned
// offset, so the result equals the object that clang would write.
func layOut(header elf.Header64, sections []elf.Section64, contents [][]byte, order binary.ByteOrder) ([]byte, error) {
	var indexes []int
	for i := 1; i < len(sections); i++ {
		indexes = append(indexes, i)
	}
	slices.SortStableFunc(indexes, func(a, b int) int {
		return cmp.Or(cmp.Compare(sections[a].Off, sections[b].Off), cmp.Compare(len(contents[a]), len(contents[b])))
	})
	out := make([]byte, header.Ehsize)
	align := func(alignment uint64) uint64 {
		out = append(out, make([]byte, -uint64(len(out))&(max(alignment, 1)-1))...)
		return uint64(len(out))
	}
	for _, i := range indexes {
		sections[i].Off = align(sections[i].Addralign)
		out = append(out, contents[i]...)
	}
	header.Shoff = align(8)
	if _, err := binary.Encode(out, order, header); err != nil {
		return nil, err
	}
	return binary.Append(out, order, sections)
}

// SetSectionFlags changes, in place, the flags of each section of this name in a 64-bit ELF object.
func SetSectionFlags(object []byte, name string, flags elf.SectionFlag) error {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return err
	}
	var header elf.Header64
	if _, err := binary.Decode(object, file.ByteOrder, &header); err != nil {
		return err
	}
	const flagsOffset = 8
	for i, section := range file.Sections {
		if section.Name == name {
			file.ByteOrder.PutUint64(object[header.Shoff+uint64(i)*uint64(header.Shentsize)+flagsOffset:], uint64(flags))
		}
	}
	return nil
}
