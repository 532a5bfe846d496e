package config_test

import (
	"fmt"
	"strings"
	"testing"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/policy/config"
)

const hipVersion = `"HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=2\n"`

// A load is one way for a machine to be large.
type load struct {
	name  string
	usual int
	// line is repeated in the snapshot, with the number of each repeat.
	line string
	// work returns how many of the things it dealt with.
	work func(*host.Host) int
}

var loads = []load{
	{"gpus", 64, `text /sys/class/kfd/kfd/topology/nodes/%d/properties "simd_count 96\ngfx_target_version 90402\n"`, func(h *host.Host) int {
		return len(config.Resolve(h, config.Request{}, config.Need{Targets: true}).GPUs)
	}},
	{"headers", 3000, "file /r/include/ck/%d.h", func(h *host.Host) int {
		return len(install.Files(h, install.Open(h, "/r").Includes()))
	}},
	{"installs", 5, "text /opt/rocm-6.2.%d/share/hip/version " + hipVersion, func(h *host.Host) int {
		found := 0
		for c := range install.Candidates(h) {
			if install.Open(h, c.Root).HIPVersion().Exists() {
				found++
			}
		}
		return found
	}},
}

func (l load) snapshot(size int) string {
	var text strings.Builder
	for i := range size {
		fmt.Fprintf(&text, l.line+"\n", i)
	}
	return text.String()
}

// The test counts file accesses and allocations, and not time, so that a busy machine cannot fail it.
func TestWorkGrowsWithTheMachine(t *testing.T) {
	for _, l := range loads {
		count := func(size int) (paths int, allocations float64) {
			body := l.snapshot(size)
			allocations = testing.AllocsPerRun(1, func() {
				h := replay(t, body)
				if done := l.work(h); done != size {
					t.Fatalf("%s: dealt with %d of %d", l.name, done, size)
				}
				paths = len(h.Inputs().Paths)
			})
			return paths, allocations
		}
		paths, allocations := count(l.usual)
		if morePaths, more := count(10 * l.usual); morePaths > 10*paths || more > 11*allocations {
			t.Errorf("ten times the %s: from %d to %d paths, from %.0f to %.0f allocations", l.name, paths, morePaths, allocations, more)
		}
	}
}

func BenchmarkScale(b *testing.B) {
	for _, l := range loads {
		for _, size := range []int{l.usual, 10 * l.usual} {
			b.Run(fmt.Sprint(l.name, "/", size), func(b *testing.B) {
				body := l.snapshot(size)
				for b.Loop() {
					l.work(replay(b, body))
				}
			})
		}
	}
}
