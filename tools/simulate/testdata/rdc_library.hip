#include <hip/hip_runtime.h>

__device__ int offset = 5;
__device__ int Triple(int x) { return 3 * x; }
__device__ __attribute__((noinline)) int Square(int x) { return x * x; }

static __global__ void Same() { offset += 2; }
void RaiseOffset() { Same<<<1, 1>>>(); }
