/* GEMM with double accumulators. Each path fills `acc`, and one epilogue scales and stores it. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { EDGE_COLUMN = 1, STALE_BUFFER = 2, SPLIT_K = 4, HALF_TILE = 8, GEMV_BLOCK = 16 };
enum { BK = 16, SLICE = 2048, GEMV_ROWS = 8192 };

typedef struct {
    int64_t m, n, k, a_row, a_col;
    const float *a, *b; /* b is packed as k rows of n */
    double *acc;
    int faults;
} product;

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static double a_at(const product *p, int64_t i, int64_t l) { return p->a[i * p->a_row + l * p->a_col]; }

/* Adds terms `from` to `to` of row i of the product to `sums`. */
static void add_row(const product *p, double *sums, int64_t i, int64_t from, int64_t to) {
    for (int64_t l = from; l < to; l++) {
        double a = a_at(p, i, l);
        const float *b = p->b + l * p->n;
        for (int64_t j = 0; j < p->n; j++) sums[j] += a * b[j];
    }
}

static void general(const product *p) {
    for (int64_t i = 0; i < p->m; i++) add_row(p, p->acc + i * p->n, i, 0, p->k);
}

static void three_column_edge(const product *p) {
    int64_t body = p->n - 3, third = p->faults & EDGE_COLUMN ? 1 : 2;
    for (int64_t i = 0; i < p->m; i++) {
        double *sums = p->acc + i * p->n;
        for (int64_t l = 0; l < p->k; l++) {
            double a = a_at(p, i, l);
            const float *b = p->b + l * p->n;
            for (int64_t j = 0; j < body; j++) sums[j] += a * b[j];
            sums[body] += a * b[body];
            sums[body + 1] += a * b[body + 1];
            sums[body + 2] += a * b[body + third];
        }
    }
}

static void multiply_tile(const product *p, double *sums, const double *tile, int64_t from) {
    for (int64_t l = from; l < least(from + BK, p->k); l++)
        for (int64_t j = 0; j < p->n; j++) sums[j] += tile[l - from] * p->b[l * p->n + j];
}

static void double_buffered(const product *p) {
    int64_t tiles = (p->k + BK - 1) / BK;
    for (int64_t i = 0; i < p->m; i++) {
        double buffer[2][BK] = {{0}}, *sums = p->acc + i * p->n;
        for (int64_t t = 0; t < tiles; t++) {
            for (int64_t l = t * BK; l < least(t * BK + BK, p->k); l++) buffer[t & 1][l % BK] = a_at(p, i, l);
            if (t) multiply_tile(p, sums, buffer[(t - 1) & 1], (t - 1) * BK);
        }
        multiply_tile(p, sums, buffer[p->faults & STALE_BUFFER ? 1 : (tiles - 1) & 1], (tiles - 1) * BK);
    }
}

static void split_k(const product *p) {
    for (int64_t from = 0; from < p->k; from += SLICE) {
        int64_t to = least(from + SLICE, p->k);
        if (to - from < SLICE && p->faults & SPLIT_K) memset(p->acc, 0, p->m * p->n * sizeof(double));
        for (int64_t i = 0; i < p->m; i++) add_row(p, p->acc + i * p->n, i, from, to);
    }
}

static void tall_with_half_tile(const product *p) {
    int64_t body = p->m - 8, source = p->faults & HALF_TILE ? body - 8 : body;
    for (int64_t tile = 0; tile < body; tile += 16)
        for (int64_t l = 0; l < p->k; l += 64)
            for (int64_t i = tile; i < tile + 16; i++) add_row(p, p->acc + i * p->n, i, l, least(l + 64, p->k));
    for (int64_t i = 0; i < 8; i++) add_row(p, p->acc + (body + i) * p->n, source + i, 0, p->k);
}

static void blocked_gemv(const product *p) {
    const float *a = p->a;
    for (int64_t first = 0; first < p->m; first += GEMV_ROWS) {
        int64_t rows = least(GEMV_ROWS, p->m - first);
        for (int64_t i = 0; i < rows; i++)
            for (int64_t l = 0; l < p->k; l++) p->acc[first + i] += (double)a[i * p->k + l] * p->b[l];
        a += p->faults & GEMV_BLOCK ? rows : rows * p->k;
    }
}

int gemm(float *out, const float *a, const float *b, const float *c, int64_t m, int64_t n, int64_t k, double alpha,
         double beta, int transpose_a, int transpose_b, int faults) {
    if (!m || !n) return 0;
    double *acc = calloc(m * n, sizeof(double));
    float *packed = transpose_b ? malloc((k * n + 1) * sizeof(float)) : NULL;
    if (!acc || (transpose_b && !packed)) {
        free(acc), free(packed);
        return 1;
    }
    if (transpose_b)
        for (int64_t j = 0; j < n; j++)
            for (int64_t l = 0; l < k; l++) packed[l * n + j] = b[j * k + l];
    product p = {m, n, k, transpose_a ? 1 : k, transpose_a ? m : 1, a, transpose_b ? packed : b, acc, faults};

    if (n == 1 && !transpose_a && m > GEMV_ROWS) blocked_gemv(&p);
    else if (transpose_b && k > 2 * SLICE && least(m, n) >= 4) split_k(&p);
    else if ((m | n) % 32 == 0 && k >= 256) double_buffered(&p);
    else if (m >= 512 && m % 16 == 8 && n >= 64) tall_with_half_tile(&p);
    else if (transpose_a != transpose_b && n % 4 == 3 && least(m, n) >= 24) three_column_edge(&p);
    else general(&p);

    for (int64_t i = 0; i < m * n; i++) out[i] = (float)(beta == 0 ? alpha * acc[i] : alpha * acc[i] + beta * c[i]);
    free(acc), free(packed);
    return 0;
}
