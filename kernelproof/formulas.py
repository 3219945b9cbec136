"""For writing an operation of one's own: the decorator, the steps that carry a bound, and every bundled reference."""

from typing import TYPE_CHECKING

from kernelproof.core.dtypes import FLOAT, INTEGER, QUANTIZED
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball, bilinear, summed_by
from kernelproof.reference.algebra.expected import Choice, Either, Update
from kernelproof.reference.algebra.functions import erf, maximum, minimum, sqrt
from kernelproof.reference.algebra.primitives import concatenate, isfinite, isinf, isnan, mean, scan, take, total, where
from kernelproof.reference.operation import OPERATIONS, SAME, Given, operation
from kernelproof.reference.ops.activation import (
    elu,
    gelu,
    hard_sigmoid,
    hard_swish,
    leaky_relu,
    linear,
    log_softmax,
    mish,
    relu,
    sigmoid,
    silu,
    softmax,
    softplus,
    tanh,
)
from kernelproof.reference.ops.backward import (
    attention_backward,
    cross_entropy_backward,
    embedding_backward,
    geglu_backward,
    layer_norm_backward,
    rms_norm_backward,
    rope_backward,
    rotary_embedding_backward,
    swiglu_backward,
)
from kernelproof.reference.ops.boxes import (
    bounding_box_transform,
    compute_anchors,
    detection_post_process,
    generate_proposals,
    non_max_suppression,
    prior_box,
)
from kernelproof.reference.ops.color import channel_combine, channel_extract, color_convert
from kernelproof.reference.ops.comparison import (
    bitwise_and,
    bitwise_not,
    bitwise_or,
    bitwise_xor,
    equal,
    greater,
    greater_equal,
    less,
    less_equal,
    logical_and,
    logical_not,
    logical_or,
    not_equal,
)
from kernelproof.reference.ops.conversion import cast, dequantize, dynamic_quantize, fake_quantize, quantize, requantize
from kernelproof.reference.ops.convolution import (
    col2im,
    conv1d,
    conv2d,
    conv3d,
    conv_transpose2d,
    depthwise_conv2d,
    fuse_batch_norm,
    im2col,
)
from kernelproof.reference.ops.elementwise import (
    absolute_difference,
    add,
    clip,
    div,
    floor_div,
    mod,
    mul,
    pow_,
    prelu,
    select,
    squared_difference,
    sub,
)
from kernelproof.reference.ops.experts import mixture_of_experts, route_experts
from kernelproof.reference.ops.filters import (
    box_filter,
    dilate,
    erode,
    filter2d,
    gaussian_filter,
    median_filter,
    scharr,
    sobel,
)
from kernelproof.reference.ops.indexing import gather, gather_elements, gather_nd, one_hot, scatter_nd
from kernelproof.reference.ops.language import cross_entropy, embedding, geglu, masked_softmax, rope
from kernelproof.reference.ops.matrix import (
    fully_connected,
    gemm,
    matmul,
    matmul_block_quantized,
    matmul_grouped,
    matmul_integer,
)
from kernelproof.reference.ops.normalization import (
    batch_norm,
    group_norm,
    instance_norm,
    l2_normalize,
    layer_norm,
    local_response_norm,
    mean_stddev_norm,
    rms_norm,
)
from kernelproof.reference.ops.optimizers import adamw_step
from kernelproof.reference.ops.packed import matmul_microscaled, matmul_packed, matmul_scaled
from kernelproof.reference.ops.pixels import (
    equalize_histogram,
    histogram,
    integral_image,
    magnitude,
    phase,
    table_lookup,
    threshold,
)
from kernelproof.reference.ops.pooling import (
    adaptive_avg_pool2d,
    avg_pool2d,
    avg_pool3d,
    l2_pool2d,
    max_pool2d,
    max_pool2d_with_indices,
    max_pool3d,
    max_unpool2d,
)
from kernelproof.reference.ops.rearranging import (
    batch_to_space,
    channel_shuffle,
    depth_to_space,
    pack_blocked,
    reorg,
    space_to_batch,
    space_to_depth,
)
from kernelproof.reference.ops.recurrent import gru, lstm, quantized_lstm, rnn
from kernelproof.reference.ops.reduction import (
    argmax,
    argmin,
    cumsum,
    mean_stddev,
    reduce_all,
    reduce_any,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    reduce_sum_square,
    top_k,
)
from kernelproof.reference.ops.regions import crop_resize, roi_align, roi_pool
from kernelproof.reference.ops.sampling import remap, resize, warp_affine, warp_perspective
from kernelproof.reference.ops.scans import causal_conv1d, gated_linear_recurrence
from kernelproof.reference.ops.serving import (
    add_rms_norm,
    attention_with_lse,
    cache_append,
    merge_attention,
    paged_attention,
    top_k_top_p,
    varlen_attention,
    windowed_attention,
)
from kernelproof.reference.ops.shape import (
    broadcast_to,
    concat,
    copy,
    fill,
    flatten,
    pad,
    range_,
    rank,
    reshape,
    reverse,
    shape_,
    slice_,
    split,
    stack,
    strided_slice,
    tile,
    transpose,
    unstack,
)
from kernelproof.reference.ops.signal import fft, ifft
from kernelproof.reference.ops.transformer import attention, rotary_embedding, swiglu
from kernelproof.reference.ops.unary import (
    abs_,
    ceil,
    cos,
    exp,
    expm1,
    floor,
    log,
    log1p,
    neg,
    reciprocal,
    round_,
    rsqrt,
    sign,
    sin,
    square,
    tan,
)
from kernelproof.reference.shapes import InvalidArguments
from kernelproof.reference.sources import from_torch

shape = shape_
# These are left out of `__all__`, so that `import *` hides no builtin.
abs = abs_
pow = pow_
range = range_
round = round_
slice = slice_

__all__ = [  # noqa: RUF022
    "FLOAT", "INTEGER", "QUANTIZED", "SAME", "Ball", "Choice", "Either", "Given", "InvalidArguments", "Update",
    "bilinear", "concatenate", "erf", "from_torch", "isfinite", "isinf", "isnan", "maximum", "mean", "minimum",
    "operation", "require", "scan", "sqrt", "summed_by", "take", "total", "where",
    # The operations.
    "absolute_difference", "adamw_step", "adaptive_avg_pool2d", "add", "add_rms_norm", "argmax", "argmin", "attention",
    "attention_backward", "attention_with_lse", "avg_pool2d", "avg_pool3d", "batch_norm", "batch_to_space",
    "bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor", "bounding_box_transform", "box_filter", "broadcast_to",
    "cache_append", "cast", "causal_conv1d", "ceil", "channel_combine", "channel_extract", "channel_shuffle", "clip",
    "col2im", "color_convert", "compute_anchors", "concat", "conv1d", "conv2d", "conv3d", "conv_transpose2d", "copy",
    "cos", "crop_resize", "cross_entropy", "cross_entropy_backward", "cumsum", "depth_to_space", "depthwise_conv2d",
    "dequantize", "detection_post_process", "dilate", "div", "dynamic_quantize", "elu", "embedding",
    "embedding_backward", "equal", "equalize_histogram", "erode", "exp", "expm1", "fake_quantize", "fft", "fill",
    "filter2d", "flatten", "floor", "floor_div", "fully_connected", "fuse_batch_norm", "gated_linear_recurrence",
    "gather", "gather_elements", "gather_nd", "gaussian_filter", "geglu", "geglu_backward", "gelu", "gemm",
    "generate_proposals", "greater", "greater_equal", "group_norm", "gru", "hard_sigmoid", "hard_swish", "histogram",
    "ifft", "im2col", "instance_norm", "integral_image", "l2_normalize", "l2_pool2d", "layer_norm",
    "layer_norm_backward", "leaky_relu", "less", "less_equal", "linear", "local_response_norm", "log", "log1p",
    "log_softmax", "logical_and", "logical_not", "logical_or", "lstm", "magnitude", "masked_softmax", "matmul",
    "matmul_block_quantized", "matmul_grouped", "matmul_integer", "matmul_microscaled", "matmul_packed",
    "matmul_scaled", "max_pool2d", "max_pool2d_with_indices", "max_pool3d", "max_unpool2d", "mean_stddev",
    "mean_stddev_norm", "median_filter", "merge_attention", "mish", "mixture_of_experts", "mod", "mul", "neg",
    "non_max_suppression", "not_equal", "one_hot", "pack_blocked", "pad", "paged_attention", "phase", "prelu",
    "prior_box", "quantize", "quantized_lstm", "rank", "reciprocal", "reduce_all", "reduce_any", "reduce_max",
    "reduce_mean", "reduce_min", "reduce_prod", "reduce_sum", "reduce_sum_square", "relu", "remap", "reorg",
    "requantize", "reshape", "resize", "reverse", "rms_norm", "rms_norm_backward", "rnn", "roi_align", "roi_pool",
    "rope", "rope_backward", "rotary_embedding", "rotary_embedding_backward", "route_experts", "rsqrt", "scatter_nd",
    "scharr", "select", "shape", "sigmoid", "sign", "silu", "sin", "sobel", "softmax", "softplus", "space_to_batch",
    "space_to_depth", "split", "square", "squared_difference", "stack", "strided_slice", "sub", "swiglu",
    "swiglu_backward", "table_lookup", "tan", "tanh", "threshold", "tile", "top_k", "top_k_top_p", "transpose",
    "unstack", "varlen_attention", "warp_affine", "warp_perspective", "windowed_attention",
]  # fmt: skip

if not TYPE_CHECKING:  # which would take any misspelt name for a user's operation

    def __getattr__(name):
        if name not in OPERATIONS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}, and no operation has that name")
        return OPERATIONS[name].checked
