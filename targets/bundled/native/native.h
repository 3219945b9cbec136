/* The `native` target. Each kernel works on dense float, double or int64_t arrays: a tensor's own memory where it is
 * already that, and a converted copy otherwise. It gets only valid arguments, an output that is not empty, and tensors
 * with one scale at most. */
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

/* The nearest value that an integer type holds. */
__int128 saturated(__int128 value, Type type);
int64_t quantized(float value, float scale, int32_t zero_point, Type type);

/* The product of the sizes of axes `from` to `to - 1`. */
int64_t extent(const kp_tensor *tensor, int64_t from, int64_t to);

/* Zeroed memory that lasts until kp_run returns. */
void *scratch(int64_t count, int64_t size);

/* A dense tensor in scratch memory, with the dtype and the scale of `like`. */
kp_tensor blank(const kp_tensor *like, int64_t rank, const int64_t *shape);
bool is_dense(const kp_tensor *tensor, Type work);

/* The same elements, with axis `i` being the tensor's axis `order[i]`. */
kp_tensor permuted(const kp_tensor *tensor, const int64_t *order);
kp_tensor axis_last(const kp_tensor *tensor, int64_t axis);
kp_tensor broadcast(const kp_tensor *tensor, int64_t rank, const int64_t *shape);

/* `work` is F32, F64 or I64. Fill the array from output_as(), then hand it to commit(). No tensor gives NULL. */
const void *input_as(const kp_tensor *tensor, Type work);
const void *broadcast_as(const kp_tensor *tensor, int64_t rank, const int64_t *shape, Type work);
void *output_as(const kp_tensor *tensor, Type work);
void commit(const kp_tensor *tensor, Type work, const void *values);

/* Bit for bit, between tensors of one shape and type. */
void copy(const kp_tensor *to, const kp_tensor *from);

/* Runs a kernel with a float32 tensor in the place of each that has several scales. */
typedef void Kernel(const kp_call *);
void run_on_real_values(Kernel *kernel, const kp_call *call);

/* A check gives the shape of the outputs, or ends the call through require(). */
typedef struct {
    int64_t rank, sizes[KP_MAX_RANK];
} Shape;
typedef Shape Check(const kp_call *);
void require(bool condition, const char *complaint);
bool has_shape(const kp_tensor *tensor, Shape shape);

static inline int64_t count_of(const kp_tensor *tensor) { return extent(tensor, 0, tensor->rank); }
static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t clamped(int64_t x, int64_t low, int64_t high) { return x < low ? low : least(x, high); }
static inline bool is_float(const kp_tensor *tensor) { return strstr(tensor->dtype, "float"); }
static inline __int128 whole(int64_t bits, Type type) { return type == U64 ? (__int128)(uint64_t)bits : bits; }
static inline int64_t axis_in(const kp_tensor *tensor, int64_t axis) { return axis < 0 ? axis + tensor->rank : axis; }

static inline const int64_t *integers(const kp_call *call, const char *name) { return kp_find(call, name)->ints; }
static inline int64_t integer(const kp_call *call, const char *name) { return kp_find(call, name)->ints[0]; }
static inline double number(const kp_call *call, const char *name) { return kp_find(call, name)->floats[0]; }

/* For an attribute that may be None, or empty. */
static inline double number_or(const kp_call *call, const char *name, double otherwise) {
    return kp_find(call, name)->count ? number(call, name) : otherwise;
}
static inline int64_t item_or(const kp_call *call, const char *name, int64_t i, int64_t otherwise) {
    return kp_find(call, name)->count ? integers(call, name)[i] : otherwise;
}

/* False too if the operation has no such attribute. */
static inline bool says(const kp_call *call, const char *name, const char *word) {
    return kp_find(call, name) && !strcmp(kp_find(call, name)->text, word);
}

#endif
