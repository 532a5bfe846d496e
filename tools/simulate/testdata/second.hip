// A static kernel with the name of one in kernels.hip. This is also built as a shared library.
#include <hip/hip_runtime.h>

#ifndef VALUE
#define VALUE 2
#endif

static __global__ void Same(int* out) { *out = VALUE; }

void LaunchSecondSame(int* out) { Same<<<1, 1>>>(out); }
