/* The exports of kernelproof.h. */
#include "native.h"

typedef void Kernel(const kp_call *);

static const struct Entry {
    const char *op;
    Kernel *by_work[3]; /* F32, F64, I64 */
} entries[] = {
#define ANY_TYPE(op) {#op, {op##_bits, op##_bits, op##_bits}},
#define EACH_TYPE(op) {#op, {op##_f32, op##_f64, op##_i64}},
#define EACH_FLOAT(op) {#op, {op##_f32, op##_f64, NULL}},
    MOVING(ANY_TYPE) ORDERED(EACH_TYPE) REAL(EACH_FLOAT)};

static Kernel *kernel_for(const char *op, const char *dtype) {
    Type work = !strcmp(dtype, "float64") ? F64 : strstr(dtype, "int") ? I64 : F32;
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        if (!strcmp(entries[i].op, op)) return entries[i].by_work[work];
    return NULL;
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

int32_t kp_abi_version(void) { return KP_ABI_VERSION; }

/* The optional attributes and operands that each kernel reads. */
static const char *const reads[][2] = {
    {"add", "overflow"},
    {"mul", "overflow"},
    {"gelu", "approximate"},
    {"gemm", "c alpha beta transpose_a transpose_b"},
    {"conv2d", "bias stride padding dilation groups layout"},
    {"max_pool2d", "stride padding ceil_mode layout"},
    {"avg_pool2d", "stride padding ceil_mode count_include_pad layout"},
    {"softmax", "axis beta"},
    {"layer_norm", "epsilon"},
    {"reduce_sum", "keepdims"},
    {"reduce_max", "keepdims"},
    {"argmax", "keepdims"},
    {"top_k", "axis largest"},
};

kp_status kp_supports(const char *op, const char *dtype, const char **parameters) {
    for (size_t i = 0; i < sizeof reads / sizeof *reads; i++)
        if (!strcmp(reads[i][0], op)) *parameters = reads[i][1];
    return kernel_for(op, dtype) ? KP_OK : KP_UNSUPPORTED;
}

void kp_memory(const char *op, const char *dtype, const char *tensor, kp_needs *needs) {
    static const char *const elementwise[] = {"add", "mul", "relu", "exp", "sigmoid", "tanh", "gelu"};
    for (size_t i = 0; i < sizeof elementwise / sizeof *elementwise; i++) needs->in_place |= !strcmp(op, elementwise[i]);
}

const char *kp_declarations(void) { return "{\"large_offsets\": true}"; }

kp_status kp_run(kp_call *call) {
    if (count_of(call->outputs)) kernel_for(call->op, call->dtype)(call);
    while (blocks) {
        Block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
    return KP_OK;
}
