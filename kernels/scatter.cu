// Sends each row of x to the row of y that `places` names.
template <class X, class Places, class Y>
DEVICE void scatter(int rows, int width, X x, Places places, int count, Y y) {
  const int row = ownRow();
  along(rows, width, [&](int col) INLINE { y(within(places(row), count), col, x(row, col)); });
}
