#include <cstdio>

#ifdef WITH_HIP
#include "kernel.h"
#endif

int main() {
#ifdef WITH_HIP
  std::puts("ROCm is on.");
  return SquareOnHost(7) == 49 ? 0 : 1;
#else
  std::puts("ROCm is off.");
#endif
}
