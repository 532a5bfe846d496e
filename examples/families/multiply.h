#pragma once

#include <hip/hip_runtime.h>

constexpr int kSize = 16;

// The matrices of c = a * b, by rows.
struct Product {
  float a[kSize][kSize], b[kSize][kSize], c[kSize][kSize];
};

void MultiplyWithMfma(Product* on_device);
void MultiplyWithWmma(Product* on_device);
