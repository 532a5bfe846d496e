#include "rocm/include/hip/hip_runtime.h"

__global__ void Greet() { printf("Hello from the GPU.\n"); }

bool GreetFromGpu() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) != hipSuccess || devices == 0) return false;
  Greet<<<1, 1>>>();
  return hipDeviceSynchronize() == hipSuccess;
}
