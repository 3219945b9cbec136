/* Strides and storage types, which are converted on load and store by a branch that every work-item takes alike. */

enum { F32, F64, F16, BF16, E4M3, E5M2, I8, U8, I16, U16, I32, U32, I64, U64, BOOL };

typedef struct {
    float scale;
    int zero_point;
} Affine;

/* Mirrors `_arguments` in launching.py. */
typedef struct {
    long type, rank, first, shape[8], strides[8], affine_strides[8];
    Affine affine[];
} Layout;

#define TENSOR(name) global uchar *name, global const Layout *name##_layout
#define PASS(name) name, name##_layout
#define SIZE(name, axis) name##_layout->shape[axis]
#define AS(type, at) (*(global type *)(at))
#define OUTLINED __attribute__((noinline)) /* inlining every conversion at every use makes builds slow */

/* In a kernel with one work-item for each of `count` elements. */
#define ELEMENT(i)             \
    long i = get_global_id(0); \
    if (i >= count) return

/* The address of the element with a row-major index, and the scale that goes with it. */
global uchar *locate(TENSOR(x), long index, Affine *affine) {
    global uchar *at = x + x_layout->first;
    long scale = 0;
    for (int axis = x_layout->rank - 1; axis >= 0; axis--) {
        long rest = axis ? index / SIZE(x, axis) : 0, coordinate = index - rest * SIZE(x, axis);
        at += coordinate * x_layout->strides[axis];
        scale += coordinate * x_layout->affine_strides[axis];
        index = rest;
    }
    *affine = x_layout->affine[scale];
    return at;
}

long load_integer(global uchar *at, int type) {
    switch (type) {
    case I8: return AS(char, at);
    case U8: case BOOL: return *at;
    case I16: return AS(short, at);
    case U16: return AS(ushort, at);
    case I32: return AS(int, at);
    case U32: return AS(uint, at);
    default: return AS(long, at);
    }
}

void store_integer(global uchar *at, int type, long value) {
    switch (type) {
    case I8: case U8: case BOOL: *at = value; break;
    case I16: case U16: AS(ushort, at) = value; break;
    case I32: case U32: AS(uint, at) = value; break;
    default: AS(long, at) = value;
    }
}

/* A uint64 is held by its bits. */
long lowest(int type) {
    return type == I8 ? CHAR_MIN : type == I16 ? SHRT_MIN : type == I32 ? INT_MIN : type == I64 ? LONG_MIN : 0;
}
long highest(int type) {
    return type == U8 || type == BOOL ? UCHAR_MAX : type == U16 ? USHRT_MAX : type == U32 ? UINT_MAX : ~lowest(type);
}

OUTLINED long load_whole(TENSOR(x), long index) {
    Affine unused;
    return load_integer(locate(PASS(x), index, &unused), x_layout->type);
}

OUTLINED void store_whole(TENSOR(y), long index, long value) {
    Affine unused;
    store_integer(locate(PASS(y), index, &unused), y_layout->type, value);
}

#ifdef INTEGER

typedef ulong Total; /* wraps */

#define load load_whole
#define store store_whole

bool above(T a, T b, int type) { return type == U64 ? (ulong)a > (ulong)b : a > b; }
T larger(T a, T b, int type) { return above(a, b, type) ? a : b; }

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
    case F32: return AS(float, at);
    case F64: return AS(T, at);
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
    case F32: AS(float, at) = single; break;
    case F64: AS(T, at) = value; break;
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

#endif
