/* Kernels that only move bits. */
#include "native.h"

static bool same_quantization(const kp_tensor *a, const kp_tensor *b) {
    return !a->scales || (a->scales[0] == b->scales[0] && a->zero_points[0] == b->zero_points[0]);
}

static void move(const kp_tensor *to, const kp_tensor *from) {
    if (same_quantization(to, from)) copy(to, from);
    else commit(to, F32, input_as(from, F32));
}

void fill_bits(const kp_call *call) {
    const kp_attribute *value = kp_find(call, "value");
    const kp_tensor *out = call->outputs;
    kp_tensor scalar = {.dtype = out->dtype, .data = scratch(1, sizeof(int64_t)), .channel_axis = -1};
    if (strstr(out->dtype, "float")) commit(&scalar, F64, value->floats);
    else commit(&scalar, I64, value->ints);
    kp_tensor everywhere = broadcast(&scalar, out->rank, out->shape);
    copy(out, &everywhere);
}

void transpose_bits(const kp_call *call) {
    kp_tensor x = permuted(call->inputs, kp_find(call, "perm")->ints);
    move(call->outputs, &x);
}

void concat_bits(const kp_call *call) {
    kp_tensor window = *call->outputs;
    int64_t axis = axis_in(&window, integer(call, "axis"));
    for (const kp_tensor *part = call->inputs; part < call->inputs + call->input_count; part++) {
        window.shape = part->shape;
        move(&window, part);
        window.data = (char *)window.data + part->shape[axis] * window.strides[axis];
    }
}
