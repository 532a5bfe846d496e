// CUDA's cooperative groups, over warps of 32 lanes. HIP's own have the width of the wavefront.
#ifndef RULES_ROCM_COOPERATIVE_GROUPS_H_
#define RULES_ROCM_COOPERATIVE_GROUPS_H_
#ifdef RULES_ROCM_CUDA

extern "C" __device__ __attribute__((convergent)) void __ockl_grid_sync();
extern "C" __device__ __attribute__((const)) int __ockl_grid_is_valid();

namespace cooperative_groups {
inline namespace of_cuda {  // keeps these apart from HIP's, in a program that has both
namespace details {

namespace warp = ::rules_rocm_cuda;

RULES_ROCM_DEVICE unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
RULES_ROCM_DEVICE unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }

// Returns the first count lanes of a mask.
RULES_ROCM_DEVICE unsigned first_lanes(unsigned mask, unsigned count) {
  unsigned rest = mask;
  for (unsigned i = 0; i < count && rest != 0; i++) rest &= rest - 1;
  return mask ^ rest;
}

RULES_ROCM_DEVICE unsigned tile_mask(unsigned size) { return ~0u >> (32 - size) << (warp::lane() & -size); }

}  // namespace details

// The block, or some lanes of a warp.
class thread_group {
 public:
  RULES_ROCM_DEVICE unsigned long long num_threads() const { return mask_ ? __popc(mask_) : details::block_size(); }
  RULES_ROCM_DEVICE unsigned long long size() const { return num_threads(); }
  RULES_ROCM_DEVICE unsigned long long thread_rank() const { return mask_ ? rank_in_mask() : details::rank_in_block(); }
  RULES_ROCM_DEVICE void sync() const { mask_ ? __syncwarp() : __syncthreads(); }

  RULES_ROCM_DEVICE explicit thread_group(unsigned mask) : mask_(mask) {}
  RULES_ROCM_DEVICE unsigned rank_in_mask() const { return __popc(mask_ & ((1u << details::warp::lane()) - 1)); }

  unsigned mask_;  // 0 for the block
};

class thread_block : public thread_group {
 public:
  RULES_ROCM_DEVICE thread_block() : thread_group(0) {}
  static RULES_ROCM_DEVICE unsigned num_threads() { return details::block_size(); }
  static RULES_ROCM_DEVICE unsigned size() { return details::block_size(); }
  static RULES_ROCM_DEVICE unsigned thread_rank() { return details::rank_in_block(); }
  static RULES_ROCM_DEVICE void sync() { __syncthreads(); }
  static RULES_ROCM_DEVICE dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static RULES_ROCM_DEVICE dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static RULES_ROCM_DEVICE dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  static RULES_ROCM_DEVICE dim3 group_dim() { return dim_threads(); }
};

class grid_group {
 public:
  static RULES_ROCM_DEVICE bool is_valid() { return __ockl_grid_is_valid(); }
  static RULES_ROCM_DEVICE void sync() { __ockl_grid_sync(); }
  static RULES_ROCM_DEVICE unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  static RULES_ROCM_DEVICE unsigned long long block_rank() { return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  static RULES_ROCM_DEVICE unsigned long long num_threads() { return num_blocks() * details::block_size(); }
  static RULES_ROCM_DEVICE unsigned long long size() { return num_threads(); }
  static RULES_ROCM_DEVICE unsigned long long thread_rank() { return block_rank() * details::block_size() + details::rank_in_block(); }
  static RULES_ROCM_DEVICE dim3 block_index() { return thread_block::group_index(); }
  static RULES_ROCM_DEVICE dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  static RULES_ROCM_DEVICE dim3 group_dim() { return dim_blocks(); }
};

// Some lanes of a warp, which are numbered in their order.
class coalesced_group : public thread_group {
 public:
  RULES_ROCM_DEVICE explicit coalesced_group(unsigned mask, unsigned place = 0, unsigned groups = 1) : thread_group(mask), place_(place), groups_(groups) {}
  RULES_ROCM_DEVICE unsigned num_threads() const { return __popc(mask_); }
  RULES_ROCM_DEVICE unsigned size() const { return num_threads(); }
  RULES_ROCM_DEVICE unsigned thread_rank() const { return rank_in_mask(); }
  RULES_ROCM_DEVICE unsigned meta_group_rank() const { return place_; }
  RULES_ROCM_DEVICE unsigned meta_group_size() const { return groups_; }
  RULES_ROCM_DEVICE void sync() const { __syncwarp(); }
  RULES_ROCM_DEVICE int any(int holds) const { return __any_sync(mask_, holds); }
  RULES_ROCM_DEVICE int all(int holds) const { return __all_sync(mask_, holds); }
  RULES_ROCM_DEVICE unsigned ballot(int holds) const { return by_rank(__ballot_sync(mask_, holds)); }

  template <typename T>
  RULES_ROCM_DEVICE T shfl(T value, unsigned rank) const {
    return details::warp::shuffle(value, __ffs(mask_ ^ details::first_lanes(mask_, rank % size())) - 1);
  }
  template <typename T>
  RULES_ROCM_DEVICE T shfl_up(T value, unsigned delta) const { return shfl(value, thread_rank() - (thread_rank() >= delta ? delta : 0)); }
  template <typename T>
  RULES_ROCM_DEVICE T shfl_down(T value, unsigned delta) const { return shfl(value, thread_rank() + (thread_rank() + delta < size() ? delta : 0)); }
  template <typename T>
  RULES_ROCM_DEVICE unsigned match_any(T value) const { return by_rank(details::warp::match(mask_, value)); }
  template <typename T>
  RULES_ROCM_DEVICE unsigned match_all(T value, int& holds) const { return by_rank(__match_all_sync(mask_, value, &holds)); }

 private:
  // Turns a set of lanes into one of ranks.
  RULES_ROCM_DEVICE unsigned by_rank(unsigned lanes) const {
    unsigned ranks = 0;
    for (unsigned left = mask_, rank = 0; left != 0; left &= left - 1, rank++) ranks |= unsigned((lanes & left & -left) != 0) << rank;
    return ranks;
  }

  unsigned place_, groups_;
};

namespace details {

// A tile of at most one warp. Its lanes are adjacent, which makes each operation cheaper.
template <unsigned Size>
class warp_tile : public coalesced_group {
 public:
  RULES_ROCM_DEVICE warp_tile(unsigned place, unsigned groups) : coalesced_group(tile_mask(Size), place, groups) {}
  static RULES_ROCM_DEVICE constexpr unsigned num_threads() { return Size; }
  static RULES_ROCM_DEVICE constexpr unsigned size() { return Size; }
  static RULES_ROCM_DEVICE unsigned thread_rank() { return warp::lane() & (Size - 1); }
  RULES_ROCM_DEVICE unsigned ballot(int holds) const { return __ballot_sync(mask_, holds) >> (warp::lane() & -Size); }
  template <typename T> RULES_ROCM_DEVICE T shfl(T value, int rank) const { return warp::shuffle(value, rank, Size); }
  template <typename T> RULES_ROCM_DEVICE T shfl_up(T value, unsigned delta) const { return warp::shuffle_up(value, delta, Size); }
  template <typename T> RULES_ROCM_DEVICE T shfl_down(T value, unsigned delta) const { return warp::shuffle_down(value, delta, Size); }
  template <typename T> RULES_ROCM_DEVICE T shfl_xor(T value, unsigned bits) const { return warp::shuffle_xor(value, bits, Size); }
};

// A tile of several warps. It is whole wavefronts, which wait for each other at a counter in shared memory.
template <unsigned Size>
class wide_tile {
 public:
  static constexpr unsigned kMaxThreads = 1024, kMaxValue = 32;

  // The whole parent makes its tiles together, so it can wait for their counters.
  template <typename Parent>
  RULES_ROCM_DEVICE wide_tile(const Parent& parent, unsigned place, unsigned groups) : place_(place), groups_(groups) {
    parent.sync();
    if (thread_rank() == 0) *arrivals() = 0;
    parent.sync();
  }
  static RULES_ROCM_DEVICE constexpr unsigned num_threads() { return Size; }
  static RULES_ROCM_DEVICE constexpr unsigned size() { return Size; }
  static RULES_ROCM_DEVICE unsigned thread_rank() { return rank_in_block() % Size; }
  RULES_ROCM_DEVICE unsigned meta_group_rank() const { return place_; }
  RULES_ROCM_DEVICE unsigned meta_group_size() const { return groups_; }

  static RULES_ROCM_DEVICE void sync() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    unsigned round = __atomic_fetch_add(arrivals(), 1, __ATOMIC_RELAXED) / Size;
    while (__atomic_load_n(arrivals(), __ATOMIC_RELAXED) / Size == round) __builtin_amdgcn_s_sleep(1);
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  }

  // Combines the values of the first lanes of the first count warps.
  template <typename T, typename Operation>
  static RULES_ROCM_DEVICE T across_warps(T value, unsigned count, Operation operation) {
    static_assert(sizeof(T) <= kMaxValue, "a tile of several warps exchanges values of at most 32 bytes");
    __shared__ char values[kMaxThreads / 32][kMaxValue];
    unsigned first = (rank_in_block() - thread_rank()) / 32;
    if (warp::lane() == 0) __builtin_memcpy(values[rank_in_block() / 32], &value, sizeof(T));
    sync();
    T result = value;
    for (unsigned i = 0; i < count; i++) {
      __builtin_memcpy(static_cast<void*>(&value), values[first + i], sizeof(T));
      result = i == 0 ? value : operation(result, value);
    }
    sync();
    return result;
  }

  template <typename T>
  static RULES_ROCM_DEVICE T shfl(T value, unsigned rank) { return across_warps(warp::shuffle(value, rank), rank % Size / 32 + 1, [](T, T last) { return last; }); }
  static RULES_ROCM_DEVICE int any(int holds) { return across_warps(__any_sync(~0u, holds), Size / 32, warp::Or<int>()); }
  static RULES_ROCM_DEVICE int all(int holds) { return !any(!holds); }

 private:
  static RULES_ROCM_DEVICE unsigned* arrivals() {
    __shared__ unsigned counters[kMaxThreads / Size];
    return &counters[rank_in_block() / Size];
  }

  unsigned place_, groups_;
};

template <unsigned Size>
using tile = typename std::conditional<Size <= 32, warp_tile<Size>, wide_tile<Size>>::type;

template <unsigned Size, typename Parent>
RULES_ROCM_DEVICE tile<Size> make_tile(const Parent& parent, std::true_type) {
  return {unsigned(parent.thread_rank() / Size), unsigned((parent.size() + Size - 1) / Size)};
}

template <unsigned Size, typename Parent>
RULES_ROCM_DEVICE tile<Size> make_tile(const Parent& parent, std::false_type) {
  return {parent, unsigned(parent.thread_rank() / Size), unsigned(parent.size() / Size)};
}

}  // namespace details

template <unsigned Size, typename Parent = void>
class thread_block_tile : public details::tile<Size> {
  static_assert(Size > 0 && (Size & (Size - 1)) == 0 && Size <= 1024, "the size of a tile is a power of two, up to 1024");

 public:
  RULES_ROCM_DEVICE thread_block_tile(const details::tile<Size>& tile) : details::tile<Size>(tile) {}
};

template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

RULES_ROCM_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned N> RULES_ROCM_DEVICE thread_block this_thread_block(block_tile_memory<N>&) { return {}; }
RULES_ROCM_DEVICE grid_group this_grid() { return {}; }
RULES_ROCM_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

// The result does not name the parent's type, so that a function can take any tile as thread_block_tile<Size>.
template <unsigned Size, typename Parent>
RULES_ROCM_DEVICE thread_block_tile<Size> tiled_partition(const Parent& parent) {
  static_assert(!std::is_same<Parent, coalesced_group>::value, "a coalesced_group is divided with tiled_partition(parent, size)");
  return details::make_tile<Size>(parent, std::integral_constant<bool, Size <= 32>());
}

RULES_ROCM_DEVICE thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

RULES_ROCM_DEVICE coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  if (size == 0 || size > 32 || (size & (size - 1)) != 0) __builtin_trap();
  unsigned place = parent.thread_rank() / size, groups = (parent.size() + size - 1) / size;
  if (parent.mask_ == 0) return coalesced_group(details::tile_mask(size), place, groups);
  return coalesced_group(details::first_lanes(parent.mask_ ^ details::first_lanes(parent.mask_, place * size), size), place, groups);
}

template <typename Label>
RULES_ROCM_DEVICE coalesced_group labeled_partition(const coalesced_group& parent, Label label) {
  unsigned lanes = details::warp::match(parent.mask_, label), first = lanes & -lanes;
  unsigned leaders = __ballot_sync(parent.mask_, first >> details::warp::lane() == 1);
  return coalesced_group(lanes, __popc(leaders & (first - 1)), __popc(leaders));
}

RULES_ROCM_DEVICE coalesced_group binary_partition(const coalesced_group& parent, bool holds) {
  unsigned holding = __ballot_sync(parent.mask_, holds);
  bool has_both = holding != 0 && holding != parent.mask_;
  return coalesced_group(holds ? holding : parent.mask_ ^ holding, has_both && holds, has_both ? 2 : 1);
}

template <typename Group> RULES_ROCM_DEVICE void sync(const Group& group) { group.sync(); }
template <typename Group> RULES_ROCM_DEVICE void synchronize(const Group& group) { group.sync(); }
template <typename Group> RULES_ROCM_DEVICE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) { return group.thread_rank(); }
template <typename Group> RULES_ROCM_DEVICE auto group_size(const Group& group) -> decltype(group.size()) { return group.size(); }

template <typename Group, typename Function, typename... Arguments>
RULES_ROCM_DEVICE void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

}  // namespace of_cuda
}  // namespace cooperative_groups

#elif defined(__HIP__)
#error "This source has CUDA's cooperative groups, and is not compiled as CUDA. Set cuda = True on its target."
#else
namespace cooperative_groups {}
#endif
#endif
