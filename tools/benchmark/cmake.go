package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"rules_rocm/tools/internal/offline"
)

var (
	fourTargets = []string{"gfx900", "gfx906", "gfx908", "gfx90a"}
	fiveTargets = append([]string{"gfx1030"}, fourTargets...)
)

// besideCMake builds the same sources with the rules and with CMake and Ninja, on the ROCm in /usr.
func besideCMake(b *bench) error {
	return b.withBazel(7, func(bazel *offline.Bazel) error {
		many, files := smallKernels()
		one, heavy := library{"one", []string{"one"}, fourTargets}, library{"heavy", []string{"heavy"}, fourTargets}
		files["one.hip"], files["heavy.hip"] = smallKernel(0, 2), heavyKernels(1)
		libraries := []library{many, one, heavy}
		w, err := b.newWorkspace(bazel, "kernels", "ROCM_PATH=/usr")
		if err := errors.Join(err, writeFiles(w.dir, files), writeFiles(b.path("cmake"), files)); err != nil {
			return err
		}
		withHeader := bazelProject(w, "precompiled_header", "precompiled_header = 'common.h'", libraries)
		plain := bazelProject(w, "no attribute", "", libraries)
		clang, flags, err := clangOf(w)
		if err != nil {
			return err
		}
		peer, err := cmakeProject(b.path("cmake"), clang, flags, libraries)
		if err != nil {
			return err
		}
		for _, work := range []struct {
			title    string
			ours     []project
			scenario scenario
		}{
			{"Clean, 24 sources", []project{withHeader, plain}, cleanBuild(many)},
			{"One kernel edited", []project{withHeader}, editedBuild(many, "k1.hip", func(n int) string { return smallKernel(1, n) })},
			{"A fifth target added", []project{withHeader}, fifthTarget(many)},
			{"Host code edited in a source with heavy kernels", []project{plain}, editedBuild(heavy, "heavy.hip", heavyKernels)},
			{"Clean, one source alone", []project{plain}, cleanBuild(one)},
		} {
			c := b.compare(row{work.title, work.scenario}, append([]project{peer}, work.ours...))
			if b.work.MatchString(work.title) {
				if err := errors.Join(work.scenario.prepare(append(work.ours, peer)), c.run()); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func smallKernels() (library, map[string]string) {
	l, files := library{name: "many", targets: fourTargets}, map[string]string{"common.h": commonHeader}
	for i := 1; i <= 24; i++ {
		l.sources = append(l.sources, fmt.Sprint("k", i))
		files[fmt.Sprint("k", i, ".hip")] = smallKernel(i, 2)
	}
	return l, files
}

// A scenario is some work on a project.
type scenario struct {
	// round does it once. Only its last build is timed.
	round func(project) (sample, error)
	// start brings a project to where the first round begins, or is nil.
	start func(project) (sample, error)
}

// prepare gives each server a round that is not counted.
func (s scenario) prepare(projects []project) error {
	var problems []error
	for _, p := range projects {
		if s.start != nil {
			_, err := s.start(p)
			problems = append(problems, err)
		} else if p.hasServer {
			_, err := s.round(p)
			problems = append(problems, err)
		}
	}
	return errors.Join(problems...)
}

func cleanBuild(l library) scenario {
	return scenario{round: func(p project) (sample, error) {
		if err := p.clean(); err != nil {
			return sample{}, err
		}
		return p.build(l, l.targets)
	}}
}

// editedBuild gives a file new text in each round.
func editedBuild(l library, file string, text func(round int) string) scenario {
	rounds := map[string]int{}
	return scenario{start: cleanBuild(l).round, round: func(p project) (sample, error) {
		rounds[p.name]++
		if err := offline.WriteFile(filepath.Join(p.dir, file), text(10+rounds[p.name])); err != nil {
			return sample{}, err
		}
		return p.build(l, l.targets)
	}}
}

func fifthTarget(l library) scenario {
	return scenario{round: func(p project) (sample, error) {
		err := p.clean()
		if p.hasServer && err == nil { // Ninja keeps nothing of a build for other targets, since each command changes
			_, err = p.build(l, l.targets)
		}
		if err != nil {
			return sample{}, err
		}
		return p.build(l, fiveTargets)
	}}
}

// clangOf returns the clang that the rules use, and the flags that tie it to the install.
func clangOf(w workspace) (clang string, flags []string, err error) {
	if _, err := w.run("query", "@local_config_rocm//rocm:hip"); err != nil {
		return "", nil, err
	}
	base, err := w.run("info", "output_base")
	if err != nil {
		return "", nil, err
	}
	var dir string
	_, _ = fmt.Sscanln(base.output, &dir)
	text, err := os.ReadFile(filepath.Join(dir, "external/local_config_rocm/crosstool/clang/bin/settings.json"))
	var settings struct {
		Clang, Bitcode string
		CodeObject     int `json:"code_object"`
	}
	if err := errors.Join(err, json.Unmarshal(text, &settings)); err != nil {
		return "", nil, err
	}
	flags = []string{"--rocm-path=/usr", "--rocm-device-lib-path=" + settings.Bitcode}
	if settings.CodeObject != 0 {
		flags = append(flags, fmt.Sprint("-mcode-object-version=", settings.CodeObject))
	}
	return settings.Clang, flags, nil
}
