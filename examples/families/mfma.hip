#include "multiply.h"

using Half4 = _Float16 __attribute__((ext_vector_type(4)));
using Float4 = float __attribute__((ext_vector_type(4)));

// Each of 64 lanes holds four elements of each matrix.
__global__ void MfmaKernel(Product* p) {
  int line = threadIdx.x % kSize, first = threadIdx.x / kSize * 4;
  Half4 a, b;
  for (int i = 0; i < 4; i++) a[i] = p->a[line][first + i], b[i] = p->b[first + i][line];
  Float4 c = __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, Float4{}, 0, 0, 0);
  for (int i = 0; i < 4; i++) p->c[first + i][line] = c[i];
}

void MultiplyWithMfma(Product* on_device) { MfmaKernel<<<1, 64>>>(on_device); }
