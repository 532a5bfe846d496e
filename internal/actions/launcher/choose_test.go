package launcher

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/policy/config"
)

func TestChoose(t *testing.T) {
	root := t.TempDir()
	for node, version := range []int{0, 110000, 90010, 110003, 90402} {
		dir := filepath.Join(root, "sys/class/kfd/kfd/topology/nodes", fmt.Sprint(node))
		properties := fmt.Sprintf("simd_count %d\ngfx_target_version %d\nunique_id %d\n", min(version, 4), version, 0xabc0+node)
		if err := os.MkdirAll(dir, 0o777); err != nil || os.WriteFile(dir+"/properties", []byte(properties), 0o666) != nil {
			t.Fatal("cannot write the topology")
		}
	}
	for _, row := range []struct{ targets, variables, want string }{
		{"gfx1100,gfx90a,gfx942", "", "0 1 3"},
		{"gfx11-generic", "", "0"},
		{"gfx11-generic", "ROCR_VISIBLE_DEVICES=2", "2"},
		{"gfx9-4-generic", "", "3"},
		{"amdgcnspirv", "ROCR_VISIBLE_DEVICES=3,GPU-000000000000abc1,1 HIP_VISIBLE_DEVICES=1,0", "0 3"},
		{"gfx90a,gfx942 gfx942,gfx1100", "", "3"},
		{"gfx90a:xnack+", "", "1 with XNACK"},
		{"gfx90a:xnack+", "HSA_XNACK=1", "1"},
		{"gfx90a:xnack+,gfx1100", "", "0"},
		{"gfx90a:xnack+", "HSA_XNACK=0", "node 2, gfx90a:xnack-, does not fit"},
		{"gfx90a:xnack-", "HSA_XNACK=1", "node 2, gfx90a:xnack+, does not fit"},
		{"gfx1101", "HSA_OVERRIDE_GFX_VERSION_1=11.0.1", "0"},
		{"gfx1100", "ROCR_VISIBLE_DEVICES=", "node 1, gfx1100, is hidden"},
		{"gfx1103", "", "node 3, gfx1103, is integrated"},
	} {
		t.Run(row.targets+" "+row.variables, func(t *testing.T) {
			for pair := range strings.FieldsSeq(row.variables) {
				name, value, _ := strings.Cut(pair, "=")
				t.Setenv(name, value)
			}
			r := Request{GPUs: 1}
			for list := range strings.FieldsSeq(row.targets) {
				r.TargetLists = append(r.TargetLists, strings.Split(list, ","))
			}
			h, err := host.Open(root)
			if err != nil {
				t.Fatal(err)
			}
			c, err := r.choose(h, config.Resolve(h, config.Request{}, config.Need{Targets: true, ListGPUs: true}))
			var got []string
			for _, g := range c.gpus {
				got = append(got, fmt.Sprint(g.Index))
			}
			if c.needsXNACK {
				got = append(got, "with XNACK")
			}
			if strings.Join(got, " ") != row.want && (err == nil || !strings.HasPrefix(row.want, "node") || !strings.Contains(err.Error(), row.want)) {
				t.Errorf("got %v (%v), want %s", got, err, row.want)
			}
		})
	}
}
