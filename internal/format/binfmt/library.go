// Package binfmt reads the dynamic section of an ELF file, ld.so.cache, the producer of LLVM bitcode, and the
// kernel pack reference of a split library.
package binfmt

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"strings"
)

// ErrNotELF is returned for a file that lacks the ELF magic number. The loader fails at such a file, and
// tries no other directory.
var ErrNotELF = errors.New("not an ELF file")

// Library is what the loader reads from a shared library or a program.
type Library struct {
	Soname  string
	Needed  []string
	RunPath []string
	// RPath is set if RunPath is a DT_RPATH and not a DT_RUNPATH. A DT_RPATH is searched before
	// LD_LIBRARY_PATH, and for transitive dependencies too.
	RPath bool
	// Machine is the CPU and word size, such as "X86_64/64", or "" if it is not known.
	Machine string
	// Interpreter is the dynamic loader that a program names in PT_INTERP.
	Interpreter string
	// Defines lists the symbol versions that the file defines, and Requires those that it needs. Weak
	// requirements are left out, since they do not keep it from loading.
	Defines  []string
	Requires []SymbolVersion
	// ExecutableStack is set if loading it makes the stack executable. A snapshot does not record that.
	ExecutableStack bool
	// KernelPacks are the paths at which a split library looks for its kernel packs.
	KernelPacks []string
}

// SymbolVersion is a version, such as GLIBCXX_3.4.30, that is required of the library with that DT_NEEDED
// name.
type SymbolVersion struct{ Library, Name string }

// ReadLibrary reads the dynamic section of an ELF file.
func ReadLibrary(r io.ReaderAt) (Library, error) {
	magic := make([]byte, len(elf.ELFMAG))
	if _, err := r.ReadAt(magic, 0); errors.Is(err, io.EOF) || err == nil && string(magic) != elf.ELFMAG {
		return Library{}, ErrNotELF
	}
	f, err := elf.NewFile(r)
	if err != nil {
		return Library{}, fmt.Errorf("not an ELF file: %w", err)
	}
	d, err := openDynamic(f)
	if err != nil {
		return Library{}, err
	}
	lib := Library{Needed: d.stringsOf(elf.DT_NEEDED), Defines: d.definedVersions(), Requires: d.requiredVersions()}
	for _, soname := range d.stringsOf(elf.DT_SONAME) {
		lib.Soname = soname
	}
	lists := d.stringsOf(elf.DT_RUNPATH)
	if lists == nil {
		lists = d.stringsOf(elf.DT_RPATH)
		lib.RPath = lists != nil
	}
	for _, list := range lists {
		lib.RunPath = append(lib.RunPath, strings.Split(list, ":")...)
	}
	if f.Machine != elf.EM_NONE {
		lib.Machine = fmt.Sprintf("%s/%d", strings.TrimPrefix(f.Machine.String(), "EM_"), 32*int(f.Class))
	}
	lib.ExecutableStack = f.Machine == elf.EM_X86_64 && len(f.Progs) > 0 // that is glibc's default there
	for _, p := range f.Progs {
		if p.Type == elf.PT_GNU_STACK {
			lib.ExecutableStack = p.Flags&elf.PF_X != 0
		}
		if p.Type == elf.PT_INTERP {
			lib.Interpreter = d.stringAt(p, 0)
		}
	}
	if section := f.Section(KpackSection); section != nil && section.ReaderAt != nil {
		lib.KernelPacks, _ = KpackSearchPaths(section.Open()) // a damaged reference does not keep the library from loading
	}
	if d.err != nil {
		return Library{}, d.err
	}
	return lib, nil
}
