// Each row's K largest, in one pass. Every thread keeps its own K in registers, and the row then draws from those
// lists. The earlier of two equal values wins.
template <int K, class X, class Values, class Positions>
DEVICE void topK(int rows, int width, X x, Values values, Positions positions) {
  const int row = ownRow();
  float best[K];
  int places[K];
#pragma unroll
  for (int i = 0; i < K; i++) best[i] = LOWEST, places[i] = width;
  along(rows, width, [&](int col) INLINE {
    const float value = x(row, col);
    if (!(value > best[K - 1])) return;
#pragma unroll
    for (int i = K - 1; i >= 0; i--) {
      if (i > 0 && value > best[i - 1]) best[i] = best[i - 1], places[i] = places[i - 1];
      else if (value > best[i]) best[i] = value, places[i] = col;
    }
  });
  for (int rank = 0; rank < K; rank++) {
    const float value = across(best[0], Max());
    // A float holds any place below 2^24 exactly.
    const int place = -across(best[0] == value ? -places[0] : -width, Max());
    if (row < rows && threadIdx.x == 0) values(row, rank, value), positions(row, rank, within(place, width));
    if (places[0] != place) continue;
#pragma unroll
    for (int i = 1; i < K; i++) best[i - 1] = best[i], places[i - 1] = places[i];
    best[K - 1] = LOWEST, places[K - 1] = width;
  }
}
