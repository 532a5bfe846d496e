package main

import (
	"errors"
	"fmt"
	"strings"

	"rules_rocm/tools/internal/offline"
)

var oneTarget = []string{"gfx1100"}

// A row is some work, with its title.
type row struct {
	title    string
	scenario scenario
}

// templateProject returns four sources with heavy template kernels and inline assembly, and the work that is measured on them.
func templateProject() (library, map[string]string, []row) {
	l, files := library{name: "templates", targets: oneTarget}, map[string]string{"common.h": templateHeader(0)}
	for i := range 4 {
		l.sources = append(l.sources, fmt.Sprint("t", i))
		files[fmt.Sprint("t", i, ".hip")] = templateKernels(i, 2)
	}
	return l, files, []row{
		{"A declaration added to the common header", editedBuild(l, "common.h", templateHeader)},
		{"A comment at the end of a source", editedBuild(l, "t1.hip", func(n int) string { return fmt.Sprintln(templateKernels(1, 2)+"//", n) })},
		{"A comment that moves the lines of a source", editedBuild(l, "t2.hip", func(n int) string { return strings.Repeat("//\n", n) + templateKernels(2, 2) })},
		{"A template kernel edited", editedBuild(l, "t3.hip", func(n int) string { return templateKernels(3, n) })},
	}
}

// besideCCache measures rebuilds beside CMake, Ninja and a warm ccache.
func besideCCache(b *bench) error {
	return b.withBazel(7, func(bazel *offline.Bazel) error {
		l, files, rows := templateProject()
		w, err := b.newWorkspace(bazel, "templates", "ROCM_PATH=/usr")
		if err := errors.Join(err, writeFiles(w.dir, files), writeFiles(b.path("ccache"), files)); err != nil {
			return err
		}
		clang, flags, err := clangOf(w)
		if err != nil {
			return err
		}
		peer, err := cmakeProject(b.path("ccache"), clang, flags, []library{l}, "-DCMAKE_HIP_COMPILER_LAUNCHER=ccache")
		if err != nil {
			return err
		}
		peer.name = "CMake, Ninja and ccache"
		return b.compareRebuilds(l, rows, peer, bazelProject(w, "ours", "", []library{l}))
	})
}

// compareRebuilds builds each project once, and then measures each row.
func (b *bench) compareRebuilds(l library, rows []row, projects ...project) error {
	if err := (scenario{start: cleanBuild(l).round}).prepare(projects); err != nil {
		return err
	}
	for _, r := range rows {
		if b.work.MatchString(r.title) {
			if err := b.compare(r, projects).run(); err != nil {
				return err
			}
		}
	}
	return nil
}

// compare returns the comparison of some projects, which fails if their device code differs.
func (b *bench) compare(r row, projects []project) comparison {
	c := comparison{title: r.title, rounds: max(b.rounds/40, 1), wall: true, isWarm: true, agree: func(_, first, other string) bool { return first == other }}
	for _, p := range projects {
		c.sides = append(c.sides, side{p.name, func() (sample, error) { return r.scenario.round(p) }})
	}
	return c
}

// shortcuts measures each shortcut, on against off: those that spare a back end on the templates, and the others on small kernels.
func shortcuts(b *bench) error {
	without := func(feature string) string { return fmt.Sprintf("features = ['-%s']", feature) }
	return b.withBazel(7, func(bazel *offline.Bazel) error {
		l, files, rows := templateProject()
		var projects []project
		for _, feature := range []string{"none", "hip_staged_compile"} {
			w, err := b.newWorkspace(bazel, feature, "ROCM_PATH=/usr")
			if err := errors.Join(err, writeFiles(w.dir, files)); err != nil {
				return err
			}
			projects = append(projects, bazelProject(w, "without "+feature, without(feature), []library{l}))
		}
		if err := b.compareRebuilds(l, rows[:1], projects...); err != nil {
			return err
		}

		many, files := smallKernels()
		many.sources = many.sources[:8]
		w, err := b.newWorkspace(bazel, "none", "ROCM_PATH=/usr")
		if err := errors.Join(err, writeFiles(w.dir, files)); err != nil {
			return err
		}
		comment := func(file string) scenario {
			return afterCleanBuild(many, editedBuild(many, file, func(n int) string { return fmt.Sprintln(files[file]+"//", n) }))
		}
		for _, work := range []struct {
			row
			features []string
		}{
			{row{"Clean, 8 small sources", cleanBuild(many)}, []string{"hip_precompile", "hip_worker", "hip_header_digest"}},
			{row{"A comment in their header", comment("common.h")}, []string{"hip_worker", "hip_header_digest"}},
			{row{"A comment in one of them", comment("k1.hip")}, []string{"hip_worker", "hip_header_digest"}},
			{row{"A fifth target added to them", fifthTarget(many)}, []string{"hip_parallel_host"}},
		} {
			projects = nil
			for _, feature := range append([]string{"none"}, work.features...) {
				projects = append(projects, bazelProject(w, "without "+feature, without(feature), []library{many}))
			}
			if b.work.MatchString(work.title) {
				if err := errors.Join(work.scenario.prepare(projects[:1]), b.compare(work.row, projects).run()); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
