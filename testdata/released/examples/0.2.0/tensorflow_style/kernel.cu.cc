#include "rocm/include/hip/hip_runtime.h"

__global__ void AddKernel(int a, int b, int* sum) { *sum = a + b; }

bool HasGpu() {
  int devices = 0;
  return hipGetDeviceCount(&devices) == hipSuccess && devices > 0;
}

// Returns nullptr, or what went wrong.
const char* AddOnGpu(int a, int b, int* sum) {
  int* on_device = nullptr;
  hipError_t status = hipMalloc(&on_device, sizeof *sum);
  if (status == hipSuccess) {
    AddKernel<<<1, 1>>>(a, b, on_device);
    status = hipGetLastError();
  }
  if (status == hipSuccess) status = hipMemcpy(sum, on_device, sizeof *sum, hipMemcpyDeviceToHost);
  (void)hipFree(on_device);
  return status == hipSuccess ? nullptr : hipGetErrorString(status);
}
