/* A softmax with its own argument order: a work-group for each row. It knows nothing of kernelproof. */
float across_group(local float *shared, float value, bool adding) {
    int lane = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[lane] = value;
    for (int step = LANES / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < step) shared[lane] = adding ? shared[lane] + shared[lane + step] : fmax(shared[lane], shared[lane + step]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[0];
}

kernel void row_softmax(int columns, global float *dst, global const float *src) {
    local float shared[LANES];
    src += get_group_id(0) * columns;
    dst += get_group_id(0) * columns;
    float peak = -INFINITY, sum = 0;
    for (int i = get_local_id(0); i < columns; i += LANES) peak = fmax(peak, src[i]);
    peak = across_group(shared, peak, false);
    for (int i = get_local_id(0); i < columns; i += LANES) sum += exp(src[i] - peak);
    sum = across_group(shared, sum, true);
    for (int i = get_local_id(0); i < columns; i += LANES) dst[i] = exp(src[i] - peak) / sum;
}
