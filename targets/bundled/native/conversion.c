/* Between dtypes, and between tensors with several scales and their real values. */
#include "native.h"

void quantize_bits(const kp_call *call) { commit(call->outputs, F32, input_as(call->inputs, F32)); }
void dequantize_bits(const kp_call *call) { quantize_bits(call); }
void requantize_bits(const kp_call *call) { quantize_bits(call); }

static double half_up(double x) { return floor(x) + (x - floor(x) >= 0.5); }

void cast_bits(const kp_call *call) {
    const kp_tensor *x = call->inputs, *y = call->outputs;
    Type from = type_of(x), to = type_of(y);
    const double *reals = is_float(x) ? input_as(x, F64) : NULL;
    const int64_t *wholes = reals ? NULL : input_as(x, I64);
    bool saturate = says(call, "overflow", "saturate"), to_float = is_float(y), to_bool = !strcmp(y->dtype, "bool");
    double (*rounded)(double) = says(call, "rounding", "half_even")   ? rint
                                : says(call, "rounding", "half_away") ? round
                                : says(call, "rounding", "half_up")   ? half_up
                                                                      : trunc;
    double limit = saturate && to == E4M3 ? 448 : saturate && to == E5M2 ? 57344 : INFINITY;
    void *out = output_as(y, to_float ? F64 : I64);
    for (int64_t i = 0, count = count_of(y); i < count; i++) {
        double real = reals ? reals[i] : whole(wholes[i], from);
        if (to_float) ((double *)out)[i] = fabs(real) > limit ? copysign(limit, real) : real;
        else {
            __int128 value = reals ? (__int128)fmin(fmax(rounded(real), -0x1p64), 0x1p64) : whole(wholes[i], from);
            ((int64_t *)out)[i] = to_bool ? real != 0 : saturate ? saturated(value, to) : value;
        }
    }
    commit(y, to_float ? F64 : I64, out);
}

/* Which scale goes with the element at a row-major index. */
static int64_t scale_index(const kp_tensor *tensor, int64_t index, int64_t inner) {
    int64_t length = tensor->shape[tensor->channel_axis], block = tensor->block_size, along = index / inner % length;
    if (!block) return along;
    return (index / inner / length * ((length + block - 1) / block) + along / block) * inner + index % inner;
}

static kp_tensor stand_in(const kp_tensor *tensor) {
    if (tensor->channel_axis < 0) return *tensor;
    return blank(&(kp_tensor){.name = tensor->name, .dtype = "float32"}, tensor->rank, tensor->shape);
}

static void dequantize(float *reals, const kp_tensor *x) {
    const int64_t *stored = input_as(x, I64), inner = extent(x, x->channel_axis + 1, x->rank);
    for (int64_t i = 0, count = count_of(x); i < count; i++) {
        int64_t at = scale_index(x, i, inner);
        reals[i] = (stored[i] - x->zero_points[at]) * x->scales[at];
    }
}

static void quantize(const kp_tensor *y, const float *reals) {
    int64_t *stored = output_as(y, I64), inner = extent(y, y->channel_axis + 1, y->rank);
    Type type = type_of(y);
    for (int64_t i = 0, count = count_of(y); i < count; i++) {
        int64_t at = scale_index(y, i, inner);
        stored[i] = quantized(reals[i], y->scales[at], y->zero_points[at], type);
    }
    commit(y, I64, stored);
}

void run_on_real_values(Kernel *kernel, const kp_call *call) {
    kp_tensor *inputs = scratch(call->input_count, sizeof *inputs);
    kp_tensor *outputs = scratch(call->output_count, sizeof *outputs);
    for (int64_t i = 0; i < call->input_count; i++) {
        inputs[i] = stand_in(call->inputs + i);
        if (call->inputs[i].channel_axis >= 0) dequantize(inputs[i].data, call->inputs + i);
    }
    for (int64_t i = 0; i < call->output_count; i++) outputs[i] = stand_in(call->outputs + i);
    kp_call real = *call;
    real.inputs = inputs;
    real.outputs = outputs;
    kernel(&real);
    for (int64_t i = 0; i < call->output_count; i++)
        if (call->outputs[i].channel_axis >= 0) quantize(call->outputs + i, outputs[i].data);
}
