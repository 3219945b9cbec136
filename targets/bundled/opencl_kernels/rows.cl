/* Reductions and normalizations along the last axis. */

/* One work-item a row: each pass finds the best element that comes after the one before. */
kernel void top_k(long count, TENSOR(x), TENSOR(y), TENSOR(places), long length, long k, int largest, int with_values) {
    ELEMENT(row);
    long last = -1;
    int type = x_layout->type;
    T previous = 0;
    for (long rank = 0; rank < k; rank++) {
        long place = -1;
        T best = 0;
        for (long i = 0; i < length; i++) {
            T v = load(PASS(x), row * length + i);
            bool worse = largest ? above(previous, v, type) : above(v, previous, type);
            bool better = largest ? above(v, best, type) : above(best, v, type);
            if ((rank == 0 || worse || (v == previous && i > last)) && (place < 0 || better)) best = v, place = i;
        }
        if (with_values) store(PASS(y), row * k + rank, best);
        store_whole(PASS(places), row * k + rank, place);
        previous = best, last = place;
    }
}

/* One work-group a row. */

#define ACROSS(i, length) for (long i = get_local_id(0); i < (length); i += GROUP)

T gathered(local T *shared, T own, int summing, int type) {
    int lane = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[lane] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int half_way = GROUP / 2; half_way > 0; half_way /= 2) {
        if (lane < half_way) {
            T a = shared[lane], b = shared[lane + half_way];
            shared[lane] = summing ? (Total)a + (Total)b : larger(a, b, type);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return shared[0];
}

kernel void reduce(TENSOR(x), TENSOR(y), long length, int summing, int averaging) {
    local T shared[GROUP];
    long row = get_group_id(0);
    T own = summing ? 0 : load(PASS(x), row * length);
    ACROSS(i, length) {
        T v = load(PASS(x), row * length + i);
        own = summing ? (Total)own + (Total)v : larger(own, v, x_layout->type);
    }
    own = gathered(shared, own, summing, x_layout->type);
    if (get_local_id(0) == 0) store(PASS(y), row, averaging ? own / length : own);
}

#ifndef INTEGER

kernel void softmax(TENSOR(x), TENSOR(y), long length, T beta, int logarithmic) {
    local T shared[GROUP];
    long start = get_group_id(0) * length;
    T peak = -INFINITY, total = 0;
    ACROSS(i, length) peak = fmax(peak, beta * load(PASS(x), start + i));
    peak = gathered(shared, peak, false, F32);
    ACROSS(i, length) total += exp(beta * load(PASS(x), start + i) - peak);
    total = gathered(shared, total, true, F32);
    ACROSS(i, length) {
        T score = beta * load(PASS(x), start + i) - peak;
        store(PASS(y), start + i, logarithmic ? score - log(total) : exp(score) / total);
    }
}

kernel void row_norm(TENSOR(x), TENSOR(scale), TENSOR(bias), TENSOR(y), long length, T epsilon, int centring) {
    local T shared[GROUP];
    long start = get_group_id(0) * length;
    T mean = 0, squares = 0;
    ACROSS(i, centring ? length : 0) mean += load(PASS(x), start + i);
    mean = gathered(shared, mean, true, F32) / length;
    ACROSS(i, length) {
        T centred = load(PASS(x), start + i) - mean;
        squares = fma(centred, centred, squares);
    }
    T inverse = rsqrt(gathered(shared, squares, true, F32) / length + epsilon);
    ACROSS(i, length) {
        T normal = (load(PASS(x), start + i) - mean) * inverse;
        store(PASS(y), start + i, fma(normal, load(PASS(scale), i), centring ? load(PASS(bias), i) : 0));
    }
}

#endif
