// Reductions and scans over CUDA's cooperative groups.
#ifndef RULES_ROCM_COOPERATIVE_GROUPS_REDUCE_H_
#define RULES_ROCM_COOPERATIVE_GROUPS_REDUCE_H_
#include <cooperative_groups.h>
#ifdef RULES_ROCM_CUDA

namespace cooperative_groups {
inline namespace of_cuda {

template <typename T> struct plus : details::warp::Add<T> {};
template <typename T> struct less : details::warp::Min<T> {};
template <typename T> struct greater : details::warp::Max<T> {};
template <typename T> struct bit_and : details::warp::And<T> {};
template <typename T> struct bit_or : details::warp::Or<T> {};
template <typename T> struct bit_xor : details::warp::Xor<T> {};

template <typename T, typename Operation>
RULES_ROCM_DEVICE T reduce(const coalesced_group& group, T value, Operation operation) { return details::warp::reduce(group.mask_, value, operation); }

template <unsigned Size, typename T, typename Operation>
RULES_ROCM_DEVICE T reduce(const details::warp_tile<Size>& tile, T value, Operation operation) {
  for (unsigned bits = 1; bits < Size; bits *= 2) {
    T other = tile.shfl_xor(value, bits);
    value = tile.thread_rank() & bits ? operation(other, value) : operation(value, other);
  }
  return value;
}

template <unsigned Size, typename T, typename Operation>
RULES_ROCM_DEVICE T reduce(const details::wide_tile<Size>& tile, T value, Operation operation) {
  return tile.across_warps(details::warp::reduce(~0u, value, operation), Size / 32, operation);
}

template <typename Group, typename T, typename Operation = plus<T>>
RULES_ROCM_DEVICE T inclusive_scan(const Group& group, T value, Operation operation = {}) {
  for (unsigned delta = 1; delta < group.size(); delta *= 2) {
    T earlier = group.shfl_up(value, delta);
    if (group.thread_rank() >= delta) value = operation(earlier, value);
  }
  return value;
}

template <typename Group, typename T, typename Operation = plus<T>>
RULES_ROCM_DEVICE T exclusive_scan(const Group& group, T value, Operation operation = {}) {
  T earlier = group.shfl_up(inclusive_scan(group, value, operation), 1);
  return group.thread_rank() == 0 ? T() : earlier;
}

}  // namespace of_cuda
}  // namespace cooperative_groups

#endif
#endif
