/* The kernels that integers have. Every type is held in an int64_t, uint64 by its bits. */
#include "native.h"

#define T int64_t
#define WORK I64
#define NAME(op) op##_i64

typedef uint64_t Total; /* wraps */

static inline bool above(T a, T b, Type type) { return type == U64 ? (uint64_t)a > (uint64_t)b : a > b; }
static inline T larger(T a, T b, Type type) { return above(a, b, type) ? a : b; }

static inline T combined(char op, T a, T b, Type type, bool saturate) {
    if (!saturate) return op == '+' ? (Total)a + (Total)b : (Total)a * (Total)b;
    bool is_unsigned = type == U8 || type == U16 || type == U32 || type == U64;
    uint64_t highest = UINT64_MAX >> (64 - 8 * size_of(type) + !is_unsigned);
    if (is_unsigned) {
        unsigned __int128 x = (uint64_t)a, y = (uint64_t)b, exact = op == '+' ? x + y : x * y;
        return exact > highest ? highest : exact;
    }
    __int128 exact = op == '+' ? (__int128)a + b : (__int128)a * b, lowest = -(__int128)highest - 1;
    return exact > highest ? highest : exact < lowest ? lowest : exact;
}

#include "ordered.inc"
