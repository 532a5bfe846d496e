// Cooperative groups, and the functions that HIP has with another meaning.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>

#include "cases.cuh"

namespace cg = cooperative_groups;

#define TILE(size) cg::tiled_partition<size>(cg::this_thread_block())

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return 7;
#else
  return 0;
#endif
}

int main() {
  CASE(arch, return side() + 16 * __CUDACC__);
  CASE(tile_ranks, auto tile = TILE(32); return tile.meta_group_size() << 16 | tile.meta_group_rank() << 8 | tile.thread_rank());
  CASE(tile_reduce, return cg::reduce(TILE(32), t, cg::plus<int>()));
  CASE(tile_reduce_8, return cg::reduce(TILE(8), t * 7 % 13, cg::greater<int>()));
  CASE(tile_reduce_64, return cg::reduce(TILE(64), t, cg::plus<int>()));
  CASE(tile_shuffles, auto tile = TILE(16); return tile.shfl(t, 3) << 24 | tile.shfl_up(t, 2) << 16 | tile.shfl_down(t, 5) << 8 | tile.shfl_xor(t, 9));
  CASE(tile_votes, auto tile = TILE(8); return tile.ballot(t % 3 == 0) << 2 | tile.any(t == 70) << 1 | tile.all(t < 43));
  CASE(tile_scans, auto tile = TILE(32); return cg::inclusive_scan(tile, t) << 16 | cg::exclusive_scan(tile, t % 5));
  CASE(tile_of_tile, auto tile = cg::tiled_partition<4>(TILE(32)); return tile.meta_group_size() << 16 | tile.meta_group_rank() << 8 | tile.shfl(t, 1));
  CASE(dynamic_tile, cg::thread_group tile = cg::tiled_partition(cg::this_thread_block(), 16); return tile.size() << 8 | tile.thread_rank());
  CASE(coalesced, if (t % 3 != 1) return 0; auto group = cg::coalesced_threads(); return group.size() << 16 | group.thread_rank() << 8 | group.shfl(t, 2));
  CASE(coalesced_reduce, if (t % 5 > 1) return 0; return cg::reduce(cg::coalesced_threads(), t, cg::plus<int>()));
  CASE(binary_partition, auto part = cg::binary_partition(TILE(32), t % 3 == 0); return part.size() << 16 | part.thread_rank() << 8 | part.shfl(t, 0));
  CASE(labeled_partition, auto part = cg::labeled_partition(TILE(32), t % 5); return part.size() << 16 | part.thread_rank() << 8 | part.shfl(t, 1));
  CASE(first_set_bit, return (__ffs(t & 12) - 1 < 0) << 8 | (__popc(t) - 4 < 0));
  CASE(dot_product, return __dp4a(t * 0x01020304, int(0xff0180fe), 5));
  CASE(half_shuffle, return __half_as_ushort(__shfl_xor_sync(~0u, __ushort_as_half(t), 17)));
  CASE(wide_shuffle, return __shfl_down_sync(~0u, (long long)t << 33, 3) >> 33);
  CASE(atomics, __shared__ int sums[4]; sums[t % 4] = 0; __syncthreads(); atomicAdd(&sums[t / warpSize], t); __syncthreads(); return sums[t % 4]);
  CASE(bytes, __shared__ unsigned char bytes[kThreads]; bytes[t] = t * 3; __syncwarp(); return bytes[t ^ 31]);
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  printf("host: %d %d %.1f\n", side(), properties.warpSize, min(0.5f, 2.0f));
}
