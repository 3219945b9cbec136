/* Pooling and resizing, of NCHW views. */

/* With a `size` of 0, the windows share out the image. */
kernel void pool(long count, TENSOR(x), TENSOR(y), int2 size, int2 stride, int4 padding, int averaging, int padded) {
    ELEMENT(i);
    long2 image = (long2)(SIZE(x, 2), SIZE(x, 3)), places = (long2)(SIZE(y, 2), SIZE(y, 3));
    long2 place = (long2)(i / places.s1 % places.s0, i % places.s1);
    long2 start = place * convert_long2(stride) - convert_long2(padding.s02), end = start + convert_long2(size);
    if (!size.s0) start = place * image / places, end = ((place + 1) * image + places - 1) / places;
    long plane = i / (places.s0 * places.s1), cells = 0;
    T result = 0;
    for (long h = max(start.s0, 0L); h < min(end.s0, image.s0); h++)
        for (long w = max(start.s1, 0L); w < min(end.s1, image.s1); w++) {
            T v = load(PASS(x), (plane * image.s0 + h) * image.s1 + w);
            result = cells++ == 0 ? v : averaging ? result + v : larger(result, v, x_layout->type);
        }
    long2 counted = min(end, image + convert_long2(padding.s13)) - start;
    store(PASS(y), i, averaging ? result / (padded ? counted.s0 * counted.s1 : cells) : result);
}

#ifndef INTEGER

enum { HALF_DOWN, HALF_UP, FLOOR, CEIL, BILINEAR, AREA };
enum { HALF_PIXEL, PYTORCH_HALF_PIXEL, ALIGN_CORNERS, ASYMMETRIC };

/* The stretch of an axis that an output pixel averages. A pixel is `unit` long, which makes every end whole. */
typedef struct {
    long from, to, unit;
} Stretch;

long floored(long a, long b) { return a / b - (a % b < 0); }

Stretch stretch_at(long index, long length, long size, int mode, int coordinates) {
    if (mode == AREA) return (Stretch){index * length, (index + 1) * length, size};
    long unit = 2 * size, at = 2 * index * length + (coordinates == ASYMMETRIC ? 0 : length - size);
    if (coordinates == ALIGN_CORNERS) unit = 2 * max(size - 1, 1L), at = 2 * index * (length - 1);
    if (coordinates == PYTORCH_HALF_PIXEL && size == 1) at = 0;
    long lift = mode == HALF_DOWN ? unit / 2 - 1 : mode == HALF_UP ? unit / 2 : mode == CEIL ? unit - 1 : 0;
    if (mode != BILINEAR) at = floored(at + lift, unit) * unit;
    return (Stretch){at, at + unit, unit};
}

T share(Stretch s, long pixel) {
    return (T)(min(s.to, (pixel + 1) * s.unit) - max(s.from, pixel * s.unit)) / (s.to - s.from);
}

kernel void resize(long count, TENSOR(x), TENSOR(y), int mode, int coordinates, int framed, T frame) {
    ELEMENT(i);
    long height = SIZE(x, 2), width = SIZE(x, 3), plane = i / (SIZE(y, 2) * SIZE(y, 3));
    Stretch down = stretch_at(i / SIZE(y, 3) % SIZE(y, 2), height, SIZE(y, 2), mode, coordinates);
    Stretch across = stretch_at(i % SIZE(y, 3), width, SIZE(y, 3), mode, coordinates);
    T sum = 0;
    for (long h = floored(down.from, down.unit); h * down.unit < down.to; h++)
        for (long w = floored(across.from, across.unit); w * across.unit < across.to; w++) {
            long row = clamp(h, 0L, height - 1), column = clamp(w, 0L, width - 1);
            T v = framed && (row != h || column != w) ? frame : load(PASS(x), (plane * height + row) * width + column);
            sum += mode < BILINEAR ? v : share(down, h) * share(across, w) * v;
        }
    store(PASS(y), i, sum);
}

#endif
