// Assorted kernels, each compared with the host. The other source of this program is second.hip.
#include "check.h"

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void Count(float* x) { x[INDEX] = INDEX; }

__global__ void Saxpy(float a, const float* x, float* y, size_t n) {
  size_t i = INDEX;
  if (i < n) y[i] += a * x[i];
}

__host__ __device__ unsigned Mix(unsigned i) { return (i * 2654435761u ^ i << 7) / (i + 3); }
__global__ void Integers(unsigned* out) { out[INDEX] = Mix(INDEX); }

__host__ __device__ int Collatz(unsigned n) {
  int steps = 0;
  for (; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}
__global__ void Divergent(int* out) { out[INDEX] = Collatz(INDEX + 1); }

__global__ void Doubles(double* out, double scale) { out[INDEX] = (INDEX + 0.1) * scale; }

__global__ void Grid(unsigned* out) {
  unsigned x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
  out[(z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x] = x + 100 * y + 10000 * z;
}

// Each wavefront reads what another wrote, so this needs the barrier.
__global__ void Shared(int* out) {
  __shared__ int fixed[256];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = INDEX;
  dynamic[threadIdx.x] = 1000 * threadIdx.x;
  // This is __syncthreads, which in HIP 5.2 calls a function that later device libraries lack.
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  out[INDEX] = fixed[255 - threadIdx.x] + dynamic[threadIdx.x ^ 64];
}

struct Mixed {
  unsigned char small;
  long large;
};
__global__ void Arguments(unsigned char first, Mixed mixed, long* out) { out[INDEX] = first + mixed.small + mixed.large + threadIdx.x; }

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int counter = 40;
__device__ int* pointer = &counter;
__global__ void Variables(int* out) { out[INDEX] = table[INDEX] * *pointer; }
__global__ void Increment() { counter += 2; }

__device__ __attribute__((noinline)) int Cube(int x) { return x * x * x; }
__global__ void Call(int* out) { out[INDEX] = Cube(INDEX) + 1; }

static __global__ void Same(int* out) { *out = 1; }
void LaunchSecondSame(int* out);

int main() {
  Check<float, 320>("saxpy", [](float* y) {
    float* x;
    (void)hipMalloc(&x, 320 * sizeof(float));
    Count<<<5, 64>>>(x);
    Count<<<5, 64>>>(y);
    Saxpy<<<2, 256>>>(2.5f, x, y, 300);
  }, [](int i) { return i < 300 ? 3.5f * i : i; });
  Check<unsigned, 200>("integers", [](unsigned* out) { Integers<<<2, 100>>>(out); }, Mix);
  Check<int, 100>("divergent", [](int* out) { Divergent<<<1, 100>>>(out); }, [](int i) { return Collatz(i + 1); });
  Check<double, 64>("doubles", [](double* out) { Doubles<<<1, 64>>>(out, 0.3); }, [](int i) { return (i + 0.1) * 0.3; });
  Check<unsigned, 10 * 12 * 8>("grid", [](unsigned* out) { Grid<<<dim3(2, 3, 2), dim3(5, 4, 4)>>>(out); },
                               [](int i) { return i % 10 + i / 10 % 12 * 100 + i / 120 * 10000u; });
  Check<int, 512>("shared", [](int* out) { Shared<<<2, 256, 256 * sizeof(int)>>>(out); },
                  [](int i) { return (i ^ 255) + 1000 * (i % 256 ^ 64); });
  Check<long, 1>("arguments", [](long* out) { Arguments<<<1, 1>>>(1, {20, 1L << 40}, out); }, [](int) { return 21 + (1L << 40); });
  Check<int, 4>("variables", [](int* out) {
    int ten = 10;
    (void)hipMemcpyToSymbol(HIP_SYMBOL(table), &ten, sizeof ten, sizeof(int));
    Increment<<<1, 1>>>();
    Variables<<<1, 4>>>(out);
  }, [](int i) { return 42 * (i == 1 ? 10 : i + 1); });
  Check<int, 3>("stream", [](int* out) {
    hipStream_t stream;
    void* address;
    (void)hipStreamCreate(&stream);
    (void)hipMemset(out, 1, sizeof(int));
    (void)hipMemsetAsync(out + 1, 2, sizeof(int), stream);
    (void)hipGetSymbolAddress(&address, HIP_SYMBOL(counter));
    (void)hipMemcpyAsync(out + 2, address, sizeof(int), hipMemcpyDeviceToDevice, stream);
    (void)hipStreamSynchronize(stream);
    (void)hipStreamDestroy(stream);
  }, [](int i) { return i == 2 ? 42 : 0x01010101 * (i + 1); });
  Check<int, 64>("call", [](int* out) { Call<<<1, 64>>>(out); }, [](int i) { return i * i * i + 1; });
  Check<int, 2>("static", [](int* out) {
    Same<<<1, 1>>>(out);
    LaunchSecondSame(out + 1);
  }, [](int i) { return i + 1; });

  int now;
  (void)hipMemcpyFromSymbol(&now, HIP_SYMBOL(counter), sizeof now);
  printf("counter is %d\n", now);
}
