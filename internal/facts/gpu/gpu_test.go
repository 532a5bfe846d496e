package gpu

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/tables/gfx"
)

// The last two are partitions of one GPU.
var masked = []GPU{
	{Node: 0, UniqueID: 0xaa11000000000001},
	{Node: 1, UniqueID: 0xaa22000000000002},
	{Node: 2},
	{Node: 3, UniqueID: 0xbb},
	{Node: 4, UniqueID: 0xbb},
}

func nodes(m Masked) []int {
	var numbers []int
	for _, g := range m.Visible {
		numbers = append(numbers, g.Node)
	}
	return numbers
}

// The expected lists are model-labelled, from ROCr's amd_filter_device.cpp and clr's rocdevice.cpp.
func TestMasks(t *testing.T) {
	for _, tc := range []struct {
		list      string
		rocr, hip []int
	}{
		{"", nil, nil},
		{"2,0,", []int{2, 0}, []int{2, 0}},
		{"1,5,0", []int{1}, []int{1}},
		{"1,-1,0", []int{1}, []int{1}},
		{"1,,0", []int{1}, []int{1}},
		{"1,1,0", []int{1}, []int{1, 0}},
		{"0, 1", []int{0, 1}, []int{0}},
		{"01,0x2,+3", []int{1, 2, 3}, nil},
		{"0b1", nil, nil},
		{"0;1", nil, nil},
		{"GPU-aa22000000000002,0", []int{1, 0}, []int{1, 0}},
		{"gpu-AA2", []int{1}, nil},
		{"GPU-aa", nil, []int{0}},
		{"GPU-00000000000000bb", nil, []int{3}},
		{"GPU-XX", nil, []int{2}},
		{"GPU-aa220000000000020", nil, nil},
	} {
		if got := nodes(MaskROCr(masked, tc.list)); !slices.Equal(got, tc.rocr) {
			t.Errorf("ROCR_VISIBLE_DEVICES=%q leaves %v, want %v", tc.list, got, tc.rocr)
		}
		if got := nodes(MaskHIP(masked, tc.list)); !slices.Equal(got, tc.hip) {
			t.Errorf("HIP_VISIBLE_DEVICES=%q leaves %v, want %v", tc.list, got, tc.hip)
		}
	}
}

func TestParseOverride(t *testing.T) {
	for value, want := range map[string]string{
		"10.3.0": "gfx1030", "9.0.10": "gfx90a", " 11.00.0": "gfx1100",
		"": "", "11.0": "", "11.0.0 ": "", "11.0.0.0": "", "9.0.a": "", "gfx1030": "", "64.0.0": "", "9.0.16": "", "0.0.0": "", "1.0.0": "",
	} {
		if got, ok := ParseOverride(value); ok != (want != "") || ok && got != want {
			t.Errorf("ParseOverride(%q) = %q, %v; want %q", value, got, ok, want)
		}
	}
}

func TestProperties(t *testing.T) {
	for text, want := range map[string]GPU{
		"gfx_target_version 90012":                                        {Processor: "gfx90c", Kind: gfx.Integrated},
		"gfx_target_version 100307":                                       {Processor: "gfx1036", Kind: gfx.Integrated},
		"gfx_target_version 140101":                                       {Processor: "gfx1411"},
		"gfx_target_version 90402\ndevice_id 29856":                       {Processor: "gfx942", Kind: gfx.ComputeAPU, DeviceID: 0x74a0},
		"gfx_target_version 90010\ncapability 67108864\ncapability2 0":    {Processor: "gfx90a", Kind: gfx.Discrete, SRAMECC: gfx.On},
		"simd_count 4\nunique_id 18446744073709551615\nnew_key some text": {UniqueID: 1<<64 - 1},
	} {
		if p, err := ParseProperties(text); err != nil || !p.isGPU() || p.gpu() != want {
			t.Errorf("%q gives %+v, %v; want %+v", text, p.gpu(), err, want)
		}
	}
	for _, text := range []string{"", "simd_count 0\ngfx_target_version 90010", "simd_count 8\nvendor_id 4318"} {
		if p, err := ParseProperties(text); err != nil || p.isGPU() {
			t.Errorf("%q is taken for a GPU (%v)", text, err)
		}
	}
	for _, text := range []string{"simd_count", "simd_count -1", "gfx_target_version 90016", "gfx_target_version 9", "device_id 65536"} {
		if _, err := ParseProperties(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

const agents = "\x1b[37mROCk module is loaded\x1b[0m\n" + `*******
Agent 1
*******
  Name:      A processor with gfx1036 graphics
  Node:      0
Agent 2   
  Name:      gfx90a   
  Uuid:      GPU-00000000000000bb
  Node:      1
  Chip ID:   29711(0x740f)
    ISA 1
      Name:  amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-
    ISA 2
      Name:  amdgcn-amd-amdhsa--gfx9-generic
Agent 3
  Name:      aie2
Agent 4
  Name:      gfx1403
  Uuid:      GPU-XX
  Memory Properties: APU
`

func TestParseRocminfo(t *testing.T) {
	want := []GPU{
		{Node: 1, Processor: "gfx90a", Kind: gfx.Discrete, DeviceID: 0x740f, UniqueID: 0xbb, SRAMECC: gfx.On},
		{Node: 3, Processor: "gfx1403", Kind: gfx.Integrated},
	}
	if diff := cmp.Diff(want, ParseRocminfo(agents)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func mustBeTarget(t *testing.T, processor string) {
	t.Helper()
	if target, err := gfx.Parse(processor); err != nil || target.String() != processor {
		t.Errorf("%q is no plain target: %v", processor, err)
	}
}

func FuzzProperties(f *testing.F) {
	f.Add("simd_count 96\ngfx_target_version 110000\nvendor_id 4098\ndevice_id 29772\n")
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := ParseProperties(text); err == nil && p.gpu().Processor != "" {
			mustBeTarget(t, p.gpu().Processor)
		}
	})
}

func FuzzRocminfo(f *testing.F) {
	f.Add(agents)
	f.Fuzz(func(t *testing.T, text string) {
		for _, g := range ParseRocminfo(text) {
			mustBeTarget(t, g.Processor)
		}
	})
}

func FuzzVariables(f *testing.F) {
	f.Add("GPU-aa22,0x0,2")
	f.Add("10.3.0")
	f.Fuzz(func(t *testing.T, value string) {
		for _, m := range []Masked{MaskROCr(masked, value), MaskHIP(masked, value)} {
			if left := slices.Sorted(slices.Values(nodes(m))); len(slices.Compact(left)) != len(m.Visible) {
				t.Errorf("a GPU is listed twice: %v", nodes(m))
			}
		}
		if processor, ok := ParseOverride(value); ok {
			mustBeTarget(t, processor)
		}
	})
}
