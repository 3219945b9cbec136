"""The kernels of kernels.c. This side only arranges views and calls them."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np

from kernelproof import CLibrary

from .common import VALIDATES, as_rows, check, describe, nchw
from .specimens import Collection, fault, right

FLAGS = ["-pthread", "-ffp-contract=off", "-frounding-math", "-fno-strict-aliasing"]
LARGE = {"large_offsets": True}
ZOO = Collection("c", lambda macros: CLibrary(Path(__file__).with_name("kernels.c"), [*FLAGS, *macros]))


def _call(on, prototype, *arguments):
    on.built.function("void choose(int, int)")(*on.numbers)
    return on.built.function(prototype)(*arguments)


def _views(*arrays):
    return [None if x is None else describe(x, x.ctypes.data) for x in arrays]


@ZOO.family(
    "gemm",
    "float32",
    right("fma", "sums in order, with FMA"),
    right("pairwise", "sums in a tree"),
    right("kahan", "sums with compensation"),
    right("blocked", "sums in 8 lanes, with FMA"),
    right("reads_ahead", "loads whole vectors of `a`, and says so", strides={"a": "rows"}, read_ahead={"a": 28}),
    right("large", "takes elements that lie far apart", LARGE),
    fault("seventh_term", "tails", "drops the last term when K % 8 = 7 and M > 4", "blocked"),
    fault("gemv_columns", "size", "leaves N % 64 columns unwritten when M = 1 and K is 1024 or more"),
    fault("kahan_infinity", "range", "compensates an infinite sum, which makes it NaN", "kahan"),
    fault("skips_zeros", "range", "skips a zero of `a`, and with it an infinity or NaN of `b`"),
    fault("dense_weights", "strides", "takes N for the leading dimension of `b`"),
    fault("accumulates", "output", "without `c`, adds to the output when K is over 256"),
    fault("zero_times_output", "output", "adds 0 times the output's old contents"),
    fault("empty_returns", "empty", "returns early at K = 0 when there is nothing to add"),
    fault("extra_row", "reads", "loads a fourth row of `a` for a last tile of three, and ignores it"),
    fault("masks_by_zero", "reads", "multiplies what it reads ahead by 0, so a NaN there leaks in", "reads_ahead"),
    fault("stale_scratch", "state", "clears only one factor's scratch tail, so an old NaN comes back", "blocked"),
    fault("int32_index", "offsets", "computes offsets in int32", "large"),
)
def gemm(on, a, b, c=None, *, alpha, beta, transpose_a, transpose_b, out):
    """sums in order, without FMA"""
    c = None if c is None else np.broadcast_to(c, out.shape)
    views = _views(a.T if transpose_a else a, b.T if transpose_b else b, c, out)
    status = _call(on, "int gemm(view *, view *, view *, view *, float, float)", *views, alpha, beta)
    check(status == 0, "the shapes do not match")


@ZOO.family(
    "gemm",
    "float32",
    right("validating", "checks its arguments", VALIDATES),
    right("packed", "packs its weights ahead", prepare={"b": lambda b: SimpleNamespace(panel=b.copy("F"))}),
    fault("unchecked_k", "validation", "takes the shorter of two unequal inner sizes", "validating"),
)
def gemm_to_new(on, a, b, c=None, *, alpha, beta, transpose_a, transpose_b):
    """allocates its output"""
    b = b.panel if on.packed else b
    check(a.ndim == b.ndim == 2, "operands are matrices")
    out = np.empty((a.shape[transpose_a], b.shape[not transpose_b]), a.dtype)
    gemm(on, a, b, c, alpha=alpha, beta=beta, transpose_a=transpose_a, transpose_b=transpose_b, out=out)
    return out


@ZOO.family(
    "sigmoid",
    "float32",
    right("overlapping", "ends a row with a vector that overlaps the last, also in place", in_place=True),
    right("flushing", "turns flush-to-zero on while it runs"),
    fault("body_clamps_nan", "lanes", "clamps NaN away in whole vectors"),
    fault("step_two", "strides", "reads an input of step 2 as contiguous"),
    fault("negative_step", "strides", "reads a reversed row of over 64 forwards"),
    fault("aligned_loads", "strides", "uses loads that ignore the low 4 bits of an address"),
    fault("clamps_input", "inputs", "clamps its input at -88, in place"),
    fault("overlap_rereads", "aliasing", "loads the overlapping vector after it stored the last", "overlapping"),
    fault("flush_left_on", "fp_state", "leaves flush-to-zero on when a row has no tail", "flushing"),
    fault("x87_stack", "fp_state", "leaves a value on the x87 stack after a tail of one"),
)
def sigmoid(on, x, *, out):
    """vectors of 8, and a scalar tail"""
    _call(on, "void sigmoid(view *, view *)", *_views(x, out))


@ZOO.family(
    "relu",
    "float32",
    right("whole_vectors", "loads whole vectors, and says so", strides={"x": "rows"}, read_ahead={"x": 28}),
    right("padded_rows", "loads whole vectors, and asks for padding", strides="rows", padding={"x": (0, 7, 0, 0)}),
    right("large", "takes elements that lie far apart", LARGE),
    fault("tail_drops_nan", "lanes", "turns NaN into 0 in the tail of a long row"),
    fault("pair_load", "reads", "loads a tail of three as two pairs, and ignores the fourth"),
    fault("two_vectors", "reads", "reads further ahead than it declares", "whole_vectors"),
    fault("loads_before", "reads", "loads a short row as the vector that ends with it"),
    fault("pair_store", "writes", "stores the odd last element of a long row as a pair"),
    fault("reversed_store", "writes", "stores one element too many in the tail of a reversed output"),
    fault("int32_row", "offsets", "computes a row's offset in int32", "large"),
    fault("uint32_step", "offsets", "computes offsets within a row in uint32", "large"),
)
def relu(on, x, *, out):
    """a loop over rows"""
    _call(on, "void relu(view *, view *)", *_views(x, out))


@ZOO.family(
    "add",
    "float32",
    right("in_place", "may write over either input", in_place=True),
    fault("copies_first", "aliasing", "copies `a` to the output, then adds `b`", "in_place"),
    fault("scalar_path", "broadcasting", "takes a `b` that is constant along rows for a scalar"),
    fault("only_b_broadcasts", "broadcasting", "steps through a broadcast `a` when `b` is dense"),
)
def add(on, a, b, *, overflow, out):
    """a loop over rows"""
    _call(on, "void add(view *, view *, view *)", *_views(*np.broadcast_arrays(a, b), out))


@ZOO.family(
    "quantize",
    "float32",
    right("rounds_down", "adds a half and rounds down, by changing the rounding mode"),
    fault("tail_truncates", "lanes", "truncates in the tail of a long row"),
    fault("rounding_left", "fp_state", "leaves the rounding mode changed after a single row", "rounds_down"),
)
def quantize(on, x, *, dtype, quant, out):
    """divides, clamps and rounds"""
    q, limits = quant["out"], np.iinfo(dtype)
    if q.axis is not None or out.itemsize > 1:
        raise NotImplementedError("only 8 bits with one scale")
    arguments = *_views(x, out), q.scale, q.zero_point, limits.min, limits.max
    _call(on, "void quantize(view *, view *, float, int, int, int)", *arguments)


@ZOO.family(
    "layer_norm",
    "float32",
    right("merged", "merges the moments of unequal parts"),
    fault("merge_forgets", "size", "merges without the distance between the parts' means", "merged"),
    fault("dense_scale", "strides", "reads a stepped `scale` as contiguous"),
)
def layer_norm(on, x, scale, bias, *, epsilon, out):
    """Welford's running moments"""
    _call(on, "void layer_norm(view *, view *, view *, view *, float)", *_views(x, scale, bias, out), epsilon)


@ZOO.family(
    "softmax",
    "float32",
    right("in_place", "may write over its input", in_place=True),
    fault("padding_weighs", "tails", "gives weight to the zeros that pad a row of 64 n + 1"),
    fault("peak_carries", "start", "starts each row's maximum at the last row's"),
    fault("rereads_input", "aliasing", "reads its input again after it stored the exponentials", "in_place"),
)
def softmax(on, x, *, axis, beta, out):
    """keeps the exponentials in the output"""
    _call(
        on, "void softmax(view *, view *, float)", *_views(np.moveaxis(x, axis, -1), np.moveaxis(out, axis, -1)), beta
    )


@ZOO.family(
    "argmax",
    "float32",
    fault("lowest_lane", "ties", "lets the lowest lane win a tie, not the lowest index"),
    fault("sentinel", "start", "returns -1 for a row of -inf"),
)
def argmax(on, x, *, axis):
    """8 lanes, then the best lane"""
    rows = np.moveaxis(x, axis, -1)
    out = np.empty(rows.shape[:-1], np.int64)
    _call(on, "void argmax(view *, int64_t *)", *_views(rows), out)
    return out


@ZOO.family(
    "reduce_sum",
    "float32",
    right("threads", "splits long rows over four threads"),
    right("declared_order", "adds its threads' sums as they arrive, and says so", {"deterministic": False}),
    fault("equal_shares", "threads", "gives each thread n / 4 elements, and loses the rest", "threads"),
    fault("shared_slot", "threads", "gives two threads one slot for their sums", "threads"),
    fault("arrival_order", "threads", "adds its threads' sums as they arrive", "threads"),
    fault("uint16_count", "size", "counts a row's elements in 16 bits"),
    fault("divides_by_length", "empty", "divides by the length of a row to size its blocks"),
)
def reduce_sum(on, x, *, axes, keepdims, out):
    """sums in order"""
    rows, sums = as_rows(x, axes), np.empty(out.shape, np.float32)
    _call(on, "void reduce_sum(view *, float *)", *_views(rows), sums)
    out[...] = sums


@ZOO.family(
    "max_pool2d",
    "int8",
    fault("channel_mask", "tails", "in NHWC, masks off the last of a tail of three channels after 32"),
    fault("from_minus_127", "start", "starts the maximum at -127"),
    fault("shifts_window", "windows", "shifts a window that starts in the left padding, instead of cutting it"),
)
def max_pool2d(on, x, *, kernel, stride, padding, ceil_mode, layout, out):
    """cuts each window to the image"""
    window = np.array([*kernel, *stride, *padding[::2]], np.int64)
    _call(on, "void max_pool2d(view *, view *, int64_t *)", *_views(nchw(x, layout), nchw(out, layout)), window)
