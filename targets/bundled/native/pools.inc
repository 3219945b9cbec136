/* Pooling, which floats and integers share. */

static kp_tensor as_nhwc(const kp_call *call, const kp_tensor *image) {
    return says(call, "layout", "NHWC") ? *image : axis_last(image, 1);
}

/* Where a pooling window lies along one axis. */
typedef struct {
    int64_t first, end, padded_length;
} Span;

static Span span_at(int64_t index, int64_t size, int64_t kernel, int64_t stride, const int64_t *padding) {
    int64_t start = index * stride - padding[0], end = start + kernel;
    return (Span){start < 0 ? 0 : start, least(end, size), least(end, size + padding[1]) - start};
}

/* The windows along the height (0) or the width (1). Without a kernel, they share out the axis. */
static const Span *spans_along(const kp_call *call, int side, int64_t size, int64_t count) {
    Span *spans = scratch(count, sizeof *spans);
    for (int64_t i = 0; i < count; i++)
        if (!kp_find(call, "kernel")) spans[i] = (Span){i * size / count, ((i + 1) * size + count - 1) / count};
        else
            spans[i] = span_at(i, size, integers(call, "kernel")[side], integers(call, "stride")[side],
                               integers(call, "padding") + 2 * side);
    return spans;
}

static inline void pool(const kp_call *call, bool averaging) {
    kp_tensor x = as_nhwc(call, call->inputs), y = as_nhwc(call, call->outputs);
    bool padding_counts = kp_find(call, "count_include_pad") && integer(call, "count_include_pad");
    int64_t height = x.shape[1], width = x.shape[2], channels = x.shape[3];
    const Span *rows = spans_along(call, 0, height, y.shape[1]), *columns = spans_along(call, 1, width, y.shape[2]);
    const T *in = input_as(&x, WORK);
    T *out = output_as(&y, WORK), *pixel = out;
    Type type = type_of(&x);
    for (int64_t image = 0; image < y.shape[0]; image++, in += height * width * channels)
        for (int64_t row = 0; row < y.shape[1]; row++)
            for (int64_t column = 0; column < y.shape[2]; column++, pixel += channels) {
                Span down = rows[row], across = columns[column];
                int64_t cells = 0;
                for (int64_t h = down.first; h < down.end; h++)
                    for (int64_t w = across.first; w < across.end; w++) {
                        const T *cell = in + (h * width + w) * channels;
                        if (cells++ == 0) EACH(c, channels, pixel[c] = cell[c]);
                        else if (averaging) EACH(c, channels, pixel[c] += cell[c]);
                        else EACH(c, channels, pixel[c] = larger(pixel[c], cell[c], type));
                    }
                if (padding_counts) cells = down.padded_length * across.padded_length;
                if (averaging) EACH(c, channels, pixel[c] /= cells);
            }
    commit(&y, WORK, out);
}

void NAME(max_pool2d)(const kp_call *call) { pool(call, false); }
