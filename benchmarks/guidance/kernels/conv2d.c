/* Convolution of one image and group at a time, over HWC pixels and OHWI filters, with double accumulators. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { TAIL_PIXEL = 1, GROUP_OFFSET = 2, WIDE_PADDING = 4, CHANNEL_BLOCK = 8, PACKED_FILTERS = 16 };
typedef enum { GENERAL, POINTWISE, GROUPED_3X3, TILED_3X3S2, PADDED_ROWS, NARROW_STRIDED } algorithm;

typedef struct {
    int64_t batch, h, w, groups, cg, fg, kh, kw, oh, ow, sh, sw, dh, dw, top, left, nhwc;
} geometry;

typedef struct {
    geometry g;
    const float *x, *w; /* the group's first channel and first filter */
    double *acc;        /* oh * ow pixels of fg sums */
    int faults;
} job;

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static const float *pixel(const job *j, int64_t y, int64_t x) {
    const geometry *g = &j->g;
    return y < 0 || y >= g->h || x < 0 || x >= g->w ? NULL : j->x + (y * g->w + x) * g->groups * g->cg;
}

/* Adds `count` channels of an input pixel, times the weights at `offset` in each filter, to output pixel `at`. */
static void tap(const job *j, int64_t at, const float *in, int64_t offset, int64_t count) {
    const geometry *g = &j->g;
    for (int64_t f = 0; f < g->fg; f++) {
        const float *w = j->w + f * g->kh * g->kw * g->cg + offset;
        double sum = 0;
        for (int64_t c = 0; c < count; c++) sum += (double)in[c] * w[c];
        j->acc[at * g->fg + f] += sum;
    }
}

/* Adds channels `from` to `to` of the window of output pixel `source` to output pixel `at`. */
static void window(const job *j, int64_t at, int64_t source, int64_t from, int64_t to) {
    const geometry *g = &j->g;
    int64_t y = source / g->ow * g->sh - g->top, x = source % g->ow * g->sw - g->left;
    for (int64_t r = 0; r < g->kh; r++)
        for (int64_t s = 0; s < g->kw; s++) {
            const float *in = pixel(j, y + r * g->dh, x + s * g->dw);
            if (in) tap(j, at, in + from, (r * g->kw + s) * g->cg + from, to - from);
        }
}

static void general(const job *j) {
    for (int64_t at = 0; at < j->g.oh * j->g.ow; at++) window(j, at, at, 0, j->g.cg);
}

static void pointwise(const job *j) {
    const geometry *g = &j->g;
    for (int64_t c = 0; c < g->cg; c += 64)
        for (int64_t at = 0; at < g->oh * g->ow; at++)
            tap(j, at, j->x + at * g->groups * g->cg + c, j->faults & PACKED_FILTERS ? 0 : c, least(64, g->cg - c));
}

static void grouped_3x3(job j, const float *all_filters) {
    const geometry *g = &j.g;
    if (j.faults & GROUP_OFFSET) j.w = all_filters;
    for (int t = 0; t < 9; t++)
        for (int64_t y = 0; y < g->oh; y++)
            for (int64_t x = 0; x < g->ow; x++) {
                const float *in = pixel(&j, y + t / 3 - g->top, x + t % 3 - g->left);
                if (in) tap(&j, y * g->ow + x, in, t * g->cg, g->cg);
            }
}

static void tiled_3x3s2(const job *j) {
    int64_t pixels = j->g.oh * j->g.ow, body = pixels / 8 * 8;
    for (int64_t tile = 0; tile < body; tile += 8)
        for (int64_t at = tile; at < tile + 8; at++) window(j, at, at, 0, j->g.cg);
    for (int64_t at = body; at < pixels; at++) window(j, at, j->faults & TAIL_PIXEL ? at - 8 : at, 0, j->g.cg);
}

/* Each tap sweeps the range of a row in which it is clear of the padding. */
static void padded_rows(const job *j) {
    const geometry *g = &j->g;
    for (int64_t y = 0; y < g->oh; y++)
        for (int64_t r = 0; r < g->kh; r++) {
            const float *row = pixel(j, y * g->sh + r * g->dh - g->top, 0);
            for (int64_t s = 0; row && s < g->kw; s++) {
                int64_t shift = s * g->dw - g->left;
                int64_t skipped = j->faults & WIDE_PADDING ? g->left : -shift;
                int64_t x = skipped > 0 ? (skipped + g->sw - 1) / g->sw : 0;
                for (; x < g->ow && x * g->sw + shift < g->w; x++)
                    tap(j, y * g->ow + x, row + (x * g->sw + shift) * g->groups * g->cg,
                        (r * g->kw + s) * g->cg, g->cg);
            }
        }
}

static void narrow_strided(const job *j) {
    const geometry *g = &j->g;
    for (int64_t c = 0; c < g->cg; c += 16)
        for (int64_t at = 0; at < g->oh * g->ow; at++) {
            int row_end = at % g->ow == g->ow - 1;
            if (row_end && j->faults & CHANNEL_BLOCK) memset(j->acc + at * g->fg, 0, g->fg * sizeof(double));
            window(j, at, at, c, least(c + 16, g->cg));
        }
}

static algorithm choose(const geometry *g) {
    int unit_stride = g->sh == 1 && g->sw == 1;
    int dense_3x3 = g->kh == 3 && g->kw == 3 && g->dh == 1 && g->dw == 1;
    int is_pointwise = g->kh * g->kw == 1 && unit_stride && !g->top && !g->left && g->oh == g->h && g->ow == g->w;
    int64_t pixels = g->oh * g->ow;
    if (is_pointwise && g->cg >= 96 && pixels >= 28 * 28) return POINTWISE;
    if (dense_3x3) {
        if (unit_stride && g->groups > 1 && least(g->cg, g->fg) >= 16) return GROUPED_3X3;
        if (g->sh == 2 && g->sw == 2 && least(g->cg, g->fg) >= 16 && pixels >= 32) return TILED_3X3S2;
    }
    if (g->nhwc && g->left >= 4 && g->ow >= 64) return PADDED_ROWS;
    if (g->sw > 1 && g->cg > 16 && g->w < 17) return NARROW_STRIDED;
    return GENERAL;
}

/* `sizes` holds the fields of `geometry`, in order. */
int conv2d(float *out, const float *x, const float *w, const float *bias, const int64_t *sizes, int faults) {
    job j = {.faults = faults};
    memcpy(&j.g, sizes, sizeof j.g);
    const geometry *g = &j.g;
    int64_t pixels = g->oh * g->ow, filters = g->groups * g->fg;
    if (!g->batch || !pixels || !filters) return 0;
    if (!(j.acc = malloc(pixels * g->fg * sizeof(double)))) return 1;
    for (int64_t n = 0; n < g->batch; n++)
        for (int64_t group = 0; group < g->groups; group++) {
            j.x = x + (n * g->h * g->w * g->groups + group) * g->cg;
            j.w = w + group * g->fg * g->kh * g->kw * g->cg;
            memset(j.acc, 0, pixels * g->fg * sizeof(double));
            switch (choose(g)) {
            case POINTWISE: pointwise(&j); break;
            case GROUPED_3X3: grouped_3x3(j, w); break;
            case TILED_3X3S2: tiled_3x3s2(&j); break;
            case PADDED_ROWS: padded_rows(&j); break;
            case NARROW_STRIDED: narrow_strided(&j); break;
            case GENERAL: general(&j); break;
            }
            for (int64_t at = 0; at < pixels; at++)
                for (int64_t f = 0; f < g->fg; f++) {
                    int64_t o = group * g->fg + f;
                    int64_t index = g->nhwc ? at * filters + o : o * pixels + at;
                    out[n * pixels * filters + index] = (float)(j.acc[at * g->fg + f] + bias[o]);
                }
        }
    free(j.acc);
    return 0;
}
