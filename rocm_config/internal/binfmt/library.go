// Package binfmt reads the few facts that are needed from shared libraries and LLVM bitcode.
package binfmt

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxDynamicStrings is far above the symbol names of the largest ROCm library.
const maxDynamicStrings = 32 << 20

// Library is what the loader reads from a shared library.
type Library struct {
	Soname  string
	Needed  []string
	RunPath []string
}

// ReadLibrary reads the dynamic section of an ELF file.
func ReadLibrary(r io.ReaderAt) (Library, error) {
	f, err := elf.NewFile(r)
	if err != nil {
		return Library{}, fmt.Errorf("not an ELF file: %w", err)
	}
	section := f.SectionByType(elf.SHT_DYNAMIC)
	if section == nil || int(section.Link) >= len(f.Sections) || section.Size > maxDynamicStrings {
		return Library{}, errors.New("no dynamic section")
	}
	// File.DynString would load the whole string table, megabytes of symbol names, for each tag.
	names := f.Sections[section.Link]
	var lib Library
	for _, tag := range []elf.DynTag{elf.DT_SONAME, elf.DT_NEEDED, elf.DT_RUNPATH, elf.DT_RPATH} {
		offsets, err := f.DynValue(tag)
		if err != nil {
			return Library{}, err
		}
		for _, offset := range offsets {
			text, err := stringAt(names, offset)
			if err != nil {
				return Library{}, err
			}
			switch tag {
			case elf.DT_SONAME:
				lib.Soname = text
			case elf.DT_NEEDED:
				lib.Needed = append(lib.Needed, text)
			default:
				lib.RunPath = append(lib.RunPath, strings.Split(text, ":")...)
			}
		}
	}
	return lib, nil
}

func stringAt(table *elf.Section, offset uint64) (string, error) {
	if table.ReaderAt != nil && offset < min(table.Size, maxDynamicStrings) {
		for size := 256; size <= 64<<10; size *= 16 {
			buffer := make([]byte, size)
			n, _ := table.ReadAt(buffer, int64(offset)) // a short read is judged by the missing NUL
			if text, _, ended := strings.Cut(string(buffer[:n]), "\x00"); ended {
				return text, nil
			}
		}
	}
	return "", errors.New("damaged dynamic section")
}
