#include <hip/hip_runtime.h>

// extern "C" keeps the name as it is, for hipModuleGetFunction.
extern "C" __global__ void Scale(int* values, int factor) { values[threadIdx.x] *= factor; }
