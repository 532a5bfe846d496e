#include "multiply.h"

using Half16 = _Float16 __attribute__((ext_vector_type(16)));
using Float8 = float __attribute__((ext_vector_type(8)));

// Each of 32 lanes holds a row of a, a column of b, and every second element of a column of c.
__global__ void WmmaKernel(Product* p) {
  int line = threadIdx.x % kSize;
  Half16 a, b;
  for (int i = 0; i < kSize; i++) a[i] = p->a[line][i], b[i] = p->b[i][line];
  Float8 c = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, Float8{});
  for (int i = 0; i < 8; i++) p->c[2 * i + threadIdx.x / kSize][line] = c[i];
}

void MultiplyWithWmma(Product* on_device) { WmmaKernel<<<1, 32>>>(on_device); }
