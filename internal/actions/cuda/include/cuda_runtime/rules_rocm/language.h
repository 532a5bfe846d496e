// What a CUDA source reads first, as nvcc makes it read cuda_runtime.h.
#ifndef RULES_ROCM_CUDA_LANGUAGE_H_
#define RULES_ROCM_CUDA_LANGUAGE_H_

#include <hip/hip_runtime.h>

#include <cuda_runtime.h>
#include <assert.h>
#include <type_traits>

#include "device.h"

#define RULES_ROCM_CUDA 1
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __grid_constant__
#ifdef __CLANG_RDC__
#define __CUDACC_RDC__ 1
#endif

// HIP has these for the host only for int, so that min(0.5f, 2.0f) would be 0.
#define RULES_ROCM_EXTREME(name, comparison)                                                                                            \
  template <typename A, typename B, typename = typename std::enable_if<std::is_arithmetic<A>::value && std::is_arithmetic<B>::value>::type> \
  __host__ __device__ inline auto name(A a, B b) -> decltype(a + b) {                                                                   \
    decltype(a + b) x = a, y = b;                                                                                                       \
    return x != x || y comparison x ? y : x;                                                                                            \
  }
RULES_ROCM_EXTREME(min, <)
RULES_ROCM_EXTREME(max, >)

// These are templates, so that they yield to those of a HIP that has them, and to a program's own.
#define RULES_ROCM_TYPED_EXTREMES(prefix, T)                                                                \
  template <typename = void> __host__ __device__ inline T prefix##min(T a, T b) { return b < a ? b : a; } \
  template <typename = void> __host__ __device__ inline T prefix##max(T a, T b) { return b > a ? b : a; }
RULES_ROCM_TYPED_EXTREMES(u, unsigned)
RULES_ROCM_TYPED_EXTREMES(ll, long long)
RULES_ROCM_TYPED_EXTREMES(ull, unsigned long long)

template <typename Next>
RULES_ROCM_DEVICE unsigned __cuda_update_system(unsigned* address, Next next) {
  unsigned old = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(address, &old, next(old), true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return old;
}
template <typename = void>
RULES_ROCM_DEVICE unsigned atomicInc_system(unsigned* address, unsigned limit) {
  return __cuda_update_system(address, [limit](unsigned old) { return old >= limit ? 0 : old + 1; });
}
template <typename = void>
RULES_ROCM_DEVICE unsigned atomicDec_system(unsigned* address, unsigned limit) {
  return __cuda_update_system(address, [limit](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });
}

// The only mode that has a name here is the default one, which HIP's functions do not take.
template <typename T, typename Surface>
RULES_ROCM_DEVICE void surf2Dwrite(T value, Surface surface, int x, int y, hipSurfaceBoundaryMode) { surf2Dwrite(value, surface, x, y); }
template <typename T, typename Surface>
RULES_ROCM_DEVICE void surf2Dread(T* value, Surface surface, int x, int y, hipSurfaceBoundaryMode) { surf2Dread(value, surface, x, y); }

// In an older HIP, threadIdx.x is an empty object that converts to a number. printf and auto would take the object.
#ifdef RULES_ROCM_HAS_COORDINATE_TYPES
#define RULES_ROCM_AXIS(name, axis)                                      \
  __declspec(property(get = get_##axis)) unsigned axis;                  \
  static RULES_ROCM_DEVICE unsigned get_##axis() { return name.axis; }
#define RULES_ROCM_COORDINATES(name)                                                             \
  struct __cuda_##name##_t {                                                                     \
    RULES_ROCM_AXIS(name, x) RULES_ROCM_AXIS(name, y) RULES_ROCM_AXIS(name, z)                   \
    RULES_ROCM_DEVICE operator dim3() const { return dim3(get_x(), get_y(), get_z()); }          \
    RULES_ROCM_DEVICE operator uint3() const { return make_uint3(get_x(), get_y(), get_z()); }   \
  };                                                                                             \
  static constexpr __cuda_##name##_t __cuda_##name{};
RULES_ROCM_COORDINATES(threadIdx)
RULES_ROCM_COORDINATES(blockIdx)
RULES_ROCM_COORDINATES(blockDim)
RULES_ROCM_COORDINATES(gridDim)
#endif

#include "renames.h"

#endif
