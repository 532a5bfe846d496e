package pch

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/internal/actions/prelude"
	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/format/binfmt"
)

// A Compiler runs cc1 jobs of one set of options, on an empty source or on one that is given as text. Each function
// replaces the job's action by these options, and returns what cc1 wrote and the files that it read.
type Compiler struct {
	// Pass is the pass to precompile for, and Host the host pass with the same options.
	Pass, Host func(source string, options ...string) (Output, error)
	// Complete runs all jobs of Pass on an empty source, with these further options, and returns their result.
	Complete func(options ...string) ([]byte, error)
	Command  Command
}

// Output is the result of a Compiler's run. Content is nil if cc1 refused the source.
type Output struct {
	Content []byte
	Read    []string
}

// An UnsafeError says why some headers are not precompiled. It is a property of the headers and the options, so
// unlike any other error it may be remembered.
type UnsafeError struct{ Reason error }

func (e UnsafeError) Error() string {
	return "the headers are read as text, because " + e.Reason.Error()
}

// alwaysEmitted are the definitions that the headers may put into every compile. Vouches knows when their order shows.
// A prefix ends in "_".
var alwaysEmitted = []string{
	"__cxa_pure_virtual", "__cxa_deleted_virtual", "__assert_fail", "__assertfail", "__hip_cuid_", "__oclc_", "__cxx_global_var_init", "_ZStL8__ioinit",
	"_GLOBAL__sub_I_",
}

// Make precompiles what the command includes by force, followed by the leading includes of a project's header.
func Make(c Compiler, header string, leading []string, output string) (Manifest, error) {
	isOthers := func(name string) bool {
		return name != "__clang_hip_runtime_wrapper.h" && name != prelude.RuntimeHeader
	}
	if !c.Command.isAllowed || slices.ContainsFunc(c.Command.Includes, isOthers) {
		return Manifest{}, UnsafeError{errors.New("of an option")}
	}
	var includes []string
	for _, name := range leading {
		includes = append(includes, "-include", name)
	}
	m := Manifest{File: output, Command: c.Command, Header: header, Leading: leading, WorkingDir: workingDir()}
	made, err := c.Pass("", slices.Concat(includes, []string{"-emit-pch", "-fno-pch-timestamp"})...)
	if err != nil {
		return Manifest{}, err
	}
	if made.Content == nil || len(made.Read) == 0 {
		return Manifest{}, errRefused
	}
	m.Read = made.Read
	if err := m.survey(c, includes); err != nil {
		return Manifest{}, err
	}
	if err := os.WriteFile(output, made.Content, 0o666); err != nil {
		return Manifest{}, err
	}
	if err := m.checkAlwaysEmitted(c); err != nil || !c.Command.isDevice {
		return m, err
	}
	return m, m.checkAlwaysEmittedAreDropped(c)
}

var errRefused = UnsafeError{errors.New("they do not compile by themselves")}

// survey checks the headers for state that a precompiled header would lose, and fills in what later compiles must check.
func (m *Manifest) survey(c Compiler, includes []string) error {
	text, err := readHeaders(m.Read, slices.Concat(c.Command.Includes, m.Leading))
	if err != nil {
		return err
	}
	m.Lookups = text.lookups
	if err := m.checkOrigins(text); err != nil {
		return UnsafeError{err}
	}
	preprocessed, err := c.Pass(pushedMacroProbe(text.pushedMacros), append(slices.Clip(includes), "-E", "-w")...)
	if err != nil {
		return err
	}
	if err := errors.Join(checkPragmas(string(preprocessed.Content)), checkLambdas(string(preprocessed.Content))); err != nil {
		return UnsafeError{err}
	}
	m.OpenMacros = openMacros(string(preprocessed.Content))
	// The host pass emits every function that is for both sides. The device pass of clang 24 would stop at their errors.
	all, err := c.Host("", slices.Concat(includes, []string{"-emit-llvm", "-disable-llvm-passes", "-femit-all-decls", "-w"})...)
	if err != nil {
		return err
	}
	if preprocessed.Content == nil || all.Content == nil {
		return errRefused
	}
	module := parseModule(string(all.Content))
	m.Suspects = module.suspects(c.Command.isDevice)
	if err := module.checkDeviceVariables(); err != nil {
		return UnsafeError{err}
	}
	return nil
}

// checkOrigins returns an error if a header comes, or could come, from the project.
func (m *Manifest) checkOrigins(text headerText) error {
	for _, header := range m.Read {
		isTrusted := slices.ContainsFunc(m.Command.TrustedDirs, func(dir string) bool { return strings.HasPrefix(header, strings.TrimSuffix(dir, "/")+"/") })
		if !isTrusted {
			return fmt.Errorf("%s is the project's", header)
		}
	}
	if text.dependsOnSource {
		return errors.New("they use the name of the source")
	}
	if i := slices.IndexFunc(m.Command.otherDirs, m.Lookups.foundIn); i >= 0 {
		return fmt.Errorf("they may include a file in %s", m.Command.otherDirs[i].Value)
	}
	return nil
}

func (m *Manifest) checkAlwaysEmitted(c Compiler) error {
	empty, err := c.Pass("", "-include-pch", m.File, "-emit-llvm-bc", "-disable-llvm-passes", "-w")
	if err != nil {
		return err
	}
	symbols, err := binfmt.BitcodeSymbols(empty.Content)
	if err != nil {
		return UnsafeError{err}
	}
	for _, symbol := range symbols {
		// What the device libraries add is internal, and comes after the front end's work.
		isFrontEnds := !symbol.IsUndefined && (symbol.IsGlobal || strings.HasPrefix(symbol.Name, "_Z") || strings.HasPrefix(symbol.Name, "__cxx_"))
		isKnown := slices.ContainsFunc(alwaysEmitted, func(name string) bool {
			return symbol.Name == name || strings.HasSuffix(name, "_") && strings.HasPrefix(symbol.Name, name)
		})
		if isFrontEnds && !isKnown && !strings.HasPrefix(symbol.Name, "llvm.") {
			return UnsafeError{fmt.Errorf("they define %s", symbol.Name)}
		}
	}
	return nil
}

// checkAlwaysEmittedAreDropped returns an error if a code object has those functions although nothing uses them.
// Clang reads them back from a precompiled header in the order of their names, which would then show. Unoptimised
// code keeps them, and so does the device link of clang 23.
func (m *Manifest) checkAlwaysEmittedAreDropped(c Compiler) error {
	code, err := c.Complete("-include-pch", m.File, "-w")
	if err != nil {
		return err
	}
	file, err := elf.NewFile(bytes.NewReader(code))
	if err != nil {
		return UnsafeError{err}
	}
	symbols, _ := file.Symbols() // an object may have no symbol table
	if i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) == elf.STT_FUNC }); i >= 0 {
		return UnsafeError{fmt.Errorf("every code object keeps their function %s", symbols[i].Name)}
	}
	return nil
}

// workingDir returns the path that clang takes for its working directory, and so writes into a precompiled header.
func workingDir() string {
	if isWorkingDir(process.WorkingDir) {
		return process.WorkingDir
	}
	dir, _ := filepath.Abs(".") // if this fails, no compile finds that the header fits
	resolved, _ := filepath.EvalSymlinks(dir)
	return path.Clean(resolved)
}
