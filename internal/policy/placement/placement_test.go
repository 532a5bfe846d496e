package placement

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPaths(t *testing.T) {
	type answer struct {
		Action, Root string
		Watched      bool
	}
	downloaded := Placement{Repository: "r", Toolkit: "/cache/kit"}
	for name, tc := range map[string]struct {
		place Placement
		file  string
		want  answer
	}{
		"local":                  {Placement{Repository: "r"}, "/opt/rocm/lib", answer{"/opt/rocm/lib", "/opt/rocm", true}},
		"remote":                 {Placement{Repository: "r", Remote: true}, "/opt/rocm/lib", answer{"/opt/rocm/lib", "/opt/rocm", false}},
		"downloaded":             {downloaded, "/cache/kit/a/cache/kit", answer{"external/r/rocm/toolkit/a/cache/kit", "../r/rocm/rocm_dist", false}},
		"the toolkit itself":     {downloaded, "/cache/kit", answer{"external/r/rocm/toolkit", "../r/rocm/rocm_dist", false}},
		"beside the toolkit":     {downloaded, "/cache/kitchen/gcc", answer{"/cache/kitchen/gcc", "../r/rocm/rocm_dist", true}},
		"a file that is missing": {downloaded, "", answer{"", "../r/rocm/rocm_dist", true}},
	} {
		got := answer{tc.place.ActionPath(tc.file), tc.place.RunTimeRoot("/opt/rocm"), tc.place.Watches(tc.file)}
		if diff := cmp.Diff(tc.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestRpathsOfAnInstallOutsideBazel(t *testing.T) {
	dirs := []string{"/opt/rocm/lib"}
	for remote, want := range map[bool]Rpaths{
		false: {Always: dirs, Hermetic: Placement{Repository: "r", Toolkit: "/kit"}.Rpaths(nil, "rocm_dist/lib").Always},
		true:  {Always: dirs},
	} {
		place := Placement{Repository: "r", Remote: remote}
		if diff := cmp.Diff(want, place.Rpaths(dirs, "rocm_dist/lib")); diff != "" {
			t.Errorf("%+v: %s", place, diff)
		}
	}
}

func TestDownloadedRpathLeadsToTheLibraries(t *testing.T) {
	rpaths := Placement{Repository: "r", Toolkit: "/cache/kit"}.Rpaths(nil, "rocm_dist/lib").Always
	search := func(programDir string) []string {
		var dirs []string
		for dir := range strings.SplitSeq(strings.Join(rpaths, ":"), ":") {
			if rest, ok := strings.CutPrefix(dir, "$ORIGIN"); ok {
				dirs = append(dirs, path.Join(programDir, rest))
			} else {
				t.Errorf("%s depends on the working directory", dir)
			}
		}
		return dirs
	}
	const bin, lib = "/exec/bazel-out/k8-opt/bin", "/exec/external/r/rocm/rocm_dist/lib"
	for depth := range PackageDepths {
		if dirs := search(bin + strings.Repeat("/p", depth)); !slices.Contains(dirs, lib) {
			t.Errorf("from a package of depth %d, the loader searches %q", depth, dirs)
		}
		if dirs := search("/runfiles/main" + strings.Repeat("/p", depth)); !slices.Contains(dirs, "/runfiles/r/rocm/rocm_dist/lib") {
			t.Errorf("from a package of depth %d in a copy of the runfiles, the loader searches %q", depth, dirs)
		}
	}
}
