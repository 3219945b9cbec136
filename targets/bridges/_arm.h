// What the C++ of `acl` and `armnn` shares: reading a call, and a table of mappings behind kernelproof.h.
#pragma once
#include "kernelproof.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

using Ints = std::vector<int64_t>;
using Text = std::string_view;

struct Unsupported {
    std::string reason;
};

inline void only(bool condition, const char *reason) {
    if (!condition) throw Unsupported{reason};
}

inline bool among(Text word, std::initializer_list<Text> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

// A tensor of the harness, or another view of its memory.
struct View : kp_tensor {
    Ints sizes, steps;

    View(const kp_tensor &from) : kp_tensor(from), sizes(shape, shape + rank), steps(strides, strides + rank) {
        only(count(), "an empty tensor");
        only(!block_size, "quantization by block");
    }

    int64_t count() const {
        int64_t product = 1;
        for (int64_t size : sizes) product *= size;
        return product;
    }

    int64_t element_size() const {
        const char *bits = strpbrk(dtype, "123456789");
        return bits ? atoi(bits) / 8 : 1;
    }

    Ints dense_steps() const {
        Ints dense(rank);
        for (int64_t axis = rank, step = element_size(); axis--; step *= sizes[axis]) dense[axis] = step;
        return dense;
    }

    bool has_steps(const Ints &others) const {
        for (int64_t axis = 0; axis < rank; axis++)
            if (sizes[axis] > 1 && steps[axis] != others[axis]) return false;
        return true;
    }

    // A scale for each channel stays on the first axis if it was there, and is otherwise on the last.
    View reshaped(const Ints &to) const {
        if (to == sizes) return *this;
        only(has_steps(dense_steps()), "a tensor with gaps would need another shape");
        View view = *this;
        view.sizes = to, view.rank = to.size(), view.steps = view.dense_steps();
        if (channel_axis > 0) view.channel_axis = view.rank - 1;
        return view;
    }
};

class Arguments {
    std::deque<std::vector<char>> copies;

public:
    const kp_call &call;
    explicit Arguments(const kp_call &call) : call(call) {}

    bool has(const char *operand) const { return kp_input(&call, operand); }
    bool quantized() const { return call.dtype[0] == 'q'; }
    bool floating() const { return strstr(call.dtype, "float"); }
    View input(int position = 0) const { return call.inputs[position]; }
    View operand(const char *name) const { return *kp_input(&call, name); }
    View output(int position = 0) const { return call.outputs[position]; }
    int rank() const { return call.inputs->rank; }

    const kp_attribute &find(const char *name) const { return *kp_find(&call, name); }
    Ints ints(const char *name) const { return {find(name).ints, find(name).ints + find(name).count}; }
    int integer(const char *name, int at = 0) const { return find(name).ints[at]; }
    unsigned size(const char *name, int at = 0) const { return find(name).ints[at]; }
    float real(const char *name, int at = 0) const { return find(name).floats[at]; }
    float real_or(const char *name, float absent) const { return find(name).count ? real(name) : absent; }
    bool is(const char *name, Text word) const { return find(name).text == word; }
    bool channels_last() const { return kp_find(&call, "layout") && is("layout", "NHWC"); }
    int axis(const char *name = "axis", int at = 0) const { return (integer(name, at) + rank()) % std::max(rank(), 1); }

    // For weights that the library lays out differently: a dense copy, whose axis `i` is axis `order[i]`.
    View transposed(const View &from, const Ints &order) {
        View to = from;
        for (int axis = 0; axis < to.rank; axis++) {
            to.sizes[axis] = from.sizes[order[axis]];
            if (order[axis] == from.channel_axis) to.channel_axis = axis;
        }
        const int64_t size = to.element_size(), count = to.count(), *sizes = to.sizes.data(), *axes = order.data();
        char *copy = copies.emplace_back(count * size).data();
        for (int64_t i = 0; i < count && from.data; i++) {
            const char *source = static_cast<const char *>(from.data);
            for (int64_t axis = to.rank, rest = i; axis--; rest /= sizes[axis])
                source += rest % sizes[axis] * from.steps[axes[axis]];
            memcpy(copy + i * size, source, size);
        }
        to.data = from.data ? copy : nullptr, to.steps = to.dense_steps();
        return to;
    }

    // `pad`'s amounts, before and after each axis in turn.
    Ints padding_by_axis() const {
        Ints amounts(2 * rank());
        for (int i = 0; i < find("padding").count; i++) {
            only(integer("padding", i) >= 0, "negative padding");
            amounts[2 * (find("axes").count ? axis("axes", i / 2) : i / 2) + i % 2] = integer("padding", i);
        }
        return amounts;
    }

    // Where `slice` starts along each axis, if it has no steps. The output's shape gives the rest.
    Ints slice_starts() const {
        Ints starts(rank());
        for (int i = 0; i < find("starts").count; i++) {
            int64_t along = find("axes").count ? axis("axes", i) : i, start = find("starts").ints[i];
            starts[along] = std::max<int64_t>(start < 0 ? start + input().sizes[along] : start, 0);
        }
        return starts;
    }

    // For a finding that spoils every other case: its waiver would excuse any result of the kernel.
    void require_same_scale() const {
        const kp_tensor &x = *call.inputs, &y = *call.outputs;
        only(!x.scales || (*x.scales == *y.scales && *x.zero_points == *y.zero_points),
             "a known bug: it ignores the output's scale");
    }

    // `resize` as both libraries have it. The nearest pixel is found as in TensorFlow.
    void require_tensorflow_resize() const {
        only(!is("mode", "area") && !is("coordinates", "pytorch_half_pixel"), "no such mode or coordinates");
        only(!is("mode", "nearest") || is("rounding", is("coordinates", "asymmetric") ? "floor" : "half_up"),
             "another rounding to the nearest pixel");
    }
};

// A row of a bridge's table. `parameters` is as in kp_supports.
template <class Context> struct Mapping {
    const char *op, *parameters;
    void (*apply)(Context &);
};

template <class Row, size_t N> const Row *row_of(const Row (&table)[N], const char *op) {
    for (const Row &row : table)
        if (!strcmp(row.op, op)) return &row;
    return nullptr;
}

// No exception may cross the interface.
inline kp_status guarded(kp_call *call, void (*work)(kp_call &)) {
    static std::string message;
    kp_status status = KP_OK;
    try {
        work(*call), message.clear();
    } catch (const Unsupported &refusal) {
        status = KP_UNSUPPORTED, message = refusal.reason;
    } catch (const std::exception &error) {
        status = KP_ERROR, message = error.what();
    }
    call->message = message.c_str();
    return status;
}

// The value of the bridge's own option. _arm.py has checked it, and has used the other two.
inline kp_status configure(Text key, const char *value, Text own, std::string &setting) {
    if (key == own) setting = value;
    return among(key, {own, "sysroot", "launcher"}) ? KP_OK : KP_INVALID;
}

int32_t kp_abi_version(void) { return KP_ABI_VERSION; }
