// One query's attention to itself and to a past, for each block. Sixteen groups of eight threads deal the slots among
// them, each with a running softmax, and are merged at the end. Slots whose mask is below `cutoff` are never read.
// y is [batch, n, heads·SIZE], as the layer that follows wants it.
template <int SIZE, class Q, class K, class V, class Keys, class Values, class Mask, class Y>
DEVICE void attend(int heads, int n, int slots, Q q, K k, V v, Keys keys, Values values, Mask mask, float cutoff, Y y) {
  constexpr int LANES = 8, GROUPS = 16, EACH = (SIZE + LANES - 1) / LANES;
  const int query = blockIdx.x % n, head = blockIdx.x / n % heads, post = blockIdx.x / n / heads;
  const int lane = threadIdx.x, group = threadIdx.y;
  const auto own = [&](auto visit) INLINE {
#pragma unroll
    for (int i = 0; i < EACH; i++)
      if (SIZE % LANES == 0 || i * LANES + lane < SIZE) visit(i, i * LANES + lane);
  };

  float asked[EACH], mixed[EACH], most = LOWEST, total = 0.f;
  own([&](int i, int col) INLINE { asked[i] = q(post, head, query, col), mixed[i] = 0.f; });
  const auto visit = [&](bool seen, float bias, auto key, auto value) INLINE {
    float score = 0.f;
    if (seen) own([&](int i, int col) INLINE { score += asked[i] * key(col); });
    score = across(score, Sum()) + bias;
    if (!seen) return;
    const float peak = fmaxf(most, score), kept = __expf(most - peak), share = __expf(score - peak);
    own([&](int i, int col) INLINE { mixed[i] = mixed[i] * kept + share * value(col); });
    total = total * kept + share, most = peak;
  };
  visit(group == 0, 0.f, [&](int col) INLINE { return k(post, head, query, col); },
        [&](int col) INLINE { return v(post, head, query, col); });
  for (int first = 0; first < slots; first += GROUPS) {
    const int slot = first + group;
    const float bias = slot < slots ? mask(post, head, query, slot) : LOWEST;
    visit(bias > cutoff, bias, [&](int col) INLINE { return keys(post, head, slot, col); },
          [&](int col) INLINE { return values(post, head, slot, col); });
  }

  __shared__ float peaks[GROUPS], totals[GROUPS], parts[GROUPS][SIZE];
  if (lane == 0) peaks[group] = most, totals[group] = total;
  own([&](int i, int col) INLINE { parts[group][col] = mixed[i]; });
  __syncthreads();
  for (int g = 0; g < GROUPS; g++) most = fmaxf(most, peaks[g]);
  for (int col = group * LANES + lane; col < SIZE; col += GROUPS * LANES) {
    float sum = 0.f, weight = 0.f;
    for (int g = 0; g < GROUPS; g++) {
      const float share = __expf(peaks[g] - most);
      sum += share * parts[g][col], weight += share * totals[g];
    }
    y(post * n + query, head * SIZE + col, sum / weight);
  }
}
