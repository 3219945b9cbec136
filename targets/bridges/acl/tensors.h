// The harness's memory as Compute Library's tensors, and running a function on them.
#pragma once
#include "bridges/_arm.h"

#include <arm_compute/core/TensorInfo.h>
#include <arm_compute/runtime/Tensor.h>
#include <stdexcept>

using namespace arm_compute;

inline DataType data_type(Text dtype) {
    static const struct {
        Text name;
        DataType type;
    } TYPES[] = {
        {"float32", DataType::F32},     {"qasymm8", DataType::QASYMM8},   {"qasymm8_signed", DataType::QASYMM8_SIGNED},
        {"int8", DataType::S8},         {"int16", DataType::S16},         {"int32", DataType::S32},
        {"uint8", DataType::U8},        {"uint16", DataType::U16},        {"uint32", DataType::U32},
        {"int64", DataType::S64},       {"bool", DataType::U8},           {"qasymm16", DataType::QASYMM16},
        {"qsymm8", DataType::QSYMM8},   {"qsymm16", DataType::QSYMM16},   {"qsymm32", DataType::S32},
        {"qsymm8_per_channel", DataType::QSYMM8_PER_CHANNEL},
    };
    for (const auto &each : TYPES)
        if (each.name == dtype) return each.type;
    return DataType::UNKNOWN;
}

// The bitwise kernels are the last that work in whole vectors, and extend a tensor's padding to fit them.
inline int row_alignment(const char *op) { return strncmp(op, "bitwise", 7) ? 0 : 16; }

// It stands for the tensor in `configure`, and for its description in `validate`.
struct Operand {
    Tensor *tensor = nullptr;
    operator ITensor *() const { return tensor; }
    operator ITensorInfo *() const { return tensor ? tensor->info() : nullptr; }
    ITensorInfo *operator->() const { return tensor->info(); }
};

class Case : public Arguments {
    struct Bound {
        Tensor tensor;
        void *data;
        PaddingSize padding;
    };
    std::deque<Bound> bound;

    // Compute Library's strides follow from a padding around each plane. All of a gap counts as right or bottom.
    void pad_to_match(TensorInfo &info, const View &view) const {
        const int64_t rank = view.rank, width = info.dimension(0), height = info.dimension(1);
        int64_t row = width * view.element_size(), rows = height;
        if (int unit = row_alignment(call.op)) row += -row & (unit - 1);
        if (info.num_dimensions() > 1) row = view.steps[rank - 2];
        if (info.num_dimensions() > 2) rows = view.steps[rank - 3] / row;
        only(row >= width * view.element_size() && rows >= height, "strides that no padding gives");
        info.extend_padding(PaddingSize(0, row / view.element_size() - width, rows - height, 0));
        Ints steps(rank);
        for (int axis = 0; axis < rank; axis++) steps[axis] = info.strides_in_bytes()[rank - 1 - axis];
        only(view.has_steps(steps), "strides that no padding gives");
    }

public:
    using Arguments::Arguments;
    DataLayout layout = channels_last() ? DataLayout::NHWC : DataLayout::NCHW;

    // `channels` is the axis along which the function takes a scale for each index, if there is one.
    Operand of(const View &view, int channels = -1) {
        only(view.rank <= 6, "more than 6 axes");
        const DataType type = data_type(view.dtype);
        only(type != DataType::UNKNOWN, "no such data type");
        TensorShape shape(1);
        for (int axis = 0; axis < view.rank; axis++) shape.set(view.rank - 1 - axis, view.sizes[axis]);
        TensorInfo info(shape, 1, type, layout);
        if (view.channel_axis >= 0 && type != DataType::S32) {
            only(type == DataType::QSYMM8_PER_CHANNEL && view.channel_axis == channels, "scales along this axis");
            info.set_quantization_info(std::vector<float>(view.scales, view.scales + view.sizes[channels]));
        } else if (view.scales && type != DataType::S32) {
            info.set_quantization_info({*view.scales, *view.zero_points});
        }
        pad_to_match(info, view);
        Bound &each = bound.emplace_back();
        each.tensor.allocator()->init(info), each.data = view.data, each.padding = info.padding();
        return {&each.tensor};
    }

    Operand in(int position = 0) { return of(input(position)); }
    Operand out(int position = 0) { return of(output(position)); }
    Operand optional(const char *name) { return has(name) ? of(operand(name)) : Operand(); }

    // Compute Library counts axes from the innermost.
    int dimension(const char *name = "axis", int at = 0) const { return std::max(rank() - 1 - axis(name, at), 0); }

    void check(const Status &status) const {
        if (status) return;
        const std::string text = status.error_description();  // "in FUNCTION FILE:LINE: REASON"
        const size_t colon = text.find(": ");
        throw Unsupported{"validate: " + text.substr(colon == text.npos ? 0 : colon + 2)};
    }

    // Between `configure` and `run`.
    void import_memory() {
        for (Bound &each : bound) {
            only(each.tensor.info()->padding() == each.padding, "the function extends the padding");
            each.tensor.allocator()->import_memory(each.data).throw_if_error();
        }
    }

    template <class Function, class... Parameters> void run_unchecked(const Parameters &...parameters) {
        Function function;
        function.configure(parameters...);
        import_memory();
        function.run();
    }

    template <class Function, class... Parameters> void run(const Parameters &...parameters) {
        check(Function::validate(parameters...));
        run_unchecked<Function>(parameters...);
    }
};
