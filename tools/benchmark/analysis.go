package main

import (
	"errors"
	"fmt"
	"strings"

	"rules_rocm/tools/internal/offline"
)

// analysis measures how loading and analysis grow with the number of libraries. Each has three
// sources, a header and a macro of its own, and depends on the one before it and on rocm_headers.
func analysis(b *bench) error {
	return b.withBazel(7, func(bazel *offline.Bazel) error {
		w, err := b.newWorkspace(bazel, "analysis", "ROCM_PATH=/usr")
		if err != nil {
			return err
		}
		c := comparison{title: "Analysis of a chain of libraries, four targets", rounds: max(b.rounds/40, 1), wall: true}
		counts, heaps := []int{1, 100, 1000}, map[int]string{}
		for _, count := range counts {
			text, dep := "load('@rules_rocm//bzl:defs.bzl', 'hip_library')\n", ""
			for i := range count {
				text += fmt.Sprintf("hip_library(name = 'l%d', srcs = ['a.hip', 'b.hip', 'c.hip'], hdrs = ['l%[1]d.h'], local_defines = ['L=%[1]d'], "+
					"deps = ['@local_config_rocm//rocm:rocm_headers', %s])\n", i, dep)
				dep = fmt.Sprintf("'l%d'", i)
			}
			if err := writeFiles(w.dir, map[string]string{fmt.Sprint("n", count, "/BUILD"): text}); err != nil {
				return err
			}
			c.sides = append(c.sides, side{fmt.Sprint(count, " libraries"), func() (sample, error) {
				s, buildErr := w.runLast([]string{"clean"}, []string{"build", "--nobuild", fmt.Sprint("//n", count, ":all"), "--@rules_rocm//bzl:targets=" + strings.Join(fourTargets, ",")})
				heap, err := w.run("info", "used-heap-size-after-gc")
				heaps[count], _, _ = strings.Cut(heap.output, "\n")
				return s, errors.Join(buildErr, err)
			}})
		}
		if err := c.run(); err != nil {
			return err
		}
		for _, count := range counts {
			fmt.Printf("  %-24s %s of heap\n", fmt.Sprint(count, " libraries"), heaps[count])
		}
		return nil
	})
}
