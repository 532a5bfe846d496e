package relocate

import (
	"os"
	"path"
	"strings"
	"testing"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/tables/gfx"
)

func TestABundleHasTheKernelsOfItsTargets(t *testing.T) {
	t.Chdir(t.TempDir())
	h, err := host.Open("")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for name := range strings.FieldsSeq(`lib/librocblas.so.4 lib/rocblas/library/TensileManifest.txt lib/rocblas/library/Tensile_gfx90a.co
		lib/rocblas/library/Tensile_gfx1100.co lib/libhipblaslt.so.0 lib/hipblaslt/library/Tensile_gfx90a.co share/miopen/db/gfx90a68.db`) {
		if files[name] = name; os.MkdirAll(path.Dir(name), 0o777) != nil || os.WriteFile(name, nil, 0o666) != nil {
			t.Fatal("cannot write", name)
		}
	}
	for _, row := range []struct {
		target, direct string
		count          int
		want           string
	}{
		{"gfx90a", "libhipblaslt.so.0", 6, ""},
		{"gfx1100", "", 4, ""},
		{"gfx11-generic", "", 4, ""},
		{"gfx1100", "libhipblaslt.so.0", 4, "hipBLASLt has no kernels for gfx1100"},
		{"gfx1030", "", 3, "rocBLAS has no kernels for gfx1030: lib/rocblas has no file for it"},
	} {
		j := &Job{ROCm: files, Targets: []gfx.Target{{Processor: row.target}}, h: h, chosen: map[string]string{}, direct: []string{row.direct}}
		j.chooseToolkitFiles()
		if err := j.checkKernels(); len(j.chosen) != row.count || (err == nil) != (row.want == "") || err != nil && !strings.Contains(err.Error(), row.want) {
			t.Errorf("%s: chose %v (%v), want %d files and %q", row.target, j.chosen, err, row.count, row.want)
		}
	}
}
