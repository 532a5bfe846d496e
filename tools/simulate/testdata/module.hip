#include <hip/hip_runtime.h>

__device__ int bias = 1;

extern "C" __global__ void Scale(int* out, int factor) { out[threadIdx.x] = threadIdx.x * factor + bias; }
