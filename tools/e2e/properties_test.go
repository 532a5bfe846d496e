package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rules_rocm/internal/fixture"
	"rules_rocm/internal/fixture/testenv"
	"rules_rocm/tools/internal/offline"
)

// tryProgram runs a program that sees no variables but env.
func tryProgram(env []string, program string, args ...string) (stdout, stderr string, err error) {
	var out, errOut bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append([]string{"PATH=/usr/bin:/bin"}, env...), &out, &errOut
	err = cmd.Run()
	return out.String(), errOut.String(), err
}

func TestClangAcceptsEveryTargetListThatWeDo(t *testing.T) {
	testenv.Need(t, testenv.ROCm)
	testenv.Need(t, testenv.Clang19)
	t.Parallel()
	check(t, installPrograms())
	toolchains := []struct{ clangDir, bitcodeDir string }{
		{"/usr/lib/llvm-15/bin", "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"},
		{"/usr/lib/llvm-19/bin", filepath.Join(testenv.Need(t, testenv.Conda63), "lib/amdgcn/bitcode")},
	}
	// Most entries are valid, because a list with one invalid entry is refused and so shows nothing.
	name := rapid.OneOf(
		rapid.SampledFrom(strings.Fields("gfx906 GFX908 gfx90a gfx90A gfx1010 gfx1030 fiji")),
		rapid.SampledFrom(strings.Fields("gfx906 gfx90a gfx900 gfx90c gfx940 gfx942 gfx950 gfx1100 gfx1201 gfx9-generic gfx11-generic gfx9-4-generic")),
		rapid.SampledFrom(strings.Fields("all gfx103X-all dcgpu-all igpu-all -gfx90a amdgcnspirv gfx000")),
	)
	features := rapid.SampledFrom([]string{"", "", "", "", "", ":", ":xnack+", ":xnack-", ":sramecc+", ":xnack-:sramecc-", ":xnack"})
	entry := rapid.Custom(func(t *rapid.T) string { return name.Draw(t, "name") + features.Draw(t, "features") })
	scratch, tried, accepted := t.TempDir(), 0, 0
	fixture.Check(t, func(t *rapid.T) {
		tried++
		toolchain := rapid.SampledFrom(toolchains).Draw(t, "toolchain")
		list := strings.Join(rapid.SliceOfN(entry, 1, 3).Draw(t, "entries"), ",")
		env := []string{"HIP_CLANG_PATH=" + toolchain.clangDir, "HIP_DEVICE_LIB_PATH=" + toolchain.bitcodeDir, "TMPDIR=" + scratch}
		targets, _, err := tryProgram(env, filepath.Join(binDir, "rocm_config"), "targets", "--rocm-path=/usr", "--targets="+list)
		if err != nil {
			return
		}
		accepted++
		args := []string{"-###", "-x", "hip", "-c", "/dev/null", "--rocm-path=/usr"}
		for target := range strings.FieldsSeq(targets) {
			args = append(args, "--offload-arch="+target)
		}
		if strings.Contains(targets, "generic") {
			args = append(args, "-mcode-object-version=6")
		}
		if _, stderr, err := tryProgram(env, toolchain.clangDir+"/clang++", args...); err != nil || strings.Contains(stderr, " error: ") {
			t.Fatalf("%q gives %q, but clang says: %v\n%.1000s", list, targets, err, stderr)
		}
	})
	if accepted*5 < tried && !t.Failed() {
		t.Errorf("only %d of %d lists were accepted, too few to show anything", accepted, tried)
	}
}

func TestAnyPathSurvivesTheHeader(t *testing.T) {
	testenv.Need(t, testenv.ROCm) // It brings gcc.
	t.Parallel()
	check(t, installPrograms())
	piece := rapid.OneOf(
		rapid.SampledFrom([]string{`"`, "'", `\`, `\n`, "\n", "\r", " ", "$", "%{x}", "*", "??=", "???", "7", "é", "\xe9", "\x01", "\u202e"}),
		rapid.StringMatching(`[^/\x00]{1,3}`),
	)
	dir := t.TempDir()
	check(t, offline.WriteFile(filepath.Join(dir, "real/share/hip/version"), "HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=2\n"))
	var roots []string
	var source strings.Builder
	fixture.Check(t, func(t *rapid.T) {
		root := filepath.Join(dir, "r"+strings.Join(rapid.SliceOfN(piece, 1, 12).Draw(t, "pieces"), ""))
		if err := os.Symlink("real", root); err != nil && !os.IsExist(err) {
			t.Fatal(err)
		}
		header, stderr, err := tryProgram(nil, filepath.Join(binDir, "rocm_config"), "show", "--format=header", "--rocm-path", root)
		if err != nil || stderr != "" {
			t.Fatalf("%q: %v\n%s", root, err, stderr)
		}
		roots = append(roots, root)
		source.WriteString(header + "fwrite(TF_ROCM_TOOLKIT_PATH, sizeof TF_ROCM_TOOLKIT_PATH, 1, stdout);\n")
		source.WriteString("#undef TF_ROCM_TOOLKIT_PATH\n#undef ROCM_ROCM_CONFIG_H_\n")
	})

	// One program prints them all. It is strict C11, so that trigraphs are replaced.
	program := filepath.Join(dir, "print")
	check(t, offline.WriteFile(program+".c", "#include <stdio.h>\nint main(void) {\n"+source.String()+"}\n"))
	if _, stderr, err := tryProgram(nil, "gcc", "-std=c11", "-Wall", "-Werror", "-o", program, program+".c"); err != nil {
		t.Fatalf("%v\n%s", err, stderr)
	}
	printed, _, err := tryProgram(nil, program)
	check(t, err)
	if got := strings.Split(strings.TrimSuffix(printed, "\x00"), "\x00"); !slices.Equal(got, roots) {
		t.Errorf("C has\n%q\nfor\n%q", got, roots)
	}
}
