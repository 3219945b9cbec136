/* Reductions that floats and integers share. */

static T sum_of(const T *row, int64_t length) {
    Total lanes[LANES] = {0}, total = 0;
    EACH(i, length, lanes[i - start] += row[i]);
    for (int lane = 0; lane < LANES; lane++) total += lanes[lane];
    return total;
}

static T max_of(const T *row, int64_t length, Type type) {
    T lanes[LANES], best = row[0];
    for (int lane = 0; lane < LANES; lane++) lanes[lane] = best;
    EACH(i, length, lanes[i - start] = larger(lanes[i - start], row[i], type));
    for (int lane = 0; lane < LANES; lane++) best = larger(best, lanes[lane], type);
    return best;
}

typedef enum { SUM, MEAN, MAX } Fold;

static inline void reduce(const kp_call *call, Fold fold) {
    const kp_attribute *axes = kp_find(call, "axes");
    const kp_tensor *x = call->inputs;
    bool reduced[KP_MAX_RANK] = {false};
    int64_t order[KP_MAX_RANK], kept = 0;
    for (int64_t i = 0; i < axes->count; i++) reduced[axis_in(x, axes->ints[i])] = true;
    for (int64_t axis = 0; axis < x->rank; axis++)
        if (!reduced[axis]) order[kept++] = axis;
    memcpy(order + kept, axes->ints, axes->count * sizeof *order);

    kp_tensor rows = permuted(x, order);
    const T *in = input_as(&rows, WORK);
    T *out = output_as(call->outputs, WORK);
    Type type = type_of(x);
    int64_t count = count_of(call->outputs), length = extent(&rows, kept, rows.rank);
    for (int64_t i = 0; i < count; i++, in += length)
        out[i] = fold == MAX ? max_of(in, length, type) : sum_of(in, length) / (fold == MEAN ? length : 1);
    commit(call->outputs, WORK, out);
}

void NAME(reduce_sum)(const kp_call *call) { reduce(call, SUM); }
void NAME(reduce_max)(const kp_call *call) { reduce(call, MAX); }

/* The places of the `k` best of a row, best first; earlier places win ties. */
static void rank_row(const T *row, int64_t length, int64_t k, bool largest, Type type, int64_t *places) {
    for (int64_t i = 0; i < length; i++) {
        int64_t slot = least(i, k);
        for (; slot > 0; slot--) {
            T rival = row[places[slot - 1]];
            if (!(largest ? above(row[i], rival, type) : above(rival, row[i], type))) break;
            if (slot < k) places[slot] = places[slot - 1];
        }
        if (slot < k) places[slot] = i;
    }
}

void NAME(argmax)(const kp_call *call) {
    kp_tensor x = axis_last(call->inputs, integer(call, "axis"));
    const T *in = input_as(&x, WORK);
    int64_t *out = output_as(call->outputs, I64), count = count_of(call->outputs), length = x.shape[x.rank - 1];
    Type type = type_of(&x);
    for (int64_t i = 0; i < count; i++) rank_row(in + i * length, length, 1, true, type, out + i);
    commit(call->outputs, I64, out);
}

void NAME(top_k)(const kp_call *call) {
    int64_t axis = integer(call, "axis"), k = integer(call, "k"), largest = integer(call, "largest");
    kp_tensor x = axis_last(call->inputs, axis), y = axis_last(call->outputs, axis);
    kp_tensor indices = axis_last(call->outputs + 1, axis);
    const T *in = input_as(&x, WORK);
    T *out = output_as(&y, WORK);
    int64_t *places = output_as(&indices, I64), rows = extent(&x, 0, x.rank - 1), length = x.shape[x.rank - 1];
    Type type = type_of(&x);
    for (int64_t row = 0; row < rows; row++, in += length) {
        rank_row(in, length, k, largest, type, places + row * k);
        for (int64_t i = row * k; i < (row + 1) * k; i++) out[i] = in[places[i]];
    }
    commit(&y, WORK, out);
    commit(&indices, I64, places);
}
