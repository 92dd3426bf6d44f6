// What lets g++ compile CUDA C++ for the stand-in. It is included before every program, and includes nothing itself,
// which keeps compiling quick.
#pragma once

struct Dim {
  unsigned x, y;
};
extern "C" {
extern Dim threadIdx, blockIdx, blockDim, gridDim;
void __syncthreads();
float __shfl_xor_sync(unsigned mask, float value, int step);
}

#ifdef IN_KERNEL
#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads)
// Blocks run one after another.
#define __shared__ static
// Inlining would only slow the compiler down.
#define always_inline

extern "C" float expf(float), logf(float), tanhf(float), erff(float), sqrtf(float), powf(float, float), fabsf(float),
    fmaxf(float, float), fminf(float, float), copysignf(float, float);
#define __expf expf
inline float rsqrtf(float x) { return 1.f / sqrtf(x); }
inline float __fdividef(float a, float b) { return a / b; }
inline void atomicAdd(float* total, float value) { *total += value; }

// In place of kernels/half.cuh, which is PTX.
struct half {
  unsigned short bits;
};
inline float widened(half x) { return __builtin_bit_cast(_Float16, x); }
inline half narrowed(float x) { return __builtin_bit_cast(half, _Float16(x)); }
#endif
