/* Every kernel, for the floating-point type T. */
#include <tgmath.h>

#include "native.h"

typedef T Total, Wide;

static inline bool above(T a, T b, Type type) { return a > b; }
static inline T larger(T a, T b, Type type) { return a > b || isnan(a) ? a : b; }
static inline T widened(T x, Type type) { return x; }
static inline T fitted(T x, Type type, bool saturate) { return x; }
static inline T limit(double x) { return x; }
static inline T quotient(T a, T b) { return a / b; }
static inline T product(T a, T b) { return a * b; }
static inline T power(T a, T b) { return pow(a, b); }

#include "elements.inc"

#include "activation.inc"
#include "reductions.inc"
#include "pools.inc"
#include "normalization.inc"
#include "products.inc"
#include "transformer.inc"

void NAME(reduce_mean)(const kp_call *call) { reduce(call, MEAN); }
void NAME(avg_pool2d)(const kp_call *call) { pool(call, true); }
void NAME(adaptive_avg_pool2d)(const kp_call *call) { pool(call, true); }
