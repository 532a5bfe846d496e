#pragma once

#include <hip/hip_runtime_api.h>

#include <vector>

// Sets y to a * x + y on the GPU. Both vectors have the same size.
hipError_t Saxpy(float a, const std::vector<float>& x, std::vector<float>& y);
