#include <cstdio>

#include "square.h"

__global__ void PrintSquare(int x) { printf("%d\n", Square(x)); }

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) != hipSuccess || devices == 0) {
    std::puts("There is no GPU to run on.");
    return 0;
  }
  PrintSquare<<<1, 1>>>(7);
  return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
