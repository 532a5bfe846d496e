package crosstool

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/fixture"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/tables/clangopt"
	"rules_rocm/internal/tables/envvar"
)

func testSettings() *toolkit.Settings {
	return &toolkit.Settings{
		Clang: "/my rocm/clang++", ClangMajor: 19, HIPPrefix: "/r", HIPVersion: "6.2.1", Bitcode: "/r/bc", Host: "/usr/bin/gcc",
		Runtime: []string{"/r/libamdhip64.so"},
	}
}

const (
	install = "'/my rocm/clang++' --rocm-path=/r --rocm-device-lib-path=/r/bc --hip-version=6.2.1 -no-canonical-prefixes"
	quiet   = "-Wno-unknown-warning-option -Wno-unused-command-line-argument -Wno-ignored-optimization-argument"
)

// The parts of a command line that most cases share.
var abbreviations = strings.NewReplacer(
	"CLANG", install+" "+quiet, "INSTALL", install, "QUIET", quiet,
	"FLUSH", "-fPIC -fcuda-flush-denormals-to-zero",
	"DEFAULTS", "-fPIC -fcuda-flush-denormals-to-zero -std=c++17 -include hip/hip_runtime.h",
	"T90A", "--offload-arch=gfx90a",
)

func split(t *testing.T, line string) []string {
	t.Helper()
	args, err := words.Split(abbreviations.Replace(line))
	if err != nil {
		t.Fatal(err)
	}
	return args
}

type variables map[envvar.Name]string

func (v variables) get(name envvar.Name) string { return v[name] }

func TestPlan(t *testing.T) {
	for _, c := range []struct {
		name, args, want string
		env              variables
		change           func(*toolkit.Settings)
	}{
		{name: "a kernel", args: "-x rocm T90A -c a.cc -o a.o", want: "CLANG DEFAULTS -x hip T90A -c a.cc -o a.o"},
		{name: "the language joined, and last", args: "-c a.cc -x c++ T90A -xrocm", want: "CLANG DEFAULTS -x hip -c a.cc T90A"},
		{name: "a later language wins", args: "-x rocm T90A -x c++ -c a.cc", want: "/usr/bin/gcc -x c++ -c a.cc"},
		{name: "values named like a language", args: "-isystem hip a.o -l hip rocm -o rocm", want: "/usr/bin/gcc -isystem hip a.o -l hip rocm -o rocm"},
		{
			name: "targets in any case", args: "-c a.hip --offload-arch=GFX90A:XNACK+,Fiji --no-offload-arch=GFX803 -Xarch_GFX90A -O1",
			env:  variables{envvar.CompileAppend: "--offload-arch=GFX908"},
			want: "CLANG DEFAULTS -x hip -c a.hip T90A:xnack+ --offload-arch=gfx803 --no-offload-arch=gfx803 -Xarch_gfx90a -O1 --offload-arch=gfx908",
		},
		{name: "the action's targets in any case", args: "-c a.hip", env: variables{envvar.ActionTargets: "GFX90A"}, want: "CLANG T90A DEFAULTS -x hip -c a.hip"},
		{
			name: "the host compiler's C++ library", args: "T90A -c a.hip", change: func(s *toolkit.Settings) { s.CXXLibrary = []string{"--gcc-install-dir=/g"} },
			want: "CLANG --gcc-install-dir=/g DEFAULTS -x hip T90A -c a.hip",
		},
		{
			name: "the user's C++ library", args: "T90A -c a.hip --gcc-toolchain=/t", change: func(s *toolkit.Settings) { s.CXXLibrary = []string{"--gcc-install-dir=/g"} },
			want: "CLANG DEFAULTS -x hip T90A -c a.hip --gcc-toolchain=/t",
		},
		{name: "the language spelled out", args: "--language=hip T90A -c a.cc", want: "CLANG DEFAULTS -x hip T90A -c a.cc"},
		{name: "values named like a source", args: "-c a.cc -ivfsoverlay a.hip -rpath b.cu", want: "/usr/bin/gcc -c a.cc -ivfsoverlay a.hip -rpath b.cu"},
		{name: "an option for one target", args: "T90A -c a.hip -Xarch_gfx90a -fcf-protection", want: "CLANG DEFAULTS -x hip T90A -c a.hip -Xarch_gfx90a -fcf-protection"},
		{name: "a .hip source", args: "T90A -c a.hip", want: "CLANG DEFAULTS -x hip T90A -c a.hip"},
		{name: "a .cu source", args: "-x rocm T90A -c a.cu", want: "CLANG DEFAULTS -x hip T90A -c a.cu"},
		{name: "assembly among a rule's sources", args: "-x rocm T90A -c a.S -o a.o", want: "/usr/bin/gcc -c a.S -o a.o"},
		{name: "an output named like a source", args: "-c a.cc -o a.hip -MF b.hip", want: "/usr/bin/gcc -c a.cc -o a.hip -MF b.hip"},
		{
			name: "TensorFlow 2.15's target flag", args: "-x rocm --amdgpu-target=gfx1100,gfx90a:xnack+ -c a.cc",
			want: "CLANG DEFAULTS -x hip --offload-arch=gfx1100 --offload-arch=gfx90a:xnack+ -c a.cc",
		},
		{
			name: "targets from the action", args: "-x rocm -c a.cc", env: variables{envvar.ActionTargets: "gfx90a, gfx908"},
			want: "CLANG T90A --offload-arch=gfx908 DEFAULTS -x hip -c a.cc",
		},
		{
			name: "the command line beats the action's targets", args: "-x rocm T90A -c a.cc", env: variables{envvar.ActionTargets: "gfx908"},
			want: "CLANG DEFAULTS -x hip T90A -c a.cc",
		},
		{
			name: "a generic target", args: "--offload-arch=gfx11-generic -c a.hip",
			want: "INSTALL -mcode-object-version=6 QUIET DEFAULTS -x hip --offload-arch=gfx11-generic -c a.hip",
		},
		{name: "an old dialect", args: "-std=gnu++14 T90A -c a.hip", want: "CLANG FLUSH -include hip/hip_runtime.h -x hip -std=gnu++14 T90A -c a.hip"},
		{name: "a new dialect", args: "-std=c++20 T90A -c a.hip", want: "CLANG FLUSH -include hip/hip_runtime.h -x hip -std=c++20 T90A -c a.hip"},
		{name: "a dialect of C", args: "-std=c11 -x rocm T90A -c a.c", want: "CLANG DEFAULTS -x hip T90A -c a.c"},
		{name: "no forced header", args: "--no-hip-runtime-include T90A -c a.hip", want: "CLANG FLUSH -std=c++17 -x hip T90A -c a.hip"},
		{
			name: "what clang cannot take", args: "-fno-canonical-system-headers -pass-exit-codes --rocm_log -fstack-protector --genco T90A a.hip",
			want: "CLANG DEFAULTS -x hip -Xarch_host -fstack-protector --cuda-device-only -c T90A a.hip",
		},
		{
			name: "an install beside the system's HIP", args: "T90A -isystem mine -c a.hip", change: func(s *toolkit.Settings) { s.HIPInclude = "/r/include" },
			want: "CLANG DEFAULTS -x hip T90A -isystem mine -c a.hip -isystem /r/include",
		},
		{
			name: "appended when configuring, and in the action", args: "T90A -c a.hip", change: func(s *toolkit.Settings) { s.CompileAppend = []string{"-O1"} },
			env:  variables{envvar.CompileAppend: `--offload-compress "-DA=a b"`, envvar.LinkAppend: "-lm"},
			want: "CLANG DEFAULTS -x hip T90A -c a.hip -O1 --offload-compress '-DA=a b'",
		},
		{
			name: "appended once", args: "T90A -c a.hip", change: func(s *toolkit.Settings) { s.CompileAppend = []string{"-O1"} },
			env: variables{envvar.CompileAppend: "-O1"}, want: "CLANG DEFAULTS -x hip T90A -c a.hip -O1",
		},
		{
			name: "a device link", args: "-fgpu-rdc T90A a.o b.o -o a", env: variables{envvar.LinkAppend: "-lm"},
			want: "CLANG --hip-link -fgpu-rdc T90A a.o b.o -o a -no-hip-rt -Xlinker /r/libamdhip64.so -lm",
		},
		{
			name: "TensorFlow's misspelt variable", args: "--hip-link T90A a.o /r/libamdhip64.so", env: variables{envvar.LinkAppendTypo: "-lm"},
			want: "CLANG --hip-link T90A a.o /r/libamdhip64.so -no-hip-rt -lm",
		},
		{name: "a compile and link", args: "-x rocm T90A a.cc -x none b.o", want: "CLANG DEFAULTS -x hip T90A a.cc -x none b.o -no-hip-rt -Xlinker /r/libamdhip64.so"},
		{name: "a host link", args: "-pass-exit-codes a.o -o a", want: "/usr/bin/gcc -pass-exit-codes a.o -o a"},
		{
			name: "another host compiler", args: "-fno-canonical-system-headers -c a.cc", env: variables{envvar.HostCompiler: "/bin/clang-18"},
			want: "/bin/clang-18 -c a.cc",
		},
		{
			name: "the host compiler's mangling", args: "T90A -c a.hip", change: func(s *toolkit.Settings) { s.Mangling = []string{"-fclang-abi-compat=17"} },
			want: "CLANG -fclang-abi-compat=17 DEFAULTS -x hip T90A -c a.hip",
		},
		{
			name: "ROCm's headers come last", args: "T90A -isystem external/r/rocm -isystem mine -c a.hip", change: func(s *toolkit.Settings) { s.Repository = "external/r" },
			want: "CLANG DEFAULTS -x hip T90A -isystem mine -c a.hip -isystem external/r/rocm",
		},
		{name: "hardening", args: "-D _GLIBCXX_ASSERTIONS T90A -c a.hip", want: "CLANG DEFAULTS -x hip -Xarch_host -D_GLIBCXX_ASSERTIONS T90A -c a.hip"},
		{
			name: "every pass lists its headers", args: "T90A -MD -MF a.d -c a.hip -o a.o",
			want: "CLANG DEFAULTS -x hip T90A -MD -MF a.d -c a.hip -o a.o" +
				" -Xpreprocessor -dependency-file -Xpreprocessor - -Xpreprocessor -MT -Xpreprocessor a.o -Xpreprocessor -sys-header-deps",
		},
		{
			name: "under Bazel, the unit's id follows from the output", args: "T90A -c a.hip -o bazel-out/a.o",
			want: "CLANG DEFAULTS " + toolkit.CUIDFlag("bazel-out/a.o") + " -x hip T90A -c a.hip -o bazel-out/a.o",
		},
		{name: "a sanitizer", args: "-fsanitize=thread T90A -c a.hip", want: "CLANG DEFAULTS -Wno-error=option-ignored -x hip -fsanitize=thread T90A -c a.hip"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := testSettings()
			if c.change != nil {
				c.change(s)
			}
			got, err := Plan(s, clangopt.Parse(split(t, c.args)), c.env.get)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(split(t, c.want), got.Args); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// Clang must never be left to choose a target.
func TestPlanRefuses(t *testing.T) {
	for args, want := range map[string]string{
		"-x rocm -c a.cc":                         "needs a target",
		"-x rocm --offload-arch= -c a.cc":         "needs a target",
		"T90A --no-offload-arch=all -c a.hip":     "needs a target",
		"-fgpu-rdc a.o":                           "needs a target",
		"--offload-arch=native -c a.hip":          "only target IDs",
		"--amdgpu-target=gfx1030gfx1100 -c a.hip": "gfx1030gfx1100",
	} {
		if _, err := Plan(testSettings(), clangopt.Parse(split(t, args)), variables{}.get); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", args, err, want)
		}
	}
}

// All that TensorFlow's wrapper drops, changes or reorders arrives as it is, in any order, at both compilers.
func TestFlagsArriveUnchanged(t *testing.T) {
	var flags [][]string
	for _, line := range []string{
		`'-DA="s"'`, "'-DA=a b'", "'-DA=$X'", "'-DC=f(x)'", "'-DZ=(1)'", "-DA", "-UA", "-Iexternal/a~/inc", "-Iexternal/a+/inc", "-I 'a b'",
		"-std=c++20", "-ffast-math", "-fgpu-rdc", "-Werror", "-fvisibility=hidden", "-munsafe-fp-atomics", "-fsanitize=address",
		"-include x.h", "-O0", "-O2", "-O3", "-Os", "-g0", "-MD -MF a.d", "-Xclang -std=c++11", "-D -xrocm", "''",
	} {
		flags = append(flags, split(t, line))
	}
	fixture.Check(t, func(t *rapid.T) {
		user := append(slices.Concat(rapid.SliceOf(rapid.SampledFrom(flags)).Draw(t, "flags")...), "-c", "a.cc", "-o", "a.o")
		for _, mode := range [][]string{nil, {"-x", "rocm", "--offload-arch=gfx90a"}} {
			got, err := Plan(testSettings(), clangopt.Parse(slices.Concat(mode, user)), variables{}.get)
			if err != nil || !strings.Contains(strings.Join(got.Args, "\n"), strings.Join(user, "\n")) || slices.Contains(got.Args, "-g") {
				t.Fatalf("got %q, %v", got.Args, err)
			}
		}
	})
}

func TestLinkOfSeveralLanguages(t *testing.T) {
	for args, want := range map[string]bool{
		"-x hip k.cc -x c++ main.cc":    true,
		"-x hip - -x c++ main.cc":       true,
		"-x c main.c -x none k.hip":     true,
		"-x c++ k.hip":                  false,
		"-x hip -x c++ main.cc":         false,
		"-x rocm -c k.cc -x c++ -o k.o": false,
	} {
		if got := IsHIP(clangopt.Parse(split(t, args))); got != want {
			t.Errorf("%s: got %v", args, got)
		}
	}
}
