// Each operation as one of Arm NN's layers.
#include "network.h"

#include <armnn/TypesUtils.hpp>

namespace {

using Act = ActivationFunction;
using Binary = BinaryOperation;
using Compare = ComparisonOperation;
using Pool = PoolingAlgorithm;
using Unary = UnaryOperation;

void unary(Case &c, Unary how) { c.connect(c.net->AddElementwiseUnaryLayer(how)); }
void activate(Case &c, Act how, float a = 0, float b = 0) { c.connect(c.net->AddActivationLayer({how, a, b})); }

// Operands broadcast only at equal ranks.
void broadcast(Case &c, IConnectableLayer *layer) {
    for (int position : {0, 1}) {
        Ints sizes = c.input(position).sizes;
        sizes.insert(sizes.begin(), c.output().rank - sizes.size(), 1);
        c.feed(layer, position, c.input(position).reshaped(sizes));
    }
    c.connect(layer);
}

void binary(Case &c, Binary how) { broadcast(c, c.net->AddElementwiseBinaryLayer(how)); }
void compare(Case &c, Compare how) { broadcast(c, c.net->AddComparisonLayer(how)); }
void logical(Case &c, LogicalBinaryOperation how) { broadcast(c, c.net->AddLogicalBinaryLayer(how)); }

// The layer has no policy for integers: CpuAcc asks Compute Library to saturate, and CpuRef wraps.
void sum(Case &c, Binary how) {
    only(c.floating() || c.quantized() || c.is("overflow", backend == "CpuAcc" ? "saturate" : "wrap"), "such overflow");
    binary(c, how);
}

View vector_of(const char *dtype, const void *data, int64_t count) {
    const int64_t step = 4;
    return kp_tensor{"", dtype, const_cast<void *>(data), 1, &count, &step, nullptr, nullptr, -1};
}

void fill(Case &c) {
    const Ints sizes = c.output().rank ? c.output().sizes : Ints{1};
    const double value = c.find("value").floats[0];
    only(c.floating() || float(value) == value, "the value is a float32");
    IConnectableLayer *layer = c.net->AddFillLayer(float(value));
    c.fix(layer, 0, vector_of("int32", sizes_of(sizes).data(), sizes.size()));
    c.connect(layer);
}

// Two findings of CpuAcc spoil nearly every case that they reach, so a waiver would excuse any result.
void cast(Case &c) {
    only(backend != "CpuAcc" || c.output().dtype != Text("bool"), "a known bug: it casts to uint8");
    c.connect(c.net->AddCastLayer());
}

void dequantize(Case &c) {
    const int axis = c.input().channel_axis;
    only(backend != "CpuAcc" || axis < 0 || axis == c.rank() - 3, "a known bug: it takes another axis");
    c.connect(c.net->AddDequantizeLayer());
}

// Moving data.

void transpose(Case &c) {
    only(c.rank() && c.rank() <= int(MaxNumOfTensorDimensions), "from 1 to 5 axes");
    std::vector<unsigned> order;
    for (int i = 0; i < c.rank(); i++) order.push_back(c.axis("perm", i));
    c.connect(c.net->AddTransposeLayer(PermutationVector(order.data(), order.size())));
}

void concat(Case &c) {
    only(c.call.input_count > 1, "a single tensor");
    std::vector<TensorShape> shapes;
    for (int i = 0; i < c.call.input_count; i++) shapes.push_back(shape_of(c.input(i)));
    c.connect(c.net->AddConcatLayer(CreateDescriptorForConcatenation(shapes.begin(), shapes.end(), c.axis())));
}

void split(Case &c) {
    ViewsDescriptor views(c.call.output_count, c.rank());
    for (int i = 0, start = 0; i < c.call.output_count; start += c.output(i++).sizes[c.axis()]) {
        views.SetViewOriginCoord(i, c.axis(), start);
        for (int axis = 0; axis < c.rank(); axis++) views.SetViewSize(i, axis, c.output(i).sizes[axis]);
    }
    c.connect(c.net->AddSplitterLayer(views));
}

void stack(Case &c) {
    only(c.rank(), "scalars");
    const unsigned axis = (c.integer("axis") + c.rank() + 1) % (c.rank() + 1);
    c.connect(c.net->AddStackLayer({axis, unsigned(c.call.input_count), shape_of(c.input())}));
}

void strided_slice(Case &c) {
    only(c.find("begin").count == c.rank(), "an item for each axis is needed");
    auto items = [&](const char *name) {
        std::vector<int> values;
        for (int64_t value : c.ints(name)) values.push_back(std::clamp<int64_t>(value, -INT32_MAX, INT32_MAX));
        return values;
    };
    StridedSliceDescriptor d(items("begin"), items("end"), items("strides"));
    d.m_BeginMask = c.integer("begin_mask"), d.m_EndMask = c.integer("end_mask");
    d.m_ShrinkAxisMask = c.integer("shrink_axis_mask");
    for (int axis = 0; axis < c.rank(); axis++) {
        if (!(d.m_ShrinkAxisMask >> axis & 1)) continue;
        only(d.m_Stride[axis] == 1, "a single index with a stride");
        d.m_End[axis] = d.m_Begin[axis] + 1;  // Arm NN does not use it, but refuses one that is further away
    }
    c.connect(c.net->AddStridedSliceLayer(d));
}

void tile(Case &c) {
    only(c.rank(), "a scalar");
    c.connect(c.net->AddTileLayer(TileDescriptor(sizes_of(c.ints("repeats")))));
}

void reverse(Case &c) {
    const std::vector<unsigned> axes = sizes_of(c.ints("axes"));
    IConnectableLayer *layer = c.net->AddReverseV2Layer();
    c.fix(layer, 1, vector_of("int32", axes.data(), axes.size()));
    c.connect(layer);
}

std::vector<std::pair<unsigned, unsigned>> pairs(const Ints &values) {
    std::vector<std::pair<unsigned, unsigned>> list;
    for (size_t i = 0; i < values.size(); i += 2) list.emplace_back(values[i], values[i + 1]);
    return list;
}

// Pad takes a quantized tensor's value as it is stored.
float stored(float real, const View &like) {
    if (!like.scales) return real;
    if (like.dtype == Text("qasymm8")) return Quantize<uint8_t>(real, *like.scales, *like.zero_points);
    if (like.dtype == Text("qsymm16")) return Quantize<int16_t>(real, *like.scales, *like.zero_points);
    return Quantize<int8_t>(real, *like.scales, *like.zero_points);
}

void pad(Case &c) {
    only(c.rank() && among(c.find("mode").text, {"constant", "reflect", "symmetric"}), "a scalar, or no such mode");
    const auto mode = c.is("mode", "constant")  ? PaddingMode::Constant
                      : c.is("mode", "reflect") ? PaddingMode::Reflect
                                                : PaddingMode::Symmetric;
    const Ints amounts = c.padding_by_axis();
    for (int i = 0; i < 2 * c.rank() && mode != PaddingMode::Constant; i++)
        only(amounts[i] + (mode == PaddingMode::Reflect) <= c.input().sizes[i / 2], "padding wider than its mirror");
    c.connect(c.net->AddPadLayer({pairs(amounts), stored(c.real("value"), c.input()), mode}));
}

void gather(Case &c, IConnectableLayer *layer) {
    only(c.is("index_range", "nonnegative") && c.input(1).rank, "indices are a tensor, and lie within the axis");
    c.connect(layer);
}

template <class Descriptor> Descriptor blocks(Case &c, const char *margins) {
    Descriptor d(sizes_of(c.ints("block")), pairs(c.ints(margins)));
    d.m_DataLayout = c.layout;
    return d;
}

// Windows and products.

template <class Descriptor> Descriptor window(Case &c) {
    const int y = c.find("stride").count - 2, x = y + 1;
    Descriptor d;
    d.m_StrideY = c.size("stride", y), d.m_StrideX = c.size("stride", x), d.m_DataLayout = c.layout;
    d.m_PadTop = c.size("padding", 2 * y), d.m_PadBottom = c.size("padding", 2 * y + 1);
    d.m_PadLeft = c.size("padding", 2 * x), d.m_PadRight = c.size("padding", 2 * x + 1);
    return d;
}

template <class Descriptor> Descriptor with_depth(Case &c, Descriptor d) {
    d.m_StrideZ = c.size("stride"), d.m_PadFront = c.size("padding"), d.m_PadBack = c.size("padding", 1);
    d.m_DataLayout = c.channels_last() ? DataLayout::NDHWC : DataLayout::NCDHW;
    return d;
}

template <class Descriptor> Descriptor convolution(Case &c) {
    const int y = c.find("dilation").count - 2;
    Descriptor d = window<Descriptor>(c);
    d.m_DilationY = c.size("dilation", y), d.m_DilationX = c.size("dilation", y + 1), d.m_BiasEnabled = c.has("bias");
    return d;
}

void weighted(Case &c, IConnectableLayer *layer, const View &weights) {
    c.fix(layer, 1, weights);
    if (c.has("bias")) c.fix(layer, 2, c.operand("bias"));
    c.connect(layer);
}

void depthwise_conv2d(Case &c) {
    const View w = c.channels_last() ? c.input(1) : c.transposed(c.input(1), {1, 2, 3, 0});
    weighted(c, c.net->AddDepthwiseConvolution2dLayer(convolution<DepthwiseConvolution2dDescriptor>(c)), w);
}

void conv3d(Case &c) {
    auto d = with_depth(c, convolution<Convolution3dDescriptor>(c));
    d.m_DilationZ = c.size("dilation");
    const Ints order = c.channels_last() ? Ints{1, 2, 3, 4, 0} : Ints{2, 3, 4, 1, 0};
    weighted(c, c.net->AddConvolution3dLayer(d), c.transposed(c.input(1), order));
}

void conv_transpose2d(Case &c) {
    auto d = window<TransposeConvolution2dDescriptor>(c);
    Optional<ConstTensor> bias;
    if ((d.m_BiasEnabled = c.has("bias"))) bias = c.constant(c.operand("bias"));
    const View w = c.channels_last() ? c.input(1) : c.transposed(c.input(1), {1, 0, 2, 3});
    c.connect(c.net->AddTransposeConvolution2dLayer(d, c.constant(w), bias));
}

void fully_connected(Case &c) {
    FullyConnectedDescriptor d;
    d.m_BiasEnabled = c.has("bias"), d.m_TransposeWeightMatrix = c.is("weights", "NK");
    const int64_t k = c.input(1).sizes[d.m_TransposeWeightMatrix], m = c.input().count() / k;
    IConnectableLayer *layer = c.net->AddFullyConnectedLayer(d);
    c.feed(layer, 0, c.input().reshaped({m, k})), c.drain(layer, 0, c.output().reshaped({m, c.input(1).count() / k}));
    weighted(c, layer, c.input(1));
}

template <class Descriptor> Descriptor pooling(Case &c, Pool how, bool padding_counts) {
    const int y = c.find("kernel").count - 2;
    Descriptor d = window<Descriptor>(c);
    d.m_PoolType = how, d.m_PoolHeight = c.size("kernel", y), d.m_PoolWidth = c.size("kernel", y + 1);
    d.m_PaddingMethod = padding_counts ? PaddingMethod::IgnoreValue : PaddingMethod::Exclude;
    d.m_OutputShapeRounding = c.integer("ceil_mode") ? OutputShapeRounding::Ceiling : OutputShapeRounding::Floor;
    return d;
}

void pool2d(Case &c, Pool how, bool padding_counts = false) {
    c.connect(c.net->AddPooling2dLayer(pooling<Pooling2dDescriptor>(c, how, padding_counts)));
}

void pool3d(Case &c, Pool how, bool padding_counts = false) {
    auto d = with_depth(c, pooling<Pooling3dDescriptor>(c, how, padding_counts));
    d.m_PoolDepth = c.size("kernel");
    c.connect(c.net->AddPooling3dLayer(d));
}

void l2_pool2d(Case &c) {
    only(!c.is("divisor", "none"), "it takes the mean square");
    pool2d(c, Pool::L2, !c.is("divisor", "cells"));
}

void resize(Case &c) {
    c.require_tensorflow_resize();
    ResizeDescriptor d;
    d.m_TargetHeight = c.size("size"), d.m_TargetWidth = c.size("size", 1), d.m_DataLayout = c.layout;
    d.m_Method = c.is("mode", "nearest") ? ResizeMethod::NearestNeighbor : ResizeMethod::Bilinear;
    d.m_AlignCorners = c.is("coordinates", "align_corners"), d.m_HalfPixelCenters = c.is("coordinates", "half_pixel");
    c.connect(c.net->AddResizeLayer(d));
}

// Reductions and normalizations.

std::vector<unsigned> reduced_axes(Case &c) {
    only(c.find("axes").count, "no axes means all of them");
    std::vector<unsigned> axes;
    for (int i = 0; i < c.find("axes").count; i++) axes.push_back(c.axis("axes", i));
    std::sort(axes.begin(), axes.end());
    return axes;
}

void reduce(Case &c, ReduceOperation how) {
    only(c.rank() <= 4, "Reduce asserts that there are at most 4 axes");
    if (backend == "CpuAcc") c.require_same_scale();
    ReduceDescriptor d;
    d.m_ReduceOperation = how, d.m_vAxis = reduced_axes(c), d.m_KeepDims = c.integer("keepdims");
    c.connect(c.net->AddReduceLayer(d));
}

void arg(Case &c, ArgMinMaxFunction how) {
    ArgMinMaxDescriptor d;
    d.m_Function = how, d.m_Axis = c.integer("axis"), d.m_Output_Type = DataType::Signed64;
    c.connect(c.net->AddArgMinMaxLayer(d));
}

SoftmaxDescriptor softmax(Case &c) {
    SoftmaxDescriptor d;
    d.m_Beta = c.real("beta"), d.m_Axis = c.integer("axis");
    return d;
}

void batch_norm(Case &c) {
    only(c.rank() == 4 && c.has("scale") && c.has("bias"), "it takes images, a scale and a bias");
    BatchNormalizationDescriptor d;
    d.m_Eps = c.real("epsilon"), d.m_DataLayout = c.layout;
    auto each = [&](const char *name) { return c.constant(c.operand(name)); };
    c.connect(c.net->AddBatchNormalizationLayer(d, each("mean"), each("variance"), each("bias"), each("scale")));
}

void l2_normalize(Case &c) {
    only(c.axis() == c.rank() - 1 || (c.rank() == 4 && c.axis() == 1), "only along the channels");
    // CpuRef sums the whole row again for each element, which would end in a timeout that says nothing of its values.
    only(backend != "CpuRef" || c.input().count() * c.input().sizes[c.axis()] < 1 << 24, "too slow on such long rows");
    L2NormalizationDescriptor d;
    d.m_Eps = c.real("epsilon"), d.m_DataLayout = c.axis() == c.rank() - 1 ? DataLayout::NHWC : DataLayout::NCHW;
    c.connect(c.net->AddL2NormalizationLayer(d));
}

void local_response_norm(Case &c) {
    only(c.rank() == 4 && c.size("size") % 2, "it takes images, and a window with a centre");
    only(!c.integer("scaled") && !c.is("region", "width"), "no such scaling or region");
    c.require_same_scale();
    NormalizationDescriptor d;
    d.m_NormChannelType = c.is("region", "plane") ? NormalizationAlgorithmChannel::Within : d.m_NormChannelType;
    d.m_NormSize = c.size("size"), d.m_DataLayout = c.layout;
    d.m_Alpha = c.real("alpha"), d.m_Beta = c.real("beta"), d.m_K = c.real("kappa");
    c.connect(c.net->AddNormalizationLayer(d));
}

#define DO(...) [](Case &c) { __VA_ARGS__; }
#define LAYER(Name, ...) DO(c.connect(c.net->Add##Name##Layer(__VA_ARGS__)))
#define WINDOW "stride padding layout "

const Mapping<Case> TABLE[] = {
    {"abs", "", DO(unary(c, Unary::Abs))},
    {"neg", "", DO(unary(c, Unary::Neg))},
    {"exp", "", DO(unary(c, Unary::Exp))},
    {"log", "", DO(unary(c, Unary::Log))},
    {"sin", "", DO(unary(c, Unary::Sin))},
    {"sqrt", "", DO(unary(c, Unary::Sqrt))},
    {"rsqrt", "", DO(unary(c, Unary::Rsqrt))},
    {"ceil", "", DO(unary(c, Unary::Ceil))},
    {"floor", "", LAYER(Floor)},
    {"relu", "", DO(activate(c, Act::ReLu))},
    {"clip", "low high", DO(activate(c, Act::BoundedReLu, c.real_or("high", INFINITY), c.real_or("low", -INFINITY)))},
    {"leaky_relu", "alpha", DO(activate(c, Act::LeakyReLu, c.real("alpha")))},
    {"elu", "alpha", DO(activate(c, Act::Elu, c.real("alpha")))},
    {"sigmoid", "", DO(activate(c, Act::Sigmoid))},
    {"tanh", "alpha beta", DO(activate(c, Act::TanH, c.real("alpha"), c.real("beta")))},
    {"softplus", "", DO(activate(c, Act::SoftReLu))},
    {"hard_swish", "", DO(activate(c, Act::HardSwish))},
    {"linear", "alpha beta", DO(activate(c, Act::Linear, c.real("alpha"), c.real("beta")))},
    {"square", "", DO(activate(c, Act::Square))},

    {"add", "overflow", DO(sum(c, Binary::Add))},
    {"sub", "overflow", DO(sum(c, Binary::Sub))},
    {"mul", "", DO(binary(c, Binary::Mul))},
    {"div", "", DO(binary(c, Binary::Div))},
    {"pow", "", DO(binary(c, Binary::Power))},
    {"maximum", "", DO(binary(c, Binary::Maximum))},
    {"minimum", "", DO(binary(c, Binary::Minimum))},
    {"squared_difference", "", DO(binary(c, Binary::SqDiff))},
    {"prelu", "", DO(broadcast(c, c.net->AddPreluLayer()))},
    {"equal", "", DO(compare(c, Compare::Equal))},
    {"not_equal", "", DO(compare(c, Compare::NotEqual))},
    {"greater", "", DO(compare(c, Compare::Greater))},
    {"greater_equal", "", DO(compare(c, Compare::GreaterOrEqual))},
    {"less", "", DO(compare(c, Compare::Less))},
    {"less_equal", "", DO(compare(c, Compare::LessOrEqual))},
    {"logical_and", "", DO(logical(c, LogicalBinaryOperation::LogicalAnd))},
    {"logical_or", "", DO(logical(c, LogicalBinaryOperation::LogicalOr))},
    {"logical_not", "", DO(unary(c, Unary::LogicalNot))},

    {"cast", "", cast},
    {"quantize", "", LAYER(Quantize)},
    {"requantize", "", LAYER(Quantize)},
    {"dequantize", "", dequantize},
    {"fill", "shape value", fill},

    {"reshape", "shape allow_zero", LAYER(Reshape, shape_of(c.output()))},
    {"flatten", "axis", LAYER(Reshape, shape_of(c.output()))},
    {"transpose", "perm", transpose},
    {"concat", "axis", concat},
    {"split", "axis sizes count", split},
    {"stack", "axis", stack},
    {"slice", "starts ends axes", LAYER(Slice, {sizes_of(c.slice_starts()), sizes_of(c.output().sizes)})},
    {"strided_slice", "begin end strides begin_mask end_mask shrink_axis_mask", strided_slice},
    {"tile", "repeats", tile},
    {"reverse", "axes", reverse},
    {"pad", "padding axes mode value", pad},
    {"gather", "axis index_range", DO(gather(c, c.net->AddGatherLayer(c.integer("axis"))))},
    {"gather_nd", "index_range", DO(gather(c, c.net->AddGatherNdLayer()))},
    {"depth_to_space", "block_size layout", LAYER(DepthToSpace, {c.size("block_size"), c.layout})},
    {"space_to_depth", "block_size layout", LAYER(SpaceToDepth, {c.size("block_size"), c.layout})},
    {"batch_to_space", "block crops layout", LAYER(BatchToSpaceNd, blocks<BatchToSpaceNdDescriptor>(c, "crops"))},
    {"space_to_batch", "block padding layout", LAYER(SpaceToBatchNd, blocks<SpaceToBatchNdDescriptor>(c, "padding"))},
    {"channel_shuffle", "groups layout",
     LAYER(ChannelShuffle, {c.size("groups"), c.channels_last() ? c.rank() - 1u : 1})},

    {"conv2d", WINDOW "bias dilation",
     DO(weighted(c, c.net->AddConvolution2dLayer(convolution<Convolution2dDescriptor>(c)), c.input(1)))},
    {"depthwise_conv2d", WINDOW "bias dilation", depthwise_conv2d},
    {"conv3d", WINDOW "bias dilation", conv3d},
    {"conv_transpose2d", WINDOW "bias", conv_transpose2d},
    {"fully_connected", "bias weights flatten", fully_connected},
    {"matmul", "", DO(broadcast(c, c.net->AddBatchMatMulLayer({})))},
    {"max_pool2d", WINDOW "kernel ceil_mode", DO(pool2d(c, Pool::Max))},
    {"max_pool3d", WINDOW "kernel ceil_mode", DO(pool3d(c, Pool::Max))},
    {"avg_pool2d", WINDOW "kernel ceil_mode count_include_pad",
     DO(pool2d(c, Pool::Average, c.integer("count_include_pad")))},
    {"avg_pool3d", WINDOW "kernel ceil_mode count_include_pad",
     DO(pool3d(c, Pool::Average, c.integer("count_include_pad")))},
    {"l2_pool2d", WINDOW "kernel ceil_mode divisor", l2_pool2d},
    {"resize", "size mode coordinates rounding layout", resize},

    {"reduce_sum", "axes keepdims", DO(reduce(c, ReduceOperation::Sum))},
    {"reduce_prod", "axes keepdims", DO(reduce(c, ReduceOperation::Prod))},
    {"reduce_max", "axes keepdims", DO(reduce(c, ReduceOperation::Max))},
    {"reduce_min", "axes keepdims", DO(reduce(c, ReduceOperation::Min))},
    {"reduce_mean", "axes keepdims", LAYER(Mean, {reduced_axes(c), bool(c.integer("keepdims"))})},
    {"argmax", "axis", DO(arg(c, ArgMinMaxFunction::Max))},
    {"argmin", "axis", DO(arg(c, ArgMinMaxFunction::Min))},
    {"softmax", "axis beta", LAYER(Softmax, softmax(c))},
    {"log_softmax", "axis beta", LAYER(LogSoftmax, softmax(c))},
    {"batch_norm", "scale bias epsilon layout", batch_norm},
    {"l2_normalize", "axis epsilon", l2_normalize},
    {"local_response_norm", "size alpha beta kappa scaled region layout", local_response_norm},
};

Loaded *load(const kp_call &call) {
    Case c(call);
    row_of(TABLE, call.op)->apply(c);
    try {
        return new Loaded(c);
    } catch (const std::exception &error) {  // some types are refused only after the backend has taken the layer
        for (const char *words : {"Tensor type is not supported", "Unsupported DataType", "Unsupported combination",
                                  "Input tensors with rank greater than 4 are not supported"})
            only(!strstr(error.what(), words), words);
        throw;
    }
}

}  // namespace

kp_status kp_configure(const char *key, const char *value) { return configure(key, value, "backend", backend); }

// Compute Library picks Winograd's algorithm even without `FastMathEnabled`.
const char *kp_declarations() {
    return backend == "CpuAcc" ? R"({"conv2d/float32, conv_transpose2d/float32": {"transforms": true}})" : "{}";
}

kp_status kp_supports(const char *op, const char *dtype, const char **parameters) {
    const auto *row = row_of(TABLE, op);
    if (!row || !data_type(dtype).has_value()) return KP_UNSUPPORTED;
    const bool only_in_reference = Text(op) == "ceil" || Text(op) == "reverse";
    if (only_in_reference && backend != "CpuRef") return KP_UNSUPPORTED;
    *parameters = row->parameters;
    return KP_OK;
}

void kp_memory(const char *, const char *, const char *, kp_needs *needs) { needs->strides = KP_STRIDES_DENSE; }

kp_status kp_prepare(kp_call *call) {
    return guarded(call, [](kp_call &call) {
        try {
            call.state = load(call);
        } catch (NotYet) {  // each run builds its own network
        }
    });
}

kp_status kp_run(kp_call *call) {
    return guarded(call, [](kp_call &call) {
        if (call.state) static_cast<Loaded *>(call.state)->run(call);
        else std::unique_ptr<Loaded>(load(call))->run(call);
    });
}

void kp_release(void *state) { delete static_cast<Loaded *>(state); }
