/* The exports of kernelproof.h. */
#include <setjmp.h>

#include "native.h"

/* Each operation: its working types, its check, and the optional attributes and operands that it reads. */
#define FUSED " activation activation_args"
#define ELEMENTWISE(X)                                                                     \
    X(add, EACH_TYPE, broadcasting, "overflow")                                            \
    X(sub, EACH_TYPE, broadcasting, "overflow")                                            \
    X(mul, EACH_TYPE, broadcasting, "overflow")                                            \
    X(div, EACH_TYPE, broadcasting, "")                                                    \
    X(pow, EACH_TYPE, broadcasting, "")                                                    \
    X(minimum, EACH_TYPE, broadcasting, "")                                                \
    X(maximum, EACH_TYPE, broadcasting, "")                                                \
    X(equal, EACH_TYPE, broadcasting, "")                                                  \
    X(abs, EACH_TYPE, broadcasting, "overflow")                                            \
    X(neg, EACH_TYPE, broadcasting, "overflow")                                            \
    X(relu, EACH_TYPE, broadcasting, "")                                                   \
    X(clip, EACH_TYPE, clip, "low high")                                                   \
    X(sqrt, EACH_FLOAT, broadcasting, "")                                                  \
    X(rsqrt, EACH_FLOAT, broadcasting, "")                                                 \
    X(exp, EACH_FLOAT, broadcasting, "")                                                   \
    X(log, EACH_FLOAT, broadcasting, "")                                                   \
    X(erf, EACH_FLOAT, broadcasting, "")                                                   \
    X(sigmoid, EACH_FLOAT, broadcasting, "")                                               \
    X(tanh, EACH_FLOAT, broadcasting, "")                                                  \
    X(gelu, EACH_FLOAT, broadcasting, "approximate")                                       \
    X(leaky_relu, EACH_FLOAT, broadcasting, "alpha")                                       \
    X(silu, EACH_FLOAT, silu, "alpha")                                                     \
    X(hard_swish, EACH_FLOAT, broadcasting, "")
#define OTHERS(X)                                                                          \
    X(cast, ANY_TYPE, broadcasting, "overflow rounding")                                   \
    X(quantize, ANY_TYPE, broadcasting, "")                                                \
    X(dequantize, ANY_TYPE, broadcasting, "")                                              \
    X(requantize, ANY_TYPE, broadcasting, "")                                              \
    X(fill, ANY_TYPE, fill, "")                                                            \
    X(shape, ANY_TYPE, shape, "start end")                                                 \
    X(copy, ANY_TYPE, broadcasting, "")                                                    \
    X(reshape, ANY_TYPE, reshape, "allow_zero")                                            \
    X(flatten, ANY_TYPE, flatten, "axis")                                                  \
    X(transpose, ANY_TYPE, transpose, "")                                                  \
    X(broadcast_to, ANY_TYPE, broadcast_to, "")                                            \
    X(concat, ANY_TYPE, concat, "")                                                        \
    X(slice, ANY_TYPE, slice, "axes steps")                                                \
    X(pad, ANY_TYPE, pad, "axes mode value")                                               \
    X(gather, ANY_TYPE, gather, "axis batch_dims index_range")                             \
    X(select, ANY_TYPE, broadcasting, "")                                                  \
    X(reduce_sum, EACH_TYPE, sum, "keepdims")                                              \
    X(reduce_max, EACH_TYPE, reduction, "keepdims")                                        \
    X(reduce_mean, EACH_FLOAT, reduction, "keepdims")                                      \
    X(argmax, EACH_TYPE, argmax, "keepdims")                                               \
    X(top_k, EACH_TYPE, top_k, "axis largest")                                             \
    X(max_pool2d, EACH_TYPE, pool, "stride padding ceil_mode layout")                      \
    X(avg_pool2d, EACH_FLOAT, pool, "stride padding ceil_mode count_include_pad layout")   \
    X(adaptive_avg_pool2d, EACH_FLOAT, adaptive_pool, "layout")                            \
    X(resize, AS_FLOAT, resize, "mode coordinates rounding border constant layout")        \
    X(softmax, EACH_FLOAT, softmax, "axis beta")                                           \
    X(log_softmax, EACH_FLOAT, softmax, "axis beta")                                       \
    X(layer_norm, EACH_FLOAT, row_norm, "epsilon first_axis")                              \
    X(rms_norm, EACH_FLOAT, row_norm, "epsilon first_axis")                                \
    X(batch_norm, EACH_FLOAT, batch_norm, "scale bias epsilon layout low high")            \
    X(matmul, EACH_FLOAT, matmul, "")                                                      \
    X(gemm, EACH_FLOAT, gemm, "c alpha beta transpose_a transpose_b")                      \
    X(fully_connected, EACH_FLOAT, fully_connected, "bias weights flatten" FUSED)          \
    X(conv2d, EACH_FLOAT, conv2d, "bias stride padding dilation groups layout" FUSED)      \
    X(depthwise_conv2d, EACH_FLOAT, depthwise, "bias stride padding dilation layout" FUSED) \
    X(attention, EACH_FLOAT, attention, "bias mask scale causal softcap")                  \
    X(rotary_embedding, EACH_FLOAT, rotary_embedding, "positions interleaved")

#define DECLARE(op, types, check, reads) \
    Kernel op##_bits, op##_f32, op##_f64, op##_i64; \
    Check check_##check;
ELEMENTWISE(DECLARE) OTHERS(DECLARE)

static const struct Entry {
    const char *op;
    Kernel *by_work[3]; /* F32, F64, I64 */
    Check *check;
    const char *reads;
    bool in_place;
} entries[] = {
#define ANY_TYPE(op) {op##_bits, op##_bits, op##_bits}
#define EACH_TYPE(op) {op##_f32, op##_f64, op##_i64}
#define EACH_FLOAT(op) {op##_f32, op##_f64, NULL}
#define AS_FLOAT(op) {op##_f32, NULL, op##_f32}
#define IN_PLACE(op, types, check, reads) {#op, types(op), check_##check, reads, true},
#define APART(op, types, check, reads) {#op, types(op), check_##check, reads, false},
    ELEMENTWISE(IN_PLACE) OTHERS(APART)};

static const struct Entry *entry_for(const char *op) {
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        if (!strcmp(entries[i].op, op)) return &entries[i];
    return NULL;
}

static Kernel *kernel_for(const char *op, const char *dtype) {
    Type work = !strcmp(dtype, "float64") ? F64 : strstr(dtype, "int") ? I64 : F32;
    return entry_for(op) ? entry_for(op)->by_work[work] : NULL;
}

typedef union Block {
    union Block *next;
    max_align_t aligned;
} Block;

static _Thread_local Block *blocks;

void *scratch(int64_t count, int64_t size) {
    Block *block = calloc(1, sizeof(Block) + count * size);
    if (!block) abort();
    block->next = blocks;
    blocks = block;
    return block + 1;
}

static _Thread_local jmp_buf refusal;
static _Thread_local const char *reason;

void require(bool condition, const char *complaint) {
    if (condition) return;
    reason = complaint;
    longjmp(refusal, 1);
}

int32_t kp_abi_version(void) { return KP_ABI_VERSION; }

kp_status kp_supports(const char *op, const char *dtype, const char **parameters) {
    if (!kernel_for(op, dtype)) return KP_UNSUPPORTED;
    *parameters = entry_for(op)->reads;
    return KP_OK;
}

void kp_memory(const char *op, const char *dtype, const char *tensor, kp_needs *needs) {
    needs->in_place = entry_for(op)->in_place;
}

const char *kp_declarations(void) { return "{\"validates\": true, \"large_offsets\": true}"; }

kp_status kp_run(kp_call *call) {
    reason = NULL;
    if (!setjmp(refusal)) {
        Shape shape = entry_for(call->op)->check(call);
        for (int64_t i = 0; i < call->output_count; i++)
            require(has_shape(call->outputs + i, shape), "an output has the wrong shape");
        if (count_of(call->outputs)) run_on_real_values(kernel_for(call->op, call->dtype), call);
    }
    while (blocks) {
        Block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
    call->message = reason;
    return reason ? KP_INVALID : KP_OK;
}
