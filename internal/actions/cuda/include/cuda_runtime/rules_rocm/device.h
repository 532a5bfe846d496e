// CUDA's device functions, where HIP's compute something else or do not exist. renames.h gives them CUDA's names.
// This file includes nothing, since it also starts each program that NVRTC compiles.
#ifndef RULES_ROCM_CUDA_DEVICE_H_
#define RULES_ROCM_CUDA_DEVICE_H_

#define RULES_ROCM_DEVICE __device__ inline __attribute__((always_inline))

// A warp is a wavefront of 32 lanes, or either half of one of 64.
namespace rules_rocm_cuda {

RULES_ROCM_DEVICE bool has_two_warps() {
#if defined(__AMDGCN_WAVEFRONT_SIZE)
  return __AMDGCN_WAVEFRONT_SIZE == 64;
#else
  return __builtin_amdgcn_wavefrontsize() == 64;
#endif
}

RULES_ROCM_DEVICE unsigned wavefront_lane() {
  unsigned low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  return has_two_warps() ? __builtin_amdgcn_mbcnt_hi(~0u, low) : low;
}

RULES_ROCM_DEVICE unsigned lane() { return has_two_warps() ? wavefront_lane() & 31 : wavefront_lane(); }

RULES_ROCM_DEVICE unsigned ballot(bool holds) {
  unsigned long long all = __ballot(holds);
  return unsigned(has_two_warps() ? all >> (wavefront_lane() & 32) : all);
}

template <typename T>
struct Words {
  static constexpr int kCount = (sizeof(T) + 3) / 4;
  int word[kCount];
  RULES_ROCM_DEVICE explicit Words(const T& value) : word{} { __builtin_memcpy(word, &value, sizeof(T)); }
};

// Returns the value that a lane of the wavefront has.
template <typename T>
RULES_ROCM_DEVICE T read(T value, unsigned source) {
  Words<T> words(value);
  for (int& word : words.word) word = __builtin_amdgcn_ds_bpermute(source << 2, word);
  __builtin_memcpy(static_cast<void*>(&value), words.word, sizeof(T));
  return value;
}

template <typename T>
RULES_ROCM_DEVICE T shuffle(T value, int source, int width = 32) {
  return read(value, (wavefront_lane() & -width) | (source & (width - 1)));
}

template <typename T>
RULES_ROCM_DEVICE T shuffle_up(T value, unsigned delta, int width = 32) {
  unsigned self = wavefront_lane();
  return read(value, (self & (width - 1)) < (delta & 31) ? self : self - (delta & 31));
}

template <typename T>
RULES_ROCM_DEVICE T shuffle_down(T value, unsigned delta, int width = 32) {
  unsigned self = wavefront_lane();
  return read(value, (self & (width - 1)) + (delta & 31) >= unsigned(width) ? self : self + (delta & 31));
}

// A lane may read an earlier group of width lanes, and not a later one.
template <typename T>
RULES_ROCM_DEVICE T shuffle_xor(T value, int bits, int width = 32) {
  unsigned self = wavefront_lane(), source = self ^ (bits & 31);
  return read(value, source > (self | (width - 1)) ? self : source);
}

// Returns the lanes of a mask whose value has the same bits. Each round takes the value of the first lane that is left.
template <typename T>
RULES_ROCM_DEVICE unsigned match(unsigned mask, T value) {
  unsigned found = 0;
  for (unsigned left = mask & ballot(true); __ballot(left != 0);) {
    Words<T> own(value), first(shuffle(value, __builtin_ctz(left | 1u << 31)));
    bool is_same = true;
    for (int i = 0; i < own.kCount; i++) is_same &= own.word[i] == first.word[i];
    unsigned same = ballot(is_same) & left;
    found = same >> lane() & 1 ? same : found;
    left &= ~(same | (left & -left));
  }
  return found;
}

// Combines the values of the lanes of a mask that have not exited.
template <typename T, typename Operation>
RULES_ROCM_DEVICE T reduce(unsigned mask, T value, Operation operation) {
  mask &= ballot(true);
  if (mask == ~0u) {
    for (int bits = 1; bits < 32; bits *= 2) {
      T other = shuffle_xor(value, bits);
      value = lane() & bits ? operation(other, value) : operation(value, other);
    }
    return value;
  }
  T result = shuffle(value, __builtin_ctz(mask | 1u << 31));
  while ((mask &= mask - 1) != 0) result = operation(result, shuffle(value, __builtin_ctz(mask)));
  return result;
}

template <typename T> struct Add { RULES_ROCM_DEVICE T operator()(T a, T b) const { return a + b; } };
template <typename T> struct Min { RULES_ROCM_DEVICE T operator()(T a, T b) const { return b < a ? b : a; } };
template <typename T> struct Max { RULES_ROCM_DEVICE T operator()(T a, T b) const { return a < b ? b : a; } };
template <typename T> struct And { RULES_ROCM_DEVICE T operator()(T a, T b) const { return a & b; } };
template <typename T> struct Or { RULES_ROCM_DEVICE T operator()(T a, T b) const { return a | b; } };
template <typename T> struct Xor { RULES_ROCM_DEVICE T operator()(T a, T b) const { return a ^ b; } };

// Reads past the cache of the compute unit, which another block's store does not reach.
template <typename T>
RULES_ROCM_DEVICE T load_coherent(const T* from) {
  union Result {
    T value;
    unsigned word[(sizeof(T) + 3) / 4];
    unsigned char byte[sizeof(T)];
    RULES_ROCM_DEVICE Result() {}
  } result;
  for (unsigned i = 0; alignof(T) >= 4 && i < sizeof(T) / 4; i++) {
    result.word[i] = __atomic_load_n(reinterpret_cast<const unsigned*>(from) + i, __ATOMIC_RELAXED);
  }
  for (unsigned i = 0; alignof(T) < 4 && i < sizeof(T); i++) {
    result.byte[i] = __atomic_load_n(reinterpret_cast<const unsigned char*>(from) + i, __ATOMIC_RELAXED);
  }
  return result.value;
}

template <typename T> struct Same { using Type = T; };

}  // namespace rules_rocm_cuda

constexpr int __cuda_warpSize = 32;

// These are overloads and no templates, so that a narrow argument is promoted as in CUDA.
#define RULES_ROCM_SHUFFLE(name, function, Lane, T)                                                                                           \
  RULES_ROCM_DEVICE T __cuda##name##_sync(unsigned, T value, Lane lane, int width = 32) { return rules_rocm_cuda::function(value, lane, width); } \
  RULES_ROCM_DEVICE T __cuda##name(T value, Lane lane, int width = 32) { return rules_rocm_cuda::function(value, lane, width); }
#define RULES_ROCM_SHUFFLES(T)                                \
  RULES_ROCM_SHUFFLE(_shfl, shuffle, int, T)                  \
  RULES_ROCM_SHUFFLE(_shfl_up, shuffle_up, unsigned, T)       \
  RULES_ROCM_SHUFFLE(_shfl_down, shuffle_down, unsigned, T)   \
  RULES_ROCM_SHUFFLE(_shfl_xor, shuffle_xor, int, T)
#define RULES_ROCM_WARP_FUNCTIONS(T)                                                                                            \
  RULES_ROCM_SHUFFLES(T)                                                                                                        \
  RULES_ROCM_DEVICE unsigned __cuda_match_any_sync(unsigned mask, T value) { return rules_rocm_cuda::match(mask, value); }      \
  RULES_ROCM_DEVICE unsigned __cuda_match_all_sync(unsigned mask, T value, int* all) {                                          \
    *all = rules_rocm_cuda::match(mask, value) == (mask & rules_rocm_cuda::ballot(true));                                       \
    return *all ? mask : 0;                                                                                                     \
  }
RULES_ROCM_WARP_FUNCTIONS(int)
RULES_ROCM_WARP_FUNCTIONS(unsigned)
RULES_ROCM_WARP_FUNCTIONS(long)
RULES_ROCM_WARP_FUNCTIONS(unsigned long)
RULES_ROCM_WARP_FUNCTIONS(long long)
RULES_ROCM_WARP_FUNCTIONS(unsigned long long)
RULES_ROCM_WARP_FUNCTIONS(float)
RULES_ROCM_WARP_FUNCTIONS(double)

#define RULES_ROCM_REDUCE(name, Operation, T) \
  RULES_ROCM_DEVICE T __cuda_reduce_##name##_sync(unsigned mask, T value) { return rules_rocm_cuda::reduce(mask, value, rules_rocm_cuda::Operation<T>()); }
RULES_ROCM_REDUCE(add, Add, unsigned)
RULES_ROCM_REDUCE(min, Min, unsigned)
RULES_ROCM_REDUCE(max, Max, unsigned)
RULES_ROCM_REDUCE(min, Min, int)
RULES_ROCM_REDUCE(max, Max, int)
RULES_ROCM_REDUCE(and, And, unsigned)
RULES_ROCM_REDUCE(or, Or, unsigned)
RULES_ROCM_REDUCE(xor, Xor, unsigned)
RULES_ROCM_DEVICE int __cuda_reduce_add_sync(unsigned mask, int value) { return int(__cuda_reduce_add_sync(mask, unsigned(value))); }

RULES_ROCM_DEVICE unsigned __cuda_activemask() { return rules_rocm_cuda::ballot(true); }
RULES_ROCM_DEVICE unsigned __cuda_ballot_sync(unsigned mask, int holds) { return rules_rocm_cuda::ballot(holds) & mask; }
RULES_ROCM_DEVICE int __cuda_any_sync(unsigned mask, int holds) { return __cuda_ballot_sync(mask, holds) != 0; }
RULES_ROCM_DEVICE int __cuda_all_sync(unsigned mask, int holds) { return __cuda_ballot_sync(mask, !holds) == 0; }
RULES_ROCM_DEVICE int __cuda_uni_sync(unsigned mask, int holds) { return __cuda_all_sync(mask, holds) | !__cuda_any_sync(mask, holds); }
RULES_ROCM_DEVICE unsigned __cuda_ballot(int holds) { return __cuda_ballot_sync(~0u, holds); }
RULES_ROCM_DEVICE int __cuda_any(int holds) { return __cuda_any_sync(~0u, holds); }
RULES_ROCM_DEVICE int __cuda_all(int holds) { return __cuda_all_sync(~0u, holds); }

// The lanes of a wavefront run in step, so only the order of memory accesses is left to keep.
RULES_ROCM_DEVICE void __cuda_syncwarp(unsigned = ~0u) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// HIP's return an unsigned number, so that __ffs(0) - 1 is not negative.
RULES_ROCM_DEVICE int __cuda_ffs(int x) { return x ? __builtin_ctz(x) + 1 : 0; }
RULES_ROCM_DEVICE int __cuda_ffsll(long long x) { return x ? __builtin_ctzll(x) + 1 : 0; }
RULES_ROCM_DEVICE int __cuda_popc(unsigned x) { return __builtin_popcount(x); }
RULES_ROCM_DEVICE int __cuda_popcll(unsigned long long x) { return __builtin_popcountll(x); }

// HIP lets the compiler fuse these, and approximates the square root.
#define RULES_ROCM_ROUNDED(name, T, operation)            \
  RULES_ROCM_DEVICE T __cuda_##name##_rn(T a, T b) {      \
    _Pragma("clang fp contract(off)") return a operation b; \
  }
RULES_ROCM_ROUNDED(fadd, float, +)
RULES_ROCM_ROUNDED(fsub, float, -)
RULES_ROCM_ROUNDED(fmul, float, *)
RULES_ROCM_ROUNDED(dadd, double, +)
RULES_ROCM_ROUNDED(dsub, double, -)
RULES_ROCM_ROUNDED(dmul, double, *)
RULES_ROCM_DEVICE float __cuda_fsqrt_rn(float x) { return float(sqrt(double(x))); }
RULES_ROCM_DEVICE float __cuda_saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }  // NaN gives 0

// HIP lacks these.
template <typename T> RULES_ROCM_DEVICE T __cuda_load(const T* from) { return *from; }
template <typename T> RULES_ROCM_DEVICE T __cuda_load_coherent(const T* from) { return rules_rocm_cuda::load_coherent(from); }
template <typename T> RULES_ROCM_DEVICE void __cuda_store(T* to, typename rules_rocm_cuda::Same<T>::Type value) { *to = value; }
RULES_ROCM_DEVICE void __cuda_trap() { __builtin_trap(); }
RULES_ROCM_DEVICE void __cuda_nanosleep(unsigned nanoseconds) {
  for (unsigned slept = 0; slept <= nanoseconds / 64 && slept < 16384; slept++) __builtin_amdgcn_s_sleep(1);
}
#define RULES_ROCM_DP4A(T, Byte)                                                                      \
  RULES_ROCM_DEVICE T __cuda_dp4a(T a, T b, T sum) {                                                  \
    for (int bit = 0; bit < 32; bit += 8) sum = T(unsigned(sum) + Byte(a >> bit) * Byte(b >> bit));   \
    return sum;                                                                                       \
  }
RULES_ROCM_DP4A(int, static_cast<signed char>)
RULES_ROCM_DP4A(unsigned, static_cast<unsigned char>)

#endif
