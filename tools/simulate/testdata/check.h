#pragma once

#include <hip/hip_runtime.h>
#include <stdio.h>
#include <stdlib.h>

// Gives a kernel's launcher an array of n elements on the device, and compares each with the host's.
template <typename T, int n, typename Launch, typename Expected>
void Check(const char* name, Launch launch, Expected expected) {
  static T result[n];
  T* out;
  (void)hipMalloc(&out, sizeof result);
  launch(out);
  (void)hipMemcpy(result, out, sizeof result, hipMemcpyDeviceToHost);
  (void)hipFree(out);
  for (int i = 0; i < n; i++) {
    if (result[i] != expected(i)) {
      printf("%s: element %d is %.9g, not %.9g\n", name, i, double(result[i]), double(expected(i)));
      exit(1);
    }
  }
  printf("%s is right\n", name);
}
