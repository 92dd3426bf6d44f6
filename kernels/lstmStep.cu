// Step t of an LSTM layer. `gates` gives [step, row, 4·width] before activation, in the order i, o, f, c. The tables
// are by step, and `hidden` has the initial state first. `record` is what lstmStepBack needs, or 0 wide when serving.
template <class Gates, class Hidden>
DEVICE void lstmStep(int rows, int width, int t, Gates gates, Table<float> cells, Hidden hidden, Table<float> record) {
  const int row = ownRow(), at = t * rows + row;
  along(rows, width, [&](int col) INLINE {
    float gate[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const float given = gates(t, row, i * width + col);
      gate[i] = i < 3 ? sigmoid(given) : tanhf(given);
      if (record.width > 0) record(at, i * width + col, gate[i]);
    }
    const float cell = gate[0] * gate[3] + (t > 0 ? gate[2] * cells.data[(at - rows) * width + col] : 0.f);
    cells(at, col, cell);
    hidden(at + rows, col, gate[1] * tanhf(cell));
  });
}
