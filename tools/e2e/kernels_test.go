package e2e

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/facts/kernels"
	"rules_rocm/internal/fixture/testenv"
	"rules_rocm/tools/internal/offline"
)

// An occupancyProbe is a set of kernels, each of which uses much of one resource.
type occupancyProbe struct{ vgprs, sgprs, blocks []int }

var (
	// thresholdCheck has kernels on both sides of each value at which the occupancy drops.
	thresholdCheck = occupancyProbe{
		vgprs:  []int{24, 25, 41, 48, 49, 53, 57, 64, 65, 73, 84, 85, 96, 97, 121, 128, 129, 169, 256},
		sgprs:  []int{58, 65, 74, 81, 90, 97},
		blocks: []int{32, 64, 128, 192, 896, 1024},
	}
	// rowCheck has few kernels, which are enough to show that a processor is in the right row of the table.
	rowCheck = occupancyProbe{vgprs: []int{97}, blocks: []int{256}}
)

// source gives each kernel one block size, because for a range of sizes, releases of clang report different occupancies.
func (p occupancyProbe) source() string {
	var text strings.Builder
	text.WriteString("struct dim3 { unsigned x, y, z; };\nextern \"C\" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);\n")
	add := func(name string, block int, body string) {
		fmt.Fprintf(&text, "extern \"C\" __attribute__((global, amdgpu_flat_work_group_size(%d, %[1]d))) void %s_%[1]d() { %[3]s; }\n", block, name, body)
	}
	for _, count := range p.vgprs {
		add(fmt.Sprint("vgprs", count), 256, fmt.Sprintf(`asm volatile("" ::: "v%d")`, count-1))
	}
	for _, count := range p.sgprs {
		add(fmt.Sprint("sgprs", count), 256, fmt.Sprintf(`asm volatile("" ::: "s%d")`, count-1))
	}
	for _, block := range p.blocks {
		add("block", block, "")
		for _, lds := range []int{10 << 10, 40 << 10} {
			add(fmt.Sprint("lds", lds), block, fmt.Sprintf("__attribute__((shared)) volatile char a[%d]; a[0] = 1", lds))
		}
	}
	return text.String()
}

// TestOccupancyMatchesClang compares each row of the table of limits with what clang reports.
func TestOccupancyMatchesClang(t *testing.T) {
	clang19, clang23 := testenv.Need(t, testenv.Clang19)+"/bin/clang++", testenv.Need(t, testenv.Clang23)+"/bin/clang++"
	t.Parallel()
	check(t, installPrograms())
	dir := t.TempDir()
	output := func(args ...string) string {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", args, err, out)
		}
		return string(out)
	}

	builds := [][]string{{"gfx1010", "-mwavefrontsize64"}, {"gfx1030", "-mcumode"}, {"gfx1100", "-mwavefrontsize64", "-mcumode"}}
	var firstOfRows []string
	for _, row := range kernels.ProcessorsByLimits() {
		firstOfRows = append(firstOfRows, row[0])
		for _, processor := range row {
			builds = append(builds, []string{processor})
		}
	}
	remark := regexp.MustCompile(`(?s)Function Name: (\w+).*?Occupancy \[waves/SIMD\]: (\d+)`)
	for _, build := range builds {
		clang, source := clang23, rowCheck.source()
		if slices.Contains(firstOfRows, build[0]) {
			source = thresholdCheck.source()
		}
		check(t, offline.WriteFile(filepath.Join(dir, "k.hip"), source))
		if slices.Contains([]string{"gfx940", "gfx941"}, build[0]) {
			clang = clang19
		}
		remarks := remark.FindAllStringSubmatch(output(slices.Concat([]string{
			clang, "-nogpulib", "-nogpuinc", "-O1", "--cuda-device-only", "--no-gpu-bundle-output", "-Rpass-analysis=kernel-resource-usage",
			"-c", "k.hip", "-o", "k.co", "--offload-arch=" + build[0],
		}, build[1:])...), -1)
		var listed struct {
			Kernels []struct {
				Name      string
				Occupancy struct{ Waves int }
			}
		}
		check(t, json.Unmarshal([]byte(output(filepath.Join(binDir, "rocm_config"), "kernels", "--json", "k.co")), &listed))
		got := map[string]string{}
		for _, k := range listed.Kernels {
			got[k.Name] = strconv.Itoa(k.Occupancy.Waves)
		}
		if want := strings.Count(source, "global"); len(got) != want || len(remarks) != want {
			t.Fatalf("%s: %d kernels are listed and clang reports %d, want %d", build, len(got), len(remarks), want)
		}
		for _, r := range remarks {
			if got[r[1]] != r[2] {
				t.Errorf("%s: %s has an occupancy of %s, and clang says %s", build, r[1], got[r[1]], r[2])
			}
		}
	}
}
