// Multiplies two matrices with the best kernel for the GPU, or with the fallback if it gets an argument.
#include <cstdio>
#include <string>

#include "multiply.h"

__global__ void FallbackKernel(Product* p) {
  float sum = 0;
#pragma nounroll
  for (int i = 0; i < kSize; i++) sum += p->a[threadIdx.y][i] * p->b[i][threadIdx.x];
  p->c[threadIdx.y][threadIdx.x] = sum;
}

const char* Multiply(const std::string& gpu, Product* on_device) {
#ifdef HAS_MFMA
  if (gpu.find("gfx90a") == 0 || gpu.find("gfx94") == 0) return MultiplyWithMfma(on_device), "MFMA";
#endif
#ifdef HAS_WMMA
  if (gpu.find("gfx110") == 0) return MultiplyWithWmma(on_device), "WMMA";
#endif
  FallbackKernel<<<1, dim3(kSize, kSize)>>>(on_device);
  return "The fallback";
}

int main(int argc, char**) {
  hipDeviceProp_t gpu;
  if (hipGetDeviceProperties(&gpu, 0) != hipSuccess) {
    std::puts("There is no GPU to run on.");
    return 0;
  }
  Product p = {}, *on_device = nullptr;
  for (int i = 0; i < kSize; i++) {
    for (int j = 0; j < kSize; j++) p.a[i][j] = i, p.b[i][j] = j;
  }
  if (hipMalloc(&on_device, sizeof p) != hipSuccess || hipMemcpy(on_device, &p, sizeof p, hipMemcpyHostToDevice) != hipSuccess) return 1;
  const char* kernel = Multiply(argc > 1 ? "" : gpu.gcnArchName, on_device);
  if (hipMemcpy(&p, on_device, sizeof p, hipMemcpyDeviceToHost) != hipSuccess) return 1;
  std::printf("%s says %g.\n", kernel, p.c[2][3]);
  if (p.c[2][3] != kSize * 2 * 3) {
    std::puts("That is wrong: it should be 96.");
    return 1;
  }
}
