/* Which arguments are valid, and the shape of the output that they give. */
#include "native.h"

static Shape shape_from(int64_t rank, const int64_t *sizes) {
    require(rank <= KP_MAX_RANK, "there are too many axes");
    Shape shape = {rank};
    for (int64_t axis = 0; axis < rank; axis++) shape.sizes[axis] = sizes[axis];
    return shape;
}

static Shape shape_of(const kp_tensor *tensor) { return shape_from(tensor->rank, tensor->shape); }
static Shape stated(const kp_call *call) { return shape_from(kp_find(call, "shape")->count, integers(call, "shape")); }
static bool same(Shape a, Shape b) { return a.rank == b.rank && !memcmp(a.sizes, b.sizes, a.rank * sizeof *a.sizes); }
bool has_shape(const kp_tensor *tensor, Shape shape) { return same(shape_of(tensor), shape); }

static Shape joined(Shape a, Shape b) {
    if (a.rank < b.rank) return joined(b, a);
    for (int64_t axis = 0, *size = a.sizes + a.rank - b.rank; axis < b.rank; axis++, size++) {
        require(*size == 1 || b.sizes[axis] == 1 || *size == b.sizes[axis], "the shapes do not broadcast");
        if (*size == 1) *size = b.sizes[axis];
    }
    return a;
}

static int64_t valid_axis(const kp_tensor *tensor, int64_t axis) {
    require(-tensor->rank <= axis && axis < tensor->rank, "an axis is outside the shape");
    return axis_in(tensor, axis);
}

static int64_t new_axis(const kp_tensor *tensor, int64_t axis, bool *seen) {
    axis = valid_axis(tensor, axis);
    require(!seen[axis], "an axis repeats");
    seen[axis] = true;
    return axis;
}

/* Each of these passes an operand that is absent. */

static void require_vector(const kp_tensor *tensor, int64_t length) {
    require(!tensor || has_shape(tensor, (Shape){1, {length}}), "a vector needs one element for each channel");
}

static void require_broadcast(const kp_tensor *tensor, Shape shape) {
    require(!tensor || same(joined(shape_of(tensor), shape), shape), "an operand does not broadcast to the result");
}

static void require_indices(const kp_tensor *indices, int64_t low, int64_t end) {
    const int64_t *values = input_as(indices, I64);
    for (int64_t i = 0, count = indices ? count_of(indices) : 0; i < count; i++)
        require(low <= values[i] && values[i] < end, "an index is outside its axis");
}

static void require_held(const kp_call *call, const char *name) {
    const kp_tensor *y = call->outputs;
    if (is_float(y) || y->scales || !kp_find(call, name)->count) return;
    double value = number(call, name), top = strcmp(y->dtype, "bool") ? saturated(UINT64_MAX, type_of(y)) : 1;
    require(value == floor(value) && saturated(INT64_MIN, type_of(y)) <= value && value <= top,
            "the dtype cannot hold the value");
}

Shape check_broadcasting(const kp_call *call) {
    Shape shape = {0};
    for (int64_t i = 0; i < call->input_count; i++) shape = joined(shape, shape_of(call->inputs + i));
    return shape;
}

Shape check_clip(const kp_call *call) {
    require_held(call, "low");
    require_held(call, "high");
    require(!isnan(number_or(call, "low", 0)) && !isnan(number_or(call, "high", 0)), "a limit is NaN");
    return shape_of(call->inputs);
}

Shape check_silu(const kp_call *call) {
    require(number(call, "alpha") > 0, "alpha must be positive");
    return shape_of(call->inputs);
}

/* Data movement. */

Shape check_fill(const kp_call *call) {
    require_held(call, "value");
    return stated(call);
}

Shape check_shape(const kp_call *call) {
    const kp_tensor *x = call->inputs;
    int64_t start = clamped(axis_in(x, integer(call, "start")), 0, x->rank);
    return (Shape){1, {clamped(axis_in(x, item_or(call, "end", 0, x->rank)), start, x->rank) - start}};
}

Shape check_reshape(const kp_call *call) {
    const kp_tensor *x = call->inputs;
    Shape shape = stated(call);
    int64_t known = 1, *open = NULL;
    for (int64_t axis = 0, *size = shape.sizes; axis < shape.rank; axis++, size++) {
        if (*size == 0 && !integer(call, "allow_zero")) *size = x->shape[valid_axis(x, axis)];
        if (*size == -1 && !open) open = size;
        else require(*size >= 0 && !__builtin_mul_overflow(known, *size, &known), "a size is negative, or too large");
    }
    require(open ? known && count_of(x) % known == 0 : known == count_of(x), "the number of elements changes");
    if (open) *open = count_of(x) / known;
    return shape;
}

Shape check_flatten(const kp_call *call) {
    const kp_tensor *x = call->inputs;
    int64_t axis = integer(call, "axis") == x->rank ? x->rank : valid_axis(x, integer(call, "axis"));
    return (Shape){2, {extent(x, 0, axis), extent(x, axis, x->rank)}};
}

Shape check_transpose(const kp_call *call) {
    const kp_tensor *x = call->inputs;
    bool seen[KP_MAX_RANK] = {false};
    Shape shape = {x->rank};
    require(kp_find(call, "perm")->count == x->rank, "perm must name every axis");
    for (int64_t i = 0; i < x->rank; i++) shape.sizes[i] = x->shape[new_axis(x, integers(call, "perm")[i], seen)];
    return shape;
}

Shape check_broadcast_to(const kp_call *call) { return joined(shape_of(call->inputs), stated(call)); }

Shape check_concat(const kp_call *call) {
    Shape shape = shape_of(call->inputs);
    int64_t axis = valid_axis(call->inputs, integer(call, "axis"));
    for (int64_t i = 1; i < call->input_count; i++) {
        Shape part = shape_of(call->inputs + i);
        part.sizes[axis] = shape.sizes[axis] += part.sizes[axis];
        require(same(part, shape), "the tensors differ on another axis");
    }
    return shape;
}

Shape check_slice(const kp_call *call) {
    int64_t count = kp_find(call, "starts")->count, axes = kp_find(call, "axes")->count;
    int64_t steps = kp_find(call, "steps")->count;
    require(kp_find(call, "ends")->count == count && (!axes || axes == count) && (!steps || steps == count),
            "the lists differ in length");
    bool seen[KP_MAX_RANK] = {false};
    Shape shape = shape_of(call->inputs);
    for (int64_t i = 0; i < count; i++) {
        int64_t *size = shape.sizes + new_axis(call->inputs, item_or(call, "axes", i, i), seen);
        int64_t start = integers(call, "starts")[i], end = integers(call, "ends")[i];
        int64_t step = item_or(call, "steps", i, 1), back = step < 0;
        require(step, "a step cannot be 0");
        start = least(clamped(start < 0 ? start + *size : start, 0, *size), *size - back);
        end = clamped(end < 0 ? end + *size : end, -back, *size - back);
        *size = (back ? end < start : end > start) ? (end - start + (back ? 1 : -1)) / step + 1 : 0;
    }
    return shape;
}

Shape check_pad(const kp_call *call) {
    const kp_tensor *x = call->inputs;
    const int64_t *padding = integers(call, "padding");
    int64_t count = kp_find(call, "axes")->count ? kp_find(call, "axes")->count : x->rank;
    require(kp_find(call, "padding")->count == 2 * count, "each axis needs two amounts");
    bool seen[KP_MAX_RANK] = {false}, constant = says(call, "mode", "constant");
    if (constant && x->rank) require_held(call, "value");
    Shape shape = shape_of(x);
    for (int64_t i = 0; i < count; i++, padding += 2) {
        int64_t *size = shape.sizes + new_axis(x, item_or(call, "axes", i, i), seen);
        int64_t kept = *size + least(padding[0], 0) + least(padding[1], 0);
        *size += padding[0] + padding[1];
        require(kept >= 0, "more is cropped than there is");
        require(constant || kept || !*size, "an empty axis has nothing to repeat");
    }
    return shape;
}

Shape check_gather(const kp_call *call) {
    const kp_tensor *x = call->inputs, *indices = x + 1;
    int64_t axis = valid_axis(x, integer(call, "axis")), shared = integer(call, "batch_dims"), size = x->shape[axis];
    require(0 <= shared && shared <= least(axis, indices->rank), "batch_dims is out of range");
    require(same(shape_from(shared, x->shape), shape_from(shared, indices->shape)), "the batch axes differ");
    if (!says(call, "index_range", "any") || !size)
        require_indices(indices, says(call, "index_range", "signed") ? -size : 0, size);
    int64_t sizes[2 * KP_MAX_RANK], rank = 0;
    for (int64_t i = 0; i < axis; i++) sizes[rank++] = x->shape[i];
    for (int64_t i = shared; i < indices->rank; i++) sizes[rank++] = indices->shape[i];
    for (int64_t i = axis + 1; i < x->rank; i++) sizes[rank++] = x->shape[i];
    return shape_from(rank, sizes);
}

/* Reductions and normalizations. */

static Shape reduced(const kp_call *call, const kp_attribute *axes, bool may_be_empty) {
    const kp_tensor *x = call->inputs;
    bool seen[KP_MAX_RANK] = {false};
    Shape shape = {0};
    for (int64_t i = 0; i < axes->count; i++)
        require(x->shape[new_axis(x, axes->ints[i], seen)] || may_be_empty, "there is nothing to reduce");
    for (int64_t axis = 0; axis < x->rank; axis++)
        if (!seen[axis] || integer(call, "keepdims")) shape.sizes[shape.rank++] = seen[axis] ? 1 : x->shape[axis];
    return shape;
}

Shape check_sum(const kp_call *call) { return reduced(call, kp_find(call, "axes"), true); }
Shape check_reduction(const kp_call *call) { return reduced(call, kp_find(call, "axes"), false); }
Shape check_argmax(const kp_call *call) { return reduced(call, kp_find(call, "axis"), false); }

Shape check_top_k(const kp_call *call) {
    Shape shape = shape_of(call->inputs);
    int64_t *size = shape.sizes + valid_axis(call->inputs, integer(call, "axis"));
    require(integer(call, "k") <= *size, "k is longer than the axis");
    *size = integer(call, "k");
    return shape;
}

Shape check_softmax(const kp_call *call) {
    require(call->inputs->shape[valid_axis(call->inputs, integer(call, "axis"))], "the axis is empty");
    return shape_of(call->inputs);
}

Shape check_row_norm(const kp_call *call) {
    const kp_tensor *x = call->inputs;
    int64_t first = valid_axis(x, integer(call, "first_axis"));
    require(extent(x, first, x->rank), "there is nothing to normalize");
    require(number(call, "epsilon") >= 0, "epsilon must not be negative");
    for (int64_t i = 1; i < call->input_count; i++)
        require(has_shape(x + i, shape_from(x->rank - first, x->shape + first)), "scale and bias must match the rows");
    return shape_of(x);
}

Shape check_batch_norm(const kp_call *call) {
    const kp_tensor *x = call->inputs;
    require(x->rank > 1, "x has no channels");
    require(number(call, "epsilon") >= 0, "epsilon must not be negative");
    for (int64_t i = 1; i < call->input_count; i++)
        require_vector(x + i, x->shape[says(call, "layout", "NHWC") ? x->rank - 1 : 1]);
    return check_clip(call);
}

/* Images. */

static Shape as_nchw(const kp_call *call, const kp_tensor *image) {
    require(image->rank == 4, "images and filters have rank 4");
    const int64_t *s = image->shape;
    return says(call, "layout", "NHWC") ? (Shape){4, {s[0], s[3], s[1], s[2]}} : shape_of(image);
}

static Shape in_layout(const kp_call *call, Shape image) {
    const int64_t *s = image.sizes;
    return says(call, "layout", "NHWC") ? (Shape){4, {s[0], s[2], s[3], s[1]}} : image;
}

/* How many places a window has along the height (0) or the width (1). */
static int64_t places(const kp_call *call, int side, int64_t size, int64_t kernel, int64_t dilation, bool ceil_mode) {
    const int64_t *padding = integers(call, "padding") + 2 * side, stride = integers(call, "stride")[side];
    require(kernel > 0 && stride > 0 && dilation > 0 && least(padding[0], padding[1]) >= 0, "a size is too small");
    int64_t room = size + padding[0] + padding[1] - (kernel - 1) * dilation - 1, count = room / stride + 1;
    require(room >= 0, "the kernel is larger than the padded input");
    return count + (ceil_mode && room % stride && count * stride < size + padding[0]);
}

Shape check_pool(const kp_call *call) {
    Shape x = as_nchw(call, call->inputs);
    for (int side = 0; side < 2; side++) {
        const int64_t *padding = integers(call, "padding") + 2 * side, kernel = integers(call, "kernel")[side];
        require(x.sizes[2 + side] && padding[0] < kernel && padding[1] < kernel, "a window holds none of the input");
        x.sizes[2 + side] = places(call, side, x.sizes[2 + side], kernel, 1, integer(call, "ceil_mode"));
    }
    return in_layout(call, x);
}

static Shape resized(const kp_call *call, const int64_t *size) {
    Shape x = as_nchw(call, call->inputs);
    require(x.sizes[2] && x.sizes[3] && size[0] > 0 && size[1] > 0, "the input and the output need a pixel");
    return in_layout(call, (Shape){4, {x.sizes[0], x.sizes[1], size[0], size[1]}});
}

Shape check_adaptive_pool(const kp_call *call) { return resized(call, integers(call, "output_size")); }

Shape check_resize(const kp_call *call) {
    if (!says(call, "mode", "area")) require_held(call, "constant");
    return resized(call, integers(call, "size"));
}

/* Products. */

Shape check_matmul(const kp_call *call) {
    Shape a = shape_of(call->inputs), b = shape_of(call->inputs + 1);
    require(a.rank > 1 && b.rank > 1 && a.sizes[a.rank - 1] == b.sizes[b.rank - 2], "the matrices do not fit");
    a.sizes[a.rank - 1] = b.sizes[b.rank - 2] = 1;
    return joined(a, b);
}

Shape check_gemm(const kp_call *call) {
    const kp_tensor *a = call->inputs, *b = a + 1;
    bool turn_a = integer(call, "transpose_a"), turn_b = integer(call, "transpose_b");
    require(a->rank == 2 && b->rank == 2 && a->shape[!turn_a] == b->shape[turn_b], "the matrices do not fit");
    Shape shape = {2, {a->shape[turn_a], b->shape[!turn_b]}};
    require_broadcast(kp_input(call, "c"), shape);
    return shape;
}

static void require_bias_and_activation(const kp_call *call, int64_t channels) {
    bool clips = says(call, "activation", "clip");
    require_vector(kp_input(call, "bias"), channels);
    require(kp_find(call, "activation_args")->count == 2 * clips + says(call, "activation", "leaky_relu"),
            "the activation takes other arguments");
    require(!call->inputs->scales || clips || says(call, "activation", "relu") || says(call, "activation", "none"),
            "only relu and clip can be fused with a quantized operation");
}

static void require_scales_along(const kp_tensor *w, int64_t axis) {
    require(w->channel_axis < 0 || w->channel_axis == axis, "the weights' scales must lie along the outputs");
}

Shape check_fully_connected(const kp_call *call) {
    const kp_tensor *x = call->inputs, *w = x + 1;
    bool across = says(call, "weights", "KN");
    require(x->rank > 0 && w->rank == 2, "x needs an axis, and w must be a matrix");
    int64_t n = w->shape[across], k = w->shape[!across];
    require_scales_along(w, across);
    require_bias_and_activation(call, n);
    if (integer(call, "flatten")) {
        require(k && count_of(x) % k == 0, "x does not make whole rows");
        return (Shape){2, {count_of(x) / k, n}};
    }
    require(x->shape[x->rank - 1] == k, "the matrices do not fit");
    Shape shape = shape_of(x);
    shape.sizes[x->rank - 1] = n;
    return shape;
}

static Shape convolved(const kp_call *call, Shape x, Shape w, int64_t groups) {
    require(groups > 0 && w.sizes[0] % groups == 0 && x.sizes[1] == w.sizes[1] * groups, "the channels do not fit");
    require_bias_and_activation(call, x.sizes[1] = w.sizes[0]);
    const int64_t *dilation = integers(call, "dilation");
    for (int side = 0; side < 2; side++)
        x.sizes[2 + side] = places(call, side, x.sizes[2 + side], w.sizes[2 + side], dilation[side], false);
    return in_layout(call, x);
}

Shape check_conv2d(const kp_call *call) {
    return convolved(call, as_nchw(call, call->inputs), as_nchw(call, call->inputs + 1), integer(call, "groups"));
}

Shape check_depthwise(const kp_call *call) {
    Shape x = as_nchw(call, call->inputs), w = as_nchw(call, call->inputs + 1);
    bool last = says(call, "layout", "NHWC");
    require_scales_along(call->inputs + 1, last ? 3 : 0);
    return convolved(call, x, (Shape){4, {w.sizes[last], w.sizes[!last], w.sizes[2], w.sizes[3]}}, x.sizes[1]);
}

Shape check_attention(const kp_call *call) {
    for (int i = 0; i < 3; i++) require(call->inputs[i].rank == 4, "q, k and v have rank 4");
    const int64_t *q = call->inputs[0].shape, *k = call->inputs[1].shape, *v = call->inputs[2].shape;
    require(same(shape_from(3, k), shape_from(3, v)) && q[0] == k[0] && q[3] == k[3], "q, k and v do not fit");
    require(k[1] && k[2] && k[3] && q[1] % k[1] == 0, "there must be keys, and their heads must divide those of q");
    require_broadcast(kp_input(call, "bias"), (Shape){4, {q[0], q[1], q[2], k[2]}});
    require_broadcast(kp_input(call, "mask"), (Shape){4, {q[0], q[1], q[2], k[2]}});
    return (Shape){4, {q[0], q[1], q[2], v[3]}};
}

Shape check_rotary_embedding(const kp_call *call) {
    const kp_tensor *x = call->inputs, *cosines = x + 1, *positions = kp_input(call, "positions");
    require(x->rank == 4 && cosines->rank > 1 && has_shape(x + 2, shape_of(cosines)), "x, cos and sin do not fit");
    require(2 * cosines->shape[cosines->rank - 1] <= x->shape[3], "there are more pairs than features");
    Shape rows = shape_from(cosines->rank - 1, cosines->shape), tokens = {2, {x->shape[0], x->shape[2]}};
    require(positions ? rows.rank == 1 && has_shape(positions, tokens)
                      : same(rows, tokens) || same(rows, (Shape){1, {x->shape[2]}}),
            "each token needs a row of cos and sin");
    require_indices(positions, 0, rows.sizes[0]);
    return shape_of(x);
}
