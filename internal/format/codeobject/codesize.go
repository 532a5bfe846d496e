package codeobject

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
)

// maxSymbolTable bounds the memory for the symbols of one code object, and for their names.
const maxSymbolTable = 256 << 20

// functionSizes returns the bytes of code of each function that a code object exports. Those of a damaged table are missing.
func functionSizes(code *io.SectionReader, header elf.Header64) map[string]int {
	var sections []section
	symbols := -1
	_ = eachSection(code, header, func(sec section) error {
		if kind := elf.SectionType(sec.Type); kind == elf.SHT_DYNSYM || kind == elf.SHT_SYMTAB && symbols < 0 {
			symbols = len(sections)
		}
		sections = append(sections, sec)
		return nil
	})
	if symbols < 0 || int(sections[symbols].Link) >= len(sections) {
		return nil
	}
	read := func(sec section) []byte {
		content, err := sec.open(code)
		if err != nil {
			return nil
		}
		data, _ := readAll(content, maxSymbolTable, "the symbols")
		return data
	}
	table, names, sizes := read(sections[symbols]), read(sections[sections[symbols].Link]), map[string]int{}
	for budget := 2 * len(names); len(table) >= elf.Sym64Size && budget > 0; table = table[elf.Sym64Size:] {
		var symbol elf.Sym64
		if _, err := binary.Decode(table, binary.LittleEndian, &symbol); err == nil && elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && int(symbol.Name) < len(names) {
			name, _, _ := bytes.Cut(names[symbol.Name:], []byte{0})
			sizes[string(name)] = int(min(symbol.Size, uint64(code.Size())))
			budget -= len(name) // so that a damaged file cannot have one long name read for each symbol
		}
	}
	return sizes
}
