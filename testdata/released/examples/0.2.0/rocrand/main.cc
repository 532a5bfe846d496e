#include <hip/hip_runtime_api.h>
#include <rocrand/rocrand.h>

#include <cstdio>

int main() {
  int version = 0;
  rocrand_get_version(&version);
  std::printf("rocRAND %d\n", version);

  int devices = 0;
  if (hipGetDeviceCount(&devices) != hipSuccess || devices == 0) {
    std::puts("There is no GPU to run on.");
    return 0;
  }
  float number = 0, *on_device = nullptr;
  rocrand_generator generator;
  if (hipMalloc(&on_device, sizeof number) != hipSuccess ||
      rocrand_create_generator(&generator, ROCRAND_RNG_PSEUDO_DEFAULT) != ROCRAND_STATUS_SUCCESS ||
      rocrand_generate_uniform(generator, on_device, 1) != ROCRAND_STATUS_SUCCESS ||
      hipMemcpy(&number, on_device, sizeof number, hipMemcpyDeviceToHost) != hipSuccess) {
    std::puts("HIP or rocRAND reported an error.");
    return 1;
  }
  std::printf("%g\n", number);
  if (!(number > 0 && number <= 1)) {
    std::puts("That is wrong: it should be above 0 and at most 1.");
    return 1;
  }
}
