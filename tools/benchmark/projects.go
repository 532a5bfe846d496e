package main

import (
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/tools/internal/offline"
)

// A library is HIP sources that both sides build into a static archive. The names are without their extension.
type library struct {
	name    string
	sources []string
	targets []string
}

// A project is one side's way of building the libraries.
type project struct {
	name, dir string
	clean     func() error
	// hasServer is set for Bazel, whose first builds are slower than later ones.
	hasServer bool
	// build is timed. Its output is a digest of the device code in the library's objects.
	build func(l library, targets []string) (sample, error)
}

// bazelProject adds some attributes to each hip_library. The projects of one workspace share its server, one after the other.
func bazelProject(w workspace, name, attributes string, libraries []library) project {
	text := []byte("load('@rules_rocm//bzl:defs.bzl', 'hip_library')\n")
	for _, l := range libraries {
		text = fmt.Appendf(text, "hip_library(name = '%s', srcs = ['common.h', '%s.hip'], linkstatic = True, %s)\n", l.name, strings.Join(l.sources, ".hip', '"), attributes)
	}
	return project{
		name: name, dir: w.dir, hasServer: true,
		clean: func() error {
			_, err := w.run("clean")
			return errors.Join(err, offline.WriteFile(filepath.Join(w.dir, "BUILD"), string(text)))
		},
		build: func(l library, targets []string) (sample, error) {
			s, err := w.run("build", "//:"+l.name, "-c", "opt", "--jobs=2", "--cxxopt=-std=c++17", "--@rules_rocm//bzl:targets="+strings.Join(targets, ","))
			if err == nil {
				s.output, err = deviceCode(l, filepath.Join(w.dir, "bazel-bin/_hip", l.name, "%[1]s.hip/%[1]s.o"))
			}
			return s, err
		},
	}
}

// cmakeProject compiles with the flags that the rules use. Configuring is not timed.
func cmakeProject(dir, clang string, flags []string, libraries []library, settings ...string) (project, error) {
	text := []byte("cmake_minimum_required(VERSION 3.21)\nproject(kernels HIP)\n")
	for _, l := range libraries {
		text = fmt.Appendf(text, "add_library(%s STATIC %s.hip)\n", l.name, strings.Join(l.sources, ".hip "))
		for _, source := range l.sources { // the ID is in the code object, and clang would derive another
			id := toolkit.CUIDFlag(fmt.Sprintf("%s.hip in //:%s", source, l.name))
			text = fmt.Appendf(text, "set_source_files_properties(%s.hip PROPERTIES COMPILE_OPTIONS %s)\n", source, id)
		}
	}
	run := func(args ...string) (sample, error) {
		return program{args: args, dir: dir, env: []string{"CCACHE_DIR=" + dir + "/cache"}}.run()
	}
	configured := ""
	return project{
		name: "CMake and Ninja", dir: dir,
		clean: func() error {
			if configured == "" {
				return nil
			}
			_, err := run("ninja", "-C", "build", "clean")
			return err
		},
		build: func(l library, targets []string) (sample, error) {
			if list := strings.Join(targets, ";"); list != configured {
				if _, err := run(append([]string{
					"cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_HIP_COMPILER=" + clang, "-DCMAKE_HIP_ARCHITECTURES=" + list,
					"-DCMAKE_HIP_FLAGS=-O3 -DNDEBUG -std=c++17 -fPIC " + strings.Join(flags, " "),
				}, settings...)...); err != nil {
					return sample{}, err
				}
				configured = list
			}
			s, err := run("ninja", "-C", "build", "-j2", l.name)
			if err == nil {
				s.output, err = deviceCode(l, filepath.Join(dir, "build/CMakeFiles", l.name+".dir", "%s.hip.o"))
			}
			return s, err
		},
	}, os.WriteFile(filepath.Join(dir, "CMakeLists.txt"), text, 0o666)
}

// deviceCode returns a digest of the bundle in each object. The format turns a source's name into its object's path.
func deviceCode(l library, format string) (string, error) {
	var digests strings.Builder
	for _, source := range l.sources {
		object, err := elf.Open(fmt.Sprintf(format, source))
		if err != nil {
			return "", err
		}
		var bundle []byte
		if section := object.Section(".hip_fatbin"); section != nil {
			bundle, err = section.Data()
		}
		if err := errors.Join(err, object.Close()); err != nil || len(bundle) == 0 {
			return "", errors.Join(err, fmt.Errorf("the object of %s has no device code", source))
		}
		fmt.Fprintf(&digests, "%s %x\n", source, sha256.Sum256(bundle))
	}
	return digests.String(), nil
}
