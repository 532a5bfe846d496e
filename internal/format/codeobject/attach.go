package codeobject

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// BundlePlaceholder is the text that the host compile embeds in place of the offload bundle, so that it need
// not wait for the device compiles.
const BundlePlaceholder = "The bundle is not attached yet."

// AttachBundle returns a host object in which bundle replaces the placeholder, or an earlier bundle.
func AttachBundle(object []byte, bundle Content) (Content, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil || file.Class != elf.ELFCLASS64 {
		return Content{}, errors.New("it is not a 64-bit ELF object")
	}
	index := slices.IndexFunc(file.Sections, func(s *elf.Section) bool { return s.Name == hipSection })
	if index < 0 { // the source has no kernel and no device variable
		return InMemory(object), nil
	}
	var header elf.Header64
	sections := make([]elf.Section64, len(file.Sections))
	if _, err := binary.Decode(object, file.ByteOrder, &header); err != nil {
		return Content{}, err
	}
	if _, err := binary.Decode(object[header.Shoff:], file.ByteOrder, sections); err != nil {
		return Content{}, err
	}
	contents := make([][]byte, len(sections))
	for i, s := range sections {
		if s.Type != uint32(elf.SHT_NOBITS) && s.Type != uint32(elf.SHT_NULL) {
			if s.Off+s.Size > uint64(len(object)) {
				return Content{}, fmt.Errorf("its section %s is cut off", file.Sections[i].Name)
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
		return Content{}, errors.New("its section " + hipSection + " holds something other than the placeholder for the bundle")
	}
	oldSize, parts := sections[index].Size, make([]Content, len(sections))
	sections[index].Size = uint64(bundle.Size) + uint64(len(end))
	for i, s := range sections {
		if s.Type == uint32(elf.SHT_SYMTAB) {
			if contents[i], err = resizeSymbols(contents[i], file.ByteOrder, index, oldSize, sections[index].Size); err != nil {
				return Content{}, err
			}
		}
		parts[i] = InMemory(contents[i])
	}
	parts[index] = Content{io.MultiReader(bundle, bytes.NewReader(end)), int64(sections[index].Size)}
	return layOut(header, sections, parts, file.ByteOrder)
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
func layOut(header elf.Header64, sections []elf.Section64, contents []Content, order binary.ByteOrder) (Content, error) {
	var indexes []int
	for i := 1; i < len(sections); i++ {
		indexes = append(indexes, i)
	}
	slices.SortStableFunc(indexes, func(a, b int) int {
		return cmp.Or(cmp.Compare(sections[a].Off, sections[b].Off), cmp.Compare(contents[a].Size, contents[b].Size))
	})
	size, parts := uint64(header.Ehsize), []io.Reader{nil}
	align := func(alignment uint64) uint64 {
		padding := -size & (max(alignment, 1) - 1)
		size, parts = size+padding, append(parts, bytes.NewReader(make([]byte, padding)))
		return size
	}
	for _, i := range indexes {
		sections[i].Off = align(sections[i].Addralign)
		size, parts = size+uint64(contents[i].Size), append(parts, contents[i])
	}
	header.Shoff = align(8)
	start, headerErr := binary.Append(nil, order, header)
	table, tableErr := binary.Append(nil, order, sections)
	parts[0] = bytes.NewReader(start)
	return Content{io.MultiReader(append(parts, bytes.NewReader(table))...), int64(size) + int64(len(table))}, errors.Join(headerErr, tableErr)
}

// A Patchable is a file that can be changed in place.
type Patchable interface {
	io.ReaderAt
	io.WriterAt
}

// SetSectionFlags changes the flags of each section of this name in a 64-bit ELF object.
func SetSectionFlags(object Patchable, name string, flags elf.SectionFlag) error {
	file, err := elf.NewFile(object)
	if err != nil {
		return err
	}
	var header elf.Header64
	err = binary.Read(io.NewSectionReader(object, 0, int64(binary.Size(header))), file.ByteOrder, &header)
	const flagsOffset = 8
	for i, section := range file.Sections {
		if section.Name == name && err == nil {
			err = binary.Write(io.NewOffsetWriter(object, int64(header.Shoff)+int64(i)*int64(header.Shentsize)+flagsOffset), file.ByteOrder, uint64(flags))
		}
	}
	return err
}

// MarkBundleLarge gives the bundle of an x86-64 object the flag with which gold puts it after all other sections. Code and
// data reach each other with 32 bits, so more than 2 GiB between them would not link. Any other file is left as it is.
func MarkBundleLarge(object Patchable) error {
	const large = 0x10000000 // SHF_X86_64_LARGE
	if file, _ := elf.NewFile(object); file == nil || file.Machine != elf.EM_X86_64 {
		return nil
	}
	return SetSectionFlags(object, hipSection, elf.SHF_ALLOC|large)
}
