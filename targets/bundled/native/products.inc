/* Matrix products, and convolution through them. */

enum { TILE_ROWS = 4, TILE_DEPTH = 256 };

/* A tile of sums that stays in registers. Constant sizes, for a whole tile, let the compiler vectorise it. */
static inline void add_tile(int64_t rows, int64_t columns, int64_t depth, const T *a, int64_t k, const T *b, int64_t n,
                            T *c) {
    T sums[TILE_ROWS][LANES] = {{0}};
    for (int64_t p = 0; p < depth; p++)
        for (int64_t i = 0; i < rows; i++)
            for (int64_t j = 0; j < columns; j++) sums[i][j] += a[i * k + p] * b[p * n + j];
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++) c[i * n + j] += sums[i][j];
}

/* c = a b, all dense. */
static void multiply(int64_t m, int64_t n, int64_t k, const T *a, const T *b, T *c) {
    memset(c, 0, m * n * sizeof(T));
    for (int64_t p = 0; p < k; p += TILE_DEPTH)
        for (int64_t i = 0; i < m; i += TILE_ROWS)
            for (int64_t j = 0; j < n; j += LANES) {
                int64_t rows = least(m - i, TILE_ROWS), columns = least(n - j, LANES), depth = least(k - p, TILE_DEPTH);
                const T *left = a + i * k + p, *right = b + p * n + j;
                T *tile = c + i * n + j;
                if (rows == TILE_ROWS && columns == LANES) add_tile(TILE_ROWS, LANES, depth, left, k, right, n, tile);
                else add_tile(rows, columns, depth, left, k, right, n, tile);
            }
}

/* One dense matrix for each of the output's. */
static const T *batched(const kp_tensor *matrices, const kp_tensor *y) {
    int64_t shape[KP_MAX_RANK];
    memcpy(shape, y->shape, y->rank * sizeof *shape);
    memcpy(shape + y->rank - 2, matrices->shape + matrices->rank - 2, 2 * sizeof *shape);
    return broadcast_as(matrices, y->rank, shape, WORK);
}

void NAME(matmul)(const kp_call *call) {
    const kp_tensor *y = call->outputs;
    const T *a = batched(call->inputs, y), *b = batched(call->inputs + 1, y);
    int64_t m = y->shape[y->rank - 2], n = y->shape[y->rank - 1], k = call->inputs->shape[call->inputs->rank - 1];
    T *out = output_as(y, WORK);
    for (int64_t i = 0; i < extent(y, 0, y->rank - 2); i++)
        multiply(m, n, k, a + i * m * k, b + i * k * n, out + i * m * n);
    commit(y, WORK, out);
}

void NAME(gemm)(const kp_call *call) {
    const kp_tensor *y = call->outputs, *addend = kp_input(call, "c");
    kp_tensor a = axis_last(call->inputs, integer(call, "transpose_a") ? 0 : 1);
    kp_tensor b = axis_last(call->inputs + 1, integer(call, "transpose_b") ? 0 : 1);
    int64_t count = count_of(y);
    T *out = output_as(y, WORK), *product = scratch(count, sizeof(T));
    T alpha = number(call, "alpha"), beta = number(call, "beta");
    multiply(y->shape[0], y->shape[1], a.shape[1], input_as(&a, WORK), input_as(&b, WORK), product);
    if (addend && beta != 0) {
        const T *c = broadcast_as(addend, y->rank, y->shape, WORK);
        EACH(i, count, out[i] = alpha * product[i] + beta * c[i]);
    } else EACH(i, count, out[i] = alpha * product[i]);
    commit(y, WORK, out);
}

void NAME(fully_connected)(const kp_call *call) {
    const kp_tensor *y = call->outputs;
    kp_tensor w = axis_last(call->inputs + 1, says(call, "weights", "KN"));
    const T *bias = input_as(kp_input(call, "bias"), WORK);
    int64_t n = w.shape[1], count = count_of(y);
    T *out = output_as(y, WORK);
    multiply(count / n, n, w.shape[0], input_as(call->inputs, WORK), input_as(&w, WORK), out);
    for (T *row = out; bias && row < out + count; row += n) EACH(i, n, row[i] += bias[i]);
    activate(call, out, count);
    commit(y, WORK, out);
}

static kp_tensor as_nchw(const kp_call *call, const kp_tensor *image) {
    return says(call, "layout", "NCHW") ? *image : permuted(image, (int64_t[]){0, 3, 1, 2});
}

/* One row for each channel and place in the kernel, holding the pixel that it meets at every output. */
static void unfold(const kp_call *call, const T *image, const int64_t *in, const int64_t *filter, const int64_t *out,
                   T *patches) {
    const int64_t *stride = kp_find(call, "stride")->ints, *dilation = kp_find(call, "dilation")->ints;
    const int64_t *padding = kp_find(call, "padding")->ints;
    for (int64_t channel = 0; channel < filter[1]; channel++, image += in[2] * in[3])
        for (int64_t i = 0; i < filter[2]; i++)
            for (int64_t j = 0; j < filter[3]; j++)
                for (int64_t row = 0; row < out[2]; row++)
                    for (int64_t column = 0; column < out[3]; column++) {
                        int64_t h = row * stride[0] + i * dilation[0] - padding[0];
                        int64_t w = column * stride[1] + j * dilation[1] - padding[2];
                        *patches++ = h >= 0 && h < in[2] && w >= 0 && w < in[3] ? image[h * in[3] + w] : 0;
                    }
}

static void convolve(const kp_call *call, kp_tensor w) {
    kp_tensor x = as_nchw(call, call->inputs), y = as_nchw(call, call->outputs);
    const T *in = input_as(&x, WORK), *weights = input_as(&w, WORK), *bias = input_as(kp_input(call, "bias"), WORK);
    int64_t groups = kp_find(call, "groups") ? integer(call, "groups") : x.shape[1], filters = w.shape[0] / groups;
    int64_t taps = extent(&w, 1, 4), pixels = extent(&y, 2, 4);
    T *out = output_as(&y, WORK), *plane = out, *patches = scratch(taps * pixels, sizeof(T));
    for (int64_t image = 0; image < y.shape[0]; image++)
        for (int64_t group = 0; group < groups; group++, in += w.shape[1] * extent(&x, 2, 4)) {
            unfold(call, in, x.shape, w.shape, y.shape, patches);
            multiply(filters, pixels, taps, weights + group * filters * taps, patches, plane);
            for (int64_t filter = group * filters; filter < (group + 1) * filters; filter++, plane += pixels)
                if (bias) EACH(i, pixels, plane[i] += bias[filter]);
        }
    activate(call, out, count_of(&y));
    commit(&y, WORK, out);
}

void NAME(conv2d)(const kp_call *call) { convolve(call, as_nchw(call, call->inputs + 1)); }

void NAME(depthwise_conv2d)(const kp_call *call) {
    const kp_tensor *w = call->inputs + 1;
    convolve(call, says(call, "layout", "NHWC") ? permuted(w, (int64_t[]){3, 0, 1, 2}) : *w);
}
