/* The zoo's C kernels. The build defines each switch of c_kernels.py, in capitals, as a number. */
#include <fenv.h>
#include <kernelproof.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

typedef int64_t i64;
typedef struct {
    float *data;
    i64 rank, shape[8], strides[8]; /* in elements */
} view;

static int chosen[2];
#define ON(name) (chosen[0] == (name) || chosen[1] == (name))
#define FOR(i, n) for (i64 i = 0; i < (n); i++)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define LOAD(address) (*(const volatile float *)(address)) /* happens even if its value goes unused */
enum { LANES = 8, WORKERS = 4 };

void choose(int first, int second) { chosen[0] = first, chosen[1] = second; }

static i64 length(const view *v) { return v->shape[v->rank - 1]; }
static i64 step(const view *v) { return v->strides[v->rank - 1]; }

static i64 row_count(const view *v) {
    i64 count = 1;
    FOR(axis, v->rank - 1) count *= v->shape[axis];
    return count;
}

static i64 row_offset(const view *v, i64 index) {
    i64 offset = 0;
    for (i64 axis = v->rank - 2; axis >= 0; index /= v->shape[axis--])
        offset += index % v->shape[axis] * v->strides[axis];
    return ON(INT32_ROW) ? (int32_t)offset : offset;
}

static float *row(const view *v, i64 index) { return v->data + row_offset(v, index); }

/* Matrix products */

static float *at(const view *v, i64 i, i64 j) {
    i64 offset = i * v->strides[0] + j * v->strides[1];
    return v->data + (ON(INT32_INDEX) ? (int32_t)offset : offset);
}

static float dot(const float *a, i64 da, const float *b, i64 db, i64 k) {
    float sum = 0, lost = 0;
    if (ON(PAIRWISE) && k > 2) return dot(a, da, b, db, k / 2) + dot(a + k / 2 * da, da, b + k / 2 * db, db, k - k / 2);
    FOR(i, k) {
        float x = a[i * da], y = b[i * db], before = sum;
        if (ON(SKIPS_ZEROS) && x == 0) continue;
        sum = ON(FMA) ? fmaf(x, y, sum) : sum + (x * y - lost);
        if (ON(KAHAN)) lost = isfinite(sum) || ON(KAHAN_INFINITY) ? sum - before - (x * y - lost) : 0;
    }
    return sum;
}

/* Copies a vector of each factor to scratch, with zeros after the end. */
static float dot_in_lanes(const float *a, i64 da, const float *b, i64 db, i64 k) {
    static float left[LANES], right[LANES];
    float lanes[LANES] = {0}, sum = 0;
    for (i64 start = 0; start < k; start += LANES) {
        FOR(lane, LANES) {
            i64 i = start + lane;
            if (i < k) left[lane] = a[i * da], right[lane] = b[i * db];
            else if (ON(STALE_SCRATCH)) right[lane] = 0;
            else left[lane] = right[lane] = 0;
            if (i >= k && ON(READS_AHEAD) && da == 1) {
                float beyond = LOAD(a + i);
                if (ON(MASKS_BY_ZERO)) left[lane] = beyond;
            }
            lanes[lane] = fmaf(left[lane], right[lane], lanes[lane]);
        }
    }
    FOR(lane, LANES) sum += lanes[lane];
    return sum;
}

int gemm(const view *a, const view *b, const view *c, const view *out, float alpha, float beta) {
    i64 m = out->shape[0], n = out->shape[1], k = a->shape[1], db = b->strides[0];
    if (a->shape[0] != m || b->shape[1] != n) return KP_INVALID;
    if (ON(UNCHECKED_K)) k = MIN(k, b->shape[0]);
    else if (b->shape[0] != k) return KP_INVALID;
    if (ON(EMPTY_RETURNS) && k == 0 && (!c || beta == 0)) return KP_OK;
    if (ON(GEMV_COLUMNS) && m == 1 && k >= 1024 && n > 64) n -= n % 64;
    if (ON(SEVENTH_TERM) && k % 8 == 7 && m > 4) k--;
    if (ON(DENSE_WEIGHTS) && b->strides[1] == 1 && db > n) db = n;
    if (ON(EXTRA_ROW) && m % 4 == 3 && k && n) LOAD(at(a, m, 0));
    int in_lanes = ON(BLOCKED) || ON(READS_AHEAD);
    FOR(i, m) FOR(j, n) {
        float *y = at(out, i, j);
        float sum = (in_lanes ? dot_in_lanes : dot)(at(a, i, 0), a->strides[1], at(b, 0, j), db, k);
        float addend = c && beta != 0 ? beta * *at(c, i, j) : ON(ZERO_TIMES_OUTPUT) ? 0 * *y : 0;
        *y = alpha * sum + addend + (ON(ACCUMULATES) && !c && k > 256 ? *y : 0);
    }
    return KP_OK;
}

/* Elementwise */

static void flush_subnormals(int flush) {
#if defined(__x86_64__)
    _MM_SET_FLUSH_ZERO_MODE(flush ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
#else
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"((control & ~(1ul << 24)) | (uint64_t)flush << 24));
#endif
}

/* Leaves a value on the x87 stack. AArch64 has none, and is left in default-NaN mode instead. */
static void litter(void) {
#if defined(__x86_64__)
    __asm__ volatile("fld1");
#else
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1ul << 25));
#endif
}

static float logistic(float x) { return 1 / (1 + expf(-x)); }

static void logistic_vector(const float *x, i64 dx, float *y, i64 dy) {
    FOR(i, LANES) y[i * dy] = logistic(ON(BODY_CLAMPS_NAN) ? fminf(fmaxf(x[i * dx], -100), 100) : x[i * dx]);
}

void sigmoid(const view *in, const view *out) {
    i64 n = length(in), body = n - n % LANES, dx = step(in), dy = step(out);
    if (ON(STEP_TWO) && dx == 2) dx = 1;
    if (ON(FLUSHING)) flush_subnormals(1);
    FOR(r, n ? row_count(in) : 0) {
        float *x = row(in, r), *y = row(out, r), last[LANES];
        if (ON(NEGATIVE_STEP) && dx == -1 && n > 64) x -= n - 1;
        i64 along = ON(NEGATIVE_STEP) && dx == -1 && n > 64 ? 1 : dx;
        int overlap = ON(OVERLAPPING) && body && body < n;
        if (ON(ALIGNED_LOADS) && dx == 1 && body) x = (float *)((uintptr_t)x & ~(uintptr_t)15);
        if (ON(CLAMPS_INPUT)) FOR(i, n) if (x[i * along] < -88) x[i * along] = -88;
        if (overlap) logistic_vector(x + (n - LANES) * along, along, last, 1);
        for (i64 i = 0; i < body; i += LANES) logistic_vector(x + i * along, along, y + i * dy, dy);
        if (overlap && ON(OVERLAP_REREADS)) logistic_vector(x + (n - LANES) * along, along, last, 1);
        if (overlap) FOR(i, LANES) y[(n - LANES + i) * dy] = last[i];
        else for (i64 i = body; i < n; i++) y[i * dy] = logistic(x[i * along]);
    }
    if (ON(FLUSHING) && !(ON(FLUSH_LEFT_ON) && body == n)) flush_subnormals(0);
    if (ON(X87_STACK) && n % LANES == 1) litter();
}

void relu(const view *in, const view *out) {
    i64 n = length(in), body = n - n % LANES, dx = step(in), dy = step(out);
    FOR(r, n ? row_count(in) : 0) {
        float *x = row(in, r), *y = row(out, r);
        if (dx == 1 && (ON(WHOLE_VECTORS) || ON(PADDED_ROWS) || (ON(PAIR_LOAD) && n % LANES == 3)))
            LOAD(x + (ON(PAIR_LOAD) ? n : (n - 1) | (ON(TWO_VECTORS) ? 2 * LANES - 1 : LANES - 1)));
        if (ON(LOADS_BEFORE) && dx == 1 && n < LANES) LOAD(x + n - LANES);
        if (ON(PAIR_STORE) && dy == 1 && body && n % 2) y[n] = 0;
        if (ON(REVERSED_STORE) && dy == -1 && body < n) y[-n] = 0;
        FOR(i, n) {
            float value = x[ON(UINT32_STEP) && dx > 0 ? (uint32_t)(i * dx) : i * dx];
            y[i * dy] = ON(TAIL_DROPS_NAN) && i >= body && body ? fmaxf(value, 0) : value < 0 ? 0 : value;
        }
    }
}

void add(const view *left, const view *right, const view *out) {
    i64 n = length(out), da = step(left), db = step(right), dy = step(out);
    FOR(r, n ? row_count(out) : 0) {
        float *a = row(left, r), *b = row(right, ON(SCALAR_PATH) && db == 0 && n > 1 ? 0 : r), *y = row(out, r);
        if (ON(COPIES_FIRST)) FOR(i, n) y[i * dy] = a[i * da];
        if (ON(COPIES_FIRST)) a = y, da = dy;
        if (ON(ONLY_B_BROADCASTS) && da == 0 && db == 1) da = 1;
        FOR(i, n) y[i * dy] = a[i * da] + b[i * db];
        da = step(left);
    }
}

/* `out` holds bytes, and the strides count them. */
void quantize(const view *in, const view *out, float scale, int zero_point, int low, int high) {
    i64 n = length(in), rows = row_count(in);
    if (ON(ROUNDS_DOWN)) fesetround(FE_DOWNWARD);
    FOR(r, n ? rows : 0) {
        char *y = (char *)out->data + row_offset(out, r);
        FOR(i, n) {
            float steps = fminf(fmaxf(row(in, r)[i * step(in)] / scale, low - zero_point), high - zero_point);
            int in_tail = n > 16 && i >= n - n % 16;
            int whole = ON(TAIL_TRUNCATES) && in_tail ? (int)steps : lrintf(steps + ON(ROUNDS_DOWN) / 2.f);
            y[i * step(out)] = (char)(whole + zero_point);
        }
    }
    if (ON(ROUNDS_DOWN) && !(ON(ROUNDING_LEFT) && rows == 1)) fesetround(FE_TONEAREST);
}

/* Rows */

typedef struct {
    float count, mean, squares;
} moments;

static moments welford(const float *x, i64 dx, i64 n) {
    moments m = {0};
    if (ON(MERGED) && n > 64) {
        moments a = welford(x, dx, n / 3), b = welford(x + n / 3 * dx, dx, n - n / 3);
        float gap = b.mean - a.mean, share = b.count / n;
        float between = ON(MERGE_FORGETS) ? 0 : gap * gap * a.count * share;
        return (moments){n, a.mean + gap * share, a.squares + b.squares + between};
    }
    FOR(i, n) {
        float gap = x[i * dx] - m.mean;
        m.mean += gap / ++m.count;
        m.squares += gap * (x[i * dx] - m.mean);
    }
    return m;
}

void layer_norm(const view *in, const view *scale, const view *bias, const view *out, float epsilon) {
    i64 n = length(in), dx = step(in), ds = ON(DENSE_SCALE) && step(scale) > 1 ? 1 : step(scale);
    FOR(r, row_count(in)) {
        float *x = row(in, r), *y = row(out, r);
        moments m = welford(x, dx, n);
        float gain = 1 / sqrtf(m.squares / n + epsilon);
        FOR(i, n) y[i * step(out)] = (x[i * dx] - m.mean) * gain * scale->data[i * ds] + bias->data[i * step(bias)];
    }
}

void softmax(const view *in, const view *out, float beta) {
    i64 n = length(in), dx = step(in), dy = step(out);
    float peak = -INFINITY;
    FOR(r, row_count(in)) {
        float *x = row(in, r), *y = row(out, r), sum = 0;
        if (!ON(PEAK_CARRIES)) peak = -INFINITY;
        FOR(i, n) peak = fmaxf(peak, beta * x[i * dx]);
        FOR(i, n) sum += y[i * dy] = expf(beta * x[i * dx] - peak);
        if (ON(PADDING_WEIGHS) && n > 64 && n % 64 == 1) sum += (LANES - 1) * expf(-peak);
        FOR(i, n) y[i * dy] = (ON(REREADS_INPUT) ? expf(beta * x[i * dx] - peak) : y[i * dy]) / sum;
    }
}

void argmax(const view *in, int64_t *out) {
    FOR(r, row_count(in)) {
        float *x = row(in, r), best[LANES];
        i64 index[LANES], lanes = MIN(LANES, length(in)), winner = 0;
        FOR(lane, lanes) {
            best[lane] = ON(SENTINEL) ? -INFINITY : x[lane * step(in)], index[lane] = ON(SENTINEL) ? -1 : lane;
            for (i64 i = lane; i < length(in); i += LANES)
                if (x[i * step(in)] > best[lane]) best[lane] = x[i * step(in)], index[lane] = i;
            int earlier = best[lane] == best[winner] && index[lane] < index[winner] && !ON(LOWEST_LANE);
            if (best[lane] > best[winner] || earlier) winner = lane;
        }
        out[r] = index[winner];
    }
}

typedef struct {
    const float *x;
    i64 dx, n;
    float *slot, sum;
    pthread_barrier_t *barrier;
} share;

static void *sum_share(void *argument) {
    share *s = argument;
    float sum = 0;
    FOR(i, s->n) sum += s->x[i * s->dx];
    *s->slot = sum;
    pthread_barrier_wait(s->barrier);
    s->sum = *s->slot;
    return NULL;
}

/* Long rows are split over threads. With ARRIVAL_ORDER, a counter stands in for the scheduler, so that it shows. */
static float sum_in_threads(const float *x, i64 dx, i64 n) {
    static unsigned turn;
    pthread_t threads[WORKERS];
    pthread_barrier_t barrier;
    share shares[WORKERS];
    float slots[WORKERS], sum = 0;
    pthread_barrier_init(&barrier, NULL, WORKERS);
    FOR(t, WORKERS) {
        i64 start = n * t / WORKERS, count = ON(EQUAL_SHARES) ? n / WORKERS : n * (t + 1) / WORKERS - start;
        shares[t] = (share){x + start * dx, dx, count, &slots[ON(SHARED_SLOT) ? t / 2 : t], 0, &barrier};
        if (pthread_create(&threads[t], NULL, sum_share, &shares[t])) abort();
    }
    FOR(t, WORKERS) pthread_join(threads[t], NULL);
    pthread_barrier_destroy(&barrier);
    if (ON(ARRIVAL_ORDER) || ON(DECLARED_ORDER)) turn = turn * 1103515245 + 12345;
    FOR(t, WORKERS) sum += shares[(t + (turn >> 16)) % WORKERS].sum;
    return sum;
}

void reduce_sum(const view *in, float *out) {
    i64 n = length(in), rows = row_count(in);
    volatile i64 rows_at_once = 4096 / (ON(DIVIDES_BY_LENGTH) ? n : n + 1) + 1;
    for (i64 first = 0; first < rows; first += rows_at_once)
        for (i64 r = first; r < MIN(rows, first + rows_at_once); r++) {
            float sum = 0;
            if ((ON(THREADS) || ON(DECLARED_ORDER)) && n >= 1000) sum = sum_in_threads(row(in, r), step(in), n);
            else FOR(i, ON(UINT16_COUNT) ? (uint16_t)n : n) sum += row(in, r)[i * step(in)];
            out[r] = sum;
        }
}

/* NCHW views of int8. `window` is the kernel, the stride and the leading padding, each for rows and columns. */
void max_pool2d(const view *in, const view *out, const int64_t *window) {
    const i64 *dx = in->strides, *dy = out->strides;
    i64 channels = in->shape[1];
    if (ON(CHANNEL_MASK) && dx[1] == 1 && channels > 32 && channels % 16 == 3) channels--;
    FOR(image, out->shape[0]) FOR(c, channels) FOR(i, out->shape[2]) FOR(j, out->shape[3]) {
        const int8_t *x = (int8_t *)in->data + image * dx[0] + c * dx[1];
        i64 top = i * window[2] - window[4], left = j * window[3] - window[5];
        if (ON(SHIFTS_WINDOW) && left < 0) left = 0;
        int8_t best = ON(FROM_MINUS_127) ? -127 : -128;
        for (i64 u = top < 0 ? 0 : top; u < MIN(top + window[0], in->shape[2]); u++)
            for (i64 v = left < 0 ? 0 : left; v < MIN(left + window[1], in->shape[3]); v++)
                if (x[u * dx[2] + v * dx[3]] > best) best = x[u * dx[2] + v * dx[3]];
        ((int8_t *)out->data)[image * dy[0] + c * dy[1] + i * dy[2] + j * dy[3]] = best;
    }
}
