package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/fixture"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/gfx"
)

// The captures are other people's reports from real machines, under their own licences, so they
// are kept beside the checkout and not in it. testdata/cli/gpus has made-up machines of each kind.
func TestCaptures(t *testing.T) {
	captures := filepath.Join(fixture.Root(t), "../shared/captures")
	index, err := os.ReadFile(filepath.Join(captures, "index.tsv"))
	if os.IsNotExist(err) {
		t.Skipf("needs the captures of real GPUs in %s", captures)
	}
	check(t, err)
	for _, row := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		columns := strings.Split(row, "\t")
		name, gpus, targets, format := columns[0], columns[4], strings.TrimPrefix(columns[6], "-"), columns[7]
		t.Run(name, func(t *testing.T) {
			clearEnvironment(t)
			c := config.Resolve(captured(t, filepath.Join(captures, name), format), config.Request{}, config.Need{Targets: true})
			if got := strings.Join(gfx.Strings(c.Targets), ","); got != targets || c.Findings.Failed() != (targets == "") {
				t.Errorf("targets %q, want %q; findings: %v", got, targets, c.Findings)
			}
			var seen []string
			for _, g := range c.GPUs {
				seen = append(seen, g.Processor)
			}
			if got := strings.Join(seen, ","); got != gpus && (format == "kfd" || format == "rocminfo") {
				t.Errorf("GPUs %q, want %q", got, gpus)
			}
		})
	}
}

// captured returns a machine on which a capture is the topology, rocminfo's answer or a target.lst.
func captured(t *testing.T, dir, format string) *host.Host {
	t.Helper()
	if format == "kfd" {
		return open(t, dir)
	}
	text, err := os.ReadFile(filepath.Join(dir, format+".txt"))
	check(t, err)
	if format == "rocminfo" {
		return replay(t, fmt.Sprintf("env PATH /bin\nfile /dev/dxg\nfile /bin/rocminfo\nrun /bin/rocminfo\nout %q\n", text))
	}
	return replay(t, fmt.Sprintf("env ROCM_TARGET_LST /target.lst\ntext /target.lst %q\n", text))
}
