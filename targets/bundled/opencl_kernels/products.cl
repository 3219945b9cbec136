/* Sums of products: one work-group a tile of an M x N result, staging both factors in local memory.
 * LEFT is the factor at (row, p), and RIGHT the one at (p, column). */
#define TILED_SUM(sum, M, N, K, LEFT, RIGHT)                                                       \
    local T left[TILE][TILE], right[TILE][TILE];                                                   \
    int across = get_local_id(0), down = get_local_id(1);                                          \
    long column = get_global_id(0), row = get_global_id(1);                                        \
    T sum = 0;                                                                                     \
    for (long start = 0; start < (K); start += TILE) {                                             \
        long p = start + across;                                                                   \
        left[down][across] = row < (M) && p < (K) ? LEFT : 0;                                      \
        p = start + down;                                                                          \
        right[down][across] = column < (N) && p < (K) ? RIGHT : 0;                                 \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        for (int i = 0; i < TILE; i++) sum += left[down][i] * right[i][across];                    \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
    }

/* A fused activation, and its constants. */
#define FUSED int function, T first_constant, T second_constant
#define ACTIVATED(v) applied(function, v, first_constant, second_constant, F32)

kernel void gemm(TENSOR(a), TENSOR(b), TENSOR(c), TENSOR(y), long m, long n, long k, T alpha, T beta, FUSED) {
    long batch = get_global_id(2);
    TILED_SUM(sum, m, n, k, load(PASS(a), (batch * m + row) * k + p), load(PASS(b), (batch * k + p) * n + column))
    if (row < m && column < n) {
        long i = (batch * m + row) * n + column;
        store(PASS(y), i, ACTIVATED(beta == 0 ? alpha * sum : alpha * sum + beta * load(PASS(c), i)));
    }
}

OUTLINED T pixel_met(TENSOR(x), global const Layout *w_layout, long first_channel, int tap, int2 place, int2 dilation) {
    int h = place.s0 + tap / SIZE(w, 3) % SIZE(w, 2) * dilation.s0, v = place.s1 + tap % SIZE(w, 3) * dilation.s1;
    long channel = first_channel + tap / (SIZE(w, 2) * SIZE(w, 3));
    if (h < 0 || h >= SIZE(x, 2) || v < 0 || v >= SIZE(x, 3)) return 0;
    return load(PASS(x), (channel * SIZE(x, 2) + h) * SIZE(x, 3) + v);
}

kernel void conv2d(TENSOR(x), TENSOR(w), TENSOR(bias), TENSOR(y), int2 stride, int4 padding, int2 dilation, int groups,
                   FUSED) {
    long slab = get_global_id(2), filters = SIZE(w, 0) / groups, first = slab % groups * filters;
    long pixels = SIZE(y, 2) * SIZE(y, 3), taps = SIZE(w, 1) * SIZE(w, 2) * SIZE(w, 3);
    int2 place = (int2)(get_global_id(0) / SIZE(y, 3), get_global_id(0) % SIZE(y, 3)) * stride - padding.s02;
    TILED_SUM(sum, filters, pixels, taps, load(PASS(w), (first + row) * taps + p),
              pixel_met(PASS(x), w_layout, slab * SIZE(w, 1), p, place, dilation))
    if (row < filters && column < pixels)
        store(PASS(y), (slab * filters + row) * pixels + column, ACTIVATED(sum + load(PASS(bias), first + row)));
}

/* Attention's scores, from its scaled products. */
kernel void masked(long count, TENSOR(x), TENSOR(bias), TENSOR(mask), TENSOR(y), long reach, T cap) {
    ELEMENT(i);
    long query = i / SIZE(y, 3) % SIZE(y, 2), key = i % SIZE(y, 3);
    T v = load(PASS(x), i), score = (cap != 0 ? cap * tanh(v / cap) : v) + load(PASS(bias), i);
    store(PASS(y), i, key > query + reach || load(PASS(mask), i) == 0 ? -INFINITY : score);
}

kernel void rotary(long count, TENSOR(x), TENSOR(cosines), TENSOR(sines), TENSOR(positions), TENSOR(y), int pairs,
                   int interleaved) {
    ELEMENT(i);
    long feature = i % SIZE(x, 3), row = i / SIZE(x, 3), length = SIZE(x, 2);
    T v = load(PASS(x), i);
    if (feature < 2 * pairs) {
        long position = load_whole(PASS(positions), row / length / SIZE(x, 1) * length + row % length);
        long angle = position * pairs + (interleaved ? feature / 2 : feature % pairs), gap = interleaved ? 1 : pairs;
        T other = (interleaved ? feature % 2 : feature / pairs) ? load(PASS(x), i - gap) : -load(PASS(x), i + gap);
        v = v * load(PASS(cosines), angle) + other * load(PASS(sines), angle);
    }
    store(PASS(y), i, v);
}
