package cuda

import (
	"slices"
	"strings"
	"testing"
)

func headersOf(name string, rocm map[string]string) map[string]string {
	return Libraries()[slices.IndexFunc(Libraries(), func(l Library) bool { return l.Name == name })].Headers(rocm, 61)
}

func TestNamesFollowTheToolkitsHeaders(t *testing.T) {
	runtime := headersOf(Runtime, map[string]string{"hip/hip_runtime.h": "", "hip/hip_runtime_api.h": `
		enum { hipSuccess, hipErrorOutOfMemory, hipDeviceAttributeMaxThreadsPerMultiProcessor }; // hipInAComment
		hipError_t hipBrandNew(int); hipError_t hipGetDeviceProperties(hipDeviceProp_t*, int); hipError_t hipInit(unsigned flags);
		hipError_t hipMalloc(void** ptr, size_t size); hipError_t hipHostFree(void* ptr);
		hipError_t hipMemcpyDtoH(void* dst, hipDeviceptr_t src, size_t size __dparm(0));`})
	blas := headersOf("cublas", map[string]string{"hipblas/hipblas.h": "#define HIPBLAS_CHECK(x)\nhipblasSgemm(HIPBLAS_OP_N);"})
	for _, row := range []struct {
		text       string
		has, lacks []string
	}{
		{runtime["cuda_runtime.h"], []string{"cudaBrandNew hipBrandNew\n", "cudaFreeHost hipHostFree\n", "cudaDevAttrMaxThreadsPerMultiProcessor "},
			[]string{"InAComment", "define cudaGetDeviceProperties", "cudaThreadExit", "#error"}},
		{runtime["cuda.h"], []string{
			"  CUDA_ERROR_OUT_OF_MEMORY = hipErrorOutOfMemory,\n", "CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR ", "cuInit(...) ",
			"hipMalloc(rules_rocm_addresses(a0), a1)", "hipMemcpyDtoH(a0, rules_rocm_address(a1), a2)", "hipHostFree(__VA_ARGS__)",
		}, []string{"define CUdeviceptr", "cuBrandNew"}},
		{runtime["cuda_bf16.h"], []string{`#error "cuda_bf16.h stands on hip/hip_bf16.h`}, nil},
		{blas["cublas_v2.h"], []string{"cublasSgemm hipblasSgemm\n", "cublasSgemm_v2 hipblasSgemm\n", "CUBLAS_OP_N "}, []string{"CUBLAS_CHECK"}},
	} {
		for _, part := range slices.Concat(row.has, row.lacks) {
			if want := slices.Contains(row.has, part); strings.Contains(row.text, part) != want {
				t.Errorf("whether it has %q should be %v:\n%s", part, want, row.text)
			}
		}
	}
}

func TestTranslate(t *testing.T) {
	for options, want := range map[string]string{
		"-arch sm_80 -gencode=arch=compute_80,code=sm_80 --expt-relaxed-constexpr -DA": "-DA |",
		"-O2 -ftz=true --fmad false":               "-Xarch_host -O2 -fgpu-flush-denormals-to-zero -ffp-contract=off |",
		"-Xcompiler -fopenmp,-Wall -Xptxas=-v":     "| -fopenmp -Wall",
		"-Werror all-warnings -Werror -Wall":       "-Werror -Werror -Wall |",
		"-include -G -mllvm -O3 --std c++17":       "-include -G -mllvm -O3 -std=c++17 |",
		"--default-stream per-thread":              "-fgpu-default-stream=per-thread |",
		"-Xptxas -v,-dlcm=cg":                      "nvcc's option -Xptxas -dlcm=cg changes",
		"--options-file more.txt":                  "nvcc's option --options-file=more.txt changes",
		"--default-stream=of-a-newer-nvcc -DAFTER": "nvcc's option --default-stream=of-a-newer-nvcc changes",
	} {
		both, forHost, err := Translate(strings.Fields(options))
		if got := strings.Join(slices.Concat(both, []string{"|"}, forHost), " "); err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %q (%v), want %q", options, got, err, want)
		}
	}
}
