#include "kernelproof.h"

static int64_t elements(const kp_tensor *tensor) {
    int64_t count = 1;
    for (int64_t axis = 0; axis < tensor->rank; axis++) count *= tensor->shape[axis];
    return count;
}

int32_t kp_abi_version(void) { return KP_ABI_VERSION; }

kp_status kp_supports(const char *op, const char *dtype, const char **parameters) {
    *parameters = "workspace";
    return strcmp(op, "relu") || strcmp(dtype, "float32") ? KP_UNSUPPORTED : KP_OK;
}

void kp_memory(const char *op, const char *dtype, const char *tensor, kp_needs *needs) {
    needs->strides = KP_STRIDES_DENSE;
    if (!strcmp(tensor, "x")) needs->in_place = KP_MAY_MODIFY;
}

kp_status kp_workspace(kp_call *call, int64_t *bytes) {
    *bytes = elements(call->inputs) * sizeof(float);
    return KP_OK;
}

kp_status kp_run(kp_call *call) {
    float *x = call->inputs->data, *copy = kp_input(call, "workspace")->data, *out = call->outputs->data;
    for (int64_t i = 0; i < elements(call->inputs); i++) {
        copy[i] = x[i];
        x[i] = 0;
        out[i] = copy[i] < 0 ? 0 : copy[i];
    }
    return KP_OK;
}
