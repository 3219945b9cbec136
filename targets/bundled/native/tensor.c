/* Strides and storage types. */
#include "native.h"

static const struct {
    const char *names; /* of the dtypes stored this way */
    int size;
    int exponent_bits, mantissa_bits; /* of a narrow float */
    __int128 lowest, highest;         /* of an integer */
} types[] = {
    [F32] = {" float32 ", 4},
    [F64] = {" float64 ", 8},
    [F16] = {" float16 ", 2, 5, 10},
    [BF16] = {" bfloat16 ", 2, 8, 7},
    [E4M3] = {" float8_e4m3fn ", 1, 4, 3},
    [E5M2] = {" float8_e5m2 ", 1, 5, 2},
    [I8] = {" int8 qasymm8_signed qsymm8 qsymm8_per_channel ", 1, .lowest = INT8_MIN, .highest = INT8_MAX},
    [U8] = {" uint8 qasymm8 bool ", 1, .highest = UINT8_MAX},
    [I16] = {" int16 qsymm16 ", 2, .lowest = INT16_MIN, .highest = INT16_MAX},
    [U16] = {" uint16 qasymm16 ", 2, .highest = UINT16_MAX},
    [I32] = {" int32 qsymm32 ", 4, .lowest = INT32_MIN, .highest = INT32_MAX},
    [U32] = {" uint32 ", 4, .highest = UINT32_MAX},
    [I64] = {" int64 ", 8, .lowest = INT64_MIN, .highest = INT64_MAX},
    [U64] = {" uint64 ", 8, .highest = UINT64_MAX},
};

Type type_of(const kp_tensor *tensor) {
    char word[64] = " ";
    strcat(strncat(word, tensor->dtype, sizeof word - 3), " ");
    for (Type type = F32; type <= U64; type++)
        if (strstr(types[type].names, word)) return type;
    abort();
}

int64_t size_of(Type type) { return types[type].size; }

__int128 saturated(__int128 value, Type type) {
    return value < types[type].lowest ? types[type].lowest : value > types[type].highest ? types[type].highest : value;
}

int64_t quantized(float value, float scale, int32_t zero_point, Type type) {
    return saturated((int64_t)fminf(fmaxf(rintf(value / scale), -0x1p40f), 0x1p40f) + zero_point, type);
}

int64_t extent(const kp_tensor *tensor, int64_t from, int64_t to) {
    int64_t count = 1;
    for (int64_t axis = from; axis < to; axis++) count *= tensor->shape[axis];
    return count;
}

kp_tensor blank(const kp_tensor *like, int64_t rank, const int64_t *shape) {
    kp_tensor tensor = *like;
    int64_t *strides = scratch(rank, sizeof *strides), size = size_of(type_of(like));
    tensor.rank = rank;
    tensor.shape = shape;
    tensor.strides = strides;
    for (int64_t axis = 0; axis < rank; axis++) strides[axis] = size * extent(&tensor, axis + 1, rank);
    tensor.data = scratch(count_of(&tensor), size);
    return tensor;
}

kp_tensor permuted(const kp_tensor *tensor, const int64_t *order) {
    kp_tensor view = *tensor;
    int64_t *shape = scratch(2 * view.rank, sizeof *shape), *strides = shape + view.rank;
    for (int64_t axis = 0; axis < view.rank; axis++) {
        int64_t source = axis_in(tensor, order[axis]);
        shape[axis] = tensor->shape[source];
        strides[axis] = tensor->strides[source];
    }
    view.shape = shape;
    view.strides = strides;
    return view;
}

kp_tensor axis_last(const kp_tensor *tensor, int64_t axis) {
    int64_t order[KP_MAX_RANK];
    for (int64_t i = 0; i < tensor->rank; i++) order[i] = i + (i >= axis_in(tensor, axis));
    order[tensor->rank - 1] = axis;
    return permuted(tensor, order);
}

kp_tensor broadcast(const kp_tensor *tensor, int64_t rank, const int64_t *shape) {
    kp_tensor view = *tensor;
    int64_t *strides = scratch(rank, sizeof *strides), added = rank - tensor->rank;
    for (int64_t axis = 0; axis < tensor->rank; axis++)
        if (tensor->shape[axis] != 1) strides[added + axis] = tensor->strides[axis];
    view.rank = rank;
    view.shape = shape;
    view.strides = strides;
    return view;
}

/* One run along the last axis. */
typedef struct {
    char *data;
    int64_t length, stride;
} Row;

static int64_t rows_in(const kp_tensor *tensor) { return count_of(tensor) ? extent(tensor, 0, tensor->rank - 1) : 0; }

static Row row_of(const kp_tensor *tensor, int64_t index) {
    int64_t last = tensor->rank - 1;
    if (last < 0) return (Row){tensor->data, 1};
    Row row = {tensor->data, tensor->shape[last], tensor->strides[last]};
    for (int64_t axis = last - 1; axis >= 0; axis--) {
        int64_t coordinate = index % tensor->shape[axis];
        row.data += coordinate * tensor->strides[axis];
        index /= tensor->shape[axis];
    }
    return row;
}

bool is_dense(const kp_tensor *tensor, Type work) {
    int64_t stride = size_of(work);
    for (int64_t axis = tensor->rank - 1; axis >= 0; stride *= tensor->shape[axis--])
        if (tensor->shape[axis] > 1 && tensor->strides[axis] != stride) return false;
    return type_of(tensor) == work;
}

static int64_t load_integer(const void *at, Type type) {
    switch (type) {
    case I8: return *(const int8_t *)at;
    case U8: case E4M3: case E5M2: return *(const uint8_t *)at;
    case I16: return *(const int16_t *)at;
    case U16: case F16: case BF16: return *(const uint16_t *)at;
    case I32: return *(const int32_t *)at;
    case U32: return *(const uint32_t *)at;
    default: return *(const int64_t *)at;
    }
}

static void store_bits(void *at, int64_t size, uint64_t bits) {
    switch (size) {
    case 1: *(uint8_t *)at = bits; break;
    case 2: *(uint16_t *)at = bits; break;
    case 4: *(uint32_t *)at = bits; break;
    default: *(uint64_t *)at = bits;
    }
}

static double widen(uint32_t bits, Type type) {
    int mantissa_bits = types[type].mantissa_bits, top = (1 << types[type].exponent_bits) - 1;
    int exponent = bits >> mantissa_bits & top, one = 1 << mantissa_bits, mantissa = bits & (one - 1);
    double size = ldexp(exponent ? one + mantissa : mantissa, (exponent ? exponent : 1) - top / 2 - mantissa_bits);
    if (exponent == top) size = type == E4M3 ? (mantissa == one - 1 ? NAN : size) : mantissa ? NAN : INFINITY;
    return bits >> (8 * size_of(type) - 1) ? -size : size;
}

static uint32_t narrow(double value, Type type) {
    int mantissa_bits = types[type].mantissa_bits, top = (1 << types[type].exponent_bits) - 1, lowest = 1 - top / 2;
    uint32_t sign = 1u << (8 * size_of(type) - 1), nan = sign - 1, overflow = (uint32_t)top << mantissa_bits;
    if (type == E4M3) overflow = nan;
    uint32_t bits = isnan(value) ? nan : overflow;
    if (isfinite(value)) {
        int exponent = value && ilogb(value) > lowest ? ilogb(value) : lowest;
        /* The leading one, and any carry from rounding, spill into the exponent's field. */
        int64_t mantissa = llrint(ldexp(fabs(value), mantissa_bits - exponent));
        bits = least(((int64_t)(exponent - lowest) << mantissa_bits) + mantissa, overflow);
    }
    return signbit(value) ? sign | bits : bits;
}

static double load_real(const kp_tensor *tensor, Type type, const void *at) {
    if (type == F32) return *(const float *)at;
    if (type == F64) return *(const double *)at;
    if (tensor->scales) return (load_integer(at, type) - *tensor->zero_points) * *tensor->scales;
    return types[type].exponent_bits ? widen(load_integer(at, type), type) : load_integer(at, type);
}

static void store_real(const kp_tensor *tensor, Type type, void *at, double value) {
    if (type == F32) *(float *)at = value;
    else if (type == F64) *(double *)at = value;
    else if (tensor->scales)
        store_bits(at, size_of(type), quantized(value, *tensor->scales, *tensor->zero_points, type));
    else store_bits(at, size_of(type), types[type].exponent_bits ? narrow(value, type) : quantized(value, 1, 0, type));
}

const void *input_as(const kp_tensor *tensor, Type work) {
    if (!tensor) return NULL;
    if (is_dense(tensor, work)) return tensor->data;
    Type type = type_of(tensor);
    void *values = scratch(count_of(tensor), size_of(work));
    for (int64_t index = 0, rows = rows_in(tensor), n = 0; index < rows; index++) {
        Row row = row_of(tensor, index);
        for (int64_t i = 0; i < row.length; i++, n++, row.data += row.stride) {
            if (work == I64) ((int64_t *)values)[n] = load_integer(row.data, type);
            else if (work == F32) ((float *)values)[n] = load_real(tensor, type, row.data);
            else ((double *)values)[n] = load_real(tensor, type, row.data);
        }
    }
    return values;
}

const void *broadcast_as(const kp_tensor *tensor, int64_t rank, const int64_t *shape, Type work) {
    if (!tensor) return NULL;
    kp_tensor view = broadcast(tensor, rank, shape);
    return input_as(&view, work);
}

void *output_as(const kp_tensor *tensor, Type work) {
    return is_dense(tensor, work) ? tensor->data : scratch(count_of(tensor), size_of(work));
}

void commit(const kp_tensor *tensor, Type work, const void *values) {
    if (values == tensor->data) return;
    Type type = type_of(tensor);
    for (int64_t index = 0, rows = rows_in(tensor), n = 0; index < rows; index++) {
        Row row = row_of(tensor, index);
        for (int64_t i = 0; i < row.length; i++, n++, row.data += row.stride) {
            if (work == I64) store_bits(row.data, size_of(type), ((const int64_t *)values)[n]);
            else if (work == F32) store_real(tensor, type, row.data, ((const float *)values)[n]);
            else store_real(tensor, type, row.data, ((const double *)values)[n]);
        }
    }
}

void copy(const kp_tensor *to, const kp_tensor *from) {
    int64_t size = size_of(type_of(to));
    for (int64_t index = 0, rows = rows_in(to); index < rows; index++) {
        Row target = row_of(to, index), source = row_of(from, index);
        if (target.stride == size && source.stride == size) memmove(target.data, source.data, target.length * size);
        else
            for (int64_t i = 0; i < target.length; i++)
                memmove(target.data + i * target.stride, source.data + i * source.stride, size);
    }
}
