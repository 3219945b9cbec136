/* Data movement that is more than a copy between views. */

kernel void fill(long count, TENSOR(y), T value) {
    ELEMENT(i);
    store(PASS(y), i, value);
}

kernel void choose(long count, TENSOR(a), TENSOR(b), TENSOR(condition), TENSOR(y)) {
    ELEMENT(i);
    store(PASS(y), i, load_whole(PASS(condition), i) ? load(PASS(a), i) : load(PASS(b), i));
}

/* `x` is (batches, slabs, length, run), the indices (batches, wanted), and `y` (batches, slabs, wanted, run). */
kernel void gather(long count, TENSOR(x), TENSOR(indices), TENSOR(y), long slabs, long length, long wanted, long run,
                   int from_end) {
    ELEMENT(i);
    long slab = i / run / wanted, index = load_whole(PASS(indices), slab / slabs * wanted + i / run % wanted);
    if (from_end && index < 0) index += length;
    store(PASS(y), i, index >= 0 && index < length ? load(PASS(x), (slab * length + index) * run + i % run) : 0);
}

enum { CONSTANT, EDGE, WRAP, REFLECT, SYMMETRIC };

kernel void pad(long count, TENSOR(x), TENSOR(y), int8 leads, int mode, T value) {
    ELEMENT(i);
    int before[8];
    vstore8(leads, 0, before);
    long source = 0, stride = 1, rest = i;
    bool outside = false;
    for (int axis = y_layout->rank - 1; axis >= 0; axis--) {
        long size = SIZE(x, axis), place = rest % SIZE(y, axis) - before[axis];
        long period = max(mode == WRAP ? size : mode == REFLECT ? 2 * size - 2 : 2 * size, 1L);
        if (mode == CONSTANT) outside |= place < 0 || place >= size;
        else if (mode == EDGE) place = clamp(place, 0L, size - 1);
        else {
            place = (place % period + period) % period;
            if (place >= size) place = period - place - (mode == SYMMETRIC);
        }
        source += place * stride;
        stride *= size;
        rest /= SIZE(y, axis);
    }
    store(PASS(y), i, outside ? value : load(PASS(x), source));
}
