package capture

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rules_rocm/internal/facts/gpu"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/fixture"
)

func TestRedact(t *testing.T) {
	alice := host.Identity{Home: "/home/alice", RealHome: "/var/home/alice", Users: []string{"bob", "alice"}, Hosts: []string{"lab3.example.org"}}
	root := host.Identity{Home: "/root", RealHome: "/root", Users: []string{"root"}, Hosts: []string{"localhost"}}
	for _, c := range []struct {
		id         host.Identity
		text, want string
	}{
		{alice, "/home/alice/bin:/var/home/alice:/home/bob", "/home/user/bin:/var/home/user:/home/user2"},
		{alice, "_bazel_alice malice alice2", "_bazel_user malice alice2"},
		{alice, "lab3.example.org:/nodes/lab3/lab30", "host2:/nodes/host/lab30"},
		{root, `"-I/root/x" /opt/root /rootfs /root.d root`, `"-I/home/user/x" /opt/root /rootfs /root.d root`},
		{alice, "/mnt/c/Users/Alice/bin LAB3 Malice", "/mnt/c/Users/user/bin host Malice"},
		{host.Identity{Users: []string{`CORP\alice`}}, `/scratch/alice corp\Alice /opt/corp`, "/scratch/user3 user2 /opt/corp"},
		{host.Identity{Users: []string{"élise@corp.example"}}, "/scratch/Élise", "/scratch/user3"},
		{host.Identity{Users: []string{"root"}, Home: "/nfs/users/bob", RealHome: "/nfs/users/bob"}, "/scratch/bob /opt/users", "/scratch/user /opt/users"},
		{root, "unique_id 0\nhive_id 0\nUuid: GPU-XX", "unique_id 0\nhive_id 0\nUuid: GPU-XX"},
		{root, "Uuid: GPU-0123456789abcdef\n", "Uuid: GPU-aaaaaaaaaaaaaaaa\n"},
		{root, "GPU-8932f937-d72c,gpu-89C", "GPU-aaaaaaaa-aaaa,gpu-AAB"},
		{root, "/opt/gpu-0 -fgpu-rdc GPU-enabled", "/opt/gpu-0 -fgpu-rdc GPU-enabled"},
	} {
		if got := newRedactor(c.id, identifyingNames(c.id)).All(c.text); got != c.want {
			t.Errorf("All(%q) = %q, want %q", c.text, got, c.want)
		}
	}
}

func TestMasksChooseTheSameGPUs(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		digits := rapid.StringMatching(`[0a][01f]{2}0{12}[0-9a-f]`)
		r := newRedactor(host.Identity{}, nil)
		var entries []string
		for _, id := range rapid.SliceOfN(digits, 1, 3).Draw(t, "entries") {
			entries = append(entries, "GPU-"+id[:rapid.IntRange(1, 16).Draw(t, "length")])
		}
		mask := strings.Join(entries, ",")
		redactedMask := r.All(mask)
		var before, after []gpu.GPU
		for node, hex := range rapid.SliceOfN(digits, 1, 4).Draw(t, "GPUs") {
			id, _ := strconv.ParseUint(hex, 16, 64)
			renamed, err := strconv.ParseUint(strings.TrimPrefix(r.All(fmt.Sprint("unique_id ", id)), "unique_id "), 10, 64)
			if err != nil {
				t.Fatal(err)
			}
			before, after = append(before, gpu.GPU{Node: node, UniqueID: id}), append(after, gpu.GPU{Node: node, UniqueID: renamed})
		}
		for _, apply := range []func([]gpu.GPU, string) gpu.Masked{gpu.MaskROCr, gpu.MaskHIP} {
			want, got := apply(before, mask).Visible, apply(after, redactedMask).Visible
			if !slices.EqualFunc(want, got, func(a, b gpu.GPU) bool { return a.Node == b.Node }) {
				t.Fatalf("%s chose %v, and %s chooses %v", mask, want, redactedMask, got)
			}
		}
	})
}
