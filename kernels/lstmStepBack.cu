// The slopes of step t's gates, from those of its output and of the next step's state. `carried` takes the cell's
// slope from each step to the one before.
template <class Dy, class Later, class Gates, class Cells>
DEVICE void lstmStepBack(int rows, int width, int t, int length, Dy dy, Later later, Gates gates, Cells cells,
                         Table<float> carried, Table<float> slopes) {
  const int row = ownRow(), at = t * rows + row;
  const bool last = t == length - 1;
  along(rows, width, [&](int col) INLINE {
    const float i = gates(t, row, col), o = gates(t, row, width + col);
    const float f = gates(t, row, 2 * width + col), c = gates(t, row, 3 * width + col);
    const float squashed = tanhf(cells(t, row, col));
    const float dh = dy(t, row, col) + (last ? 0.f : later(row, col));
    const float dc = dh * o * (1.f - squashed * squashed) + (last ? 0.f : carried.data[row * width + col]);
    slopes(at, col, dc * c * i * (1.f - i));
    slopes(at, width + col, dh * squashed * o * (1.f - o));
    slopes(at, 2 * width + col, t > 0 ? dc * cells(t - 1, row, col) * f * (1.f - f) : 0.f);
    slopes(at, 3 * width + col, dc * i * (1.f - c * c));
    carried(row, col, dc * f);
  });
}
