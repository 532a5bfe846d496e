package doctor

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/fixture"
	"rules_rocm/internal/format/codeobject"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/gfx"
)

// TestNoFalseAlarms runs the checks on every known layout of a healthy install.
func TestNoFalseAlarms(t *testing.T) {
	files, err := filepath.Glob(fixture.Path(t, "machines/install-*.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		h, err := host.Open(file)
		if err != nil {
			t.Fatal(file, ": ", err)
		}
		r := Examine(h, config.Request{}, Options{})
		for _, f := range r.Findings {
			if len(r.Config.Findings.With(f.Code)) == 0 {
				t.Errorf("%s: %+v", filepath.Base(file), f)
			}
		}
	}
}

func TestCodeObjectsInOneDirectoryFormOnePart(t *testing.T) {
	unit := func(member string, targets ...string) codeobject.Unit {
		return codeobject.Unit{Member: member, Bundles: []codeobject.Bundle{{Targets: targets}}}
	}
	f := File{Parts: partsOf([]codeobject.Unit{
		unit("torch/rocblas/a_gfx90a.hsaco", "gfx90a"),
		unit("torch/libtorch_hip.so", "gfx90a", "gfx1030", "gfx1100"),
		unit("torch/rocblas/a_gfx1100.co", "gfx1100"),
	})}
	for _, c := range []struct {
		gpu     string
		want    Verdict
		dropped []string
	}{
		{"gfx90a", FitsAll, nil},
		{"gfx1100", FitsAll, nil},
		{"gfx1030", FitsSome, []string{"torch/rocblas/ has gfx90a, gfx1100"}},
		{"gfx906", FitsNone, []string{"torch/rocblas/ has gfx90a, gfx1100", "torch/libtorch_hip.so has gfx90a, gfx1030, gfx1100"}},
	} {
		fit := f.fit(gfx.Target{Processor: c.gpu}, true)
		if diff := cmp.Diff(c.dropped, fit.gaps); diff != "" || fit.Verdict != c.want {
			t.Errorf("%s fits %s, want %s; gaps (-want +got):\n%s", c.gpu, fit.Verdict, c.want, diff)
		}
	}
}
