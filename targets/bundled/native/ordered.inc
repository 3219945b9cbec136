/* Kernels that floats and integers share. */

/* `statement` for each `i` below `n`: whole vectors, then the tail. */
#define EACH(i, n, statement)                                                        \
    do {                                                                             \
        int64_t start = 0;                                                           \
        for (; start + LANES <= (n); start += LANES)                                 \
            for (int64_t i = start; i < start + LANES; i++) statement;               \
        for (int64_t i = start; i < (n); i++) statement;                             \
    } while (0)

#define UNARY(op, expression)                                                        \
    void NAME(op)(const kp_call *call) {                                             \
        const T *in = input_as(call->inputs, WORK);                                  \
        T *out = output_as(call->outputs, WORK), x;                                  \
        int64_t count = count_of(call->outputs);                                     \
        EACH(i, count, (x = in[i], out[i] = (expression)));                          \
        commit(call->outputs, WORK, out);                                            \
    }

UNARY(relu, x < 0 ? 0 : x)

static inline void binary(const kp_call *call, char op) {
    const kp_tensor *y = call->outputs;
    kp_tensor left = broadcast(call->inputs, y->rank, y->shape), right = broadcast(call->inputs + 1, y->rank, y->shape);
    const T *a = input_as(&left, WORK), *b = input_as(&right, WORK);
    T *out = output_as(y, WORK);
    Type type = type_of(y);
    bool saturate = says(call, "overflow", "saturate");
    int64_t count = count_of(y);
    EACH(i, count, out[i] = combined(op, a[i], b[i], type, saturate));
    commit(y, WORK, out);
}

void NAME(add)(const kp_call *call) { binary(call, '+'); }
void NAME(mul)(const kp_call *call) { binary(call, '*'); }

static T sum_of(const T *row, int64_t length) {
    Total lanes[LANES] = {0}, total = 0;
    EACH(i, length, lanes[i - start] += row[i]);
    for (int lane = 0; lane < LANES; lane++) total += lanes[lane];
    return total;
}

static T max_of(const T *row, int64_t length, Type type) {
    T lanes[LANES], best = row[0];
    for (int lane = 0; lane < LANES; lane++) lanes[lane] = best;
    EACH(i, length, lanes[i - start] = larger(lanes[i - start], row[i], type));
    for (int lane = 0; lane < LANES; lane++) best = larger(best, lanes[lane], type);
    return best;
}

static inline void reduce(const kp_call *call, bool summing) {
    const kp_attribute *axes = kp_find(call, "axes");
    const kp_tensor *x = call->inputs;
    bool reduced[KP_MAX_RANK] = {false};
    int64_t order[KP_MAX_RANK], kept = 0;
    for (int64_t i = 0; i < axes->count; i++) reduced[axis_in(x, axes->ints[i])] = true;
    for (int64_t axis = 0; axis < x->rank; axis++)
        if (!reduced[axis]) order[kept++] = axis;
    memcpy(order + kept, axes->ints, axes->count * sizeof *order);

    kp_tensor rows = permuted(x, order);
    const T *in = input_as(&rows, WORK);
    T *out = output_as(call->outputs, WORK);
    Type type = type_of(x);
    int64_t count = count_of(call->outputs), length = extent(&rows, kept, rows.rank);
    for (int64_t i = 0; i < count; i++, in += length) out[i] = summing ? sum_of(in, length) : max_of(in, length, type);
    commit(call->outputs, WORK, out);
}

void NAME(reduce_sum)(const kp_call *call) { reduce(call, true); }
void NAME(reduce_max)(const kp_call *call) { reduce(call, false); }

/* The places of the `k` best of a row, best first; earlier places win ties. */
static void rank_row(const T *row, int64_t length, int64_t k, bool largest, Type type, int64_t *places) {
    for (int64_t i = 0; i < length; i++) {
        int64_t slot = least(i, k);
        for (; slot > 0; slot--) {
            T rival = row[places[slot - 1]];
            if (!(largest ? above(row[i], rival, type) : above(rival, row[i], type))) break;
            if (slot < k) places[slot] = places[slot - 1];
        }
        if (slot < k) places[slot] = i;
    }
}

void NAME(argmax)(const kp_call *call) {
    kp_tensor x = axis_last(call->inputs, integer(call, "axis"));
    const T *in = input_as(&x, WORK);
    int64_t *out = output_as(call->outputs, I64), count = count_of(call->outputs), length = x.shape[x.rank - 1];
    Type type = type_of(&x);
    for (int64_t i = 0; i < count; i++) rank_row(in + i * length, length, 1, true, type, out + i);
    commit(call->outputs, I64, out);
}

void NAME(top_k)(const kp_call *call) {
    int64_t axis = integer(call, "axis"), k = integer(call, "k"), largest = integer(call, "largest");
    kp_tensor x = axis_last(call->inputs, axis), y = axis_last(call->outputs, axis);
    kp_tensor indices = axis_last(call->outputs + 1, axis);
    const T *in = input_as(&x, WORK);
    T *out = output_as(&y, WORK);
    int64_t *places = output_as(&indices, I64), rows = extent(&x, 0, x.rank - 1), length = x.shape[x.rank - 1];
    Type type = type_of(&x);
    for (int64_t row = 0; row < rows; row++, in += length) {
        rank_row(in, length, k, largest, type, places + row * k);
        for (int64_t i = row * k; i < (row + 1) * k; i++) out[i] = in[places[i]];
    }
    commit(&y, WORK, out);
    commit(&indices, I64, places);
}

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

static inline void pool(const kp_call *call, bool averaging) {
    kp_tensor x = as_nhwc(call, call->inputs), y = as_nhwc(call, call->outputs);
    const int64_t *kernel = kp_find(call, "kernel")->ints, *stride = kp_find(call, "stride")->ints;
    const int64_t *padding = kp_find(call, "padding")->ints;
    bool padding_counts = averaging && integer(call, "count_include_pad");
    int64_t height = x.shape[1], width = x.shape[2], channels = x.shape[3];
    const T *in = input_as(&x, WORK);
    T *out = output_as(&y, WORK), *pixel = out;
    Type type = type_of(&x);
    for (int64_t image = 0; image < y.shape[0]; image++, in += height * width * channels)
        for (int64_t row = 0; row < y.shape[1]; row++)
            for (int64_t column = 0; column < y.shape[2]; column++, pixel += channels) {
                Span down = span_at(row, height, kernel[0], stride[0], padding);
                Span across = span_at(column, width, kernel[1], stride[1], padding + 2);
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
