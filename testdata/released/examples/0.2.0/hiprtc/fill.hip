// The program chooses STEP when it compiles this. hipRTC includes HIP's header by itself.
extern "C" __global__ void Fill(int* values) { values[threadIdx.x] = STEP * threadIdx.x; }
