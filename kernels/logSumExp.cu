// log Σ exp of each row, in one pass. Whatever reads a softmax divides by this as it reads, so none is ever stored.
template <class X, class Y>
DEVICE void logSumExp(int rows, int width, X x, Y y) {
  const int row = ownRow();
  float most = LOWEST, total = 0.f;
  along(rows, width, [&](int col) INLINE {
    const float value = x(row, col), share = __expf(-fabsf(value - most));
    total = value > most ? total * share + 1.f : total + share;
    most = fmaxf(most, value);
  });
  const float peak = across(most, Max());
  total = across(total * __expf(most - peak), Sum());
  if (row < rows && threadIdx.x == 0) y(row, 0, peak + logf(total));
}
