#include "square.h"

__device__ int Square(int x) { return x * x; }
