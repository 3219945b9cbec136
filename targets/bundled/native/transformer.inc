/* Attention and rotary embedding. */

void NAME(attention)(const kp_call *call) {
    const kp_tensor *q = call->inputs, *v = q + 2, *y = call->outputs;
    kp_tensor k = axis_last(q + 1, 2);
    int64_t queries = q->shape[2], depth = q->shape[3], keys = v->shape[2], width = v->shape[3];
    int64_t shape[] = {q->shape[0], q->shape[1], queries, keys}, group = q->shape[1] / v->shape[1];
    int64_t reach = says(call, "causal", "top_left") ? 0 : says(call, "causal", "none") ? keys : keys - queries;
    const T *left = input_as(q, WORK), *right = input_as(&k, WORK), *values = input_as(v, WORK);
    const T *bias = broadcast_as(kp_input(call, "bias"), 4, shape, WORK);
    const int64_t *mask = broadcast_as(kp_input(call, "mask"), 4, shape, I64);
    T *out = output_as(y, WORK), *scores = scratch(queries * keys, sizeof(T));
    T scale = number_or(call, "scale", 1 / sqrt(depth)), cap = number(call, "softcap");
    for (int64_t head = 0, at = 0; head < extent(q, 0, 2); head++) {
        multiply(queries, keys, depth, left + head * queries * depth, right + head / group * depth * keys, scores);
        for (int64_t i = 0; i < queries; i++) {
            T *row = scores + i * keys;
            for (int64_t j = 0; j < keys; j++, at++) {
                T score = cap ? cap * tanh(scale * row[j] / cap) : scale * row[j];
                row[j] = j > i + reach || (mask && !mask[at]) ? -INFINITY : bias ? score + bias[at] : score;
            }
            softmax(row, keys);
        }
        multiply(queries, width, keys, scores, values + head / group * keys * width, out + head * queries * width);
    }
    commit(y, WORK, out);
}

void NAME(rotary_embedding)(const kp_call *call) {
    const kp_tensor *x = call->inputs, *table = x + 1;
    const T *in = input_as(x, WORK), *cosines = input_as(table, WORK), *sines = input_as(x + 2, WORK);
    const int64_t *positions = input_as(kp_input(call, "positions"), I64);
    int64_t length = x->shape[2], depth = x->shape[3], pairs = table->shape[table->rank - 1];
    int64_t step = integer(call, "interleaved") ? 2 : 1, gap = integer(call, "interleaved") ? 1 : pairs;
    T *out = output_as(call->outputs, WORK), *row = out;
    memcpy(out, in, count_of(x) * sizeof(T));
    for (int64_t index = 0; index < extent(x, 0, 3); index++, row += depth) {
        int64_t token = index / extent(x, 1, 3) * length + index % length;
        int64_t first = pairs * (positions ? positions[token] : table->rank == 3 ? token : index % length);
        for (int64_t i = 0; i < pairs; i++) {
            T a = row[i * step], b = row[i * step + gap], cosine = cosines[first + i], sine = sines[first + i];
            row[i * step] = a * cosine - b * sine;
            row[i * step + gap] = a * sine + b * cosine;
        }
    }
    commit(call->outputs, WORK, out);
}
