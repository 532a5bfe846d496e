package install

import (
	"slices"

	"rules_rocm/internal/format/version"
)

// Component is one row of the table of ROCm's libraries. A new row gets an entry in the JSON output, a target
// in //rocm and its files in rocm_dist. Its packages need a row in packages.go.
type Component struct {
	Name  string // the key in the JSON and the Bazel target
	Title string
	// Folder is the component's own directory under the root, up to ROCm 5.1.
	Folder string
	// Headers are the files that may define its version, relative to an include directory. The newest layout
	// is first.
	Headers []string
	// Macros lists the possible names of the major, minor and patch macros. If one macro packs the whole
	// version, only the first list is set.
	Macros   [3][]string
	Encoding version.Encoding
	// Includes are its top-level files and directories in an include directory.
	Includes []string
	// HeadersOf names the components and parts whose headers its own include, besides HIP.
	HeadersOf []string
	// Libraries are the names of its library, newest first. A name with ".a" is a static one.
	Libraries []string
	// VersionIsOnlyShown is set if nothing is decided by its version, so that one which cannot be read stops no build.
	VersionIsOnlyShown bool
	// IsRelocatable is set if its library is an archive of relocatable device code, which must join a device link.
	IsRelocatable bool
	// Dlopens names the components whose libraries it opens with dlopen.
	Dlopens []string
	// LibData and ShareData name the directories of its kernels and databases, under lib and share.
	LibData, ShareData string
	// KernelPacks are the packs that hold its kernels in TheRock's builds: "blas" stands for .kpack/blas_lib_*.kpack.
	KernelPacks []string
	// CompilesKernels is set if it compiles kernels as it runs, and so works on a GPU for which it has none.
	CompilesKernels bool
	// Opens lists the other files and directories that it opens at run time, by their paths in the layout of
	// /opt/rocm. The last path component may contain "*". A file that is named after a processor is needed
	// only for that processor.
	Opens []string
	// SearchDirs, and Defines become the includes and defines of its Bazel target. The former are relative to
	// the include directory.
	SearchDirs, Defines []string
	// Deps are the components that its Bazel target depends on.
	Deps []string
	// Since is the first ROCm release in which TensorFlow and XLA require it. It is zero if they never do.
	Since version.Version
	// InHIPBefore is the first version of HIP in which this component is always a library of its own. In
	// older versions the HIP runtime has its functions.
	InHIPBefore version.Version
	// Legacy is how TensorFlow's find_rocm_config.py prints it, if it does.
	Legacy Legacy
}

// Legacy holds the prefix of a key in the output of find_rocm_config.py, and the first release for which that
// script prints it.
type Legacy struct {
	Key   string
	Since version.Version
}

// The names of the components that other code refers to.
const (
	HIP       = "hip"
	MIOpen    = "miopen"
	RocBLAS   = "rocblas"
	HipBLASLt = "hipblaslt"
	ROCmSMI   = "rocm_smi"
	AMDSMI    = "amdsmi"
)

// Components returns the table, HIP first.
func Components() []*Component {
	all := make([]*Component, len(components))
	for i := range components {
		all[i] = &components[i]
	}
	return all
}

// Named returns the built-in component with that name, which must exist.
func Named(name string) *Component { return mustExist(componentAmong(Components(), name), name) }

// componentAmong returns the component with that name, or nil.
func componentAmong(table []*Component, name string) *Component {
	if i := slices.IndexFunc(table, func(c *Component) bool { return c.Name == name }); i >= 0 {
		return table[i]
	}
	return nil
}

func mustExist(c *Component, name string) *Component {
	if c == nil {
		panic("no component " + name)
	}
	return c
}

// WithRows returns a copy of the install that uses another table of components.
func (in *Install) WithRows(rows []*Component) *Install {
	other := *in
	other.components = rows
	return &other
}

// Rows returns the install's table of components.
func (in *Install) Rows() []*Component {
	if in.components == nil {
		return Components()
	}
	return in.components
}

// Component returns the component with that name in the install's table, which must have it.
func (in *Install) Component(name string) *Component {
	return mustExist(componentAmong(in.Rows(), name), name)
}

var components = []Component{
	{
		Name: HIP, Title: "HIP", Folder: "hip",
		Headers:  []string{"hip/hip_version.h"},
		Macros:   [3][]string{{"HIP_VERSION_MAJOR"}, {"HIP_VERSION_MINOR"}, {"HIP_VERSION_PATCH"}},
		Encoding: version.Short,
		Includes: []string{"hip", "hip_prof_str.h"}, Libraries: []string{"libamdhip64", "libhip_hcc"},
		Dlopens: []string{"amd_comgr", "hiprtc", "rocprofiler_register"},
		Legacy:  Legacy{Key: "hipruntime"},
		Opens:   []string{"lib/librocm_kpack.so*", "lib/libhiprtc-builtins.so*"},
	},
	{
		Name: MIOpen, Title: "MIOpen", Folder: "miopen",
		Headers:  []string{"miopen/version.h"},
		Macros:   [3][]string{{"MIOPEN_VERSION_MAJOR"}, {"MIOPEN_VERSION_MINOR"}, {"MIOPEN_VERSION_PATCH"}},
		Includes: []string{"miopen"}, Libraries: []string{"libMIOpen"}, ShareData: "miopen",
		Since:       version.Version{Major: 2},
		Legacy:      Legacy{Key: "miopen"},
		KernelPacks: []string{"miopen"}, CompilesKernels: true,
		Opens: []string{"lib/libMIOpenCKGroupedConv_*.so"},
	},
	{
		Name: RocBLAS, Title: "rocBLAS", Folder: "rocblas",
		Headers:  []string{"rocblas/internal/rocblas-version.h", "rocblas/rocblas-version.h", "internal/rocblas-version.h", "rocblas-version.h"},
		Macros:   [3][]string{{"ROCBLAS_VERSION_MAJOR"}, {"ROCBLAS_VERSION_MINOR"}, {"ROCBLAS_VERSION_PATCH"}},
		Includes: []string{"rocblas", "rocblas.h"}, Libraries: []string{"librocblas"}, LibData: "rocblas",
		Since:       version.Version{Major: 2},
		Legacy:      Legacy{Key: "rocblas"},
		KernelPacks: []string{"blas"},
	},
	{
		Name: "hipblas", Title: "hipBLAS", Folder: "hipblas",
		Headers:  []string{"hipblas/hipblas-version.h", "hipblas-version.h"},
		Macros:   [3][]string{{"hipblasVersionMajor"}, {"hipblasVersionMinor", "hipblaseVersionMinor"}, {"hipblasVersionPatch"}},
		Includes: []string{"hipblas", "hipblas.h"}, Libraries: []string{"libhipblas"},
		HeadersOf: []string{HipBLASCommonPart},
		Since:     version.Version{Major: 2},
	},
	{
		Name: HipBLASLt, Title: "hipBLASLt",
		Headers:  []string{"hipblaslt/hipblaslt-version.h"},
		Macros:   [3][]string{{"HIPBLASLT_VERSION_MAJOR"}, {"HIPBLASLT_VERSION_MINOR"}, {"HIPBLASLT_VERSION_PATCH"}},
		Includes: []string{"hipblaslt"}, Libraries: []string{"libhipblaslt"}, LibData: "hipblaslt",
		HeadersOf:   []string{HipBLASCommonPart, "hipblas"},
		Since:       version.Version{Major: 6},
		KernelPacks: []string{"blas"},
		Opens:       []string{"lib/librocroller.so*", "lib/liborigami.so*"},
	},
	{
		Name: "rocrand", Title: "rocRAND", Folder: "rocrand",
		Headers:  []string{"rocrand/rocrand_version.h", "rocrand_version.h"},
		Macros:   [3][]string{{"ROCRAND_VERSION"}},
		Encoding: version.Wide,
		Includes: []string{"rocrand", "rocrand.h"}, Libraries: []string{"librocrand"},
		Since:       version.Version{Major: 2},
		Legacy:      Legacy{Key: "rocrand"},
		KernelPacks: []string{"rand"},
	},
	{
		Name: "hiprand", Title: "hipRAND", Folder: "hiprand",
		Headers:  []string{"hiprand/hiprand_version.h", "hiprand_version.h"},
		Macros:   [3][]string{{"HIPRAND_VERSION"}},
		Encoding: version.Wide,
		Includes: []string{"hiprand", "hiprand.h"}, Libraries: []string{"libhiprand"},
		HeadersOf: []string{"rocrand"},
		Since:     version.Version{Major: 5, Minor: 1},
	},
	{
		Name: "rocfft", Title: "rocFFT", Folder: "rocfft",
		Headers:  []string{"rocfft/rocfft-version.h", "rocfft-version.h"},
		Macros:   [3][]string{{"rocfft_version_major"}, {"rocfft_version_minor"}, {"rocfft_version_patch"}},
		Includes: []string{"rocfft", "rocfft.h"}, Libraries: []string{"librocfft"}, LibData: "rocfft",
		Since:       version.Version{Major: 2},
		Legacy:      Legacy{Key: "rocfft"},
		KernelPacks: []string{"fft"},
	},
	{
		Name: "hipfft", Title: "hipFFT", Folder: "hipfft",
		Headers:  []string{"hipfft/hipfft-version.h", "hipfft-version.h"},
		Macros:   [3][]string{{"hipfftVersionMajor"}, {"hipfftVersionMinor"}, {"hipfftVersionPatch"}},
		Includes: []string{"hipfft", "hipfft.h"}, Libraries: []string{"libhipfft"},
		Since:  version.Version{Major: 4, Minor: 1},
		Legacy: Legacy{Key: "hipfft", Since: version.Version{Major: 4, Minor: 1}},
	},
	{
		Name: "hipsparse", Title: "hipSPARSE", Folder: "hipsparse",
		Headers:  []string{"hipsparse/hipsparse-version.h", "hipsparse-version.h"},
		Macros:   [3][]string{{"hipsparseVersionMajor"}, {"hipsparseVersionMinor"}, {"hipsparseVersionPatch"}},
		Includes: []string{"hipsparse", "hipsparse.h"}, Libraries: []string{"libhipsparse"},
		Since:  version.Version{Major: 2},
		Legacy: Legacy{Key: "hipsparse"},
	},
	{
		Name: "rocsparse", Title: "rocSPARSE", Folder: "rocsparse",
		Headers:  []string{"rocsparse/rocsparse-version.h", "rocsparse-version.h"},
		Macros:   [3][]string{{"ROCSPARSE_VERSION_MAJOR"}, {"ROCSPARSE_VERSION_MINOR"}, {"ROCSPARSE_VERSION_PATCH"}},
		Includes: []string{"rocsparse", "rocsparse.h"}, Libraries: []string{"librocsparse"},
		KernelPacks: []string{"sparse", "blas"},
	},
	{
		Name: "hipsolver", Title: "hipSOLVER", Folder: "hipsolver",
		Headers:  []string{"hipsolver/internal/hipsolver-version.h", "hipsolver/hipsolver-version.h", "internal/hipsolver-version.h", "hipsolver-version.h"},
		Macros:   [3][]string{{"hipsolverVersionMajor"}, {"hipsolverVersionMinor"}, {"hipsolverVersionPatch"}},
		Includes: []string{"hipsolver", "hipsolver.h"}, Libraries: []string{"libhipsolver"},
		Since:  version.Version{Major: 4, Minor: 5},
		Legacy: Legacy{Key: "hipsolver", Since: version.Version{Major: 4, Minor: 5}},
	},
	{
		Name: "rocsolver", Title: "rocSOLVER", Folder: "rocsolver",
		Headers:  []string{"rocsolver/rocsolver-version.h", "rocsolver-version.h"},
		Macros:   [3][]string{{"ROCSOLVER_VERSION_MAJOR"}, {"ROCSOLVER_VERSION_MINOR"}, {"ROCSOLVER_VERSION_PATCH"}},
		Includes: []string{"rocsolver", "rocsolver.h"}, Libraries: []string{"librocsolver"},
		HeadersOf:   []string{RocBLAS},
		Since:       version.Version{Major: 3, Minor: 5},
		Legacy:      Legacy{Key: "rocsolver"},
		KernelPacks: []string{"solver", "blas"},
		Opens:       []string{"lib/host-math/lib/*.so*"},
	},
	{
		Name: "rccl", Title: "RCCL", Folder: "rccl",
		Headers:  []string{"rccl/rccl.h", "rccl.h"},
		Macros:   [3][]string{{"NCCL_MAJOR"}, {"NCCL_MINOR"}, {"NCCL_PATCH"}},
		Includes: []string{"rccl", "rccl.h"}, Libraries: []string{"librccl"}, ShareData: "rccl",
		Since:       version.Version{Major: 3, Minor: 3},
		KernelPacks: []string{"rccl"},
	},
	{
		Name: "roctracer", Title: "roctracer", Folder: "roctracer",
		Headers:  []string{"roctracer/roctracer.h", "roctracer.h"},
		Macros:   [3][]string{{"ROCTRACER_VERSION_MAJOR"}, {"ROCTRACER_VERSION_MINOR"}},
		Includes: []string{"roctracer", "roctracer.h"}, Libraries: []string{"libroctracer64"},
		Legacy: Legacy{Key: "roctracer"},
	},
	{
		Name: "roctx", Title: "rocTX", Folder: "roctracer",
		Libraries: []string{"libroctx64"},
	},
	{
		Name: "rocprofiler_sdk", Title: "rocprofiler-sdk",
		Headers:  []string{"rocprofiler-sdk/version.h"},
		Macros:   [3][]string{{"ROCPROFILER_VERSION_MAJOR"}, {"ROCPROFILER_VERSION_MINOR"}, {"ROCPROFILER_VERSION_PATCH"}},
		Includes: []string{"rocprofiler-sdk"}, Libraries: []string{"librocprofiler-sdk"},
		Opens: []string{"lib/libhsa-amd-aqlprofile64.so*"},
	},
	{
		Name: "rocprofiler_sdk_roctx", Title: "rocprofiler-sdk's rocTX",
		Includes: []string{"rocprofiler-sdk-roctx"}, Libraries: []string{"librocprofiler-sdk-roctx"},
		Dlopens: []string{"rocprofiler_register"},
	},
	{
		Name: "rocprofiler_register", Title: "rocprofiler-register",
		Includes: []string{"rocprofiler-register"}, Libraries: []string{"librocprofiler-register"},
	},
	{
		Name: "rocprim", Title: "rocPRIM", Folder: "rocprim",
		Headers:  []string{"rocprim/rocprim_version.hpp"},
		Macros:   [3][]string{{"ROCPRIM_VERSION_MAJOR"}, {"ROCPRIM_VERSION_MINOR"}, {"ROCPRIM_VERSION_PATCH"}},
		Includes: []string{"rocprim"},
	},
	{
		Name: "hipcub", Title: "hipCUB", Folder: "hipcub",
		Headers:  []string{"hipcub/hipcub_version.hpp"},
		Macros:   [3][]string{{"HIPCUB_VERSION_MAJOR"}, {"HIPCUB_VERSION_MINOR"}, {"HIPCUB_VERSION_PATCH"}},
		Includes: []string{"hipcub"}, HeadersOf: []string{"rocprim"},
	},
	{
		Name: "rocthrust", Title: "rocThrust", VersionIsOnlyShown: true,
		Headers:  []string{"thrust/rocthrust_version.hpp"},
		Macros:   [3][]string{{"ROCTHRUST_VERSION_MAJOR"}, {"ROCTHRUST_VERSION_MINOR"}, {"ROCTHRUST_VERSION_PATCH"}},
		Includes: []string{"thrust"}, HeadersOf: []string{"rocprim"},
	},
	{
		Name: "rocwmma", Title: "rocWMMA", VersionIsOnlyShown: true,
		Headers:  []string{"rocwmma/rocwmma-version.hpp"},
		Macros:   [3][]string{{"ROCWMMA_VERSION_MAJOR"}, {"ROCWMMA_VERSION_MINOR"}, {"ROCWMMA_VERSION_PATCH"}},
		Includes: []string{"rocwmma"},
	},
	{
		Name: "composable_kernel", Title: "Composable Kernel", VersionIsOnlyShown: true,
		Headers:  []string{"ck/version.h"},
		Macros:   [3][]string{{"CK_VERSION_MAJOR"}, {"CK_VERSION_MINOR"}, {"CK_VERSION_PATCH"}},
		Includes: []string{"ck", "ck_tile"},
	},
	{
		Name: "hipsparselt", Title: "hipSPARSELt", VersionIsOnlyShown: true,
		Headers:  []string{"hipsparselt/hipsparselt-version.h"},
		Macros:   [3][]string{{"hipsparseltVersionMajor"}, {"hipsparseltVersionMinor"}, {"hipsparseltVersionPatch"}},
		Includes: []string{"hipsparselt"}, Libraries: []string{"libhipsparselt"}, LibData: "hipsparselt",
		HeadersOf: []string{"hipsparse"}, KernelPacks: []string{"blas"},
	},
	{
		Name: "hiptensor", Title: "hipTensor", VersionIsOnlyShown: true,
		Headers:  []string{"hiptensor/internal/hiptensor-version.h", "hiptensor/internal/hiptensor-version.hpp", "hiptensor/hiptensor-version.hpp"},
		Macros:   [3][]string{{"HIPTENSOR_MAJOR_VERSION"}, {"HIPTENSOR_MINOR_VERSION"}, {"HIPTENSOR_PATCH_VERSION"}},
		Includes: []string{"hiptensor"}, Libraries: []string{"libhiptensor"},
		KernelPacks: []string{"hiptensor"},
	},
	{
		Name: "rocshmem", Title: "rocSHMEM", VersionIsOnlyShown: true,
		Headers:  []string{"rocshmem/rocshmem.hpp"},
		Includes: []string{"rocshmem"}, Libraries: []string{"librocshmem.a"}, IsRelocatable: true,
		Deps: []string{"hsa_runtime"},
	},
	{
		Name: "hiprtc", Title: "hipRTC", Folder: "hip",
		Libraries:   []string{"libhiprtc"},
		Opens:       []string{"lib/libhiprtc-builtins.so*"},
		InHIPBefore: version.Version{Major: 5, Minor: 3},
	},
	{
		Name: "hsa_runtime", Title: "the HSA runtime", Folder: "hsa",
		Includes: []string{"hsa"}, Libraries: []string{"libhsa-runtime64"},
	},
	{
		Name: "hsakmt", Title: "libhsakmt",
		Includes: []string{"hsakmt", "hsakmt.h", "hsakmttypes.h"}, Libraries: []string{"libhsakmt.a", "libhsakmt"},
	},
	{
		Name: "amd_comgr", Title: "comgr",
		Includes: []string{"amd_comgr", "amd_comgr.h"}, Libraries: []string{"libamd_comgr"},
		Opens: []string{"lib/libamd_comgr_loader.so*", "lib/llvm/lib/libLLVM*.so*", "lib/llvm/lib/libclang-cpp.so*"},
	},
	{
		Name: ROCmSMI, Title: "ROCm SMI", Folder: "rocm_smi",
		Includes: []string{"rocm_smi"}, Libraries: []string{"librocm_smi64"},
	},
	{
		Name: AMDSMI, Title: "AMD SMI",
		Includes: []string{"amd_smi"}, Libraries: []string{"libamd_smi"},
	},
	{
		Name: "hipdnn", Title: "hipDNN",
		Includes: []string{"hipdnn"}, Libraries: []string{"libhipdnn_backend"},
		Opens: []string{"lib/hipdnn_plugins"}, SearchDirs: []string{"hipdnn/backend"}, Deps: []string{MIOpen},
	},
	{
		Name: "hipdnn_frontend", Title: "hipDNN's front end",
		Headers:    []string{"hipdnn/frontend/hipdnn_frontend.hpp"},
		SearchDirs: []string{"hipdnn/backend", "hipdnn/data_sdk", "hipdnn/flatbuffers_sdk", "hipdnn/frontend"},
		Defines:    []string{"HIPDNN_FRONTEND_SKIP_JSON_LIB=1"}, Deps: []string{"hipdnn"},
	},
	{
		Name: "rocm_core", Title: "rocm-core",
		Includes: []string{"rocm-core", "rocm_version.h"}, Libraries: []string{"librocm-core"},
	},
}

// otherIncludes are the entries of an include directory that belong to ROCm but to no component. libdrm is
// here because ROCm SMI's headers include it.
var otherIncludes = []string{HipBLASCommonPart, "libdrm", "rocalution"}
