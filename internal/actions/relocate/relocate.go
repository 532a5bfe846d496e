// Package relocate writes the directory of a rocm_relocatable: a program or a library with the run path that was asked for, the
// project's shared libraries and, for a bundle, ROCm's libraries and the files that they open.
package relocate

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/gfx"
)

// A Job is one rocm_relocatable.
type Job struct {
	Label, Binary, Output string
	RunPath               []string
	// Own maps the names of the project's shared libraries to their files.
	Own map[string]string
	// ROCm maps the toolkit's run-time files, by their names in the layout of /opt/rocm, to the files.
	ROCm     map[string]string
	IsBundle bool
	// UsesSystem lets a bundle take a library from this machine, as a local toolkit does.
	UsesSystem bool
	Targets    []gfx.Target

	h *host.Host
	// chosen maps each name in the output to its file.
	chosen map[string]string
	// direct has the names of the libraries that the project's own files need.
	direct []string
}

// ofEveryMachine matches the libraries of glibc, and the two of GCC that C++ needs.
var ofEveryMachine = regexp.MustCompile(`^(?:ld-linux[^/]*|ld64|lib(?:c|m|mvec|dl|pthread|rt|util|resolv|anl|stdc\+\+|gcc_s))\.so`)

const libDir = "lib"

// Run writes the output.
func (j *Job) Run() (err error) {
	if j.h, err = host.Open(""); err != nil {
		return err
	}
	name := path.Base(j.Binary)
	if _, err := j.h.Library(j.h.Abs(j.Binary)); err != nil {
		return problem.New(fmt.Errorf("%s: %s is no dynamically linked program or shared library: %w", j.Label, j.Binary, err),
			"name a hip_binary, a cc_binary or a cc_shared_library")
	}
	j.chosen = map[string]string{name: j.Binary}
	if j.IsBundle {
		j.chooseToolkitFiles()
	}
	for _, file := range slices.Sorted(maps.Keys(j.chosen)) {
		if err := j.chooseNeeded(file, file == name); err != nil {
			return err
		}
	}
	for _, file := range slices.Sorted(maps.Keys(j.chosen)) {
		if err := j.write(file, file == name); err != nil {
			return fmt.Errorf("%s: cannot write %s: %w", j.Label, file, err)
		}
	}
	if !j.IsBundle {
		return nil
	}
	return errors.Join(j.checkLoading(name), j.checkKernels())
}

func (j *Job) library(file string) (binfmt.Library, bool) {
	if !strings.Contains(path.Base(file), ".so") && file != j.Binary { // a code object is an ELF file too
		return binfmt.Library{}, false
	}
	lib, err := j.h.Lenient().Library(j.h.Abs(file))
	return lib, err == nil
}

// chooseToolkitFiles takes all that the toolkit's libraries may open, but for the GPU targets only. A library's longest name is a copy that nothing opens.
func (j *Job) chooseToolkitFiles() {
	for name, file := range j.ROCm {
		lib, _ := j.library(file)
		isCopy := lib.Soname != "" && strings.HasPrefix(path.Base(name), lib.Soname+".") && j.ROCm[path.Join(path.Dir(name), lib.Soname)] != ""
		if !isCopy && j.isForTargets(name) && !strings.HasPrefix(name, "amdgcn/") {
			j.chosen[name] = file
		}
	}
}

// chooseNeeded adds what the file with a name in the output needs, and so on.
func (j *Job) chooseNeeded(name string, isOwn bool) error {
	lib, _ := j.library(j.chosen[name])
	for _, needed := range lib.Needed {
		needed = path.Base(needed)
		if isOwn {
			j.direct = append(j.direct, needed)
		}
		isChosen := slices.ContainsFunc(slices.Collect(maps.Keys(j.chosen)), func(other string) bool { return path.Base(other) == needed })
		file := j.ownLibrary(needed)
		switch {
		case isChosen || ofEveryMachine.MatchString(needed) || file == "" && !j.IsBundle:
			continue
		case file == "" && j.UsesSystem:
			image := loader.New(j.h).Load(j.h.Real(j.h.Abs(j.chosen[name])))
			file = image.Find(image.Objects[0], needed)
		}
		if file == "" {
			return problem.New(fmt.Errorf("%s: %s needs %s, which is neither in the toolkit nor among the dependencies", j.Label, name, needed),
				"make it a dependency through a cc_import, or add its package to the lock")
		}
		j.chosen[path.Join(libDir, needed)] = file
		if err := j.chooseNeeded(path.Join(libDir, needed), j.ownLibrary(needed) != ""); err != nil {
			return err
		}
	}
	return nil
}

// ownLibrary returns the project's library with that name or soname, or "".
func (j *Job) ownLibrary(name string) string {
	if j.Own[name] != "" {
		return j.Own[name]
	}
	for _, other := range slices.Sorted(maps.Keys(j.Own)) {
		if lib, _ := j.library(j.Own[other]); lib.Soname == name {
			return j.Own[other]
		}
	}
	return ""
}

// runPathOf returns the run path that a file gets, and whether that differs from its own.
func (j *Job) runPathOf(name string, isBinary bool) ([]string, bool) {
	lib, isLibrary := j.library(j.chosen[name])
	toTop := "$ORIGIN" + strings.Repeat("/..", strings.Count(name, "/"))
	toLib := "$ORIGIN" + strings.Repeat("/..", max(strings.Count(name, "/")-1, 0))
	var dirs []string
	switch {
	case !isLibrary:
		return nil, false
	case isBinary && len(j.chosen) == 1:
		return j.RunPath, true
	case isBinary:
		dirs = append([]string{"$ORIGIN/" + libDir}, j.RunPath...)
	case j.ownLibrary(path.Base(name)) != "":
		dirs = []string{"$ORIGIN"}
		for _, dir := range j.RunPath {
			dirs = append(dirs, strings.NewReplacer("$ORIGIN", toTop, "${ORIGIN}", toTop).Replace(dir))
		}
	case lib.RunPath == nil && !slices.ContainsFunc(lib.Needed, func(needed string) bool { return strings.Contains(needed, "/") }):
		return nil, false // it inherits the binary's DT_RPATH
	default:
		dirs = slices.DeleteFunc(slices.Clone(lib.RunPath), func(dir string) bool {
			inside := path.Join(loader.ExpandTokens(dir, path.Dir(name))[0])
			return !strings.Contains(dir, "ORIGIN") || !strings.HasPrefix(inside+"/", libDir+"/")
		})
		dirs = append(dirs, toLib)
	}
	var distinct []string
	for _, dir := range dirs {
		if !slices.Contains(distinct, dir) {
			distinct = append(distinct, dir)
		}
	}
	return distinct, true
}

func (j *Job) write(name string, isBinary bool) error {
	from, err := os.Open(j.chosen[name])
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	if err := os.MkdirAll(path.Dir(path.Join(j.Output, name)), 0o777); err != nil {
		return err
	}
	to, err := os.OpenFile(path.Join(j.Output, name), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	size, err := io.Copy(to, from)
	if dirs, changes := j.runPathOf(name, isBinary); err == nil && changes {
		// A DT_RPATH serves indirect dependencies too, and LD_LIBRARY_PATH cannot put another ROCm's library in among a bundle's.
		tag := elf.DT_RUNPATH
		if j.IsBundle {
			tag = elf.DT_RPATH
		}
		err = binfmt.SetRunPath(to, size, dirs, tag)
	}
	return errors.Join(err, to.Close())
}

// checkLoading asks the loader's model whether the written bundle loads, and takes nothing from this machine.
func (j *Job) checkLoading(name string) error {
	output := j.h.Real(j.h.Abs(j.Output))
	image := loader.New(j.h).Load(path.Join(output, name))
	var faults []string
	for _, f := range image.Failures {
		if !ofEveryMachine.MatchString(path.Base(f.Name)) {
			faults = append(faults, strings.TrimSpace(fmt.Sprint(path.Base(f.By.Path), " needs ", f.Name, " ", strings.Join(f.Versions, ", "))))
		}
	}
	for _, o := range image.Objects[1:] {
		if !strings.HasPrefix(o.Path, output+"/") && !ofEveryMachine.MatchString(path.Base(o.Path)) {
			faults = append(faults, path.Base(o.NeededBy.Path)+" would load "+o.Path)
		}
	}
	if faults == nil {
		return nil
	}
	return problem.New(fmt.Errorf("%s would not load on a machine without ROCm", j.Label), "take all of its libraries from one release of ROCm", faults...)
}
