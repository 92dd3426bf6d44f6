// The sum or maximum over the middle axis of [groups, length, width]. Threads lie along the last axis, so that their
// reads coalesce, and blockDim.y of them share a column.
template <class Combine, class X, class Y>
DEVICE void reduceColumns(int groups, int length, int width, X x, Y y) {
  __shared__ float partial[512];
  const int place = blockIdx.x * blockDim.x + threadIdx.x, group = place / width, col = place % width;
  float value = Combine::start;
  if (group < groups)
    for (int i = threadIdx.y; i < length; i += blockDim.y) value = Combine()(value, x(group, i, col));
  partial[threadIdx.y * blockDim.x + threadIdx.x] = value;
  __syncthreads();
  if (group >= groups || threadIdx.y > 0) return;
  for (int i = 1; i < blockDim.y; i++) value = Combine()(value, partial[i * blockDim.x + threadIdx.x]);
  y(group, col, value);
}
