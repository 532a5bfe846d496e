package fingerprint

import (
	"debug/elf"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// compilerLibraries are the prefixes of the names of the shared libraries that hold a compiler's own code.
var compilerLibraries = [...]string{"libLLVM", "libclang", "liblld"}

// AddProgram adds a compiler or a linker, and those of its libraries that the loader would find in this environment.
func (s *Set) AddProgram(name string) {
	program, err := exec.LookPath(name)
	if err != nil {
		return
	}
	s.AddFile(program)
	if !isDynamic(program) {
		return
	}
	// With this variable the loader lists the libraries, and does not start the program.
	cmd := exec.Command(program)
	cmd.Env = append(os.Environ(), "LD_TRACE_LOADED_OBJECTS=1")
	listing, _ := cmd.Output() // a program that cannot load fails its first compile, with the loader's message
	for line := range strings.Lines(string(listing)) {
		_, found, _ := strings.Cut(line, " => ")
		file, _, _ := strings.Cut(found, " (0x")
		isCompiler := slices.ContainsFunc(compilerLibraries[:], func(prefix string) bool { return strings.HasPrefix(path.Base(file), prefix) })
		// A pinned program finds its own libraries by $ORIGIN, which spells out where Bazel unpacked it.
		if isCompiler && (path.IsAbs(program) || !strings.Contains("/"+file, "/external/")) {
			s.AddFile(file)
		}
	}
}

func isDynamic(program string) bool {
	file, err := elf.Open(program)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
}
