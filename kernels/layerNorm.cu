// Normalises each row. The statistics are in single precision, where an epsilon of 1e-12 still counts.
template <class X, class Gain, class Bias, class Y>
DEVICE void layerNorm(int rows, int width, X x, Gain gain, Bias bias, float epsilon, Y y) {
  const int row = ownRow();
  float total = 0.f, squares = 0.f;
  along(rows, width, [&](int col) INLINE { total += x(row, col); });
  const float mean = across(total, Sum()) / width;
  along(rows, width, [&](int col) INLINE {
    const float centred = x(row, col) - mean;
    squares += centred * centred;
  });
  const float inverse = rsqrtf(across(squares, Sum()) / width + epsilon);
  along(rows, width, [&](int col) INLINE { y(row, col, (x(row, col) - mean) * inverse * gain(col) + bias(col)); });
}
