// One weight's step of Adam, in place, from the terms that src/training/adam.ts works out. Clears the gradient.
DEVICE void adam(int rows, int width, Table<float> weight, Table<float> first, Table<float> second,
                 Table<float> gradient, float factor, float bound, float l2, float beta1, float beta2, float epsilon,
                 float keep, float pace) {
  along(rows, width, [&](int col) INLINE {
    const int at = ownRow() * width + col;
    const float slope = fminf(fmaxf(gradient.data[at] * factor, -bound), bound) + l2 * weight.data[at];
    const float mean = first.data[at] = beta1 * first.data[at] + (1.f - beta1) * slope;
    const float square = second.data[at] = beta2 * second.data[at] + (1.f - beta2) * slope * slope;
    weight.data[at] = keep * weight.data[at] - pace * mean / (sqrtf(square) + epsilon);
    gradient.data[at] = 0.f;
  });
}
