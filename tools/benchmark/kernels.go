package main

import "fmt"

const commonHeader = `#pragma once
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <algorithm>
#include <vector>

constexpr int kBlock = 256;
`

// smallKernel returns a reduction and its launcher. Another scale is an edit of the kernel.
func smallKernel(number, scale int) string {
	return fmt.Sprintf(`#include "common.h"

__global__ void Reduce%[1]d(const float* in, float* out, int n) {
  __shared__ float part[kBlock];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  part[threadIdx.x] = i < n ? in[i] * %[2]d.0f : 0.0f;
  __syncthreads();
  for (int step = kBlock / 2; step > 0; step /= 2) {
    if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

void Launch%[1]d(const float* in, float* out, int n) {
  Reduce%[1]d<<<std::max(1, (n + kBlock - 1) / kBlock), kBlock>>>(in, out, n);
}
`, number, scale)
}

// heavyKernels returns ten unrolled matrix products. Another count of blocks is an edit of host code alone.
func heavyKernels(blocks int) string {
	return fmt.Sprintf(`#include "common.h"

template <int N>
__global__ void Multiply(const float* a, const float* b, float* c) {
  float row[N] = {};
#pragma unroll
  for (int k = 0; k < N; k++)
#pragma unroll
    for (int j = 0; j < N; j++) row[j] += a[threadIdx.x * N + k] * b[k * N + j];
#pragma unroll
  for (int j = 0; j < N; j++) c[threadIdx.x * N + j] = tanhf(row[j]);
}

template <int... N>
void LaunchEach(const float* a, const float* b, float* c) { ((Multiply<N><<<%d, N>>>(a, b, c)), ...); }

void Launch(const float* a, const float* b, float* c) { LaunchEach<8, 12, 16, 20, 24, 32, 36, 40, 44, 48>(a, b, c); }
`, blocks)
}
