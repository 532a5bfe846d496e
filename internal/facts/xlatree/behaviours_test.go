package xlatree

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type files map[string]string

func (f files) tree() Tree { return func(name string) string { return f[name] } }

const (
	backendFile = "xla/service/gpu/llvm_gpu_backend/amdgpu_backend.cc"
	searchFile  = "xla/tsl/platform/default/rocm_rocdl_path.cc"
)

// targets declares the four libraries, each in one of the ways that the trees have.
func targets(rocblas, miopen, hipblaslt, roctracer string) string {
	var text strings.Builder
	for name, way := range map[string]string{"rocblas": rocblas, "miopen": miopen, "hipblaslt": hipblaslt, "roctracer": roctracer} {
		if form := map[string]string{
			"srcs":   `cc_library(name = %q, srcs = glob(["%%{rocm_root}/lib/x.so"]))`,
			"-l":     `cc_library(name = %q, data = ["x.so"], linkopts = ["-lx"])`,
			"data":   `cc_library(name = %q, srcs = [], data = ["x.so"], linkopts = ["-Wl,-rpath,lib"])`,
			"import": `rocm_lib_import(name = %q, data = ["x.so"])`,
		}[way]; form != "" {
			fmt.Fprintf(&text, form+"\n", name)
		}
	}
	return text.String() + "%{copy_rules}\n"
}

// TestReleaseBranches has a small tree for each of six of AMD's release branches.
func TestReleaseBranches(t *testing.T) {
	const (
		beta, disable = "BETA = ['MIOPEN_BETA_API=1']\n", "DISABLE = ['__HIP_DISABLE_CPP_FUNCTIONS__']\n"
		gcc, dist     = "_GCC = 'GCC_HOST_COMPILER_PATH'\n", "_DIST = 'rocm/rocm_dist'\n"
		comment       = "# Once: GCC_HOST_COMPILER_PATH, MIOPEN_BETA_API, rocm_gpu_architectures\n"
	)
	tree := func(build, rule string, others files) files {
		f := files{
			targetsFile: comment + build, RuleFile: comment + rule, crosstoolFile: `cxx_flags = ["-std=c++17"]`,
			DefsFile: "def if_rocm_hipblaslt(x):\n    return %{rocm_hipblaslt}", headerFile: "// 70100\n#define TF_ROCM_VERSION %{number}",
			backendFile: `#include "amdgpu_device_lib_data.h"`, searchFile: `getenv("HIP_DEVICE_LIB_PATH")`,
		}
		maps.Copy(f, others)
		return f
	}
	imports := targets("import", "import", "import", "import")
	for name, tc := range map[string]struct {
		files
		// want is in the order of the behaviours' names.
		want string
	}{
		"v0.4.30": {
			tree(targets("srcs", "srcs", "", "data"), gcc, files{crosstoolFile: `["-std=c++14"]`, backendFile: "", searchFile: `getenv("ROCM_PATH")`}),
			"ROCM_PATH c++14 false gcc false all false true true false false none rocm/lib",
		},
		"v0.5.0": {tree(targets("data", "srcs", "data", "data"), gcc+dist, nil), "embedded c++17 false gcc false all false true false false false none rocm_dist/lib"},
		"v0.6.0": {tree(beta+targets("data", "srcs", "data", "data"), gcc+dist, nil), "embedded c++17 false gcc false all false true false false true none rocm_dist/lib"},
		"v0.8.0": {tree(beta+targets("-l", "-l", "data", "srcs"), dist, nil), "embedded c++17 false clang false all false true true true true none rocm_dist/lib"},
		"v0.9.2": {tree(beta+disable+imports, dist, nil), "embedded c++17 true clang false all true true true true true none rocm_dist/lib"},
		"v0.10.2": {
			tree(beta+disable+imports+"ALL = rocm_gpu_architectures()\nDRM = '@xla//third_party/libdrm:drm_headers'\n", dist, files{
				DefsFile: "def if_rocm_hipblaslt(x):", headerFile: "#if TF_ROCM_VERSION != 0 && TF_ROCM_VERSION < 70100\n#error old\n#endif",
			}),
			"embedded c++17 true clang true chosen @xla//third_party/libdrm:drm_headers true true true true true 7.1 rocm_dist/lib",
		},
		"bitcode behind an option": {
			files{backendFile: "amdgpu_device_lib_data xla_gpu_use_embeded_device_lib()", "xla/debug_options_flags.cc": "int x;", searchFile: "HIP_DEVICE_LIB_PATH"},
			"HIP_DEVICE_LIB_PATH",
		},
		"that option on": {
			files{backendFile: "amdgpu_device_lib_data xla_gpu_use_embeded_device_lib()", "xla/debug_options_flags.cc": "set_xla_gpu_use_embeded_device_lib(true);"},
			"embedded",
		},
		"no old rules": {files{}, ""},
	} {
		for _, root := range []string{"", "third_party/xla/", "third_party/tsl/"} {
			moved := files{}
			for name, text := range tc.files {
				moved[root+name] = text
			}
			var values []string
			for _, reading := range moved.tree().Behaviours() {
				values = append(values, reading.Value)
			}
			if diff := cmp.Diff(tc.want, strings.Join(values, " ")); diff != "" {
				t.Errorf("%s under %q (-want +got):\n%s", name, root, diff)
			}
		}
	}
}
