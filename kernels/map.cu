// Stores x, and with it every elementwise op, gather and change of layout that it is made of.
template <class X, class Y>
DEVICE void map(int rows, int width, X x, Y y) {
  const int row = ownRow();
  along(rows, width, [&](int col) INLINE { y(row, col, x(row, col)); });
}
