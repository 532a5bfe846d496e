// Plain CUDA, which assumes that a warp has 32 lanes.
#include <cstdio>

__global__ void SumOfEachWarp(int* sums) {
  int sum = threadIdx.x;
  for (int delta = 16; delta > 0; delta /= 2) sum += __shfl_down_sync(0xffffffff, sum, delta);
  if (threadIdx.x % warpSize == 0) sums[threadIdx.x / warpSize] = sum;
}

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::puts("There is no GPU to run on.");
    return 0;
  }
  int sums[2] = {}, *on_device = nullptr;
  cudaMalloc(&on_device, sizeof sums);
  SumOfEachWarp<<<1, 64>>>(on_device);
  cudaMemcpy(sums, on_device, sizeof sums, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  std::printf("%d %d\n", sums[0], sums[1]);
  if (sums[0] != 496 || sums[1] != 1520) {
    std::puts("That is wrong: it should be 496 1520.");
    return 1;
  }
}
