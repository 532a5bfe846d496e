#include "check.h"

extern __device__ int offset;
__device__ int Triple(int x);
__device__ int Square(int x);
void RaiseOffset();

static __global__ void Same() { offset *= 10; }
__global__ void Linked(int* out) { out[threadIdx.x] = Square(Triple(threadIdx.x)) + offset; }

int main() {
  RaiseOffset();
  Same<<<1, 1>>>();
  Check<int, 64>("rdc", [](int* out) { Linked<<<1, 64>>>(out); }, [](int i) { return 9 * i * i + 70; });
}
