#include <math.h>

#include "kernelproof.h"

static void softmax(int64_t columns, const float *x, float *out) {
    float peak = -INFINITY, sum = 0;
    for (int64_t i = 0; i < columns; i++) peak = fmaxf(peak, x[i]);
    for (int64_t i = 0; i < columns; i++) sum += out[i] = expf(x[i] - peak);
    for (int64_t i = 0; i < columns; i++) out[i] /= sum;
}

int32_t kp_abi_version(void) { return KP_ABI_VERSION; }

/* To get other axes too, set `*parameters = "axis"` and read it with kp_find. */
kp_status kp_supports(const char *op, const char *dtype, const char **parameters) {
    return strcmp(op, "softmax") || strcmp(dtype, "float32") ? KP_UNSUPPORTED : KP_OK;
}

void kp_memory(const char *op, const char *dtype, const char *tensor, kp_needs *needs) {
    needs->strides = KP_STRIDES_DENSE;
}

kp_status kp_run(kp_call *call) {
    const kp_tensor *x = call->inputs;
    int64_t rows = 1, columns = x->shape[x->rank - 1];
    for (int64_t axis = 0; axis < x->rank - 1; axis++) rows *= x->shape[axis];
    for (int64_t row = 0; row < rows; row++)
        softmax(columns, (const float *)x->data + row * columns, (float *)call->outputs->data + row * columns);
    return KP_OK;
}
