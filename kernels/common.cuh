// What the kernels share. Each is a template over its operands: an input is a function of coordinates, into which the
// ops that made it are fused, and an output is a Table. src/engines/cuda/calls.ts writes the entry points.
#pragma once
#include "half.cuh"

#define DEVICE __device__ __forceinline__
#define INLINE __attribute__((always_inline))

constexpr float LOWEST = -3.4e38f;

DEVICE float loaded(half x) { return widened(x); }
DEVICE float loaded(float x) { return x; }
DEVICE int loaded(int x) { return x; }

DEVICE float sigmoid(float x) { return __fdividef(1.f, 1.f + __expf(-x)); }

// An id outside its table must not become a stray address, which would cost the whole context.
DEVICE int within(int id, int count) { return unsigned(id) < unsigned(count) ? id : 0; }

// From 0 up to 1, and the same whenever it is asked for.
DEVICE float uniform(unsigned seed, unsigned place) {
  unsigned bits = seed + place * 0x9e3779b9u;
  bits = (bits ^ (bits >> 16)) * 0x85ebca6bu;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35u;
  return (bits >> 8) * (1.f / (1 << 24));
}

template <class T>
struct Table {
  T* data;
  int width;
  DEVICE void operator()(int row, int col, T value) const { data[row * width + col] = value; }
};

// Rows of halves are padded with zeros to whole 16 bytes, as tensor cores want them. Values saturate.
template <>
struct Table<half> {
  half* data;
  int width;
  DEVICE void operator()(int row, int col, float value) const {
    const int pitch = (width + 7) & ~7;
    data[row * pitch + col] = narrowed(fabsf(value) > 65504.f ? copysignf(65504.f, value) : value);
    if (col == width - 1)
      for (int pad = width; pad < pitch; pad++) data[row * pitch + pad] = half{0};
  }
};

struct Totals {
  float* data;
  int width;
  DEVICE void operator()(int row, int col, float value) const { atomicAdd(data + row * width + col, value); }
};

struct Sum {
  static constexpr float start = 0.f;
  DEVICE float operator()(float a, float b) const { return a + b; }
};

struct Max {
  static constexpr float start = LOWEST;
  DEVICE float operator()(float a, float b) const { return fmaxf(a, b); }
};

// Each row has blockDim.x threads, a power of two.
DEVICE int ownRow() { return blockIdx.x * blockDim.y + threadIdx.y; }

// Gives each of a row's threads their combined value. Every thread of the block must call it.
template <class Combine>
DEVICE float across(float value, Combine combine) {
  for (int step = (blockDim.x < 32 ? blockDim.x : 32) / 2; step > 0; step /= 2)
    value = combine(value, __shfl_xor_sync(0xffffffffu, value, step));
  if (blockDim.x <= 32) return value;

  __shared__ float partial[32];
  const int warps = blockDim.x / 32;
  float* own = partial + threadIdx.y * warps;
  if (threadIdx.x % 32 == 0) own[threadIdx.x / 32] = value;
  __syncthreads();
  value = own[0];
  for (int warp = 1; warp < warps; warp++) value = combine(value, own[warp]);
  __syncthreads();
  return value;
}

// Visits this thread's share of a row. A row past the end has no columns, but its threads still reach `across`.
template <class Visit>
DEVICE void along(int rows, int width, Visit visit) {
  if (ownRow() >= rows) return;
#pragma unroll 4
  for (int col = blockIdx.y * blockDim.x + threadIdx.x; col < width; col += gridDim.y * blockDim.x) visit(col);
}
