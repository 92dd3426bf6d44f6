// The sum or maximum of each row.
template <class Combine, class X, class Y>
DEVICE void reduce(int rows, int width, X x, Y y) {
  const int row = ownRow();
  float value = Combine::start;
  along(rows, width, [&](int col) INLINE { value = Combine()(value, x(row, col)); });
  value = across(value, Combine());
  if (row < rows && threadIdx.x == 0) y(row, 0, value);
}
