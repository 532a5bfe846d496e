package codeobject

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
)

// An Object is a linked code object. Its addresses count from wherever it is loaded.
type Object struct {
	Segments    []Segment
	Relocations []Relocation
	// Symbols are the dynamic symbols, which are all that the HIP runtime can look up.
	Symbols map[string]Symbol
	Kernels map[string]*Kernel
}

// A Segment is a part of the object that is loaded into device memory.
type Segment struct {
	Address  uint64
	Data     []byte
	Writable bool
}

// A Relocation stores the loaded address of Target in the eight bytes at Address.
type Relocation struct{ Address, Target uint64 }

// A Symbol is the place of a variable or a kernel descriptor.
type Symbol struct{ Address, Size uint64 }

const (
	flagsOffset = 48   // of e_flags in the ELF header, whose low byte names the processor
	machGfx90a  = 0x3f // EF_AMDGPU_MACH_AMDGCN_GFX90A

	relocationAbsolute64 = 3  // R_AMDGPU_ABS64
	relocationRelative64 = 13 // R_AMDGPU_RELATIVE64
)

func readObject(r io.ReaderAt) (*Object, error) {
	file, err := elf.NewFile(r)
	if err != nil {
		return nil, fmt.Errorf("reading the code object: %w", err)
	}
	if file.Machine != elf.EM_AMDGPU || file.Type != elf.ET_DYN {
		return nil, fmt.Errorf("it is an %v file for %v, not a linked code object", file.Type, file.Machine)
	}
	var mach [1]byte
	if _, err := r.ReadAt(mach[:], flagsOffset); err != nil {
		return nil, err
	}
	if mach[0] != machGfx90a {
		return nil, fmt.Errorf("it has no code for %s, the only target that is simulated; its ELF header names processor %#x", Processor, mach[0])
	}
	object := &Object{}
	if object.Segments, err = readSegments(file); err != nil {
		return nil, fmt.Errorf("reading the code object's segments: %w", err)
	}
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return nil, fmt.Errorf("reading the code object's symbols: %w", err)
	}
	object.Symbols = make(map[string]Symbol)
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF {
			object.Symbols[symbol.Name] = Symbol{symbol.Value, symbol.Size}
		}
	}
	if object.Relocations, err = readRelocations(file, symbols); err != nil {
		return nil, err
	}
	if object.Kernels, err = readKernels(file); err != nil {
		return nil, fmt.Errorf("reading the code object's metadata: %w", err)
	}
	return object, nil
}

func readSegments(file *elf.File) ([]Segment, error) {
	var segments []Segment
	for _, program := range file.Progs {
		if program.Type != elf.PT_LOAD {
			continue
		}
		data := make([]byte, max(program.Memsz, program.Filesz))
		if _, err := io.ReadFull(program.Open(), data[:program.Filesz]); err != nil {
			return nil, err
		}
		segments = append(segments, Segment{program.Vaddr, data, program.Flags&elf.PF_W != 0})
	}
	return segments, nil
}

func readRelocations(file *elf.File, symbols []elf.Symbol) ([]Relocation, error) {
	section := file.Section(".rela.dyn")
	if section == nil {
		return nil, nil
	}
	entries := make([]elf.Rela64, section.Size/uint64(binary.Size(elf.Rela64{})))
	if err := binary.Read(section.Open(), binary.LittleEndian, entries); err != nil {
		return nil, fmt.Errorf("reading the code object's relocations: %w", err)
	}
	var relocations []Relocation
	for _, entry := range entries {
		target := uint64(entry.Addend)
		// DynamicSymbols leaves out the null symbol, whose index is 0.
		switch kind, index := elf.R_TYPE64(entry.Info), int(elf.R_SYM64(entry.Info))-1; {
		case kind == relocationRelative64:
		case kind != relocationAbsolute64 || index < 0 || index >= len(symbols):
			return nil, fmt.Errorf("the code object has a relocation of type %d, which is not simulated", kind)
		case symbols[index].Section == elf.SHN_UNDEF:
			return nil, fmt.Errorf("the code object uses %s and does not define it", symbols[index].Name)
		default:
			target += symbols[index].Value
		}
		relocations = append(relocations, Relocation{entry.Off, target})
	}
	return relocations, nil
}
