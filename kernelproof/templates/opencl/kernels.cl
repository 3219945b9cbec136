/* A work-item for each row. */
kernel void softmax(int rows, int columns, global const float *x, global float *out) {
    size_t row = get_global_id(0);
    if (row >= rows) return;
    x += row * columns, out += row * columns;
    float peak = -INFINITY, sum = 0;
    for (int i = 0; i < columns; i++) peak = fmax(peak, x[i]);
    for (int i = 0; i < columns; i++) sum += out[i] = exp(x[i] - peak);
    for (int i = 0; i < columns; i++) out[i] /= sum;
}
