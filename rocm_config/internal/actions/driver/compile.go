package driver

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"rules_rocm/rocm_config/internal/actions/hostcc"
	"rules_rocm/rocm_config/internal/actions/pch"
)

// compile runs a compile step. It waits for clang, and then checks the headers that clang read.
func (st step) compile(s *Settings, getenv Getenv) (int, error) {
	host, err := readJSON[hostcc.Options](st.hostOptions)
	if err != nil {
		return 1, err
	}
	units, err := st.splitBySource()
	if err != nil {
		return 1, err
	}
	var read []string
	for _, unit := range units {
		files, status, err := unit.compileSource(s, host, getenv)
		if status != 0 || err != nil {
			return status, err
		}
		read = append(read, files...)
	}
	if st.isDryRun() {
		return 0, nil
	}
	if _, err := os.Stat(st.gcovNotes); st.gcovNotes != "" && err != nil { // Bazel expects the file even where clang cannot instrument
		if err := os.WriteFile(st.gcovNotes, nil, 0o666); err != nil {
			return 1, err
		}
	}
	if st.declaredHeaders == "" {
		return 0, nil
	}
	return 0, st.checkHeaders(s, read)
}

// compileSource compiles one source with the shortcuts that are safe for it, and returns the files that were read.
func (st step) compileSource(s *Settings, host hostcc.Options, getenv Getenv) (read []string, status int, err error) {
	base, err := st.planPass(s, host, getenv)
	if err != nil {
		return nil, 1, err
	}
	precompiled, err := st.usablePrecompiledHeader(parseArguments(base.Args))
	if err != nil {
		return nil, 1, err
	}
	if base = st.withSourceFlags(s, base); st.isStaged {
		if _, canStage, _ := st.queryCodegenJobs(s, host, getenv); canStage {
			base.Args = append(base.Args, unoptimizedBitcodeFlags[:]...)
		}
	}
	if dryRun, err := st.printCommand(s, st.withHeaders(base, precompiled), getenv); dryRun {
		return nil, 0, err
	}

	// Clang 15 loses attributes in a chained precompiled header, and then rejects valid code. So after an
	// error the compile is repeated with the base header only, and then with none.
	for ; len(precompiled.Files) > 0; precompiled.Files = precompiled.Files[1:] {
		cmd := st.withHeaders(base, precompiled)
		if succeeded, err := tryPrecompiled(cmd, st.args.last("-o")); succeeded || err != nil {
			read, readErr := readDependencies(cmd, precompiled)
			return read, 0, errors.Join(err, readErr)
		}
	}
	plain := st.withHeaders(base, pch.Manifest{})
	if status, err := st.runCompiler(plain); status != 0 || err != nil {
		return nil, status, err
	}
	read, err = readDependencies(plain, pch.Manifest{})
	return read, 0, err
}

// runCompiler first compiles with the C++ toolchain's -std, since libraries choose their types by it. Bazel's
// default toolchains pass one older than C++17, which ROCm's libraries need, so C++17 is the second try.
func (st step) runCompiler(cmd Command) (int, error) {
	dialect := parseArguments(cmd.Args).lastDialect()
	raised, isOld := raiseToCXX17(dialect)
	if !isOld {
		return cmd.runChild(os.Stderr)
	}
	var diagnostics bytes.Buffer
	if status, err := cmd.runChild(&diagnostics); status != 1 || err != nil {
		_, _ = diagnostics.WriteTo(os.Stderr)
		return status, err
	}
	cmd.Args = append(slices.Clip(cmd.Args), raised)
	status, err := cmd.runChild(os.Stderr)
	if status == 0 && err == nil {
		fmt.Fprintf(os.Stderr, "warning: %s does not compile with -std=%s, as the C++ around it does, so it is compiled with %s\n"+
			"  fix: add --cxxopt=%[3]s, so that both agree on types such as absl::string_view\n", st.unit, dialect, raised)
	}
	return status, err
}

// The extensions of the files in a directory of generated sources. bzl/private/hip/attributes.bzl has the same.
var (
	hipExtensions = [...]string{".hip", ".cu", ".cc", ".cpp", ".cxx", ".c++", ".C"}
	cExtensions   = [...]string{".c", ".s", ".S", ".asm"}
)

// splitBySource returns one step for each source. A step's source may be a directory of generated sources, and
// its output is then a directory too.
func (st step) splitBySource() ([]step, error) {
	sources, output := st.args.operands(), st.args.last("-o")
	if len(sources) != 1 {
		return []step{st}, nil
	}
	if info, err := os.Stat(sources[0]); err != nil || !info.IsDir() {
		return []step{st}, nil
	}
	shared := slices.DeleteFunc(slices.Clone(st.args), func(a argument) bool { return a.isOperand() || a[0] == "-o" })
	var units []step
	err := fs.WalkDir(os.DirFS(sources[0]), ".", func(name string, entry fs.DirEntry, err error) error {
		switch source := path.Join(sources[0], name); {
		case err != nil || entry.IsDir():
			return err
		case slices.Contains(cExtensions[:], path.Ext(name)):
			return fmt.Errorf("%s is no HIP source, and a directory in srcs holds only those and headers\n  fix: generate it into the srcs of a cc_library", source)
		case slices.Contains(hipExtensions[:], path.Ext(name)):
			unit, file := st, path.Join(output, name+path.Ext(output))
			unit.unit, unit.args = name+" of "+st.unit, slices.Concat(shared, arguments{{source}, {"-o", file}})
			units = append(units, unit)
			return os.MkdirAll(filepath.Dir(file), 0o777)
		}
		return nil
	})
	return units, errors.Join(err, os.MkdirAll(output, 0o777))
}

// planJoin links the objects of a directory's sources into one. The directory may be empty, and the
// linker needs an input, so an empty assembly source is added.
func (st step) planJoin(s *Settings) (Command, error) {
	host, err := readJSON[hostcc.Options](st.hostOptions)
	line := slices.Concat([]string{s.Clang, "-no-canonical-prefixes", "-fuse-ld=lld", "-r", "-nostdlib"}, host.Target, st.args.words())
	return Command{Args: append(line, "-Wa,--noexecstack", "-x", "assembler", os.DevNull)}, err
}
