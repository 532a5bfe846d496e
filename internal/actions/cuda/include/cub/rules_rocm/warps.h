// CUB's classes and functions of a warp. hipCUB's have the width of the wavefront, so they were read under other names.
#ifdef RULES_ROCM_CUDA

#define CUB_PTX_WARP_THREADS 32
#define CUB_PTX_LOG_WARP_THREADS 5
#define CUB_WARP_THREADS(arch) 32
#define CUB_LOG_WARP_THREADS(arch) 5

namespace hipcub {

// Of a size that is no power of two, CUB has one logical warp in each warp, and hipCUB one in each wavefront.
template <int Lanes>
struct LogicalWarp {
  static_assert(Lanes <= 32 && (Lanes & (Lanes - 1)) == 0, "on an AMD GPU, the size of a logical warp must be a power of two, up to 32");
  static constexpr int kLanes = Lanes;
};

template <typename T, int Lanes = 32, int = 0>
using WarpReduce = HipWarpReduce<T, LogicalWarp<Lanes>::kLanes>;
template <typename T, int Lanes = 32, int = 0>
using WarpScan = HipWarpScan<T, LogicalWarp<Lanes>::kLanes>;
template <typename T, int Items, WarpLoadAlgorithm Algorithm = WARP_LOAD_DIRECT, int Lanes = 32, int = 0>
using WarpLoad = HipWarpLoad<T, Items, Algorithm, LogicalWarp<Lanes>::kLanes>;
template <typename T, int Items, WarpStoreAlgorithm Algorithm = WARP_STORE_DIRECT, int Lanes = 32, int = 0>
using WarpStore = HipWarpStore<T, Items, Algorithm, LogicalWarp<Lanes>::kLanes>;
template <typename T, int Items, int Lanes = 32, int = 0>
using WarpExchange = HipWarpExchange<T, Items, LogicalWarp<Lanes>::kLanes>;
template <typename Key, int Items, int Lanes = 32, typename Value = NullType, int = 0>
using WarpMergeSort = HipWarpMergeSort<Key, Items, LogicalWarp<Lanes>::kLanes, Value>;

RULES_ROCM_DEVICE unsigned LaneId() { return rules_rocm_cuda::lane(); }
RULES_ROCM_DEVICE unsigned WarpId() { return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / 32; }
RULES_ROCM_DEVICE unsigned LaneMaskLt() { return (1u << LaneId()) - 1; }
RULES_ROCM_DEVICE unsigned LaneMaskLe() { return (2u << LaneId()) - 1; }
RULES_ROCM_DEVICE unsigned LaneMaskGt() { return ~LaneMaskLe(); }
RULES_ROCM_DEVICE unsigned LaneMaskGe() { return ~LaneMaskLt(); }
RULES_ROCM_DEVICE int WARP_ANY(int holds, unsigned mask) { return __any_sync(mask, holds); }
RULES_ROCM_DEVICE int WARP_ALL(int holds, unsigned mask) { return __all_sync(mask, holds); }
RULES_ROCM_DEVICE int WARP_BALLOT(int holds, unsigned mask) { return __ballot_sync(mask, holds); }

template <int Lanes, int = 0>
RULES_ROCM_DEVICE unsigned WarpMask(unsigned warp) { return ~0u >> (32 - LogicalWarp<Lanes>::kLanes) << (warp * Lanes % 32); }

template <int Bits>
RULES_ROCM_DEVICE unsigned MatchAny(unsigned label) { return __match_any_sync(~0u, label & ~0u >> (32 - Bits)); }

template <int Lanes, typename T>
RULES_ROCM_DEVICE T ShuffleIndex(T value, int source, unsigned) { return rules_rocm_cuda::shuffle(value, source, LogicalWarp<Lanes>::kLanes); }

template <int Lanes, typename T>
RULES_ROCM_DEVICE T ShuffleUp(T value, int delta, int first, unsigned mask) {
  int self = LaneId() % Lanes;
  return ShuffleIndex<Lanes>(value, self - delta < first ? self : self - delta, mask);
}

template <int Lanes, typename T>
RULES_ROCM_DEVICE T ShuffleDown(T value, int delta, int last, unsigned mask) {
  int self = LaneId() % Lanes;
  return ShuffleIndex<Lanes>(value, self + delta > last ? self : self + delta, mask);
}

}  // namespace hipcub

#endif

namespace cub = hipcub;
