/* Elementary functions and activations. */

static inline T sigmoid(T x) { return 1 / (1 + exp(-x)); }
static inline T leaky_relu(T x, T alpha) { return x < 0 ? alpha * x : x; }
static inline T hard_swish(T x) { return x * (clip(x + 3, 0, 6) / 6); }
static inline T gelu(T x) { return x / 2 * (1 + erf(x * (T)0.7071067811865476)); }

UNARY(sqrt, sqrt(x))
UNARY(rsqrt, 1 / sqrt(x))
UNARY(exp, exp(x))
UNARY(log, log(x))
UNARY(erf, erf(x))
UNARY(sigmoid, sigmoid(x))
UNARY(tanh, tanh(x))
UNARY(hard_swish, hard_swish(x))
UNARY(leaky_relu, leaky_relu(x, alpha), alpha = number(call, "alpha"))
UNARY(silu, x * sigmoid(alpha * x), alpha = number(call, "alpha"))
static UNARY(gelu_by_erf, gelu(x))
static UNARY(gelu_by_tanh, x / 2 * (1 + tanh((T)0.7978845608028654 * (x + (T)0.044715 * x * x * x))))

void NAME(gelu)(const kp_call *call) {
    (says(call, "approximate", "tanh") ? NAME(gelu_by_tanh) : NAME(gelu_by_erf))(call);
}

/* The fused activation of a convolution or a dense layer. */
static void activate(const kp_call *call, T *values, int64_t count) {
    const double *arguments = kp_find(call, "activation_args")->floats;
    T x;
#define FUSED(name, expression) \
    if (says(call, "activation", #name)) EACH(i, count, (x = values[i], values[i] = (expression)))
    FUSED(relu, x < 0 ? 0 : x);
    FUSED(clip, clip(x, arguments[0], arguments[1]));
    FUSED(leaky_relu, leaky_relu(x, arguments[0]));
    FUSED(sigmoid, sigmoid(x));
    FUSED(tanh, tanh(x));
    FUSED(gelu, gelu(x));
    FUSED(silu, x * sigmoid(x));
    FUSED(hard_swish, hard_swish(x));
}
