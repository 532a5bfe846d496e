// A source may include this and keep its use under #if __CUDA_ARCH__, so only the use is an error.
#ifndef RULES_ROCM_CUDA_MMA_H_
#define RULES_ROCM_CUDA_MMA_H_
#include <cuda_fp16.h>
namespace nvcuda {}
#define wmma _Pragma("GCC error \"wmma drives NVIDIA's tensor cores, whose fragments AMD's matrix cores do not share. Use rocWMMA, from @rocm//:rocwmma, in a HIP source.\"") wmma
#endif
