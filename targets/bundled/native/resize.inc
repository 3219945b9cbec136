/* Resizing. In every mode an output pixel is the mean over a box, in which pixel `i` reaches from `i` to `i + 1`. */

typedef struct {
    double from, to;
} Side;

static Side side_at(const kp_call *call, double index, double length, double size) {
    if (says(call, "mode", "area")) return (Side){index * length / size, (index + 1) * length / size};
    double at = (index + 0.5) * length / size - 0.5;
    if (says(call, "coordinates", "asymmetric")) at = index * length / size;
    if (says(call, "coordinates", "align_corners")) at = index ? index * (length - 1) / (size - 1) : 0;
    if (says(call, "coordinates", "pytorch_half_pixel") && size == 1) at = 0;
    if (says(call, "mode", "nearest"))
        at = says(call, "rounding", "half_down") ? ceil(at - 0.5)
             : says(call, "rounding", "half_up") ? floor(at + 0.5)
             : says(call, "rounding", "floor")   ? floor(at)
                                                 : ceil(at);
    return (Side){at, at + 1};
}

static const Side *sides_along(const kp_call *call, int64_t length, int64_t size) {
    Side *sides = scratch(size, sizeof *sides);
    for (int64_t i = 0; i < size; i++) sides[i] = side_at(call, i, length, size);
    return sides;
}

static double share(Side side, double pixel) {
    return (fmin(side.to, pixel + 1) - fmax(side.from, pixel)) / (side.to - side.from);
}

void NAME(resize)(const kp_call *call) {
    kp_tensor x = as_nhwc(call, call->inputs), y = as_nhwc(call, call->outputs);
    int64_t height = x.shape[1], width = x.shape[2], channels = x.shape[3];
    const Side *rows = sides_along(call, height, y.shape[1]), *columns = sides_along(call, width, y.shape[2]);
    const T *in = input_as(&x, WORK), constant = number(call, "constant");
    bool framed = says(call, "border", "constant");
    T *out = scratch(count_of(&y), sizeof(T)), *pixel = out;
    for (int64_t image = 0; image < y.shape[0]; image++, in += height * width * channels)
        for (const Side *down = rows; down < rows + y.shape[1]; down++)
            for (const Side *across = columns; across < columns + y.shape[2]; across++, pixel += channels)
                for (int64_t h = floor(down->from); h < down->to; h++)
                    for (int64_t w = floor(across->from); w < across->to; w++) {
                        int64_t row = clamped(h, 0, height - 1), column = clamped(w, 0, width - 1);
                        const T *cell = in + (row * width + column) * channels;
                        T weight = share(*down, h) * share(*across, w);
                        bool outside = framed && (row != h || column != w);
                        EACH(c, channels, pixel[c] += weight * (outside ? constant : cell[c]));
                    }
    commit(&y, WORK, out);
}
