// Package cuda makes CUDA's headers from those of a ROCm toolkit, and translates nvcc's options.
//
// A header reads ROCm's, and then defines each of CUDA's names as a macro for ROCm's. Those names are derived from the
// identifiers in the toolkit's own headers, so they follow its version. The directory include has what is more than a name.
package cuda

import "strings"

// A Library is one label of the hub.
type Library struct {
	Name string
	// Deps are the other labels of the hub that it depends on.
	Deps []string
	// Dirs are the entries of ROCm's include directory that its headers are made from.
	Dirs []string

	headers []header
	// mirror adds the headers that follow from the toolkit's own files, or is nil.
	mirror func(w *writer)
}

// A header is one of CUDA's.
type header struct {
	// names are its name, and then those of the headers that only include it.
	names []string
	// uses are CUDA's headers that it includes, and reads are ROCm's. One of those that the toolkit lacks makes it an error.
	uses, reads []string
	// settings are macros that ROCm's headers need, and defines are those by which programs know CUDA's header. Each is NAME or NAME=VALUE.
	settings, defines []string
	// sources are patterns for the files of ROCm that hold its names.
	sources []string
	rules   []rule
	// exceptions maps CUDA's names to ROCm's. Each is used only if the toolkit has that name.
	exceptions map[string]string
	// written is the file in include that ends it, or "". A function that it defines gets no macro.
	written string
	// isDriver is set for cuda.h, whose calls have types of their own.
	isDriver bool
}

// Runtime is the label that every CUDA source depends on.
const Runtime = "cuda_runtime"

// LanguageHeader is what a CUDA source includes first.
const LanguageHeader = "rules_rocm/language.h"

var words = strings.Fields

// Libraries returns the table.
func Libraries() []Library {
	return []Library{
		{Name: Runtime, Deps: words("hip"), Dirs: words("hip"), headers: runtimeHeaders(), mirror: (*writer).writeLanguage},
		{Name: "nvrtc", Deps: words("cuda_runtime hiprtc"), Dirs: words("hip"), mirror: (*writer).writeNVRTCPrelude, headers: []header{{
			names: words("nvrtc.h"), uses: words("rules_rocm/nvrtc_prelude.h"), reads: words("hip/hiprtc.h"), sources: words("hip/hiprtc.h"),
			rules: prefixes("hiprtc", "nvrtc"), written: "rules_rocm/nvrtc.h",
			exceptions: map[string]string{
				"nvrtcGetPTX": "hiprtcGetCode", "nvrtcGetPTXSize": "hiprtcGetCodeSize", "nvrtcGetCUBIN": "hiprtcGetCode", "nvrtcGetCUBINSize": "hiprtcGetCodeSize",
			},
		}}},
		{Name: "cublas", Deps: words("cuda_runtime hipblas"), Dirs: words("hipblas hipblas-common"), headers: []header{{
			names: words("cublas_v2.h cublas_api.h"), uses: words("cuda_runtime.h cuComplex.h cuda_fp16.h"), reads: words("hipblas/hipblas.h"),
			settings: words("HIPBLAS_V2 HIPBLAS_USE_HIP_HALF ROCM_MATHLIBS_API_USE_HIP_COMPLEX"),
			defines:  words("CUBLAS_API_H_ CUBLAS_V2_H_ CUBLAS_VERSION=120000 CUBLAS_VER_MAJOR=12 CUBLAS_VER_MINOR=0"),
			sources:  words("hipblas/hipblas.h hipblas-common/*"),
			rules: append(prefixes("hipblas", "cublas"), rule{from: `hipblas([SDCZI][a-z0-9]+|Create|Destroy|[GS]et(?:Stream|PointerMode))`, to: "cublas${1}_v2"},
				rule{from: `hipblas([SDCZI][a-z0-9]+)_64`, to: "cublas${1}_v2_64"}),
			exceptions: map[string]string{
				"cublasGetStatusString": "hipblasStatusToString", "cublasGetStatusName": "hipblasStatusToString", "cublasDataType_t": "hipDataType",
				"CUBLAS_GEMM_DFALT": "HIPBLAS_GEMM_DEFAULT", "CUBLAS_GEMM_DEFAULT_TENSOR_OP": "HIPBLAS_GEMM_DEFAULT",
				"CUBLAS_GEMM_DFALT_TENSOR_OP": "HIPBLAS_GEMM_DEFAULT", "CUBLAS_OP_HERMITAN": "HIPBLAS_OP_C",
				"CUBLAS_STATUS_LICENSE_ERROR": "HIPBLAS_STATUS_UNKNOWN",
			},
		}}},
		{Name: "cublaslt", Deps: words("cublas hipblaslt"), Dirs: words("hipblaslt"), headers: []header{{
			names: words("cublasLt.h"), uses: words("cublas_v2.h"), reads: words("hipblaslt/hipblaslt.h"), sources: words("hipblaslt/hipblaslt.h"),
			rules: []rule{{from: `hipblasLt(\w+)`, to: "cublasLt$1"}, {from: `HIPBLASLT_(\w+)`, to: "CUBLASLT_$1"}},
		}}},
		{Name: "curand", Deps: words("cuda_runtime hiprand rocrand"), Dirs: words("hiprand"), headers: []header{{
			names: words("curand.h"), uses: words("cuda_runtime.h"), reads: words("hiprand/hiprand.h"), defines: words("CURAND_H_ CURAND_VERSION=10301"),
			sources: words("hiprand/hiprand.h hiprand/hiprand_hcc.h hiprand/hiprand_rocm.h"), rules: prefixes("hiprand", "curand"),
		}, {
			names: words("curand_kernel.h"), uses: words("curand.h"), reads: words("hiprand/hiprand_kernel.h"),
			sources: words("hiprand/hiprand_kernel.h hiprand/hiprand_kernel_hcc.h hiprand/hiprand_kernel_rocm.h"),
			rules:   append(prefixes("hiprand", "curand"), rule{from: `hiprandState(\w*)`, to: "curandState${1}_t", target: "${0}_t"}),
		}}},
		{Name: "cufft", Deps: words("cuda_runtime hipfft"), Dirs: words("hipfft"), headers: []header{{
			names: words("cufft.h"), uses: words("cuda_runtime.h cuComplex.h"), reads: words("hipfft/hipfft.h"), defines: words("_CUFFT_H_ CUFFT_VERSION=11000"),
			sources: words("hipfft/hipfft.h"), rules: prefixes("hipfft", "cufft"), exceptions: map[string]string{"CUFFT_INVERSE": "HIPFFT_BACKWARD"},
		}, {
			names: words("cufftXt.h"), uses: words("cufft.h"), reads: words("hipfft/hipfftXt.h"), sources: words("hipfft/hipfftXt.h hipfft/hiplibxt.h"), rules: prefixes("hipfft", "cufft"),
		}}},
		{Name: "cusparse", Deps: words("cuda_runtime hipsparse"), Dirs: words("hipsparse"), headers: []header{{
			names: words("cusparse.h cusparse_v2.h"), uses: words("cuda_runtime.h cuComplex.h"), reads: words("hipsparse/hipsparse.h"),
			defines: words("CUSPARSEAPI= CUSPARSE_VERSION=12000"), sources: words("hipsparse/*.h hipsparse/*/*.h hipsparse/*/*/*.h"), rules: prefixes("hipsparse", "cusparse"),
		}}},
		{Name: "cusolver", Deps: words("cublas cusparse hipsolver"), Dirs: words("hipsolver"), headers: []header{{
			names: words("cusolverDn.h cusolverSp.h cusolverRf.h cusolver_common.h"), uses: words("cublas_v2.h cusparse.h"), reads: words("hipsolver/hipsolver.h"),
			defines: words("CUSOLVER_COMMON_H_ CUSOLVER_VERSION=11400"), sources: words("hipsolver/*.h hipsolver/*/*.h"),
			rules:      prefixes("hipsolver", "cusolver"),
			exceptions: map[string]string{"syevjInfo_t": "hipsolverSyevjInfo_t", "gesvdjInfo_t": "hipsolverGesvdjInfo_t"},
		}}},
		{Name: "nccl", Deps: words("cuda_runtime rccl"), Dirs: words("rccl"), headers: []header{{
			names: words("nccl.h"), uses: words("cuda_runtime.h cuda_fp16.h"), reads: words("rccl/rccl.h"),
		}}},
		{Name: "cub", Deps: words("cuda_runtime hipcub rocprim"), Dirs: words("hipcub"), mirror: (*writer).writeCUB},
		{Name: "thrust", Deps: words("cuda_runtime rocthrust"), Dirs: words("thrust"), mirror: (*writer).writeThrust},
	}
}

// prefixes returns the rules of a library whose names differ from CUDA's only in how they start.
func prefixes(rocm, cuda string) []rule {
	return []rule{{from: rocm + `(\w*)`, to: cuda + "$1"}, {from: strings.ToUpper(rocm) + `([A-Z]*_\w+)`, to: strings.ToUpper(cuda) + "$1"}}
}
