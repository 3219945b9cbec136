/* The `opencl` target's kernels, built once for each working type T: float, double or long. Storage types are
 * converted on load and store, by a branch that every work-item takes alike. */

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

enum { F32, F64, F16, BF16, E4M3, E5M2, I8, U8, I16, U16, I32, U32, I64, U64 };

typedef struct {
    float scale;
    int zero_point;
} Affine;

/* Mirrors `_arguments` in opencl_kernels.py. */
typedef struct {
    long type, rank, first, channel_axis, shape[8], strides[8];
    Affine affine[];
} Layout;

#define TENSOR(name) global uchar *name, global const Layout *name##_layout
#define PASS(name) name, name##_layout
#define SIZE(name, axis) name##_layout->shape[axis]
#define AS(type, at) (*(global type *)(at))
#define OUTLINED __attribute__((noinline)) /* inlining every conversion at every use makes builds slow */

/* The address of the element with a row-major index, and the scale that goes with it. */
global uchar *locate(TENSOR(x), long index, Affine *affine) {
    global uchar *at = x + x_layout->first;
    *affine = x_layout->affine[0];
    for (int axis = x_layout->rank - 1; axis >= 0; axis--) {
        long rest = axis ? index / SIZE(x, axis) : 0, coordinate = index - rest * SIZE(x, axis);
        at += coordinate * x_layout->strides[axis];
        if (axis == x_layout->channel_axis) *affine = x_layout->affine[coordinate];
        index = rest;
    }
    return at;
}

long load_integer(global uchar *at, int type) {
    switch (type) {
    case I8: return AS(char, at);
    case U8: return *at;
    case I16: return AS(short, at);
    case U16: return AS(ushort, at);
    case I32: return AS(int, at);
    case U32: return AS(uint, at);
    default: return AS(long, at);
    }
}

void store_integer(global uchar *at, int type, long value) {
    switch (type) {
    case I8: case U8: *at = value; break;
    case I16: case U16: AS(ushort, at) = value; break;
    case I32: case U32: AS(uint, at) = value; break;
    default: AS(long, at) = value;
    }
}

long lowest(int type) { return type == I8 ? CHAR_MIN : type == I16 ? SHRT_MIN : type == I32 ? INT_MIN : 0; }
long highest(int type) {
    return type == U8 ? UCHAR_MAX : type == U16 ? USHRT_MAX : type == U32 ? UINT_MAX : -1 - lowest(type);
}

OUTLINED void store_index(TENSOR(y), long index, long value) {
    Affine unused;
    AS(long, locate(PASS(y), index, &unused)) = value;
}

#ifdef INTEGER

typedef ulong Total; /* wraps */

OUTLINED T load(TENSOR(x), long index) {
    Affine unused;
    return load_integer(locate(PASS(x), index, &unused), x_layout->type);
}

OUTLINED void store(TENSOR(y), long index, T value) {
    Affine unused;
    store_integer(locate(PASS(y), index, &unused), y_layout->type, value);
}

bool above(T a, T b, int type) { return type == U64 ? (ulong)a > (ulong)b : a > b; }
T larger(T a, T b, int type) { return above(a, b, type) ? a : b; }

T combined(int multiplying, int saturating, T a, T b, int type) {
    if (!saturating) return multiplying ? (ulong)a * (ulong)b : (ulong)a + (ulong)b;
    if (type == U64) return !multiplying ? add_sat((ulong)a, (ulong)b) : mul_hi((ulong)a, (ulong)b) ? -1 : (ulong)a * b;
    long high = mul_hi(a, b), low = (ulong)a * (ulong)b;
    long value = !multiplying ? add_sat(a, b) : high == low >> 63 ? low : high < 0 ? LONG_MIN : LONG_MAX;
    return type == I64 ? value : clamp(value, lowest(type), highest(type));
}

#else

typedef T Total;

float from_half(ushort bits) { return vload_half(0, (private const half *)&bits); }

/* Round to nearest even at `dropped` bits. */
uint shortened(uint bits, int dropped) { return (bits + (1u << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped; }

/* Rounded to a float8's grid, where it is then exact in a half. E4M3 is a half's upper bits, 2^8 smaller. */
uchar to_float8(float value, int mantissa_bits, float scale) {
    ushort bits;
    int exponent = max(ilogb(value * scale), -14) - mantissa_bits;
    float rounded = isfinite(value) ? ldexp(rint(ldexp(value * scale, -exponent)), exponent) : value;
    vstore_half(rounded, 0, (private half *)&bits);
    return isnan(value) ? 0x7F : (bits >> 8 & 0x80) | min((bits & 0x7FFF) >> (10 - mantissa_bits), 0x7F);
}

OUTLINED T load(TENSOR(x), long index) {
    Affine affine;
    global uchar *at = locate(PASS(x), index, &affine);
    switch (x_layout->type) {
    case F32: case F64: return AS(T, at);
    case F16: return vload_half(0, (global half *)at);
    case BF16: return as_float((uint)AS(ushort, at) << 16);
    case E5M2: return from_half(*at << 8);
    case E4M3: return (*at & 0x7F) == 0x7F ? NAN : 256 * from_half((*at & 0x80) << 8 | (*at & 0x7F) << 7);
    default: return (load_integer(at, x_layout->type) - affine.zero_point) * affine.scale;
    }
}

OUTLINED void store(TENSOR(y), long index, T value) {
    Affine affine;
    global uchar *at = locate(PASS(y), index, &affine);
    int type = y_layout->type;
    float single = value;
    switch (type) {
    case F32: case F64: AS(T, at) = value; break;
    case F16: vstore_half(single, 0, (global half *)at); break;
    case BF16: AS(ushort, at) = isnan(single) ? 0x7FC0 : shortened(as_uint(single), 16); break;
    case E5M2: *at = to_float8(single, 2, 1); break;
    case E4M3: *at = to_float8(single, 3, 0x1p-8f); break;
    default:
        single = rint(single / affine.scale) + affine.zero_point;
        store_integer(at, type, fmin(fmax(single, (float)lowest(type)), (float)highest(type)));
    }
}

bool above(T a, T b, int type) { return a > b; }
T larger(T a, T b, int type) { return a > b || isnan(a) ? a : b; }
T combined(int multiplying, int saturating, T a, T b, int type) { return multiplying ? a * b : a + b; }

#endif

/* One work-item an element. */

enum { COPY, RELU, EXP, SIGMOID, TANH, GELU, GELU_BY_TANH };

kernel void unary(long count, TENSOR(x), TENSOR(y), int function) {
    long i = get_global_id(0);
    if (i >= count) return;
    T v = load(PASS(x), i);
    switch (function) {
    case RELU: v = v < 0 ? 0 : v; break;
#ifndef INTEGER
    case EXP: v = exp(v); break;
    case SIGMOID: v = 1 / (1 + exp(-v)); break;
    case TANH: v = tanh(v); break;
    case GELU: v = v / 2 * (1 + erf(v * (T)0.7071067811865476)); break;
    case GELU_BY_TANH: v = v / 2 * (1 + tanh((T)0.7978845608028654 * (v + (T)0.044715 * v * v * v))); break;
#endif
    }
    store(PASS(y), i, v);
}

kernel void fill(long count, TENSOR(y), T value) {
    if (get_global_id(0) < count) store(PASS(y), get_global_id(0), value);
}

kernel void binary(long count, TENSOR(a), TENSOR(b), TENSOR(y), int multiplying, int saturating) {
    long i = get_global_id(0);
    if (i < count)
        store(PASS(y), i, combined(multiplying, saturating, load(PASS(a), i), load(PASS(b), i), y_layout->type));
}

/* Images are NCHW views. */
kernel void pool(long count, TENSOR(x), TENSOR(y), int2 size, int2 stride, int4 padding, int averaging, int padded) {
    long i = get_global_id(0);
    if (i >= count) return;
    int height = SIZE(x, 2), width = SIZE(x, 3), cells = 0;
    long plane = i / (SIZE(y, 2) * SIZE(y, 3));
    int top = i / SIZE(y, 3) % SIZE(y, 2) * stride.s0 - padding.s0, left = i % SIZE(y, 3) * stride.s1 - padding.s2;
    T result = 0;
    for (int h = max(top, 0); h < min(top + size.s0, height); h++)
        for (int w = max(left, 0); w < min(left + size.s1, width); w++) {
            T v = load(PASS(x), (plane * height + h) * width + w);
            result = cells++ == 0 ? v : averaging ? result + v : larger(result, v, x_layout->type);
        }
    if (padded) cells = min(size.s0, height + padding.s1 - top) * min(size.s1, width + padding.s3 - left);
    store(PASS(y), i, averaging ? result / cells : result);
}

/* One work-item a row: each pass finds the best element that comes after the one before. */
kernel void top_k(long count, TENSOR(x), TENSOR(y), TENSOR(places), long length, long k, int largest, int with_values) {
    long row = get_global_id(0), last = -1;
    if (row >= count) return;
    int type = x_layout->type;
    T previous = 0;
    for (long rank = 0; rank < k; rank++) {
        long place = -1;
        T best = 0;
        for (long i = 0; i < length; i++) {
            T v = load(PASS(x), row * length + i);
            bool worse = largest ? above(previous, v, type) : above(v, previous, type);
            bool better = largest ? above(v, best, type) : above(best, v, type);
            if ((rank == 0 || worse || (v == previous && i > last)) && (place < 0 || better)) best = v, place = i;
        }
        if (with_values) store(PASS(y), row * k + rank, best);
        store_index(PASS(places), row * k + rank, place);
        previous = best, last = place;
    }
}

/* One work-group a row. */

#define ACROSS(i, length) for (long i = get_local_id(0); i < (length); i += GROUP)

T gathered(local T *shared, T own, int summing, int type) {
    int lane = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[lane] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int half_way = GROUP / 2; half_way > 0; half_way /= 2) {
        if (lane < half_way) {
            T a = shared[lane], b = shared[lane + half_way];
            shared[lane] = summing ? (Total)a + (Total)b : larger(a, b, type);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return shared[0];
}

kernel void reduce(TENSOR(x), TENSOR(y), long length, int summing) {
    local T shared[GROUP];
    long row = get_group_id(0);
    T own = summing ? 0 : load(PASS(x), row * length);
    ACROSS(i, length) {
        T v = load(PASS(x), row * length + i);
        own = summing ? (Total)own + (Total)v : larger(own, v, x_layout->type);
    }
    own = gathered(shared, own, summing, x_layout->type);
    if (get_local_id(0) == 0) store(PASS(y), row, own);
}

#ifndef INTEGER

kernel void softmax(TENSOR(x), TENSOR(y), long length, T beta) {
    local T shared[GROUP];
    long start = get_group_id(0) * length;
    T peak = -INFINITY, total = 0;
    ACROSS(i, length) peak = fmax(peak, beta * load(PASS(x), start + i));
    peak = gathered(shared, peak, false, F32);
    ACROSS(i, length) total += exp(beta * load(PASS(x), start + i) - peak);
    total = gathered(shared, total, true, F32);
    ACROSS(i, length) store(PASS(y), start + i, exp(beta * load(PASS(x), start + i) - peak) / total);
}

kernel void layer_norm(TENSOR(x), TENSOR(scale), TENSOR(bias), TENSOR(y), long length, T epsilon) {
    local T shared[GROUP];
    long start = get_group_id(0) * length;
    T mean = 0, squares = 0;
    ACROSS(i, length) mean += load(PASS(x), start + i);
    mean = gathered(shared, mean, true, F32) / length;
    ACROSS(i, length) {
        T centred = load(PASS(x), start + i) - mean;
        squares = fma(centred, centred, squares);
    }
    T inverse = rsqrt(gathered(shared, squares, true, F32) / length + epsilon);
    ACROSS(i, length) {
        T normal = (load(PASS(x), start + i) - mean) * inverse;
        store(PASS(y), start + i, fma(normal, load(PASS(scale), i), load(PASS(bias), i)));
    }
}

/* Sums of products: one work-group a tile of an M x N result, staging both factors in local memory.
 * LEFT is the factor at (row, p), and RIGHT the one at (p, column). */
#define TILED_SUM(sum, M, N, K, LEFT, RIGHT)                                                       \
    local T left[TILE][TILE], right[TILE][TILE];                                                   \
    int across = get_local_id(0), down = get_local_id(1);                                          \
    long column = get_global_id(0), row = get_global_id(1);                                        \
    T sum = 0;                                                                                     \
    for (long start = 0; start < (K); start += TILE) {                                             \
        long p = start + across;                                                                   \
        left[down][across] = row < (M) && p < (K) ? LEFT : 0;                                      \
        p = start + down;                                                                          \
        right[down][across] = column < (N) && p < (K) ? RIGHT : 0;                                 \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        for (int i = 0; i < TILE; i++) sum += left[down][i] * right[i][across];                    \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
    }

kernel void gemm(TENSOR(a), TENSOR(b), TENSOR(c), TENSOR(y), long m, long n, long k, T alpha, T beta) {
    long batch = get_global_id(2);
    TILED_SUM(sum, m, n, k, load(PASS(a), (batch * m + row) * k + p), load(PASS(b), (batch * k + p) * n + column))
    if (row < m && column < n) {
        long i = (batch * m + row) * n + column;
        store(PASS(y), i, beta == 0 ? alpha * sum : alpha * sum + beta * load(PASS(c), i));
    }
}

OUTLINED T pixel_met(TENSOR(x), global const Layout *w_layout, long first_channel, int tap, int2 place, int2 dilation) {
    int h = place.s0 + tap / SIZE(w, 3) % SIZE(w, 2) * dilation.s0, v = place.s1 + tap % SIZE(w, 3) * dilation.s1;
    long channel = first_channel + tap / (SIZE(w, 2) * SIZE(w, 3));
    if (h < 0 || h >= SIZE(x, 2) || v < 0 || v >= SIZE(x, 3)) return 0;
    return load(PASS(x), (channel * SIZE(x, 2) + h) * SIZE(x, 3) + v);
}

kernel void conv2d(TENSOR(x), TENSOR(w), TENSOR(bias), TENSOR(y), int2 stride, int4 padding, int2 dilation, int groups,
                   int biased) {
    long slab = get_global_id(2), filters = SIZE(w, 0) / groups, first = slab % groups * filters;
    long pixels = SIZE(y, 2) * SIZE(y, 3), taps = SIZE(w, 1) * SIZE(w, 2) * SIZE(w, 3);
    int2 place = (int2)(get_global_id(0) / SIZE(y, 3), get_global_id(0) % SIZE(y, 3)) * stride - padding.s02;
    TILED_SUM(sum, filters, pixels, taps, load(PASS(w), (first + row) * taps + p),
              pixel_met(PASS(x), w_layout, slab * SIZE(w, 1), p, place, dilation))
    if (row < filters && column < pixels)
        store(PASS(y), (slab * filters + row) * pixels + column, biased ? sum + load(PASS(bias), first + row) : sum);
}

#endif
