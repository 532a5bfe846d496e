package driver

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/rocm_config/internal/actions/hostcc"
	"rules_rocm/rocm_config/internal/format/words"
	"rules_rocm/rocm_config/internal/tables/envvar"
)

func testHost() hostcc.Options {
	return hostcc.Options{Ordered: []hostcc.Option{
		{Words: []string{"-UA"}}, {Words: []string{"-O2"}, Pass: hostcc.Host}, {Slot: hostcc.Defines},
		{Words: []string{"-D_OPENMP=1"}, Pass: hostcc.Device}, {Slot: hostcc.Copts}, {Words: []string{"-DLAST"}},
	}}
}

// The options that follow the driver's own, and come before the forced header.
func TestPlanCompileOrder(t *testing.T) {
	const rule = " --hip-device-default=-O3 --hip-copt=-DB --hip-copt=-fstack-protector --hip-copt=-std=c11 --hip-host-copt=-DH" +
		" --hip-device-copt=-mllvm --hip-device-copt=-x -DA T90A"
	for _, c := range []struct {
		step  stepName
		clang int
		want  string
	}{
		{stepHost, 19, "-UA -O2 -DA T90A -DB -fstack-protector -DH -DLAST"},
		{stepDevice, 19, "-O3 -UA -DA T90A -D_OPENMP=1 -DB -mllvm -x -DLAST"},
		{stepAllTargets, 19, "-Xarch_device -O3 -UA -Xarch_host --optimize=2 -DA T90A -Xarch_device -D_OPENMP=1 -DB -Xarch_host -fstack-protector" +
			" -Xarch_host -DH -Xarch_device -mllvm=-x -DLAST"},
		{stepAllTargets, 15, "-Xarch_device -O3 -UA -Xarch_host --optimize=2 -DA T90A -Xarch_device -D_OPENMP=1 -DB -Xarch_host -fstack-protector" +
			" -Xarch_host -DH -mllvm -x -DLAST"},
	} {
		s := testSettings()
		s.ClangMajor = c.clang
		cmd, err := parseStep(split(t, "--hip-step="+string(c.step)+rule)).planPass(s, testHost(), variables{}.get)
		if err != nil {
			t.Fatal(err)
		}
		_, got, _ := strings.Cut(words.Join(cmd.Args), " -fPIC ")
		got, _, _ = strings.Cut(got, " -include hip/hip_runtime.h")
		if diff := cmp.Diff(split(t, c.want), split(t, got)); diff != "" {
			t.Errorf("%s with clang %d (-want +got):\n%s", c.step, c.clang, diff)
		}
	}
}

func TestPlanCompileRefuses(t *testing.T) {
	for _, c := range []struct{ args, appended, want string }{
		{"--hip-step=device T90A", "-fgpu-rdc", "set rdc"},
		{"--hip-step=device -fgpu-rdc T90A", "-fno-gpu-rdc", "set rdc"},
		{"--hip-step=whole --hip-device-copt=-Xpreprocessor --hip-device-copt=-x T90A", "", "to the device pass alone"},
		{"--hip-step=device", "", "needs a target"},
	} {
		_, err := parseStep(split(t, c.args)).planPass(testSettings(), testHost(), variables{envvar.CompileAppend: c.appended}.get)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", c.args, err, c.want)
		}
	}
}
