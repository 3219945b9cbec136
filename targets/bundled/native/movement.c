/* Kernels that only move bits. */
#include "native.h"

static bool same_quantization(const kp_tensor *a, const kp_tensor *b) {
    if (!a->scales || !b->scales) return a->scales == b->scales;
    return *a->scales == *b->scales && *a->zero_points == *b->zero_points && type_of(a) == type_of(b);
}

static void move(const kp_tensor *to, const kp_tensor *from) {
    if (same_quantization(to, from)) copy(to, from);
    else commit(to, F32, input_as(from, F32));
}

/* The elements of `x` in row-major order, stored as those of `y` are. */
static const char *packed(const kp_tensor *x, const kp_tensor *y) {
    if (same_quantization(x, y) && is_dense(x, type_of(y))) return x->data;
    kp_tensor dense = blank(y, x->rank, x->shape);
    move(&dense, x);
    return dense.data;
}

static kp_tensor scalar(const kp_tensor *like, const double *real, const int64_t *bits) {
    kp_tensor one = blank(like, 0, NULL);
    if (is_float(like) || like->scales) commit(&one, F64, real);
    else commit(&one, I64, bits);
    return one;
}

void fill_bits(const kp_call *call) {
    const kp_tensor *y = call->outputs;
    kp_tensor value = scalar(y, kp_find(call, "value")->floats, integers(call, "value"));
    kp_tensor everywhere = broadcast(&value, y->rank, y->shape);
    copy(y, &everywhere);
}

void shape_bits(const kp_call *call) {
    const kp_tensor *x = call->inputs;
    commit(call->outputs, I64, x->shape + clamped(axis_in(x, integer(call, "start")), 0, x->rank));
}

void broadcast_to_bits(const kp_call *call) {
    kp_tensor x = broadcast(call->inputs, call->outputs->rank, call->outputs->shape);
    move(call->outputs, &x);
}

void reshape_bits(const kp_call *call) {
    const kp_tensor *y = call->outputs;
    kp_tensor x = blank(y, y->rank, y->shape);
    x.data = (void *)packed(call->inputs, y);
    copy(y, &x);
}

void flatten_bits(const kp_call *call) { reshape_bits(call); }
void copy_bits(const kp_call *call) { move(call->outputs, call->inputs); }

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

void slice_bits(const kp_call *call) {
    kp_tensor x = *call->inputs;
    int64_t strides[KP_MAX_RANK];
    memcpy(strides, x.strides, x.rank * sizeof *strides);
    for (int64_t i = 0; i < kp_find(call, "starts")->count; i++) {
        int64_t axis = axis_in(&x, item_or(call, "axes", i, i)), size = x.shape[axis];
        int64_t start = integers(call, "starts")[i];
        x.data = (char *)x.data + clamped(start < 0 ? start + size : start, 0, size - 1) * strides[axis];
        strides[axis] *= clamped(item_or(call, "steps", i, 1), -size, size);
    }
    x.shape = call->outputs->shape;
    x.strides = strides;
    move(call->outputs, &x);
}

void select_bits(const kp_call *call) {
    const kp_tensor *y = call->outputs;
    kp_tensor a = broadcast(call->inputs, y->rank, y->shape), b = broadcast(call->inputs + 1, y->rank, y->shape);
    kp_tensor out = blank(y, y->rank, y->shape);
    const char *sources[] = {packed(&b, y), packed(&a, y)};
    const int64_t *condition = broadcast_as(call->inputs + 2, y->rank, y->shape, I64), size = size_of(type_of(y));
    for (int64_t i = 0, count = count_of(y); i < count; i++)
        memcpy((char *)out.data + i * size, sources[condition[i]] + i * size, size);
    copy(y, &out);
}

/* Run `i` of the output is run `places[i]` of the input or, if that is negative, copies of `filler`. */
static void pick(const kp_call *call, const int64_t *places, int64_t run, kp_tensor filler) {
    const kp_tensor *y = call->outputs;
    const char *in = packed(call->inputs, y);
    kp_tensor out = blank(y, y->rank, y->shape);
    int64_t size = size_of(type_of(y)), bytes = run * size;
    for (char *at = out.data, *end = at + count_of(y) * size; at < end; at += bytes, places++)
        if (*places >= 0) memcpy(at, in + *places * bytes, bytes);
        else
            for (int64_t i = 0; i < run; i++) memcpy(at + i * size, filler.data, size);
    copy(y, &out);
}

void gather_bits(const kp_call *call) {
    const kp_tensor *x = call->inputs, *indices = x + 1;
    int64_t axis = axis_in(x, integer(call, "axis")), shared = integer(call, "batch_dims"), length = x->shape[axis];
    int64_t slabs = extent(x, 0, axis), each_batch = extent(x, shared, axis);
    int64_t count = extent(indices, shared, indices->rank), *places = scratch(slabs * count, sizeof *places);
    const int64_t *wanted = input_as(indices, I64);
    bool from_end = says(call, "index_range", "signed");
    for (int64_t slab = 0; slab < slabs; slab++)
        for (int64_t i = 0; i < count; i++) {
            int64_t index = wanted[slab / each_batch * count + i];
            if (from_end && index < 0) index += length;
            places[slab * count + i] = index >= 0 && index < length ? slab * length + index : -1;
        }
    pick(call, places, extent(x, axis + 1, x->rank), scalar(call->outputs, &(double){0}, &(int64_t){0}));
}

/* Where a place outside an axis of `size` reads; negative for the constant. */
static int64_t folded(const kp_call *call, int64_t place, int64_t size) {
    if (says(call, "mode", "constant")) return -1;
    if (says(call, "mode", "edge") || size == 1) return clamped(place, 0, size - 1);
    bool symmetric = says(call, "mode", "symmetric");
    int64_t period = says(call, "mode", "wrap") ? size : symmetric ? 2 * size : 2 * size - 2;
    place = (place % period + period) % period;
    return place < size ? place : period - place - symmetric;
}

void pad_bits(const kp_call *call) {
    const kp_tensor *x = call->inputs, *y = call->outputs;
    const kp_attribute *padding = kp_find(call, "padding");
    int64_t sides[KP_MAX_RANK][2] = {{0}}, count = count_of(y), *places = scratch(count, sizeof *places);
    for (int64_t i = 0; i < padding->count; i++)
        sides[axis_in(x, item_or(call, "axes", i / 2, i / 2))][i % 2] = padding->ints[i];
    for (int64_t axis = 0; axis < x->rank; axis++) {
        int64_t cut = -least(sides[axis][0], 0), kept = x->shape[axis] - cut + least(sides[axis][1], 0);
        int64_t length = y->shape[axis], inner = extent(y, axis + 1, y->rank);
        int64_t *sources = scratch(length, sizeof *sources);
        for (int64_t i = 0, place = -sides[axis][0] - cut; i < length; i++, place++)
            sources[i] = place >= 0 && place < kept ? place : folded(call, place, kept);
        for (int64_t i = 0; i < count; i++) {
            int64_t source = sources[i / inner % length];
            places[i] = least(places[i], source) < 0 ? -1 : places[i] * x->shape[axis] + cut + source;
        }
    }
    pick(call, places, 1, scalar(y, kp_find(call, "value")->floats, integers(call, "value")));
}
