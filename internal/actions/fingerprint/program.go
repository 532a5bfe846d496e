package fingerprint

import (
	"debug/elf"
	"os/exec"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/actions/process"
)

// compilerLibraries are the prefixes of the names of the shared libraries that hold a compiler's own code.
var compilerLibraries = []string{"libLLVM", "libclang", "liblld"}

// AddProgram adds a compiler or a linker, and those of its libraries that the loader would find in its environment.
func (s *Set) AddProgram(cmd process.Command) error {
	program, err := exec.LookPath(cmd.Args[0])
	if err != nil {
		return nil // its first use reports that
	}
	s.AddFile(program)
	if !isDynamic(program) {
		return nil
	}
	// With this variable the loader lists the libraries, and does not start the program.
	cmd.Env = append(slices.Clip(cmd.Env), "LD_TRACE_LOADED_OBJECTS=1")
	listing, err := cmd.Output()
	for line := range strings.Lines(listing) {
		_, found, _ := strings.Cut(line, " => ")
		file, _, _ := strings.Cut(found, " (0x")
		isCompiler := slices.ContainsFunc(compilerLibraries, func(prefix string) bool { return strings.HasPrefix(path.Base(file), prefix) })
		// A downloaded program finds its own libraries by $ORIGIN, which spells out where Bazel unpacked it.
		if isCompiler && (path.IsAbs(program) || !strings.Contains("/"+file, "/external/")) {
			s.AddFile(file)
		}
	}
	return err
}

func isDynamic(program string) bool {
	file, err := elf.Open(program)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
}
