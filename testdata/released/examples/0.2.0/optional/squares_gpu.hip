#include <hip/hip_runtime.h>

#include "squares.h"

__global__ void SquaresKernel(int* squares, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) squares[i] = i * i;
}

const char* Backend() { return "GPU"; }

std::vector<int> Squares(int n) {
  std::vector<int> squares(n);
  int* on_device = nullptr;
  if (hipMalloc(&on_device, n * sizeof(int)) != hipSuccess) return {};
  SquaresKernel<<<(n + 255) / 256, 256>>>(on_device, n);
  if (hipGetLastError() != hipSuccess || hipMemcpy(squares.data(), on_device, n * sizeof(int), hipMemcpyDeviceToHost) != hipSuccess) squares.clear();
  (void)hipFree(on_device);
  return squares;
}
