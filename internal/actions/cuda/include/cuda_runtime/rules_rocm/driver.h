// The types and calls of CUDA's driver that are more than another name for one of HIP's.

#define CUDAAPI
#define CUDA_CB

typedef unsigned long long CUdeviceptr;

static inline CUresult rules_rocm_result(hipError_t error) { return (CUresult)error; }
static inline void* rules_rocm_address(CUdeviceptr address) { return (void*)address; }
static inline void** rules_rocm_addresses(CUdeviceptr* address) { return (void**)address; }

static inline CUresult cuDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, hipDevice_t device) {
  return (CUresult)cudaDeviceGetAttribute(value, attribute, device);
}

static inline CUresult cuDriverGetVersion(int* version) { return (CUresult)cudaDriverGetVersion(version); }

static inline CUresult cuDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  CUresult error = cuDeviceGetAttribute(major, hipDeviceAttributeComputeCapabilityMajor, device);
  return error != CUDA_SUCCESS ? error : cuDeviceGetAttribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

static inline CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = hipGetErrorName((hipError_t)error);
  return CUDA_SUCCESS;
}

static inline CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = hipGetErrorString((hipError_t)error);
  return CUDA_SUCCESS;
}

static inline CUresult cuMemAllocHost(void** address, size_t size) { return (CUresult)hipHostMalloc(address, size, hipHostMallocDefault); }

static inline CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) { return (CUresult)hipMemcpy((void*)to, (void*)from, size, hipMemcpyDefault); }

static inline CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, hipStream_t stream) {
  return (CUresult)hipMemcpyAsync((void*)to, (void*)from, size, hipMemcpyDefault, stream);
}

// HIP before 7.0 does not take a pointer to const.
static inline CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) { return (CUresult)hipMemcpyHtoD((void*)to, (void*)from, size); }

static inline CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, hipStream_t stream) {
  return (CUresult)hipMemcpyHtoDAsync((void*)to, (void*)from, size, stream);
}

// HIP takes no function for the size of the shared memory, so this asks for each size of block, from the largest down.
static inline CUresult cuOccupancyMaxPotentialBlockSize(int* grid, int* block, hipFunction_t function, size_t (*shared_for)(int), size_t shared, int limit) {
  hipError_t error = hipModuleOccupancyMaxPotentialBlockSize(grid, block, function, shared_for ? 0 : shared, limit);
  for (int size = error == hipSuccess && shared_for ? *block : 0; size > 0; size -= 32) {
    error = hipModuleOccupancyMaxPotentialBlockSize(grid, block, function, shared_for(size), size);
    if (error == hipSuccess && *grid > 0 && *block == size) break;
  }
  return (CUresult)error;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static inline CUresult cuCtxCreate(hipCtx_t* context, unsigned flags, hipDevice_t device) { return (CUresult)hipCtxCreate(context, flags, device); }
#pragma GCC diagnostic pop

// HIP declares this one, and does not implement it.
static inline CUresult cuCtxSynchronize(void) { return (CUresult)hipDeviceSynchronize(); }

#ifdef __cplusplus
// CUDA 13 added a parameter. It has no members here, so a program that sets one does not compile.
struct CUctxCreateParams {};
static inline CUresult cuCtxCreate(hipCtx_t* context, CUctxCreateParams*, unsigned flags, hipDevice_t device) { return cuCtxCreate(context, flags, device); }
#endif
