package emulator

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
)

const (
	configs    = "/r/share/rocjitsu/configs/"
	useTheRock = "use a ROCm built by TheRock, with its amdrocm-emulation package or its rocm-sdk-devel wheel"
)

// find searches a snapshot that lacks its first line.
func find(t *testing.T, machine string, prefixes ...string) Emulator {
	t.Helper()
	h, err := host.FromSnapshot([]byte("rocm_config snapshot 1\n" + machine))
	if err != nil {
		t.Fatal(err)
	}
	return Find(h, install.Open(h, prefixes...))
}

func configFile(name, text string) string {
	return fmt.Sprintf("-- %s%s --\n%s\n", configs[1:], name, text)
}

func oneGPU(version int) string {
	return fmt.Sprintf(`{"vm": {"arch": "any", "gpu": {"device": {"gfx_target_version": %d}}}}`, version)
}

func TestFindChoosesOneConfigForEachProcessor(t *testing.T) {
	got := find(t, "file /r/lib/librocjitsu.so\ndir /r/share/therock\n"+
		configFile("README.md", "Not a configuration.")+
		configFile("a_guest.json", `{"dbt_guest": {"enabled": true}, "vm": {"gpu": {"device": {"gfx_target_version": 120001}}}}`)+
		configFile("b_workstation.json", `{"dbt_guest": {"enabled": false}, "vm": {"gpu": {"num_gpus": 1, "device": {"gfx_target_version": 110000}}}}`)+
		configFile("c_second_workstation.json", oneGPU(110000))+
		configFile("d_cpu.json", `{"vm": {"arch": "risc_v"}}`)+
		configFile("e_cut.json", `{"vm":`)+
		configFile("gfx90a_mi210_kmd.json", oneGPU(90010))+
		configFile("gfx90a_plain.json", oneGPU(90010))+
		configFile("gfx942_cdna3.json", oneGPU(90402))+
		configFile("gfx942_mi300x_kmd.json", oneGPU(90402))+
		configFile("gfx950.json", oneGPU(90500))+
		configFile("gfx950_kmd_2gpu.json", `{"vm": {"gpu": {"num_gpus": 2, "device": {"gfx_target_version": 90500}}}}`),
		"/r")
	want := Emulator{
		Library: "/r/lib/librocjitsu.so",
		Configs: []Config{
			{"gfx90a", configs + "gfx90a_mi210_kmd.json"},
			{"gfx942", configs + "gfx942_mi300x_kmd.json"},
			{"gfx950", configs + "gfx950.json"},
			{"gfx1100", configs + "b_workstation.json"},
		},
		Skipped: []Skipped{
			{configs + "a_guest.json", "it translates code for another GPU"},
			{configs + "d_cpu.json", "it names no processor in vm.gpu.device.gfx_target_version"},
			{configs + "e_cut.json", "its JSON cannot be read: unexpected end of JSON input"},
			{configs + "gfx950_kmd_2gpu.json", "it describes 2 GPUs"},
		},
		HowToAdd: "add to this install what AMD packages as amdrocm-emulation",
	}
	if diff := cmp.Diff(want, got); diff != "" || !got.Usable() {
		t.Errorf("usable: %v (-want +got):\n%s", got.Usable(), diff)
	}
}

func TestFindSaysWhereItLooked(t *testing.T) {
	for name, tc := range map[string]struct {
		machine, prefixes string
		want              Emulator
	}{
		"no library": {
			"dir /r/lib\ndir /r/lib64\n" + configFile("a.json", oneGPU(90402)), "/r",
			Emulator{Missing: []string{"/r/lib64/librocjitsu.so", "/r/lib/librocjitsu.so"}, HowToAdd: useTheRock},
		},
		"no library directory": {
			"dir /r", "/r",
			Emulator{Missing: []string{"/r/lib/librocjitsu.so"}, HowToAdd: useTheRock},
		},
		"only the core wheel": {
			"dir /_rocm_sdk_core/lib/rocm_sysdeps", "/_rocm_sdk_core",
			Emulator{Missing: []string{"/_rocm_sdk_core/lib/librocjitsu.so"}, HowToAdd: `pip install "rocm[libraries,devel]" --index-url URL_THAT_ROCM_CAME_FROM && rocm-sdk init; then set ROCM_PATH=/_rocm_sdk_devel`},
		},
		"no configuration": {
			"file /r/lib/librocjitsu.so.0", "/r",
			Emulator{Library: "/r/lib/librocjitsu.so.0", Missing: []string{configs + "*.json"}, HowToAdd: useTheRock},
		},
		"a prefix of its own": {
			"dir /hip/lib\nfile /r/lib/librocjitsu.so\n" + configFile("a.json", oneGPU(90402)), "/hip /r",
			Emulator{Library: "/r/lib/librocjitsu.so", Configs: []Config{{"gfx942", configs + "a.json"}}, HowToAdd: useTheRock},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := find(t, tc.machine, strings.Fields(tc.prefixes)...)
			if diff := cmp.Diff(tc.want, got); diff != "" || got.Usable() != (tc.want.Missing == nil) {
				t.Errorf("usable: %v (-want +got):\n%s", got.Usable(), diff)
			}
		})
	}
}
