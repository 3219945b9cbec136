/* Softmax over the middle axis of (outer, n, inner), in double. The first rule in a table that fits takes the call. */
#include <math.h>
#include <stdint.h>

enum { ODD_HEAD = 1, STRAY_LOG = 2, SHORT_AXIS = 4, LAST_TILE = 8, GRID_LIMIT = 16 };
enum { LANES = 32, CHUNK = 4096, GRID = 65535 };

typedef struct {
    float *out;
    const float *x;
    int64_t outer, n, inner;
    double beta;
    int faults;
} call;

static double peak(const float *x, int64_t n, int64_t step, double beta) {
    double top = -INFINITY;
    for (int64_t i = 0; i < n; i++)
        if (beta * x[i * step] > top) top = beta * x[i * step];
    return top;
}

static double total(const float *x, int64_t n, int64_t step, double beta, double top) {
    double sum = 0;
    for (int64_t i = 0; i < n; i++) sum += exp(beta * x[i * step] - top);
    return sum;
}

static void store(float *out, const float *x, int64_t n, int64_t step, double beta, double top, double sum) {
    for (int64_t i = 0; i < n; i++) out[i * step] = (float)(exp(beta * x[i * step] - top) / sum);
}

static void line(float *out, const float *x, int64_t n, int64_t step, double beta) {
    double top = peak(x, n, step, beta);
    store(out, x, n, step, beta, top, total(x, n, step, beta, top));
}

static void general(const call *c) {
    for (int64_t o = 0; o < c->outer; o++)
        for (int64_t i = 0; i < c->inner; i++) {
            int64_t at = o * c->n * c->inner + i;
            line(c->out + at, c->x + at, c->n, c->inner, c->beta);
        }
}

/* Peels the elements before each row's first vector of four. */
static void peeled_rows(const call *c) {
    for (int64_t at = 0; at < c->outer * c->n; at += c->n) {
        const float *x = c->x + at;
        int64_t head = (4 - at % 4) % 4;
        double top = peak(x, c->n, 1, c->beta), sum = total(x, c->n, 1, c->beta, top);
        store(c->out + at, x, head, 1, c->beta, top, c->faults & ODD_HEAD ? 1 : sum);
        store(c->out + at + head, x + head, c->n - head, 1, c->beta, top, sum);
    }
}

static void chunked_rows(const call *c) {
    for (int64_t at = 0; at < c->outer * c->n; at += c->n) {
        const float *x = c->x + at;
        double top = peak(x, c->n, 1, c->beta), sum = 0;
        for (int64_t i = 0; i < c->n; i += CHUNK)
            sum += total(x + i, c->n - i < CHUNK ? c->n - i : CHUNK, 1, c->beta, top);
        store(c->out + at, x, c->n, 1, c->beta, top, c->faults & STRAY_LOG ? log(sum) : sum);
    }
}

static void in_registers(const call *c) {
    int contiguous = c->faults & SHORT_AXIS;
    for (int64_t o = 0; o < c->outer; o++)
        for (int64_t i = 0; i < c->inner; i++) {
            int64_t base = o * c->n * c->inner;
            float in[8], result[8];
            for (int64_t k = 0; k < c->n; k++) in[k] = c->x[base + (contiguous ? i * c->n + k : k * c->inner + i)];
            line(result, in, c->n, 1, c->beta);
            for (int64_t k = 0; k < c->n; k++) c->out[base + k * c->inner + i] = result[k];
        }
}

static void column_tiles(const call *c) {
    int64_t last = (c->n - 1) / LANES * LANES;
    for (int64_t o = 0; o < c->outer; o++)
        for (int64_t i = 0; i < c->inner; i += LANES) {
            int64_t at = o * c->n * c->inner + i;
            const float *x = c->x + at;
            double top[LANES], sum[LANES] = {0};
            for (int l = 0; l < LANES; l++) top[l] = peak(x + l, c->n, c->inner, c->beta);
            for (int64_t k = 0; k < c->n; k++) {
                int raw = k >= last && c->faults & LAST_TILE;
                for (int l = 0; l < LANES; l++) sum[l] += exp(c->beta * x[k * c->inner + l] - (raw ? 0 : top[l]));
            }
            for (int l = 0; l < LANES; l++) store(c->out + at + l, x + l, c->n, c->inner, c->beta, top[l], sum[l]);
        }
}

static void row_grids(const call *c) {
    for (int64_t first = 0; first < c->outer; first += GRID) {
        const float *x = c->x + (c->faults & GRID_LIMIT ? 0 : first * c->n);
        for (int64_t r = 0; r < GRID && first + r < c->outer; r++)
            line(c->out + (first + r) * c->n, x + r * c->n, c->n, 1, c->beta);
    }
}

#define ANY INT64_MAX
static const struct {
    int64_t outer_min, n_min, n_max, n_parity, inner_min, inner_max, inner_multiple;
    void (*run)(const call *);
} rules[] = {
    {1, 513, 1023, 1, 1, 1, 1, peeled_rows},
    {1, 100001, ANY, ANY, 1, 1, 1, chunked_rows},
    {GRID + 1, 1, 16, ANY, 1, 1, 1, row_grids},
    {1, 2, 8, ANY, 1024, ANY, 1, in_registers},
    {1, 256, ANY, ANY, 1, ANY, LANES, column_tiles},
    {1, 1, ANY, ANY, 1, ANY, 1, general},
};

void softmax(float *out, const float *x, int64_t outer, int64_t n, int64_t inner, double beta, int faults) {
    call c = {out, x, outer, n, inner, beta, faults};
    for (unsigned r = 0; r < sizeof rules / sizeof *rules; r++) {
        if (outer < rules[r].outer_min || n < rules[r].n_min || n > rules[r].n_max) continue;
        if (rules[r].n_parity != ANY && n % 2 != rules[r].n_parity) continue;
        if (inner < rules[r].inner_min || inner > rules[r].inner_max || inner % rules[r].inner_multiple) continue;
        rules[r].run(&c);
        return;
    }
}
