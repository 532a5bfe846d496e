package prelude

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/fixture/testenv"
	"rules_rocm/internal/tables/clangopt"
)

func TestWhoIncludesTheRuntimeHeader(t *testing.T) {
	testenv.Need(t, testenv.ROCm)
	t.Chdir(t.TempDir())
	const macro, runtime = "#define HIP_API_PER_THREAD_DEFAULT_STREAM\n", "#include <hip/hip_runtime.h>\n"
	for source, want := range map[string]string{
		"int x;\n":                                       "the rules",
		runtime + macro:                                  "the rules",
		"#define TILE_OF_MINE 4\n" + runtime:             "the rules",
		"#if 0\n" + macro + "#endif\n" + runtime:         "the rules",
		"// " + macro + runtime:                          "the rules",
		macro + runtime:                                  "the source",
		"#include \"config.h\"\n" + runtime:              "the source",
		"#define H \"config.h\"\n#include H\n" + runtime: "the source",
		macro + "#include <hip/hip_runtime_api.h>\n":     "a prelude",
	} {
		for name, text := range map[string]string{"config.h": macro, "k.hip": source} {
			if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		decided, err := Decide([]string{"k.hip"}, NewSearch(clangopt.List{}, []string{"/usr/include"}), preprocessWithGCC)
		got := "the rules"
		if decided.LeftToSource {
			got = "the source"
		} else if strings.HasPrefix(decided.Text, strings.TrimSpace(macro)) {
			got = "a prelude"
		}
		if err != nil || got != want {
			t.Errorf("%q: got %s (%v), want %s", source, got, err, want)
		}
	}
}

func TestWhatADecisionDependsOn(t *testing.T) {
	testenv.Need(t, testenv.ROCm)
	t.Chdir(t.TempDir())
	const runtime = "#include <hip/hip_runtime.h>\n"
	const unsure = "#if 0\n#define HIP_API_PER_THREAD_DEFAULT_STREAM\n#endif\n#include \"früh.h\"\n"
	for _, c := range []struct {
		source             string
		isFinal, readsLate bool
	}{
		{"#include \"früh.h\"\n" + runtime, true, false},
		{"#include \"früh.h\"\n#ifdef OTHER\n" + runtime + "#endif\n", false, true},
		{unsure + "#ifndef OTHER\n" + runtime + "#endif\n", true, false},
		{unsure + "#ifdef OTHER\n" + runtime + "#endif\n", false, true},
	} {
		for name, text := range map[string]string{"früh.h": "", "late.h": "", "k.hip": c.source + "#include \"late.h\"\n"} {
			if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		d, err := Decide([]string{"k.hip"}, NewSearch(clangopt.List{}, []string{"/usr/include"}), preprocessWithGCC)
		if err != nil || d.IsFinal != c.isFinal || !slices.Contains(d.Read, "früh.h") || slices.Contains(d.Read, "late.h") != c.readsLate {
			t.Errorf("%q: final is %t, after reading %.5q (%v)", c.source, d.IsFinal, d.Read, err)
		}
	}
}

func preprocessWithGCC(yield func(string) bool) error {
	text, err := exec.Command("gcc", "-E", "-dD", "-D__HIP_PLATFORM_AMD__", "-x", "c++", "k.hip").Output()
	yield(string(text))
	return err
}
