#include <cstdio>

#include "rocm/rocm_config.h"

bool HasGpu();
const char* AddOnGpu(int a, int b, int* sum);

int main() {
  std::printf("TF_ROCM_VERSION is %d.\n", TF_ROCM_VERSION);
#if TENSORFLOW_USE_ROCM
  if (!HasGpu()) {
    std::puts("There is no GPU to run on.");
    return 0;
  }
  int sum = 0;
  if (const char* error = AddOnGpu(40, 2, &sum)) {
    std::puts(error);
    return 1;
  }
  std::printf("The GPU says that 40 + 2 is %d.\n", sum);
  if (sum != 42) {
    std::puts("That is wrong: it should be 42.");
    return 1;
  }
#endif
}
