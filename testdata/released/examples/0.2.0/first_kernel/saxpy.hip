#include <hip/hip_runtime.h>

#include "saxpy.h"

__global__ void SaxpyKernel(float a, const float* x, float* y, size_t n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

hipError_t Saxpy(float a, const std::vector<float>& x, std::vector<float>& y) {
  const size_t n = x.size(), bytes = n * sizeof(float);
  float* both = nullptr;
  hipError_t status = hipMalloc(&both, 2 * bytes);
  if (status != hipSuccess) return status;

  status = hipMemcpy(both, x.data(), bytes, hipMemcpyHostToDevice);
  if (status == hipSuccess) status = hipMemcpy(both + n, y.data(), bytes, hipMemcpyHostToDevice);
  if (status == hipSuccess) {
    SaxpyKernel<<<(n + 255) / 256, 256>>>(a, both, both + n, n);
    status = hipGetLastError();
  }
  if (status == hipSuccess) status = hipMemcpy(y.data(), both + n, bytes, hipMemcpyDeviceToHost);
  (void)hipFree(both);
  return status;
}
