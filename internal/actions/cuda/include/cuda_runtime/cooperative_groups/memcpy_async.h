// CUDA's copies by a group. They are done at once, which CUDA also does on a GPU without the hardware for them.
#ifndef RULES_ROCM_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H_
#define RULES_ROCM_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H_
#include <cooperative_groups.h>
#ifdef RULES_ROCM_CUDA

namespace cooperative_groups {
inline namespace of_cuda {

template <typename Group, typename T>
RULES_ROCM_DEVICE void memcpy_async(const Group& group, T* to, size_t room, const T* from, size_t count) {
  for (size_t i = group.thread_rank(); i < room && i < count; i += group.size()) to[i] = from[i];
}

template <typename Group, typename T>
RULES_ROCM_DEVICE void memcpy_async(const Group& group, T* to, const T* from, size_t bytes) {
  memcpy_async(group, to, bytes / sizeof(T), from, bytes / sizeof(T));
  memcpy_async(group, (char*)(to + bytes / sizeof(T)), bytes % sizeof(T), (const char*)(from + bytes / sizeof(T)), bytes % sizeof(T));
}

template <typename Group> RULES_ROCM_DEVICE void wait(const Group& group) { group.sync(); }
template <unsigned Stage, typename Group> RULES_ROCM_DEVICE void wait_prior(const Group& group) { group.sync(); }

}  // namespace of_cuda
}  // namespace cooperative_groups

#endif
#endif
