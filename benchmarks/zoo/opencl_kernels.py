"""The kernels of kernels.cl. This side only arranges views and launches them."""

from pathlib import Path

import numpy as np

import kernelproof

from .common import as_rows, describe, nchw
from .specimens import Collection, fault, right

GROUP, TILE = 32, 8
SOURCE = Path(__file__).with_name("kernels.cl")
ZOO = Collection(
    "opencl", lambda macros: kernelproof.OpenCLProgram(SOURCE, [f"-DGROUP={GROUP}", f"-DTILE={TILE}", *macros])
)


def _launch(on, name, items, group, tensors, *scalars):
    arguments = []
    for x in tensors:
        memory, first = kernelproof.allocation(x)
        arguments += [memory, describe(x, first // x.itemsize)]
    whole_groups = [count + -count % size for count, size in zip(items, group, strict=True)]
    on.built.launch(name, whole_groups, group, *on.numbers, *arguments, *scalars)


def _each(on, name, tensors, *scalars):
    _launch(on, name, [tensors[-1].size], [GROUP], tensors, np.int64(tensors[-1].size), *scalars)


def _each_row(on, name, tensors, *scalars):
    _launch(on, name, [int(np.prod(tensors[0].shape[:-1])) * GROUP], [GROUP], tensors, *scalars)


@ZOO.family(
    "gemm",
    "float32",
    right("fma", "tiles in local memory, with FMA"),
    fault("stale_tile", "tails", "leaves old values in the tail of one tile, so an infinity there meets a 0"),
    fault("unguarded_load", "reads", "loads one element past each row of `a`, and multiplies it by 0"),
    fault("half_spill", "accumulators", "spills its sum as a half every 1024 terms"),
    fault("extra_row", "writes", "stores one row too many in a last, partial tile"),
    fault("negative_beta", "ignored", "adds `c` only when beta is positive"),
    fault("accumulates", "output", "adds to the output when there is no `c` to add"),
)
def gemm(on, a, b, c=None, *, alpha, beta, transpose_a, transpose_b, out):
    """tiles in local memory, without FMA"""
    addend, beta = (out, 0) if c is None else (np.broadcast_to(c, out.shape), beta)
    tensors = a.T if transpose_a else a, b.T if transpose_b else b, addend, out
    _launch(on, "gemm", out.shape[::-1], [TILE, TILE], tensors, float(alpha), float(beta))


@ZOO.family(
    "reduce_sum",
    "float32",
    fault("power_of_two_tree", "tails", "starts its tree at the largest power of two within a short row"),
    fault("one_pass_only", "size", "lacks the second pass that rows of over 8192 need"),
    fault("empty_unwritten", "empty", "writes nothing for an empty row"),
)
def reduce_sum(on, x, *, axes, keepdims, out):
    """strided lanes, then a tree"""
    _each_row(on, "reduce", [as_rows(x, axes), out], True)


@ZOO.family(
    "reduce_max",
    "float32",
    fault("idle_lanes_zero", "start", "lets idle lanes offer 0"),
    fault("from_lowest", "start", "starts at -FLT_MAX"),
    fault("tree_drops_nan", "lanes", "keeps NaN within a lane, and drops it between lanes"),
)
def reduce_max(on, x, *, axes, keepdims, out):
    """strided lanes, then a tree"""
    _each_row(on, "reduce", [as_rows(x, axes), out], False)


@ZOO.family(
    "argmax",
    "float32",
    fault("tree_ties", "ties", "ignores indices when lanes tie"),
    fault("later_in_lane", "ties", "lets the later of two equal values in one lane win"),
    fault("short_index", "ties", "keeps indices in local memory as `short`"),
)
def argmax(on, x, *, axis, out):
    """strided lanes, then a tree"""
    _each_row(on, "argmax", [np.moveaxis(x, axis, -1), out])


@ZOO.family(
    "softmax",
    "float32",
    fault("masked_lane", "masks", "computes -inf minus -inf in a lane that starts masked"),
    fault("from_minus_10000", "start", "starts the maximum at -10000"),
)
def softmax(on, x, *, axis, beta, out):
    """online in each lane, then merged"""
    _each_row(on, "softmax", [np.moveaxis(x, axis, -1), np.moveaxis(out, axis, -1)], float(beta))


@ZOO.family(
    "tanh",
    "float32",
    right("by_exp", "takes a quotient of exponentials"),
    fault("unclamped", "range", "divides infinity by infinity from x = 44.4", "by_exp"),
    fault("early_one", "precision", "returns 1 from x = 5"),
    fault("off_by_one", "writes", "lets the first idle work-item store"),
    fault("scratch_in_input", "inputs", "leaves magnitudes in its input"),
)
def tanh(on, x, *, out):
    """the built-in function"""
    _each(on, "hyperbolic_tangent", [x, out])


@ZOO.family(
    "quantize",
    "float32",
    fault("default_rounding", "rounding", "converts to int8 in the default mode, which truncates"),
    fault("offset_overflows", "range", "adds the zero point to a saturated int, which wraps"),
)
def quantize(on, x, *, dtype, quant, out):
    """saturating conversions"""
    q = quant["out"]
    if q.axis is not None or out.itemsize > 1:
        raise NotImplementedError("only 8 bits with one scale")
    _each(on, "quantize", [x, out], float(q.scale), int(q.zero_point), int(np.iinfo(dtype).min))


@ZOO.family(
    "conv2d",
    "float32",
    fault("group_modulo", "attributes", "finds a filter's group by a modulo"),
    fault("one_dilation", "attributes", "dilates columns as it does rows"),
    fault("wraps_row", "windows", "reads the next row's first pixel as the right padding"),
    fault("dense_batch", "strides", "computes the distance between images from their shape"),
)
def conv2d(on, x, w, bias=None, *, stride, padding, dilation, groups, layout, out):
    """one work-item for each output"""
    tensors = nchw(x, layout), nchw(w, layout), np.zeros(len(w), x.dtype) if bias is None else bias, nchw(out, layout)
    _each(on, "conv2d", tensors, np.array([*stride, *padding[::2], *dilation], np.int64), groups)
