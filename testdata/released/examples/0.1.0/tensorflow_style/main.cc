#include <cstdio>

#include "rocm/rocm_config.h"

bool GreetFromGpu();

int main() {
  std::printf("TF_ROCM_VERSION is %d.\n", TF_ROCM_VERSION);
#if TENSORFLOW_USE_ROCM
  if (!GreetFromGpu()) std::puts("There is no GPU to run on.");
#endif
}
