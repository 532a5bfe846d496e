package main

import (
	"errors"
	"fmt"
	"slices"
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
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !b.work.MatchString(r.title) })
	if len(rows) == 0 {
		return nil
	}
	if err := (scenario{start: cleanBuild(l).round}).prepare(projects); err != nil {
		return err
	}
	for _, r := range rows {
		if err := b.compare(r, projects).run(); err != nil {
			return err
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

// shortcuts measures each shortcut, on against off.
func shortcuts(b *bench) error {
	templates, templateFiles, templateRows := templateProject()
	many, files := smallKernels()
	many.sources = many.sources[:8]
	comment := func(file string) scenario {
		return editedBuild(many, file, func(n int) string { return fmt.Sprintln(files[file]+"//", n) })
	}
	comments := []row{{"A comment in the header of 8 small sources", comment("common.h")}, {"A comment in one of them", comment("k1.hip")}}
	return errors.Join(
		b.compareFeatures(templates, templateFiles, templateRows[:1], "", "hip_staged_compile"),
		b.compareFeatures(many, files, []row{{"Clean, 8 small sources", cleanBuild(many)}}, "", "hip_precompile"),
		b.compareFeatures(many, files, comments, "", "hip_worker"),
		// A downloaded toolkit has no digest, so each of its headers is an input.
		b.compareFeatures(many, files, []row{{"A comment in one of them, with no digest", comment("k1.hip")}}, "hip_header_digest", "hip_worker"),
		// With more than four CPUs, compiles run in Bazel's own sandbox, which makes a link for each input.
		b.compareFeatures(many, files, []row{{"A comment in one of them, with no workers", comment("k1.hip")}}, "hip_worker", "hip_header_digest"),
		b.compareFeatures(many, files, []row{{"A fifth target added to 8 small sources", fifthTarget(many)}}, "", "hip_parallel_host"),
		b.compareFeatures(templates, templateFiles, templateRows[3:], "", "hip_parallel_host"),
	)
}

// compareFeatures measures some rows with a feature and without it. Neither side has the feature alwaysOff, which may be "".
func (b *bench) compareFeatures(l library, files map[string]string, rows []row, alwaysOff, feature string) error {
	return b.withBazel(7, func(bazel *offline.Bazel) error {
		var projects []project
		for _, side := range []struct{ word, sign string }{{"with", ""}, {"without", "-"}} {
			w, err := b.newWorkspace(bazel, side.word+"_"+feature, "ROCM_PATH=/usr")
			if err := errors.Join(err, writeFiles(w.dir, files)); err != nil {
				return err
			}
			features := fmt.Sprintf("features = ['%s%s']", side.sign, feature)
			if alwaysOff != "" {
				features += fmt.Sprintf(" + ['-%s']", alwaysOff)
			}
			projects = append(projects, bazelProject(w, side.word+" "+feature, features, []library{l}))
		}
		return b.compareRebuilds(l, rows, projects...)
	})
}
