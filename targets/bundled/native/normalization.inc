/* Softmax and the normalizations. */

static void softmax(T *row, int64_t length) {
    T peak = max_of(row, length, WORK);
    EACH(i, length, row[i] = exp(row[i] - peak));
    T scale = 1 / sum_of(row, length);
    EACH(i, length, row[i] *= scale);
}

static void log_softmax(T *row, int64_t length) {
    T peak = max_of(row, length, WORK), total = 0;
    EACH(i, length, total += exp(row[i] -= peak));
    T logarithm = log(total);
    EACH(i, length, row[i] -= logarithm);
}

static void along_axis(const kp_call *call, void normalize(T *, int64_t)) {
    int64_t axis = integer(call, "axis");
    kp_tensor x = axis_last(call->inputs, axis), y = axis_last(call->outputs, axis);
    const T *in = input_as(&x, WORK);
    T *out = output_as(&y, WORK), *row = out, beta = number(call, "beta");
    int64_t length = x.shape[x.rank - 1];
    for (int64_t rows = count_of(&x) / length; rows > 0; rows--, in += length, row += length) {
        EACH(i, length, row[i] = beta * in[i]);
        normalize(row, length);
    }
    commit(&y, WORK, out);
}

void NAME(softmax)(const kp_call *call) { along_axis(call, softmax); }
void NAME(log_softmax)(const kp_call *call) { along_axis(call, log_softmax); }

/* With no bias, as in `rms_norm`, rows are not centred either. */
void NAME(layer_norm)(const kp_call *call) {
    const kp_tensor *x = call->inputs;
    const T *in = input_as(x, WORK), *scale = input_as(x + 1, WORK), *bias = input_as(kp_input(call, "bias"), WORK);
    int64_t length = count_of(x + 1);
    T *out = output_as(call->outputs, WORK), *row = out, *squares = scratch(length, sizeof(T));
    T epsilon = number(call, "epsilon");
    for (int64_t rows = count_of(x) / length; rows > 0; rows--, in += length, row += length) {
        T mean = bias ? sum_of(in, length) / length : 0;
        EACH(i, length, squares[i] = (in[i] - mean) * (in[i] - mean));
        T inverse = 1 / sqrt(sum_of(squares, length) / length + epsilon);
        EACH(i, length, row[i] = (in[i] - mean) * inverse * scale[i] + (bias ? bias[i] : 0));
    }
    commit(call->outputs, WORK, out);
}

void NAME(rms_norm)(const kp_call *call) { NAME(layer_norm)(call); }

void NAME(batch_norm)(const kp_call *call) {
    const kp_tensor *x = call->inputs;
    const T *in = input_as(x, WORK), *mean = input_as(x + 1, WORK), *variance = input_as(x + 2, WORK);
    const T *scale = input_as(kp_input(call, "scale"), WORK), *bias = input_as(kp_input(call, "bias"), WORK);
    int64_t channels = count_of(x + 1), length = says(call, "layout", "NHWC") ? 1 : extent(x, 2, x->rank);
    T *out = output_as(call->outputs, WORK), *row = out, epsilon = number(call, "epsilon"), LIMITS;
    for (int64_t samples = count_of(x) / channels / length; samples > 0; samples--)
        for (int64_t c = 0; c < channels; c++, in += length, row += length) {
            T factor = (scale ? scale[c] : 1) / sqrt(variance[c] + epsilon), shift = bias ? bias[c] : 0;
            EACH(i, length, row[i] = clip((in[i] - mean[c]) * factor + shift, low, high));
        }
    commit(call->outputs, WORK, out);
}
