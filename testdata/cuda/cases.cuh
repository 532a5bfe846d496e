// Runs small kernels in one block, and prints what each thread computed.
#include <stdio.h>

constexpr int kThreads = 128;

template <typename Case>
__global__ void run(int* out, Case compute) {
  out[threadIdx.x] = compute(int(threadIdx.x));
}

template <typename Case>
void show(const char* name, Case compute) {
  int *on_device, results[kThreads];
  cudaMalloc(&on_device, sizeof results);
  run<<<1, kThreads>>>(on_device, compute);
  cudaError_t error = cudaMemcpy(results, on_device, sizeof results, cudaMemcpyDeviceToHost);
  printf("%s:", name);
  for (int result : results) printf(" %x", error == cudaSuccess ? result : -1);
  printf("\n");
  cudaFree(on_device);
}

#define CASE(name, ...) show(#name, [] __device__(int t) -> int { __VA_ARGS__; })
