// Half precision as a storage format. NVRTC comes without cuda_fp16.h, so the two conversions are given in PTX.
#pragma once

struct half {
  unsigned short bits;
};

__device__ __forceinline__ float widened(half x) {
  float y;
  asm("cvt.f32.f16 %0, %1;" : "=f"(y) : "h"(x.bits));
  return y;
}

__device__ __forceinline__ half narrowed(float x) {
  half y;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(y.bits) : "f"(x));
  return y;
}
