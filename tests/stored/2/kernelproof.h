/* The interface between kernelproof and a native library, in any language that can export C functions.
 *
 * Export the three required functions, and any of the optional ones. Operations, attributes and dtypes go by name,
 * so the interface stays the same when one is added. The harness owns all memory that it passes, which is valid
 * until the function returns. Strings that the library passes back must outlive the call. */
#ifndef KERNELPROOF_H
#define KERNELPROOF_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KP_ABI_VERSION 1
#define KP_MAX_RANK 8
#define KP_EXPORT __attribute__((visibility("default")))

typedef int32_t kp_status;
enum {
    KP_OK = 0,
    KP_UNSUPPORTED = 1, /* valid, but the library has no kernel for it */
    KP_INVALID = 2,     /* the arguments make no sense */
    KP_ERROR = 3        /* anything else went wrong */
};

typedef struct kp_tensor {
    const char *name;           /* of the operand or output */
    const char *dtype;          /* "float32", "qasymm8" ... */
    void *data;                 /* the element at index 0 on every axis */
    int64_t rank;
    const int64_t *shape;       /* outermost first */
    const int64_t *strides;     /* in bytes; may be negative or 0 unless kp_memory says otherwise */
    const float *scales;        /* real = scale * (stored - zero_point); NULL if not quantized */
    const int32_t *zero_points; /* one for each scale */
    int64_t channel_axis;       /* there is a scale for each index along it; -1 if there is only one */
    int64_t block_size;         /* indices along channel_axis that share a scale; 0 unless quantized by block */
} kp_tensor;

/* Numbers and booleans come in both arrays, so read whichever suits. A uint64 past INT64_MAX wraps in `ints`. */
typedef struct kp_attribute {
    const char *name;
    int64_t count;
    const int64_t *ints;
    const double *floats;
    const char *text; /* NULL unless the attribute is a word */
} kp_attribute;

typedef struct kp_call {
    const char *op;
    const char *dtype; /* the case's */
    int64_t input_count, output_count, attribute_count;
    const kp_tensor *inputs;        /* in the signature's order, without the absent ones; a list repeats its name */
    const kp_tensor *outputs;       /* an updated operand is both an input and an output, with the same `data` */
    const kp_attribute *attributes; /* all of them, defaults included */
    void *state;                    /* the library's own, from kp_prepare to kp_release */
    const char *message;            /* the library may set it to explain a status other than KP_OK */
} kp_call;

enum {
    KP_STRIDES_ANY = 0,
    KP_STRIDES_ROWS = 1, /* each row is dense, and the axes are in order */
    KP_STRIDES_DENSE = 2 /* no gaps but the padding asked for */
};

/* What a kernel may do with an input. */
enum {
    KP_IN_PLACE = 1,  /* take it as the output's memory too */
    KP_MAY_MODIFY = 2 /* leave anything in it */
};

typedef struct kp_needs {
    int64_t strides;
    int64_t padding[4];    /* elements: top, right, bottom, left */
    int64_t alignment;     /* bytes, of the first element */
    int64_t row_alignment; /* bytes, of the distance between rows */
    int64_t read_ahead;    /* bytes past the end that may be read */
    int64_t in_place;      /* of an input: KP_IN_PLACE, KP_MAY_MODIFY, both or 0 */
} kp_needs;

/* Required. */

/* Return KP_ABI_VERSION. */
KP_EXPORT int32_t kp_abi_version(void);

/* KP_OK if there is a kernel. Point `*parameters` at the names, separated by spaces, of the attributes and optional
 * operands that it reads. It gets only the cases in which all others have their defaults. Add "workspace" to get
 * scratch memory: see kp_workspace. */
KP_EXPORT kp_status kp_supports(const char *op, const char *dtype, const char **parameters);

/* Write the outputs. */
KP_EXPORT kp_status kp_run(kp_call *call);

/* Optional. */

/* What the kernel demands of the named operand or output. `*needs` arrives zeroed, which demands nothing. */
KP_EXPORT void kp_memory(const char *op, const char *dtype, const char *tensor, kp_needs *needs);

/* Set `*bytes` to the scratch memory that this call needs; no tensor has `data` here. kp_run then finds that many
 * bytes, holding anything, in a last input named "workspace". It is aligned to 16, or to what kp_memory asks. */
KP_EXPORT kp_status kp_workspace(kp_call *call, int64_t *bytes);

/* Work ahead of kp_run, such as packing. Only weights and biases have `data` here. */
KP_EXPORT kp_status kp_prepare(kp_call *call);

/* Free the `state` that a successful kp_prepare left. */
KP_EXPORT void kp_release(void *state);

/* Called once for each `--option KEY=VALUE`, before anything but kp_abi_version. */
KP_EXPORT kp_status kp_configure(const char *key, const char *value);

/* A JSON object of declarations, such as {"accuracy": "strict", "matmul/float32": {"domain": "a[-1] % 8 == 0"}}. */
KP_EXPORT const char *kp_declarations(void);

/* Conveniences. Each returns NULL if there is no such name. */

static inline const kp_tensor *kp_input(const kp_call *call, const char *name) {
    for (int64_t i = 0; i < call->input_count; i++)
        if (!strcmp(call->inputs[i].name, name)) return &call->inputs[i];
    return NULL;
}

static inline const kp_attribute *kp_find(const kp_call *call, const char *name) {
    for (int64_t i = 0; i < call->attribute_count; i++)
        if (!strcmp(call->attributes[i].name, name)) return &call->attributes[i];
    return NULL;
}

#ifdef __cplusplus
}
#endif
#endif
