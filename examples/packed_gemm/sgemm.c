/* A GEMM with its own signature and packed weights. It knows nothing of kernelproof. */
#include <stddef.h>

enum { PANEL = 8 };

size_t packed_floats(int k, int n) { return (size_t)k * ((n + PANEL - 1) / PANEL * PANEL); }

/* Panels of eight columns, the last one filled up with zeros. */
void pack_weights(int k, int n, const float *b, int ldb, float *packed) {
    for (int start = 0; start < n; start += PANEL)
        for (int p = 0; p < k; p++)
            for (int j = start; j < start + PANEL; j++) *packed++ = j < n ? b[(size_t)p * ldb + j] : 0;
}

void sgemm_packed(float *c, int ldc, const float *a, int lda, const float *packed, int m, int n, int k) {
    for (int start = 0; start < n; start += PANEL, packed += (size_t)k * PANEL)
        for (int i = 0; i < m; i++) {
            float sums[PANEL] = {0};
            for (int p = 0; p < k; p++)
                for (int j = 0; j < PANEL; j++) sums[j] += a[(size_t)i * lda + p] * packed[p * PANEL + j];
            for (int j = 0; j < PANEL && start + j < n; j++) c[(size_t)i * ldc + start + j] = sums[j];
        }
}
