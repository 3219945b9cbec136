/* The zoo's OpenCL kernels. The build defines each switch of opencl_kernels.py, in capitals, as a number. */
#pragma OPENCL FP_CONTRACT OFF

typedef struct {
    long first, rank, shape[8], strides[8]; /* in elements */
} view;

#define SWITCHES int chosen, int also
#define ON(name) (chosen == (name) || also == (name))
#define TENSOR(type, name) global type *name, global const view *name##_
#define AT(name, index) name[offset(name##_, index)]
#define CELL(name, i, j) name[name##_->first + (i) * name##_->strides[0] + (j) * name##_->strides[1]]
#define LENGTH(name) name##_->shape[name##_->rank - 1]
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

long offset(global const view *v, long index) {
    long place = v->first;
    for (long axis = v->rank - 1; axis >= 0; index /= v->shape[axis--])
        place += index % v->shape[axis] * v->strides[axis];
    return place;
}

float through_half(float x) {
    ushort bits;
    vstore_half(x, 0, (private half *)&bits);
    return vload_half(0, (private half *)&bits);
}

/* No fault here leaves out a barrier: PoCL gives the right answer without either one. */
kernel void gemm(SWITCHES, TENSOR(float, a), TENSOR(float, b), TENSOR(float, c), TENSOR(float, y), float alpha,
                 float beta) {
    local float left[TILE][TILE], right[TILE][TILE];
    long i = get_global_id(1), j = get_global_id(0), m = y_->shape[0], n = y_->shape[1], k = a_->shape[1];
    int u = get_local_id(1), v = get_local_id(0);
    float sum = 0;
    for (long start = 0; start < k; start += TILE) {
        bool stale = ON(STALE_TILE) && start > 0;
        if (start + v < k || !stale) left[u][v] = i < m && start + v < k ? CELL(a, i, start + v) : 0;
        right[u][v] = j < n && start + u < k ? CELL(b, start + u, j) : 0;
        if (ON(UNGUARDED_LOAD) && i < m && start + v == k) left[u][v] = CELL(a, i, k);
        SYNC;
        for (int t = 0; t < TILE; t++)
            sum = ON(FMA) ? fma(left[u][t], right[t][v], sum) : sum + left[u][t] * right[t][v];
        if (ON(HALF_SPILL) && start % 1024 == 1024 - TILE) sum = through_half(sum);
        SYNC;
    }
    if (ON(EXTRA_ROW) && i == m && m > TILE && j < n) CELL(y, i, j) = 0;
    if (i >= m || j >= n) return;
    if (ON(NEGATIVE_BETA) ? beta > 0 : beta != 0) sum = alpha * sum + beta * CELL(c, i, j);
    else sum = alpha * sum + (ON(ACCUMULATES) ? CELL(y, i, j) : 0);
    CELL(y, i, j) = sum;
}

float larger(float a, float b) { return a > b || isnan(a) ? a : b; }

/* One group for each row. */
kernel void reduce(SWITCHES, TENSOR(float, x), TENSOR(float, y), int summing) {
    local float parts[GROUP];
    long row = get_group_id(0), n = LENGTH(x);
    int lane = get_local_id(0), active = min(n, (long)GROUP);
    float part = summing || (ON(IDLE_LANES_ZERO) && lane >= n) ? 0 : ON(FROM_LOWEST) ? -FLT_MAX : -INFINITY;
    for (long i = lane; i < (ON(ONE_PASS_ONLY) ? min(n, 256L * GROUP) : n); i += GROUP)
        part = summing ? part + AT(x, row * n + i) : larger(part, AT(x, row * n + i));
    parts[lane] = part;
    for (int gap = GROUP / 2; gap > 0; gap /= 2) {
        SYNC;
        bool skipped = ON(POWER_OF_TWO_TREE) && 2 * gap > active;
        if (lane < gap && !skipped) {
            float a = parts[lane], b = parts[lane + gap];
            parts[lane] = summing ? a + b : ON(TREE_DROPS_NAN) ? fmax(a, b) : larger(a, b);
        }
    }
    if (lane == 0 && !(ON(EMPTY_UNWRITTEN) && n == 0)) AT(y, row) = parts[0];
}

kernel void argmax(SWITCHES, TENSOR(float, x), TENSOR(long, y)) {
    local float values[GROUP];
    local long indices[GROUP];
    long row = get_group_id(0), n = LENGTH(x);
    int lane = get_local_id(0);
    long best = min((long)lane, n - 1);
    for (long i = lane; i < n; i += GROUP) {
        float value = AT(x, row * n + i), held = AT(x, row * n + best);
        if (value > held || (ON(LATER_IN_LANE) && value == held)) best = i;
    }
    values[lane] = AT(x, row * n + best), indices[lane] = ON(SHORT_INDEX) ? (short)best : best;
    for (int gap = GROUP / 2; gap > 0; gap /= 2) {
        SYNC;
        if (lane < gap) {
            bool earlier = values[lane + gap] == values[lane] && indices[lane + gap] < indices[lane];
            if (values[lane + gap] > values[lane] || (earlier && !ON(TREE_TIES)))
                values[lane] = values[lane + gap], indices[lane] = indices[lane + gap];
        }
    }
    if (lane == 0) AT(y, row) = indices[0];
}

kernel void softmax(SWITCHES, TENSOR(float, x), TENSOR(float, y), float beta) {
    local float peaks[GROUP], sums[GROUP];
    long row = get_group_id(0), n = LENGTH(x);
    int lane = get_local_id(0);
    float peak = -INFINITY, sum = 0;
    for (long i = lane; i < n; i += GROUP) {
        float score = beta * AT(x, row * n + i), higher = fmax(peak, score);
        if (score != -INFINITY || ON(MASKED_LANE)) sum = sum * exp(peak - higher) + exp(score - higher), peak = higher;
    }
    peaks[lane] = peak, sums[lane] = sum;
    SYNC;
    peak = ON(FROM_MINUS_10000) ? -10000 : -INFINITY, sum = 0;
    for (int t = 0; t < GROUP; t++) peak = fmax(peak, peaks[t]);
    for (int t = 0; t < GROUP; t++) sum += sums[t] * exp(peaks[t] - peak);
    for (long i = lane; i < n; i += GROUP) AT(y, row * n + i) = exp(beta * AT(x, row * n + i) - peak) / sum;
}

kernel void hyperbolic_tangent(SWITCHES, TENSOR(float, x), TENSOR(float, y), long count) {
    long i = get_global_id(0);
    if (ON(OFF_BY_ONE) && i == count && count > GROUP) y[offset(y_, count - 1) + 1] = 0;
    if (i >= count) return;
    float value = AT(x, i), grown = expm1(2 * (ON(UNCLAMPED) || !(value > 20) ? value : 20));
    AT(y, i) = ON(EARLY_ONE) && fabs(value) > 5 ? sign(value) : ON(BY_EXP) ? grown / (grown + 2) : tanh(value);
    if (ON(SCRATCH_IN_INPUT) && value < 0) AT(x, i) = -value;
}

kernel void quantize(SWITCHES, TENSOR(float, x), TENSOR(uchar, y), long count, float scale, int zero, int low) {
    long i = get_global_id(0);
    if (i >= count) return;
    float steps = AT(x, i) / scale;
    int whole = ON(DEFAULT_ROUNDING) && low < 0 ? convert_int_sat(steps) : convert_int_sat_rte(steps);
    int shifted = ON(OFFSET_OVERFLOWS) ? as_int(as_uint(whole) + as_uint(zero)) : add_sat(whole, zero);
    AT(y, i) = clamp(shifted, low, low + 255);
}

/* NCHW views. `window` is the stride, the leading padding and the dilation, each for rows and columns. */
kernel void conv2d(SWITCHES, TENSOR(float, x), TENSOR(float, w), TENSOR(float, bias), TENSOR(float, y), long count,
                   global const long *window, int groups) {
    long index = get_global_id(0), rows = y_->shape[2], columns = y_->shape[3], filters = y_->shape[1];
    if (index >= count) return;
    long j = index % columns, i = index / columns % rows, filter = index / columns / rows % filters;
    long image = index / columns / rows / filters, channels = w_->shape[1], height = x_->shape[2], width = x_->shape[3];
    long group = ON(GROUP_MODULO) ? filter % groups : filter / (filters / groups);
    global const long *dx = x_->strides, *dw = w_->strides;
    float sum = AT(bias, filter);
    for (long c = 0; c < channels; c++)
        for (long u = 0; u < w_->shape[2]; u++)
            for (long v = 0; v < w_->shape[3]; v++) {
                long p = i * window[0] - window[2] + u * window[4];
                long q = j * window[1] - window[3] + v * window[ON(ONE_DILATION) ? 4 : 5];
                if (ON(WRAPS_ROW) && q == width && p >= 0) p++, q = 0;
                if (p < 0 || p >= height || q < 0 || q >= width) continue;
                long plane = image * (ON(DENSE_BATCH) && dx[0] > 0 ? x_->shape[1] * height * width : dx[0]);
                sum += x[x_->first + plane + (group * channels + c) * dx[1] + p * dx[2] + q * dx[3]] *
                       w[w_->first + filter * dw[0] + c * dw[1] + u * dw[2] + v * dw[3]];
            }
    AT(y, index) = sum;
}
