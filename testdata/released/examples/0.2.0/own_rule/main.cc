#include <hip/hip_runtime_api.h>

#include <cstdio>

#include "twice.h"

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) != hipSuccess || devices == 0) {
    std::puts("There is no GPU to run on.");
    return 0;
  }
  float real = 1.25f;
  int whole = 21;
  if (!Twice(&real) || !Twice(&whole)) return 1;
  std::printf("%g and %d\n", real, whole);
  return real == 2.5f && whole == 42 ? 0 : 1;
}
