#include <hip/hip_runtime.h>

#include "kernel.h"

__host__ __device__ static int Square(int x) { return x * x; }

__global__ void SquareKernel(int* values) { values[threadIdx.x] = Square(values[threadIdx.x]); }

int SquareOnHost(int x) { return Square(x); }
