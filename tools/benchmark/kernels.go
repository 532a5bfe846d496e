package main

import (
	"fmt"
	"strings"
)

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

// templateHeader returns the header of the project with heavy templates. Another number is one more declaration.
func templateHeader(declarations int) string {
	lines := []string{commonHeader + `
__device__ inline float Twice(float x) {
  float sum;
  asm volatile("v_add_f32 %0, %1, %1" : "=v"(sum) : "v"(x));
  return sum;
}
`}
	for i := range declarations {
		lines = append(lines, fmt.Sprintf("int Declared%d(int);\n", i))
	}
	return strings.Join(lines, "")
}

// templateKernels returns a source that instantiates an unrolled product for three types and six sizes, and launches each.
// Another scale is an edit of the kernels.
func templateKernels(number, scale int) string {
	return fmt.Sprintf(`#include "common.h"

template <typename T, int N>
__global__ void Attend%[1]d(const T* query, const T* keys, float* out) {
  float scores[N] = {};
#pragma unroll
  for (int k = 0; k < N; k++)
#pragma unroll
    for (int j = 0; j < N; j++) scores[j] += float(query[threadIdx.x * N + k]) * float(keys[k * N + j]);
#pragma unroll
  for (int j = 0; j < N; j++) out[threadIdx.x * N + j] = Twice(expf(scores[j] * %[2]d.0f));
}

template <typename T, int... N>
void LaunchSizes%[1]d(const void* query, const void* keys, float* out) {
  ((Attend%[1]d<T, N><<<1, N>>>(static_cast<const T*>(query), static_cast<const T*>(keys), out)), ...);
}

void Launch%[1]d(const void* query, const void* keys, float* out) {
  LaunchSizes%[1]d<float, 8, 12, 16, 20, 24, 32>(query, keys, out);
  LaunchSizes%[1]d<__half, 8, 12, 16, 20, 24, 32>(query, keys, out);
  LaunchSizes%[1]d<short, 8, 12, 16, 20, 24, 32>(query, keys, out);
}
`, number, scale)
}
