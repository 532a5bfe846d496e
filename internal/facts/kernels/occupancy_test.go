package kernels

import (
	"testing"

	"rules_rocm/internal/format/codeobject"
)

// The expected waves are those that clang 23 reports for blocks of 256 threads.
func TestLDSIsAllocatedInGranules(t *testing.T) {
	for _, c := range []struct {
		target                   string
		wavefrontSize, lds, want int
	}{
		{"gfx90a", 64, 12800, 5}, {"gfx90a", 64, 13000, 4}, {"gfx950", 64, 32700, 4}, {"gfx1010", 32, 13000, 18}, {"gfx1201", 32, 18700, 12},
	} {
		got := occupancy(c.target, codeobject.Kernel{WavefrontSize: c.wavefrontSize, LDS: c.lds}, 256)
		if got.Waves != c.want || got.LimitedBy != LDS {
			t.Errorf("%s with %d bytes of LDS: got %+v, want %d waves", c.target, c.lds, got, c.want)
		}
	}
}
