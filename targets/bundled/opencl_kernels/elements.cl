/* Operations on each element. */

enum { NONE, RELU, CLIP, ABS, NEG, SQRT, RSQRT, EXP, LOG, ERF, SIGMOID, TANH, GELU, GELU_BY_TANH, LEAKY_RELU, SILU,
       HARD_SWISH };
enum { ADD, SUB, MUL, DIV, POW, MINIMUM, MAXIMUM, EQUAL };

/* NaN stays, and `high` wins if the limits cross. */
T clipped(T v, T low, T high, int type) {
    v = above(low, v, type) ? low : v;
    return above(v, high, type) ? high : v;
}

OUTLINED T applied(int function, T v, T alpha, T beta, int type) {
    switch (function) {
    case RELU: return v < 0 ? 0 : v;
    case CLIP: return clipped(v, alpha, beta, type);
    case ABS: return v <= 0 ? 0 - (Total)v : v;
    case NEG: return -(Total)v;
#ifndef INTEGER
    case SQRT: return sqrt(v);
    case RSQRT: return rsqrt(v);
    case EXP: return exp(v);
    case LOG: return log(v);
    case ERF: return erf(v);
    case SIGMOID: return 1 / (1 + exp(-v));
    case TANH: return tanh(v);
    case GELU: return v / 2 * (1 + erf(v * (T)0.7071067811865476));
    case GELU_BY_TANH: return v / 2 * (1 + tanh((T)0.7978845608028654 * (v + (T)0.044715 * v * v * v)));
    case LEAKY_RELU: return v < 0 ? alpha * v : v;
    case SILU: return v / (1 + exp(-alpha * v));
    case HARD_SWISH: return v * (clipped(v + 3, 0, 6, type) / 6);
#endif
    default: return v;
    }
}

/* Only ABS and NEG are ever `saturating`. */
kernel void unary(long count, TENSOR(x), TENSOR(y), int function, T alpha, T beta, int saturating) {
    ELEMENT(i);
    T v = load(PASS(x), i);
#ifdef INTEGER
    if (saturating && v == lowest(x_layout->type)) v++;
#endif
    store(PASS(y), i, applied(function, v, alpha, beta, x_layout->type));
}

#ifdef INTEGER

T saturated(int operation, T a, T b, int type) {
    ulong x = a, y = b;
    if (type == U64)
        return operation == ADD ? add_sat(x, y) : operation == SUB ? sub_sat(x, y) : mul_hi(x, y) ? -1 : x * y;
    long high = mul_hi(a, b), low = x * y, product = high == low >> 63 ? low : high < 0 ? LONG_MIN : LONG_MAX;
    long value = operation == ADD ? add_sat(a, b) : operation == SUB ? sub_sat(a, b) : product;
    return clamp(value, lowest(type), highest(type));
}

T quotient(T a, T b, int type) { return !b ? 0 : type == U64 ? (ulong)a / (ulong)b : b == -1 ? -(ulong)a : a / b; }

T power(ulong base, ulong exponent) {
    ulong result = 1;
    for (; exponent; exponent >>= 1, base *= base)
        if (exponent & 1) result *= base;
    return result;
}

#else

T quotient(T a, T b, int type) { return a / b; }
T power(T a, T b) { return pow(a, b); }

#endif

T combined(int operation, T a, T b, int saturating, int type) {
#ifdef INTEGER
    if (saturating) return saturated(operation, a, b, type);
#endif
    switch (operation) {
    case ADD: return (Total)a + (Total)b;
    case SUB: return (Total)a - (Total)b;
    case MUL: return (Total)a * (Total)b;
    case DIV: return quotient(a, b, type);
    case POW: return power(a, b);
    case MINIMUM: return above(b, a, type) || a != a ? a : b;
    case MAXIMUM: return larger(a, b, type);
    default: return a == b;
    }
}

kernel void binary(long count, TENSOR(a), TENSOR(b), TENSOR(y), int operation, int saturating) {
    ELEMENT(i);
    store(PASS(y), i, combined(operation, load(PASS(a), i), load(PASS(b), i), saturating, a_layout->type));
}

#ifndef INTEGER

enum { TO_ZERO, TO_EVEN, TO_AWAY, TO_UPPER };

kernel void cast(long count, TENSOR(x), TENSOR(y), int saturating, int rounding) {
    ELEMENT(i);
    int from = x_layout->type, to = y_layout->type;
    long whole = from >= I8 ? load_whole(PASS(x), i) : 0;
    T v = from < I8 ? load(PASS(x), i) : from == U64 ? (T)(ulong)whole : (T)whole;
    if (to < I8) {
        T limit = saturating && to == E4M3 ? 448 : saturating && to == E5M2 ? 57344 : INFINITY;
        store(PASS(y), i, clipped(v, -limit, limit, from));
        return;
    }
    if (from < I8) {
        T below = floor(v), upper = below + (v - below >= 0.5f);
        T near = rounding == TO_EVEN ? rint(v) : rounding == TO_AWAY ? round(v) : rounding == TO_UPPER ? upper : v;
        T top = to == U64 ? 0x1p64f : 0x1p63f;
        whole = near >= top ? highest(to) : near > 0 ? (long)(ulong)near : (long)fmax(near, (T)-0x1p63f);
    }
    if (saturating && to == U64) whole = v < 0 ? 0 : whole;
    else if (saturating) whole = from == U64 && whole < 0 ? highest(to) : clamp(whole, lowest(to), highest(to));
    store_whole(PASS(y), i, to == BOOL ? v != 0 : whole);
}

kernel void batch_norm(long count, TENSOR(x), TENSOR(mean), TENSOR(variance), TENSOR(scale), TENSOR(bias), TENSOR(y),
                       T epsilon, T low, T high) {
    ELEMENT(i);
    T normal = (load(PASS(x), i) - load(PASS(mean), i)) * rsqrt(load(PASS(variance), i) + epsilon);
    store(PASS(y), i, clipped(fma(normal, load(PASS(scale), i), load(PASS(bias), i)), low, high, F32));
}

#endif
