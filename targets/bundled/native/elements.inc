/* Elementwise kernels that floats and integers share. */

/* `statement` for each `i` below `n`: whole vectors, then the tail. */
#define EACH(i, n, statement)                                                        \
    do {                                                                             \
        int64_t start = 0;                                                           \
        for (; start + LANES <= (n); start += LANES)                                 \
            for (int64_t i = start; i < start + LANES; i++) statement;               \
        for (int64_t i = start; i < (n); i++) statement;                             \
    } while (0)

/* An expression of `x`, and of the constants that are declared after it. */
#define UNARY(op, expression, ...)                                                   \
    void NAME(op)(const kp_call *call) {                                             \
        const T *in = input_as(call->inputs, WORK);                                  \
        T *out = output_as(call->outputs, WORK);                                     \
        Wide x, ##__VA_ARGS__;                                                       \
        Type type = type_of(call->inputs);                                           \
        bool saturate = says(call, "overflow", "saturate");                          \
        int64_t count = count_of(call->outputs);                                     \
        EACH(i, count, (x = widened(in[i], type), out[i] = fitted(expression, type, saturate))); \
        commit(call->outputs, WORK, out);                                            \
    }

#define BINARY(op, expression)                                                       \
    void NAME(op)(const kp_call *call) {                                             \
        const kp_tensor *y = call->outputs;                                          \
        const T *left = broadcast_as(call->inputs, y->rank, y->shape, WORK);         \
        const T *right = broadcast_as(call->inputs + 1, y->rank, y->shape, WORK);    \
        T *out = output_as(y, WORK);                                                 \
        Wide a, b;                                                                   \
        Type type = type_of(call->inputs);                                           \
        bool saturate = says(call, "overflow", "saturate");                          \
        int64_t count = count_of(y);                                                 \
        EACH(i, count, (a = widened(left[i], type), b = widened(right[i], type),     \
                        out[i] = fitted(expression, type, saturate)));               \
        commit(y, WORK, out);                                                        \
    }

/* NaN stays, and `high` wins if the limits cross. */
static inline Wide clip(Wide x, Wide low, Wide high) {
    x = x < low ? low : x;
    return x > high ? high : x;
}

#define LIMITS low = limit(number_or(call, "low", -INFINITY)), high = limit(number_or(call, "high", INFINITY))

UNARY(relu, x < 0 ? 0 : x)
UNARY(abs, x <= 0 ? 0 - x : x)
UNARY(neg, -x)
UNARY(clip, clip(x, low, high), LIMITS)

BINARY(add, a + b)
BINARY(sub, a - b)
BINARY(mul, product(a, b))
BINARY(div, quotient(a, b))
BINARY(pow, power(a, b))
BINARY(minimum, a < b || a != a ? a : b)
BINARY(maximum, a > b || a != a ? a : b)
BINARY(equal, a == b)
