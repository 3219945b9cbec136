/* Activations, normalizations and conversions. */

UNARY(exp, exp(x))
UNARY(sigmoid, 1 / (1 + exp(-x)))
UNARY(tanh, tanh(x))
UNARY(quantize, x)
UNARY(dequantize, x)
static UNARY(gelu_by_erf, x / 2 * (1 + erf(x * (T)0.7071067811865476)))
static UNARY(gelu_by_tanh, x / 2 * (1 + tanh((T)0.7978845608028654 * (x + (T)0.044715 * x * x * x))))

void NAME(gelu)(const kp_call *call) {
    (says(call, "approximate", "tanh") ? NAME(gelu_by_tanh) : NAME(gelu_by_erf))(call);
}

void NAME(avg_pool2d)(const kp_call *call) { pool(call, true); }

void NAME(softmax)(const kp_call *call) {
    int64_t axis = integer(call, "axis");
    kp_tensor x = axis_last(call->inputs, axis), y = axis_last(call->outputs, axis);
    const T *in = input_as(&x, WORK);
    T *out = output_as(&y, WORK), *row = out, beta = number(call, "beta");
    int64_t length = x.shape[x.rank - 1];
    for (int64_t rows = count_of(&x) / length; rows > 0; rows--, in += length, row += length) {
        EACH(i, length, row[i] = beta * in[i]);
        T peak = max_of(row, length, WORK);
        EACH(i, length, row[i] = exp(row[i] - peak));
        T scale = 1 / sum_of(row, length);
        EACH(i, length, row[i] *= scale);
    }
    commit(&y, WORK, out);
}

void NAME(layer_norm)(const kp_call *call) {
    const kp_tensor *x = call->inputs;
    const T *in = input_as(x, WORK), *scale = input_as(x + 1, WORK), *bias = input_as(x + 2, WORK);
    int64_t length = x->shape[x->rank - 1];
    T *out = output_as(call->outputs, WORK), *row = out, *squares = scratch(length, sizeof(T));
    T epsilon = number(call, "epsilon");
    for (int64_t rows = count_of(x) / length; rows > 0; rows--, in += length, row += length) {
        T mean = sum_of(in, length) / length;
        EACH(i, length, squares[i] = (in[i] - mean) * (in[i] - mean));
        T inverse = 1 / sqrt(sum_of(squares, length) / length + epsilon);
        EACH(i, length, row[i] = (in[i] - mean) * inverse * scale[i] + bias[i]);
    }
    commit(call->outputs, WORK, out);
}
