#include "kernelproof.h"

int32_t kp_abi_version(void) { return KP_ABI_VERSION; }

kp_status kp_supports(const char *op, const char *dtype, const char **parameters) {
    return strcmp(op, "relu") || strcmp(dtype, "float32") ? KP_UNSUPPORTED : KP_OK;
}

void kp_memory(const char *op, const char *dtype, const char *tensor, kp_needs *needs) {
    needs->strides = KP_STRIDES_DENSE;
}

kp_status kp_run(kp_call *call) {
    const float *x = call->inputs->data;
    float *out = call->outputs->data;
    int64_t count = 1;
    for (int64_t axis = 0; axis < call->inputs->rank; axis++) count *= call->inputs->shape[axis];
    for (int64_t i = 0; i < count; i++) out[i] = x[i] < 0 ? 0 : x[i];
    return KP_OK;
}
