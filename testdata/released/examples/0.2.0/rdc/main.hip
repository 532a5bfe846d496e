#include <cstdio>

#include "square.h"

__global__ void SquareKernel(int x, int* result) { *result = Square(x); }

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) != hipSuccess || devices == 0) {
    std::puts("There is no GPU to run on.");
    return 0;
  }
  int square = 0, *on_device = nullptr;
  hipError_t status = hipMalloc(&on_device, sizeof square);
  if (status == hipSuccess) {
    SquareKernel<<<1, 1>>>(7, on_device);
    status = hipGetLastError();
  }
  if (status == hipSuccess) status = hipMemcpy(&square, on_device, sizeof square, hipMemcpyDeviceToHost);
  (void)hipFree(on_device);
  if (status != hipSuccess) {
    std::puts(hipGetErrorString(status));
    return 1;
  }
  std::printf("%d\n", square);
  if (square != 49) {
    std::puts("That is wrong: it should be 49.");
    return 1;
  }
}
