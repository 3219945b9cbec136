// Each operation as a call of one of Compute Library's Neon functions.
#include "tensors.h"

#include <arm_compute/function_info/MatMulInfo.h>
#include <arm_compute/runtime/NEON/NEFunctions.h>
#include <arm_compute/runtime/Scheduler.h>

namespace {

using Act = ActivationFunction;
using Compare = ComparisonOperation;
using Reduce = ReductionOperation;

std::string convolution = "gemm";

template <class Function> void unary(Case &c) { c.run<Function>(c.in(), c.out()); }
template <class Function> void binary(Case &c) { c.run<Function>(c.in(0), c.in(1), c.out()); }
void compare(Case &c, Compare how) { c.run<NEElementwiseComparison>(c.in(0), c.in(1), c.out(), how); }

void activate(Case &c, Act function, float a = 0, float b = 0) {
    c.run<NEActivationLayer>(c.in(), c.out(), ActivationLayerInfo(function, a, b));
}

void clip(Case &c) {
    const float low = c.real_or("low", -INFINITY), high = c.real_or("high", INFINITY);
    only(!c.quantized() || std::isfinite(high - low), "a quantized clip needs both limits");
    activate(c, Act::LU_BOUNDED_RELU, high, low);
}

ConvertPolicy overflow(Case &c) {
    return c.quantized() || c.is("overflow", "saturate") ? ConvertPolicy::SATURATE : ConvertPolicy::WRAP;
}

void mul(Case &c) {
    const auto rounding = c.is("rounding", "zero")      ? RoundingPolicy::TO_ZERO
                          : c.is("rounding", "half_up") ? RoundingPolicy::TO_NEAREST_UP
                                                        : RoundingPolicy::TO_NEAREST_EVEN;
    c.run<NEPixelWiseMultiplication>(c.in(0), c.in(1), c.out(), c.real("scale"), overflow(c), rounding);
}

// These have no `validate`. Their headers give the terms.
template <class Function> void bitwise(Case &c) {
    only(c.call.dtype == Text("uint8") && c.input(0).sizes == c.input(1).sizes, "only uint8, and no broadcasting");
    c.run_unchecked<Function>(c.in(0), c.in(1), c.out());
}

void bitwise_not(Case &c) {
    only(c.call.dtype == Text("uint8"), "only uint8");
    c.run_unchecked<NEBitwiseNot>(c.in(), c.out());
}

void select(Case &c) {
    const View condition = c.input(2), out = c.output();
    const bool whole = condition.sizes == out.sizes;
    only(whole || (condition.rank == out.rank && condition.count() == condition.sizes[0]), "no such broadcasting");
    c.run<NESelect>(c.of(whole ? condition : condition.reshaped({condition.count()})), c.in(0), c.in(1), c.out());
}

void cast(Case &c) {
    only(!among("bool", {c.call.dtype, c.output().dtype}), "there is no boolean type");
    c.run<NECast>(c.in(), c.out(), overflow(c));
}

void quantize(Case &c) {
    only(c.output().dtype != Text("qsymm8"), "its header lists no such output");
    unary<NEQuantizationLayer>(c);
}

void dequantize(Case &c) {
    const bool last = c.input().channel_axis == c.rank() - 1;
    c.layout = last ? DataLayout::NHWC : DataLayout::NCHW;
    c.run<NEDequantizationLayer>(c.of(c.input(), c.rank() - (last ? 1 : 3)), c.out());
}

PixelValue pixel(Case &c, const char *name, Operand like) {
    if (like->data_type() == DataType::S64) return PixelValue(c.find(name).ints[0]);
    return PixelValue(c.find(name).floats[0], like->data_type(), like->quantization_info());
}

// Moving data.

Coordinates reversed(const Ints &values) {
    only(values.size() <= 6, "more than 6 axes");
    Coordinates coordinates;
    for (size_t i = 0; i < values.size(); i++)
        coordinates.set(i, std::clamp<int64_t>(values[values.size() - 1 - i], -INT32_MAX, INT32_MAX));
    return coordinates;
}

struct Operands {
    std::vector<ITensor *> tensors;
    std::vector<ITensorInfo *> infos;

    Operands(Case &c, const kp_tensor *first, int count) {
        for (int i = 0; i < count; i++) tensors.push_back(c.of(first[i])), infos.push_back(tensors.back()->info());
    }
    operator const std::vector<ITensor *> &() const { return tensors; }
    operator const std::vector<ITensorInfo *> &() const { return infos; }
    operator std::vector<const ITensor *>() const { return {tensors.begin(), tensors.end()}; }
    operator std::vector<const ITensorInfo *>() const { return {infos.begin(), infos.end()}; }
};

Operands inputs(Case &c) { return {c, c.call.inputs, int(c.call.input_count)}; }
Operands outputs(Case &c) { return {c, c.call.outputs, int(c.call.output_count)}; }

void stack(Case &c) {
    c.run<NEStackLayer>(inputs(c), c.rank() - (c.integer("axis") + c.rank() + 1) % (c.rank() + 1), c.out());
}

void transpose(Case &c) {
    const Operand x = c.in();
    PermutationVector order(0U);
    for (int i = 0; i < c.rank(); i++) order.set(i, c.dimension("perm", c.rank() - 1 - i));
    c.run<NEPermute>(x, c.out(), order);
}

void slice(Case &c) {
    Ints starts = c.slice_starts(), ends = c.output().sizes;
    for (int axis = 0; axis < c.rank(); axis++) ends[axis] += starts[axis];
    c.run<NESlice>(c.in(), c.out(), reversed(starts), reversed(ends));
}

void strided_slice(Case &c) {
    only(c.find("begin").count == c.rank(), "an item for each axis is needed");
    auto mask = [&](const char *name) {
        int bits = 0;
        for (int axis = 0; axis < c.rank(); axis++) bits = bits << 1 | (c.integer(name) >> axis & 1);
        return bits;
    };
    c.run<NEStridedSlice>(c.in(), c.out(), reversed(c.ints("begin")), reversed(c.ints("end")),
                          reversed(c.ints("strides")), mask("begin_mask"), mask("end_mask"), mask("shrink_axis_mask"));
}

void tile(Case &c) {
    const Ints repeats = c.ints("repeats");
    c.run<NETile>(c.in(), c.out(), Multiples(repeats.rbegin(), repeats.rend()));
}

void reverse(Case &c) {
    int32_t axes[KP_MAX_RANK];
    const int64_t count = c.find("axes").count, step = sizeof *axes;
    const Operand x = c.in();
    for (int i = 0; i < count; i++) {
        axes[i] = c.dimension("axes", i);
        only(axes[i] < int(x->num_dimensions()), "a shape drops its leading axes of 1");
    }
    c.run<NEReverse>(x, c.out(), c.of(kp_tensor{"axes", "int32", axes, 1, &count, &step, nullptr, nullptr, -1}));
}

void pad(Case &c) {
    only(among(c.find("mode").text, {"constant", "reflect", "symmetric"}), "no such mode");
    const Ints amounts = c.padding_by_axis();
    PaddingList list;
    for (int axis = c.rank(); axis--;) list.emplace_back(amounts[2 * axis], amounts[2 * axis + 1]);
    const auto mode = c.is("mode", "constant")  ? PaddingMode::CONSTANT
                      : c.is("mode", "reflect") ? PaddingMode::REFLECT
                                                : PaddingMode::SYMMETRIC;
    const Operand x = c.in();
    c.run<NEPadLayer>(x, c.out(), list, pixel(c, "value", x), mode);
}

void gather(Case &c) {
    only(!c.is("index_range", "signed"), "negative indices do not count from the end");
    only(!c.is("index_range", "any") || !c.quantized(), "an index out of range reads the stored 0");
    c.run<NEGather>(c.in(0), c.in(1), c.out(), c.dimension());
}

void batch_to_space(Case &c) {
    const CropInfo crops(c.size("crops", 2), c.size("crops", 3), c.size("crops", 0), c.size("crops", 1));
    c.run<NEBatchToSpaceLayer>(c.in(), c.integer("block", 1), c.integer("block", 0), c.out(), crops);
}

void space_to_batch(Case &c) {
    const Size2D before(c.size("padding", 2), c.size("padding", 0)), after(c.size("padding", 3), c.size("padding", 1));
    c.run<NESpaceToBatchLayer>(c.in(), c.integer("block", 1), c.integer("block", 0), before, after, c.out());
}

// Windows and products.

Size2D pair(Case &c, const char *name) { return {c.size(name, 1), c.size(name, 0)}; }
Size3D triple(Case &c, const char *name) { return {c.size(name, 2), c.size(name, 1), c.size(name, 0)}; }

DimensionRoundingType rounding(Case &c) {
    const bool up = kp_find(&c.call, "ceil_mode") && c.integer("ceil_mode");
    return up ? DimensionRoundingType::CEIL : DimensionRoundingType::FLOOR;
}

PadStrideInfo window(Case &c) {
    auto side = [&](int at) { return c.size("padding", at); };
    return {c.size("stride", 1), c.size("stride", 0), side(2), side(3), side(0), side(1), rounding(c)};
}

Padding3D faces(Case &c) {
    auto side = [&](int at) { return c.size("padding", at); };
    return {side(4), side(5), side(2), side(3), side(0), side(1)};
}

ActivationLayerInfo fused(Case &c) {
    auto argument = [&](int at) { return c.real("activation_args", at); };
    if (c.is("activation", "relu")) return {Act::RELU};
    if (c.is("activation", "clip")) return {Act::LU_BOUNDED_RELU, argument(1), argument(0)};
    if (c.is("activation", "leaky_relu")) return {Act::LEAKY_RELU, argument(0)};
    if (c.is("activation", "sigmoid")) return {Act::LOGISTIC};
    if (c.is("activation", "tanh")) return {Act::TANH, 1, 1};
    if (c.is("activation", "hard_swish")) return {Act::HARD_SWISH};
    if (c.is("activation", "silu")) return {Act::SWISH, 1};
    if (c.is("activation", "gelu")) return {Act::GELU};
    return {};
}

void conv2d(Case &c) {
    const Operand x = c.in(), w = c.of(c.input(1), 0), bias = c.optional("bias"), out = c.out();
    const Size2D dilation = pair(c, "dilation");
    if (convolution == "gemm")
        return c.run<NEGEMMConvolutionLayer>(x, w, bias, out, window(c), WeightsInfo(), dilation, fused(c));
    if (convolution == "auto")
        return c.run<NEConvolutionLayer>(x, w, bias, out, window(c), WeightsInfo(), dilation, fused(c));
    if (convolution == "indirect")
        return c.run<NEGEMMConv2d>(x, w, bias, out, Conv2dInfo(window(c), dilation, fused(c), false, 1));
    only(dilation.area() == 1, "no dilation");
    c.run<NEDirectConvolutionLayer>(x, w, bias, out, window(c), fused(c));
}

void depthwise_conv2d(Case &c) {
    const int channels = c.channels_last() ? 3 : 1;
    const View w = c.channels_last() ? c.input(1) : c.transposed(c.input(1), {1, 0, 2, 3});
    const unsigned multiplier = w.sizes[channels] / c.input().sizes[channels];
    c.run<NEDepthwiseConvolutionLayer>(c.in(), c.of(w, channels), c.optional("bias"), c.out(), window(c), multiplier,
                                       fused(c), pair(c, "dilation"));
}

void conv_transpose2d(Case &c) {
    const View w = c.channels_last() ? c.input(1) : c.transposed(c.input(1), {1, 0, 2, 3});
    c.run<NEDeconvolutionLayer>(c.in(), c.of(w, 0), c.optional("bias"), c.out(), window(c));
}

void volumes(Case &c) { only(c.channels_last(), "only channels last"), c.layout = DataLayout::NDHWC; }

void conv3d(Case &c) {
    volumes(c);
    const Conv3dInfo info(triple(c, "stride"), faces(c), fused(c), triple(c, "dilation"), rounding(c), false);
    c.run<NEConv3D>(c.in(), c.of(c.transposed(c.input(1), {1, 2, 3, 4, 0})), c.optional("bias"), c.out(), info);
}

void fully_connected(Case &c) {
    FullyConnectedLayerInfo info;
    info.activation_info = fused(c), info.transpose_weights = c.is("weights", "NK");
    const int64_t k = c.input(1).sizes[info.transpose_weights], n = c.input(1).count() / k, m = c.input().count() / k;
    const Operand x = c.of(c.input().reshaped({m, k})), out = c.of(c.output().reshaped({m, n}));
    c.run<NEFullyConnectedLayer>(x, c.in(1), c.optional("bias"), out, info);
}

void gemm(Case &c) {
    const bool bias = c.has("c") && c.real("beta") == 1 && c.operand("c").sizes == Ints{c.output().sizes.back()};
    only(!c.has("c") || bias || c.operand("c").sizes == c.output().sizes, "c is the whole matrix, or a bias");
    c.run<NEGEMM>(c.in(0), c.in(1), c.optional("c"), c.out(), c.real("alpha"), c.real("beta"));
}

void matmul(Case &c) {
    const Operand a = c.in(0), b = c.in(1);
    a->set_are_values_constant(false), b->set_are_values_constant(false);
    c.run<NEMatMul>(a, b, c.out(), MatMulInfo(), CpuMatMulSettings());
}

void matmul_integer(Case &c) {
    auto offset = [&](int position, const char *name) {
        const bool is_signed = c.input(position).dtype == Text("int8");
        only(!c.has(name) || c.operand(name).count() == 1, "a zero point for each row or column");
        const void *zero = c.has(name) ? c.operand(name).data : "";
        const Operand matrix = c.in(position);
        matrix->set_data_type(is_signed ? DataType::QASYMM8_SIGNED : DataType::QASYMM8);
        matrix->set_quantization_info({1, is_signed ? -*(const int8_t *)zero : -*(const uint8_t *)zero});
        return matrix;
    };
    only(c.input(0).rank == 2 && c.input(1).rank == 2, "only matrices");
    const Operand a = offset(0, "a_zero_point"), b = offset(1, "b_zero_point");
    if (a->data_type() == DataType::QASYMM8 && b->data_type() == DataType::QASYMM8_SIGNED) {
        only(!c.has("b_zero_point"), "beside an unsigned `a`, its header lists only a symmetric signed `b`");
        b->set_data_type(DataType::QSYMM8);
    }
    c.run<NEGEMMLowpMatrixMultiplyCore>(a, b, Operand(), c.out());
}

void pool2d(Case &c, PoolingType type, bool exclude) {
    c.run<NEPoolingLayer>(c.in(), c.out(), PoolingLayerInfo(type, pair(c, "kernel"), c.layout, window(c), exclude));
}

void pool3d(Case &c, PoolingType type, bool exclude) {
    volumes(c);
    Pooling3dLayerInfo info(type, triple(c, "kernel"), triple(c, "stride"), faces(c), exclude, false, rounding(c));
    c.run<NEPooling3dLayer>(c.in(), c.out(), info);
}

void l2_pool2d(Case &c) {
    only(!c.is("divisor", "none"), "it takes the mean square");
    pool2d(c, PoolingType::L2, c.is("divisor", "cells"));
}

void resize(Case &c) {
    c.require_tensorflow_resize();
    only(!c.is("border", "undefined"), "the border is constant or replicated");
    const Operand x = c.in();
    const ScaleKernelInfo info(
        c.is("mode", "nearest") ? InterpolationPolicy::NEAREST_NEIGHBOR : InterpolationPolicy::BILINEAR,
        c.is("border", "constant") ? BorderMode::CONSTANT : BorderMode::REPLICATE, pixel(c, "constant", x),
        c.is("coordinates", "half_pixel") ? SamplingPolicy::CENTER : SamplingPolicy::TOP_LEFT, false,
        c.is("coordinates", "align_corners"));
    c.run<NEScale>(x, c.out(), info);
}

// Reductions and normalizations.

void reduce(Case &c, Reduce how) {
    only(c.find("axes").count == 1, "one axis at a time");
    if (how == Reduce::SUM || how == Reduce::PROD) c.require_same_scale();
    c.run<NEReductionOperation>(c.in(), c.out(), c.dimension("axes"), how, c.integer("keepdims"));
}

void reduce_mean(Case &c) {
    Ints axes;
    for (int i = 0; i < c.find("axes").count; i++) axes.push_back(c.dimension("axes", i));
    only(!axes.empty(), "no axes");
    c.run<NEReduceMean>(c.in(), reversed(axes), c.integer("keepdims"), c.out());
}

// The function writes 64-bit indices by way of 32-bit ones, and only those get past `validate`.
void arg(Case &c, Reduce how) {
    const Operand x = c.in(), out = c.out();
    const TensorInfo narrow(out->tensor_shape(), 1, DataType::S32);
    c.check(NEArgMinMaxLayer::validate(x, c.dimension(), &narrow, how));
    c.run_unchecked<NEArgMinMaxLayer>(x, c.dimension(), out, how);
}

// The function joins the three innermost axes, so those after the first are given as three.
void flatten(Case &c) {
    const View &x = c.input();
    if (x.rank == 4) return unary<NEFlattenLayer>(c);
    only(x.rank == 3, "only images");
    c.run<NEFlattenLayer>(c.of(x.reshaped({x.sizes[0], 1, x.sizes[1], x.sizes[2]})), c.out());
}

template <class Function> void softmax(Case &c) {
    // This finding cannot be waived: the damage shows in some later case, of any operation.
    const bool dense = c.input().has_steps(c.input().dense_steps());
    only(dense || !c.quantized() || !c.dimension(), "a known bug: it would corrupt the heap");
    c.run<Function>(c.in(), c.out(), c.real("beta"), c.dimension());
}

void batch_norm(Case &c) {
    only(c.rank() == 4 || c.channels_last(), "the channels are the third axis from the end");
    ActivationLayerInfo limits;
    if (c.find("low").count || c.find("high").count)
        limits = {Act::LU_BOUNDED_RELU, c.real_or("high", INFINITY), c.real_or("low", -INFINITY)};
    c.run<NEBatchNormalizationLayer>(c.in(), c.out(), c.in(1), c.in(2), c.optional("bias"), c.optional("scale"),
                                     c.real("epsilon"), limits);
}

void l2_normalize(Case &c) {
    only(c.dimension() < 3, "its header allows only the three innermost axes");
    c.run<NEL2NormalizeLayer>(c.in(), c.out(), c.dimension(), c.real("epsilon"));
}

void mean_stddev_norm(Case &c) {
    only(c.floating(), "its header lists only floats");
    c.run<NEMeanStdDevNormalizationLayer>(c.in(), c.out(), c.real("epsilon"));
}

void local_response_norm(Case &c) {
    only(c.rank() == 4, "only images");
    const auto region = c.is("region", "channels") ? NormType::CROSS_MAP
                        : c.is("region", "width")  ? NormType::IN_MAP_1D
                                                   : NormType::IN_MAP_2D;
    const NormalizationLayerInfo info(region, c.size("size"), c.real("alpha"), c.real("beta"), c.real("kappa"),
                                      c.integer("scaled"));
    c.run<NENormalizationLayer>(c.in(), c.out(), info);
}

void bounding_box_transform(Case &c) {
    std::array<float, 4> weights;
    std::copy_n(c.find("weights").floats, 4, weights.begin());
    const BoundingBoxTransformInfo info(c.real("image", 1), c.real("image"), 1, false, weights, true);
    c.run<NEBoundingBoxTransform>(c.in(0), c.out(), c.in(1), info);
}

#define DO(...) [](Case &c) { __VA_ARGS__; }
#define WINDOW "stride padding layout "
#define FUSED "bias activation activation_args "

const Mapping<Case> TABLE[] = {
    {"abs", "", unary<NEAbsLayer>},
    {"neg", "", unary<NENegLayer>},
    {"exp", "", unary<NEExpLayer>},
    {"log", "", unary<NELogLayer>},
    {"sin", "", unary<NESinLayer>},
    {"rsqrt", "", unary<NERsqrtLayer>},
    {"round", "", unary<NERoundLayer>},
    {"floor", "", unary<NEFloor>},
    {"relu", "", DO(activate(c, Act::RELU))},
    {"clip", "low high", clip},
    {"leaky_relu", "alpha", DO(activate(c, Act::LEAKY_RELU, c.real("alpha")))},
    {"elu", "alpha", DO(activate(c, Act::ELU, c.real("alpha")))},
    {"sigmoid", "", DO(activate(c, Act::LOGISTIC))},
    {"tanh", "alpha beta", DO(activate(c, Act::TANH, c.real("alpha"), c.real("beta")))},
    {"softplus", "", DO(activate(c, Act::SOFT_RELU))},
    {"silu", "alpha", DO(activate(c, Act::SWISH, c.real("alpha")))},
    {"hard_swish", "", DO(activate(c, Act::HARD_SWISH))},
    {"gelu", "", DO(activate(c, Act::GELU))},
    {"linear", "alpha beta", DO(activate(c, Act::LINEAR, c.real("alpha"), c.real("beta")))},
    {"sqrt", "", DO(activate(c, Act::SQRT))},
    {"square", "", DO(activate(c, Act::SQUARE))},

    {"add", "overflow", DO(c.run<NEArithmeticAddition>(c.in(0), c.in(1), c.out(), overflow(c)))},
    {"sub", "overflow", DO(c.run<NEArithmeticSubtraction>(c.in(0), c.in(1), c.out(), overflow(c)))},
    {"mul", "overflow scale rounding", mul},
    {"div", "", binary<NEElementwiseDivision>},
    {"pow", "", binary<NEElementwisePower>},
    {"maximum", "", binary<NEElementwiseMax>},
    {"minimum", "", binary<NEElementwiseMin>},
    {"squared_difference", "", binary<NEElementwiseSquaredDiff>},
    {"prelu", "", binary<NEPReluLayer>},
    {"equal", "", DO(compare(c, Compare::Equal))},
    {"not_equal", "", DO(compare(c, Compare::NotEqual))},
    {"greater", "", DO(compare(c, Compare::Greater))},
    {"greater_equal", "", DO(compare(c, Compare::GreaterEqual))},
    {"less", "", DO(compare(c, Compare::Less))},
    {"less_equal", "", DO(compare(c, Compare::LessEqual))},
    {"logical_and", "", binary<NELogicalAnd>},
    {"logical_or", "", binary<NELogicalOr>},
    {"logical_not", "", unary<NELogicalNot>},
    {"bitwise_and", "", bitwise<NEBitwiseAnd>},
    {"bitwise_or", "", bitwise<NEBitwiseOr>},
    {"bitwise_xor", "", bitwise<NEBitwiseXor>},
    {"bitwise_not", "", bitwise_not},
    {"select", "", select},

    {"cast", "overflow", cast},
    {"quantize", "", quantize},
    {"requantize", "", quantize},
    {"dequantize", "", dequantize},
    {"fill", "shape value", DO(Operand out = c.out(); c.run_unchecked<NEFill>(out, pixel(c, "value", out)))},
    {"range", "start limit delta", DO(c.run<NERange>(c.out(), c.real("start"), c.real("limit"), c.real("delta")))},

    {"copy", "", unary<NECopy>},
    {"reshape", "shape allow_zero", unary<NEReshapeLayer>},
    {"flatten", "", flatten},
    {"transpose", "perm", transpose},
    {"concat", "axis", DO(c.run<NEConcatenateLayer>(inputs(c), c.out(), c.dimension()))},
    {"stack", "axis", stack},
    {"split", "axis sizes count", DO(c.run<NESplit>(c.in(), outputs(c), c.dimension()))},
    {"unstack", "axis", DO(c.run<NEUnstack>(c.in(), outputs(c), c.dimension()))},
    {"slice", "starts ends axes", slice},
    {"strided_slice", "begin end strides begin_mask end_mask shrink_axis_mask", strided_slice},
    {"tile", "repeats", tile},
    {"reverse", "axes", reverse},
    {"pad", "padding axes mode value", pad},
    {"gather", "axis index_range", gather},
    {"depth_to_space", "block_size layout", DO(c.run<NEDepthToSpaceLayer>(c.in(), c.out(), c.integer("block_size")))},
    {"space_to_depth", "block_size layout", DO(c.run<NESpaceToDepthLayer>(c.in(), c.out(), c.integer("block_size")))},
    {"reorg", "stride layout", DO(c.run<NEReorgLayer>(c.in(), c.out(), c.integer("stride")))},
    {"channel_shuffle", "groups layout", DO(c.run<NEChannelShuffleLayer>(c.in(), c.out(), c.size("groups")))},
    {"batch_to_space", "block crops layout", batch_to_space},
    {"space_to_batch", "block padding layout", space_to_batch},

    {"conv2d", WINDOW FUSED "dilation", conv2d},
    {"depthwise_conv2d", WINDOW FUSED "dilation", depthwise_conv2d},
    {"conv3d", WINDOW FUSED "dilation", conv3d},
    {"conv_transpose2d", WINDOW "bias", conv_transpose2d},
    {"fully_connected", FUSED "weights flatten", fully_connected},
    {"gemm", "c alpha beta", gemm},
    {"matmul", "", matmul},
    {"matmul_integer", "a_zero_point b_zero_point", matmul_integer},
    {"max_pool2d", WINDOW "kernel ceil_mode", DO(pool2d(c, PoolingType::MAX, true))},
    {"max_pool3d", WINDOW "kernel ceil_mode", DO(pool3d(c, PoolingType::MAX, true))},
    {"avg_pool2d", WINDOW "kernel ceil_mode count_include_pad",
     DO(pool2d(c, PoolingType::AVG, !c.integer("count_include_pad")))},
    {"avg_pool3d", WINDOW "kernel ceil_mode count_include_pad",
     DO(pool3d(c, PoolingType::AVG, !c.integer("count_include_pad")))},
    {"l2_pool2d", WINDOW "kernel ceil_mode divisor", l2_pool2d},
    {"resize", "size mode coordinates rounding border constant layout", resize},

    {"reduce_sum", "axes keepdims", DO(reduce(c, Reduce::SUM))},
    {"reduce_sum_square", "axes keepdims", DO(reduce(c, Reduce::SUM_SQUARE))},
    {"reduce_prod", "axes keepdims", DO(reduce(c, Reduce::PROD))},
    {"reduce_max", "axes keepdims", DO(reduce(c, Reduce::MAX))},
    {"reduce_min", "axes keepdims", DO(reduce(c, Reduce::MIN))},
    {"reduce_mean", "axes keepdims", reduce_mean},
    {"argmax", "axis", DO(arg(c, Reduce::ARG_IDX_MAX))},
    {"argmin", "axis", DO(arg(c, Reduce::ARG_IDX_MIN))},
    {"softmax", "axis beta", softmax<NESoftmaxLayer>},
    {"log_softmax", "axis beta", softmax<NELogSoftmaxLayer>},
    {"batch_norm", "scale bias epsilon layout low high", batch_norm},
    {"l2_normalize", "axis epsilon", l2_normalize},
    {"mean_stddev_norm", "epsilon", mean_stddev_norm},
    {"local_response_norm", "size alpha beta kappa scaled region layout", local_response_norm},
    {"bounding_box_transform", "image weights", bounding_box_transform},
};

}  // namespace

kp_status kp_configure(const char *key, const char *value) { return configure(key, value, "convolution", convolution); }

// NEConvolutionLayer, which deconvolution calls, picks Winograd's algorithm even without `enable_fast_math`.
const char *kp_declarations() {
    return convolution == "auto" ? R"({"conv2d/float32, conv_transpose2d/float32": {"transforms": true}})"
                                 : R"({"conv_transpose2d/float32": {"transforms": true}})";
}

kp_status kp_supports(const char *op, const char *dtype, const char **parameters) {
    const auto *row = row_of(TABLE, op);
    if (!row || data_type(dtype) == DataType::UNKNOWN) return KP_UNSUPPORTED;
    *parameters = row->parameters;
    return KP_OK;
}

void kp_memory(const char *op, const char *, const char *, kp_needs *needs) {
    needs->row_alignment = row_alignment(op);
    needs->strides = needs->row_alignment ? KP_STRIDES_DENSE : KP_STRIDES_ROWS;
}

kp_status kp_run(kp_call *call) {
    return guarded(call, [](kp_call &call) {
        Scheduler::set(Scheduler::Type::ST);  // one thread
        Case c(call);
        try {
            row_of(TABLE, call.op)->apply(c);
        } catch (const std::runtime_error &error) {  // some types are refused only by the kernel
            for (const char *words : {"Element size not supported", "Unsupported data type"})
                only(!strstr(error.what(), words), words);
            throw;
        }
    });
}
