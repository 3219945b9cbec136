/* Every kernel, for the floating-point type T. */
#include <tgmath.h>

#include "native.h"

typedef T Total;

static inline bool above(T a, T b, Type type) { return a > b; }
static inline T larger(T a, T b, Type type) { return a > b || isnan(a) ? a : b; }
static inline T combined(char op, T a, T b, Type type, bool saturate) { return op == '+' ? a + b : a * b; }

#include "ordered.inc"

#include "activation.inc"
#include "products.inc"
