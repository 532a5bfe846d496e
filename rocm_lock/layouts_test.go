package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/fixture/testenv"
	"rules_rocm/internal/format/lockfile"
)

// AMD's repositories here are reconstructions from published names and dependencies, with made-up files.

func header(macro string, major, minor, patch int) string {
	return fmt.Sprintf("#define %[1]s_MAJOR %[2]d\n#define %[1]s_MINOR %[3]d\n#define %[1]s_PATCH %[4]d\n", macro, major, minor, patch)
}

func under(root string, pairs ...string) map[string]string {
	files := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		files[root+"/"+pair[0]] = pair[1]
	}
	return files
}

func classicDebs() []deb {
	const root, v = "opt/rocm-6.4.1", "1.0.60401-83~24.04"
	return []deb{
		{"hip-dev", v, "perl (>= 5.0), liburi-perl, libc6, file, rocm-llvm, hsa-rocr-dev", under(root, "include/hip/hip_version.h", header("HIP_VERSION", 6, 4, 43483))},
		{"hip-dev6.4.1", v, "", nil},
		{"hip-runtime-amd", v, "hsa-rocr (>= 1.0), rocm-core", under(root, "lib/libamdhip64.so.6.4.60401", "", "lib/libamdhip64.so", "-> /"+root+"/lib/libamdhip64.so.6.4.60401")},
		{"hsa-rocr", v, "libdrm-amdgpu-amdgpu1 | libdrm-amdgpu1, libnuma1", under(root, "lib/libhsa-runtime64.so.1", "")},
		{"hsa-rocr-dev", v, "hsa-rocr", under(root, "include/hsa/hsa.h", "")},
		{"rocm-core", v, "python3", nil},
		{"rocm-llvm", v, "libstdc++-5-dev | libstdc++-11-dev, libgcc-11-dev", nil},
		{"rocm-device-libs", v, "", nil},
		{"rocblas", v, "hip-runtime-amd, libsqlite3-0", under(root, "lib/librocblas.so.4.4", "")},
		{"rocblas-dev", v, "rocblas (>= 1.0)", under(root, "include/rocblas/internal/rocblas-version.h", header("ROCBLAS_VERSION", 4, 4, 0))},
		{"miopen-hip", v, "rocblas, libsqlite3-0", under(root, "lib/libMIOpen.so.1", "")},
		{"miopen-hip-dev", v, "miopen-hip", under(root, "include/miopen/version.h", header("MIOPEN_VERSION", 3, 4, 0))},
		{"rocrand", v, "libsqlite3-0", nil},
		{"rocrand-dev", v, "rocrand", under(root, "include/rocrand/rocrand_version.h", "#define ROCRAND_VERSION 300300\n")},
	}
}

// distributionDebs has a newer ROCm of its own, as Ubuntu may.
func distributionDebs() []deb {
	return []deb{
		{"libdrm-amdgpu1", "2.4", "libc6, libdrm2 (= 2.4)", nil},
		{"libdrm2", "2.4", "", nil},
		{"libdrm2", "2.5", "", nil},
		{"libnuma1", "2.0", "libdrm2", nil},
		{"libsqlite3-0", "3.45", "libc6", nil},
		{"libc6", "2.39", "", nil},
		{"rocm-device-libs", "9.0", "", nil},
		{"libamdhip64-dev", "9.0", "", nil},
	}
}

func theRockDebs(series, version string) []deb {
	root := "opt/rocm/core-" + series
	of := func(stem, suffix string, files map[string]string, depends ...string) deb {
		for i, name := range depends {
			if name != "libc6" {
				depends[i] = "amdrocm-" + strings.Replace(name, "#", series, 1) + "( = " + version + ")"
			}
		}
		return deb{"amdrocm-" + stem + series + suffix, version, strings.Join(depends, ", "), files}
	}
	blasHeaders := under(root, "include/rocblas/internal/rocblas-version.h", header("ROCBLAS_VERSION", 5, 5, 0))
	debs := []deb{
		of("runtime", "", under(root, "lib/libamdhip64.so.7", ""), "llvm#", "base#"),
		of("runtime-dev", "", under(root, "include/hip/hip_version.h", header("HIP_VERSION", 7, 14, 1)), "llvm-dev#"),
		of("llvm", "", nil, "runtime#"),
		of("base", "", nil, "runtime#", "sysdeps#"),
		of("sysdeps", "", nil),
	}
	if series == "7.12" {
		for _, family := range []string{"-gfx94x", "-gfx110x"} {
			debs = append(debs, of("blas", family, under(root, "lib/librocblas.so.5", ""), "runtime#"), of("blas-dev", family, blasHeaders))
		}
		return debs
	}
	debs = append(debs,
		of("blas-host", "", under(root, "lib/librocblas.so.5", ""), "runtime#", "solver-host#"),
		of("blas-dev", "", blasHeaders, "libc6"),
		of("solver-host", "", under(root, "lib/librocsolver.so.0", ""), "blas-host#"),
		of("solver-dev", "", under(root, "include/rocsolver/rocsolver-version.h", header("ROCSOLVER_VERSION", 3, 35, 0))),
		of("dnn-host", "", under(root, "lib/libMIOpen.so.1", ""), "blas#"),
		of("dnn-dev", "", under(root, "include/miopen/version.h", header("MIOPEN_VERSION", 3, 5, 2))),
		of("dnn", "-gfx942", nil, "dnn-host#"),
		of("llvm-dev", "", nil, "llvm#"),
		of("blas", "", nil, "blas#-gfx942", "blas#-gfx1100", "blas#-gfx90a"),
	)
	for _, target := range []string{"-gfx942", "-gfx1100", "-gfx90a"} {
		debs = append(debs, of("blas", target, nil, "blas-host#", "solver#"+target), of("solver", target, nil, "solver-host#"))
	}
	return debs
}

func serveTheRock(t *testing.T) []*repository {
	t.Helper()
	return []*repository{serve(t, slices.Concat(theRockDebs("7.12", "7.12.0-1"), theRockDebs("7.14", "7.14.1-1"), theRockDebs("7.14", "7.14.0-3")))}
}

// groups describes each group in one line.
func groups(l *lockfile.Lock) map[string]string {
	lines := map[string]string{}
	for name, group := range l.Groups {
		lines[name] = strings.ReplaceAll(strings.Join(group.Packages, " "), "amdrocm-", "")
		if group.Needs != nil {
			lines[name] += "; needs " + strings.Join(group.Needs, " ")
		}
	}
	return lines
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestClassicLayout(t *testing.T) {
	u, amd, distribution := newUser(t), serve(t, classicDebs()), serve(t, distributionDebs())
	l := u.locks(u.from([]*repository{amd, distribution}, "--components", "miopen,rocBLAS", "--targets", "gfx942")...)
	same(t, map[string]string{
		"core":    "hip-dev hip-runtime-amd hsa-rocr hsa-rocr-dev libdrm-amdgpu1 libdrm2 libnuma1 rocm-core rocm-device-libs rocm-llvm",
		"miopen":  "libsqlite3-0 miopen-hip miopen-hip-dev; needs rocblas",
		"rocblas": "libsqlite3-0 rocblas rocblas-dev",
	}, groups(l))
	same(t, map[string]lockfile.Library{
		"hip":         {Group: "core", Soname: "libamdhip64.so.6", Version: "6.4.43483"},
		"hsa_runtime": {Group: "core", Soname: "libhsa-runtime64.so.1"},
		"miopen":      {Group: "miopen", Soname: "libMIOpen.so.1", Version: "3.4.0"},
		"rocblas":     {Group: "rocblas", Soname: "librocblas.so.4", Version: "4.4.0"},
	}, l.Libraries)
	same(t, "opt/rocm-6.4.1", l.Root)
	same(t, []string{amd.URL + "/pool/rocm-device-libs_1.0.60401-83~24.04.deb"}, l.Packages["rocm-device-libs"].URLs)
	same(t, "2.4", l.Packages["libdrm2"].Version)
	same(t, 0, amd.requests("rocm-llvm"))

	u.fails(1, u.from([]*repository{amd}), "libdrm-amdgpu-amdgpu1 | libdrm-amdgpu1, for hsa-rocr\n    libnuma1, for hsa-rocr", "another --repository")
	u.fails(1, []string{"--components", "rccl"}, "no package of rccl", "hsa_runtime, hsakmt, miopen, rocblas,")
	u.fails(1, []string{"--components", "rocrand"}, "the packages of rocrand have no librocrand in opt/rocm-6.4.1/lib")
	u.fails(1, []string{"--release", "6.4"}, "--release chooses among TheRock's")
	u.fails(1, []string{"--packages", "nothing"}, `no repository has the package "nothing"`)
	l = u.locks(u.from([]*repository{amd}, "--from-host", "libnuma1,libdrm-amdgpu1,libsqlite3-0", "--packages", "rocrand")...)
	same(t, map[string]string{"core": "hip-dev hip-runtime-amd hsa-rocr hsa-rocr-dev rocm-core rocm-device-libs rocm-llvm rocrand"}, groups(l))
}

func TestALaterConstraintChangesAnEarlierChoice(t *testing.T) {
	u, debs := newUser(t), classicDebs()
	debs[3].depends = "libnuma1, libdrm-amdgpu1"
	l := u.locks(u.from([]*repository{serve(t, debs), serve(t, distributionDebs())})...)
	same(t, "2.4", l.Packages["libdrm2"].Version)

	debs[3].depends = "libdrm2 (>= 2.5), libdrm-amdgpu1"
	u.fails(1, u.from([]*repository{serve(t, debs), serve(t, distributionDebs())}),
		"hsa-rocr needs libdrm2 (>= 2.5)\n", "libdrm-amdgpu1 needs libdrm2 (= 2.4)\n    libdrm2 cannot be both 2.5 and 2.4")
}

func TestTheRockLayout(t *testing.T) {
	u, amd := newUser(t), serveTheRock(t)
	l := u.locks(u.from(amd, "--components", "miopen,rocblas", "--targets", "gfx942:xnack-")...)
	same(t, map[string]string{
		"core":    "base7.14 llvm7.14 runtime-dev7.14 runtime7.14 sysdeps7.14",
		"miopen":  "dnn-dev7.14 dnn-host7.14 dnn7.14-gfx942; needs rocblas",
		"rocblas": "blas-dev7.14 blas-host7.14 blas7.14-gfx942 solver-host7.14 solver7.14-gfx942",
	}, groups(l))
	same(t, lockfile.Library{Group: "rocblas", Soname: "librocblas.so.5", Version: "5.5.0"}, l.Libraries["rocblas"])
	same(t, []string{"opt/rocm/core-7.14", "7.14.1-1"}, []string{l.Root, l.Packages["amdrocm-llvm7.14"].Version})
	same(t, []bool{false, true}, []bool{l.Groups["core"].ByTarget, l.Groups["rocblas"].ByTarget})
	same(t, 0, amd[0].requests("-gfx"))

	// rocSOLVER includes rocBLAS's header, and its kernels are in rocBLAS's packs.
	l = u.locks("--components", "rocsolver", "--targets", "gfx90a,gfx1100", "--release", "7.14.0")
	same(t, map[string]string{
		"core":    "base7.14 llvm7.14 runtime-dev7.14 runtime7.14 sysdeps7.14",
		"rocblas": "blas-dev7.14 blas-host7.14 blas7.14-gfx1100 blas7.14-gfx90a solver-dev7.14 solver-host7.14 solver7.14-gfx1100 solver7.14-gfx90a",
	}, groups(l))
	for name, p := range l.Packages {
		same(t, name+" 7.14.0-3", name+" "+p.Version)
	}

	// MIOpen compiles its own kernels, but rocBLAS must have some.
	u.fails(1, []string{"--components", "miopen", "--targets", "gfx906"}, "ROCm 7.14 has no rocblas for the target gfx906", "it is packaged for: gfx1100")
	same(t, "blas-host7.14 blas7.14-gfx1100 dnn-dev7.14 dnn-host7.14 solver-host7.14 solver7.14-gfx1100",
		groups(u.locks("--components", "miopen", "--targets", "gfx1100"))["miopen"])
	u.fails(1, []string{"--targets", ""}, "none is named", "it is packaged for: gfx942")
	u.fails(1, []string{"--release", "7.1"}, "it has: 7.14.1-1, 7.14.0-3, 7.12.0-1")
}

func TestTheRockBeforeTheSplit(t *testing.T) {
	u := newUser(t)
	l := u.locks(u.from(serveTheRock(t), "--release", "7.12", "--components", "rocblas", "--targets", "gfx1100,gfx1101")...)
	same(t, "blas-dev7.12-gfx110x blas7.12-gfx110x", groups(l)["rocblas"])
	same(t, "librocblas.so.5", l.Libraries["rocblas"].Soname)
	u.fails(1, []string{"--targets", "gfx1100,gfx942"}, "amdrocm-blas7.12-gfx110x and amdrocm-blas7.12-gfx94x each hold a whole rocblas")
}

func TestOpenMPNeedsTheHeadersOfLLVM(t *testing.T) {
	u := newUser(t)
	same(t, "base7.14 llvm-dev7.14 llvm7.14 runtime-dev7.14 runtime7.14 sysdeps7.14", groups(u.locks(u.from(serveTheRock(t), "--components", "openmp")...))["core"])
}

// splitLibrary returns a library that says, as TheRock's do, in which pack its kernels are.
func splitLibrary(t *testing.T, pack string) string {
	t.Helper()
	testenv.Need(t, testenv.ROCm) // which brings gcc
	searched, file := "../.kpack/"+pack+"_lib_@GFXARCH@.kpack", filepath.Join(t.TempDir(), "library")
	gcc := exec.Command("gcc", "-shared", "-o", file, "-x", "assembler", "-", "-Wl,-z,noexecstack")
	gcc.Stdin = strings.NewReader(fmt.Sprintf(`.section .rocm_kpack_ref, "a"
		.byte 0x81, 0xb2; .ascii "kpack_search_paths"; .byte 0x91, 0xd9, %d; .ascii %q`+"\n", len(searched), searched))
	check(gcc.Run())
	return string(must(os.ReadFile(file)))
}

func TestALibrarysFilesShowWhatTheTableDoesNotKnow(t *testing.T) {
	u, debs := newUser(t), theRockDebs("7.14", "7.14.0-3")
	const root = "opt/rocm/core-7.14/"
	miopen := slices.IndexFunc(debs, func(d deb) bool { return d.name == "amdrocm-dnn-host7.14" })
	debs[miopen+1].files[root+"include/miopen/miopen.h"] = "#ifndef M\n#define M\n#include \"detail/types.h\"\n#if OLD\n#include <rocsolver/x.h>\n#endif\n#endif\n"
	debs[miopen+1].files[root+"include/miopen/detail/types.h"] = "#include <rocblas/rocblas.h>\n"
	debs[miopen+1].files[root+"include/miopen/detail/unused.h"] = "#include <rocsolver/rocsolver.h>\n"
	amd := serve(t, debs)
	l := u.locks(u.from([]*repository{amd}, "--components", "miopen", "--targets", "gfx942")...)
	same(t, "dnn-dev7.14 dnn-host7.14 dnn7.14-gfx942; needs rocblas", groups(l)["miopen"])
	same(t, "blas-dev7.14 blas-host7.14 blas7.14-gfx942 solver-host7.14 solver7.14-gfx942", groups(l)["rocblas"])
	downloads := amd.requests(".deb")
	u.locks("--check")
	same(t, downloads, amd.requests(".deb"))

	debs[miopen].files[root+"lib/libMIOpen.so.1"] = splitLibrary(t, "blas")
	amd.publish(debs)
	l = u.locks()
	same(t, "miopen", l.Libraries["rocblas"].Group)
}
