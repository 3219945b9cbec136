/* The `native` target. Each kernel works on dense float, double or int64_t arrays: a tensor's own memory where it is
 * already that, and a converted copy otherwise. */
#ifndef NATIVE_H
#define NATIVE_H

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "kernelproof.h"

enum { LANES = 8 };

typedef enum { F32, F64, I64, F16, BF16, E4M3, E5M2, I8, U8, I16, U16, I32, U32, U64 } Type;

Type type_of(const kp_tensor *tensor);
int64_t size_of(Type type);

/* The product of the sizes of axes `from` to `to - 1`. */
int64_t extent(const kp_tensor *tensor, int64_t from, int64_t to);

/* Zeroed memory that lasts until kp_run returns. */
void *scratch(int64_t count, int64_t size);

/* The same elements, with axis `i` being the tensor's axis `order[i]`. */
kp_tensor permuted(const kp_tensor *tensor, const int64_t *order);
kp_tensor axis_last(const kp_tensor *tensor, int64_t axis);
kp_tensor broadcast(const kp_tensor *tensor, int64_t rank, const int64_t *shape);

/* `work` is F32, F64 or I64. Fill the array from output_as(), then hand it to commit(). */
const void *input_as(const kp_tensor *tensor, Type work);
void *output_as(const kp_tensor *tensor, Type work);
void commit(const kp_tensor *tensor, Type work, const void *values);

/* Bit for bit, between tensors of one shape and type. */
void copy(const kp_tensor *to, const kp_tensor *from);

static inline int64_t count_of(const kp_tensor *tensor) { return extent(tensor, 0, tensor->rank); }
static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t integer(const kp_call *call, const char *name) { return kp_find(call, name)->ints[0]; }
static inline double number(const kp_call *call, const char *name) { return kp_find(call, name)->floats[0]; }
static inline int64_t axis_in(const kp_tensor *tensor, int64_t axis) { return axis < 0 ? axis + tensor->rank : axis; }
static inline bool says(const kp_call *call, const char *name, const char *word) {
    return !strcmp(kp_find(call, name)->text, word);
}

/* Each list is expanded once for every working type that its kernels have. */
#define MOVING(X) X(fill) X(transpose) X(concat)
#define ORDERED(X) X(add) X(mul) X(relu) X(max_pool2d) X(reduce_sum) X(reduce_max) X(argmax) X(top_k)
#define REAL(X) \
    X(exp) X(sigmoid) X(tanh) X(gelu) X(quantize) X(dequantize) X(matmul) X(gemm) X(conv2d) X(avg_pool2d) X(softmax) \
    X(layer_norm)

#define DECLARE(op) \
    void op##_bits(const kp_call *), op##_f32(const kp_call *), op##_f64(const kp_call *), op##_i64(const kp_call *);
MOVING(DECLARE) ORDERED(DECLARE) REAL(DECLARE)

#endif
