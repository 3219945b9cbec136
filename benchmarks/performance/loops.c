/* One output at a time, with a check of the bounds at each tap: the way that textbook references work. */

void conv2d(const float *x, const float *w, float *y, int channels, int side, int filters, int places, int kernel,
            int stride, int padding) {
    for (int f = 0; f < filters; f++)
        for (int row = 0; row < places; row++)
            for (int column = 0; column < places; column++) {
                float sum = 0;
                for (int c = 0; c < channels; c++)
                    for (int i = 0; i < kernel; i++)
                        for (int j = 0; j < kernel; j++) {
                            int top = row * stride - padding + i, left = column * stride - padding + j;
                            if (top >= 0 && top < side && left >= 0 && left < side)
                                sum += x[(c * side + top) * side + left] *
                                       w[((f * channels + c) * kernel + i) * kernel + j];
                        }
                *y++ = sum;
            }
}

void gemm(const float *a, const float *b, float *y, int m, int n, int k) {
    for (int row = 0; row < m; row++)
        for (int column = 0; column < n; column++) {
            float sum = 0;
            for (int i = 0; i < k; i++) sum += a[row * k + i] * b[i * n + column];
            *y++ = sum;
        }
}
