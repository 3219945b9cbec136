/* The kernels that integers have. Every type is held in an int64_t, uint64 by its bits. */
#include "native.h"

#define T int64_t
#define WORK I64
#define NAME(op) op##_i64

typedef uint64_t Total; /* wraps */
typedef __int128 Wide;  /* holds a result before it wraps or saturates */

static inline bool above(T a, T b, Type type) { return type == U64 ? (uint64_t)a > (uint64_t)b : a > b; }
static inline T larger(T a, T b, Type type) { return above(a, b, type) ? a : b; }
static inline Wide widened(T x, Type type) { return whole(x, type); }
static inline T fitted(Wide x, Type type, bool saturate) { return saturate ? saturated(x, type) : x; }
static inline Wide limit(double x) { return fmin(fmax(x, -0x1p64), 0x1p64); }
static inline Wide quotient(Wide a, Wide b) { return b ? a / b : 0; }

/* Two large uint64 overflow even this type. Then it keeps the low bits, and stays too large. */
static inline Wide product(Wide a, Wide b) {
    return __builtin_mul_overflow(a, b, &a) ? (uint64_t)a + (Wide)UINT64_MAX + 1 : a;
}

static inline Wide power(Total base, Total exponent) {
    Total result = 1;
    for (; exponent; exponent /= 2, base *= base)
        if (exponent % 2) result *= base;
    return result;
}

#include "elements.inc"

#include "reductions.inc"
#include "pools.inc"
