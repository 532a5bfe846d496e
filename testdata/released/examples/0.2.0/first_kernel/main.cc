#include <cstdio>

#include "saxpy.h"

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) != hipSuccess || devices == 0) {
    std::puts("There is no GPU to run on.");
    return 0;
  }
  std::vector<float> y = {10, 20};
  if (hipError_t status = Saxpy(2, {1, 2}, y); status != hipSuccess) {
    std::puts(hipGetErrorString(status));
    return 1;
  }
  std::printf("%g %g\n", y[0], y[1]);
  if (y != std::vector<float>{12, 24}) {
    std::puts("That is wrong: it should be 12 24.");
    return 1;
  }
}
