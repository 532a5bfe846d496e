// The calls of CUDA's runtime that are more than another name for one of HIP's.

#define CUDARTAPI
#define CUDART_CB

// It is no macro, since programs also use the name for a variable.
typedef hipError_t cudaError;

#ifdef __cplusplus
namespace rules_rocm_cuda {
template <typename>
struct DeviceProperties : hipDeviceProp_t {
  static constexpr int __cuda_warpSize = 32;  // what the macro warpSize makes of the member's name
};
template <typename T>
constexpr int DeviceProperties<T>::__cuda_warpSize;
}  // namespace rules_rocm_cuda
struct cudaDeviceProp : rules_rocm_cuda::DeviceProperties<void> {};
#else
#define cudaDeviceProp hipDeviceProp_t
#endif

static inline hipError_t cudaGetDeviceProperties(struct cudaDeviceProp* properties, int device) {
  hipDeviceProp_t* own = properties;
  hipError_t error = hipGetDeviceProperties(own, device);
  if (error == hipSuccess) {
    own->warpSize = 32;
    own->major = RULES_ROCM_CUDA_ARCH / 10;
    own->minor = RULES_ROCM_CUDA_ARCH % 10;
  }
  return error;
}

static inline hipError_t cudaDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  hipError_t error = hipDeviceGetAttribute(value, attribute, device);
  if (error != hipSuccess) return error;
  if (attribute == hipDeviceAttributeWarpSize) *value = 32;
  if (attribute == hipDeviceAttributeComputeCapabilityMajor) *value = RULES_ROCM_CUDA_ARCH / 10;
  if (attribute == hipDeviceAttributeComputeCapabilityMinor) *value = RULES_ROCM_CUDA_ARCH % 10;
  return error;
}

static inline hipError_t cudaRuntimeGetVersion(int* version) {
  if (!version) return hipErrorInvalidValue;
  *version = CUDART_VERSION;
  return hipSuccess;
}

static inline hipError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

#ifndef __cplusplus
static inline hipError_t cudaMallocHost(void** address, size_t size) { return hipHostMalloc(address, size, hipHostMallocDefault); }
#define cudaEventCreate hipEventCreate
#define cudaStreamWaitEvent hipStreamWaitEvent
#define cudaHostGetDevicePointer hipHostGetDevicePointer
#define cudaFuncGetAttributes hipFuncGetAttributes
#define cudaFuncSetAttribute hipFuncSetAttribute
#define cudaFuncSetCacheConfig hipFuncSetCacheConfig
#define cudaLaunchKernel hipLaunchKernel
#define cudaLaunchCooperativeKernel hipLaunchCooperativeKernel
#define cudaGraphInstantiate hipGraphInstantiateWithFlags
#else
// CUDA's C++ interface has more overloads and default arguments than HIP's.
template <typename T>
inline hipError_t cudaMallocHost(T** address, size_t size, unsigned flags = 0) { return hipHostMalloc((void**)address, size, flags); }

template <typename T>
inline hipError_t cudaHostGetDevicePointer(T** on_device, void* on_host, unsigned flags) { return hipHostGetDevicePointer((void**)on_device, on_host, flags); }

static inline hipError_t cudaEventCreate(hipEvent_t* event, unsigned flags = 0) { return hipEventCreateWithFlags(event, flags); }

static inline hipError_t cudaStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags = 0) { return hipStreamWaitEvent(stream, event, flags); }

template <typename Kernel>
inline hipError_t cudaFuncGetAttributes(hipFuncAttributes* attributes, Kernel* kernel) { return hipFuncGetAttributes(attributes, (const void*)kernel); }

template <typename Kernel>
inline hipError_t cudaFuncSetAttribute(Kernel* kernel, hipFuncAttribute attribute, int value) { return hipFuncSetAttribute((const void*)kernel, attribute, value); }

template <typename Kernel>
inline hipError_t cudaFuncSetCacheConfig(Kernel* kernel, hipFuncCache_t config) { return hipFuncSetCacheConfig((const void*)kernel, config); }

template <typename Kernel>
inline hipError_t cudaLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0, hipStream_t stream = 0) {
  return hipLaunchKernel((const void*)kernel, grid, block, arguments, shared, stream);
}

template <typename Kernel>
inline hipError_t cudaLaunchCooperativeKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0, hipStream_t stream = 0) {
  return hipLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, unsigned(shared), stream);
}

static inline hipError_t cudaGraphInstantiate(hipGraphExec_t* instance, hipGraph_t graph, hipGraphNode_t* failed, char* log, size_t size) {
  return hipGraphInstantiate(instance, graph, failed, log, size);
}

static inline hipError_t cudaGraphInstantiate(hipGraphExec_t* instance, hipGraph_t graph, unsigned long long flags = 0) {
  return hipGraphInstantiateWithFlags(instance, graph, flags);
}
#endif
