"""Every way in which a case of an operator that we cover is not simply compared, in full, under `strict` bounds.

Cases are named without `test_`, by shell patterns. A test checks that each entry is still needed.
"""

from fnmatch import fnmatchcase
from typing import NamedTuple

from onnx_cases.nodes import DIFFERS, REFUSED


class Reason(NamedTuple):
    kind: str
    why: str
    patterns: str
    outcome: str = REFUSED  # by the adapter or the reference; only a case that DIFFERS gets as far as its values


DTYPE, FEATURE = "a dtype that we lack", "a feature that we lack"
MEANING, PRECISION = "a meaning that is not ours", "an answer that is not precise enough"

LEFT_OUT = [
    Reason(DTYPE, "float8 without a negative zero", "cast*FNUZ*"),
    Reason(DTYPE, "float8_e8m0 and float4", "cast*E8M0* cast*FLOAT4E2M1* *quantizelinear_float4e2m1"),
    Reason(DTYPE, "integers of 2 and 4 bits", "cast*INT[24]* *quantizelinear_*int[24]"),
    Reason(DTYPE, "float8 with a scale", "*quantizelinear_e4m3fn* *quantizelinear_e5m2"),
    Reason(DTYPE, "int16 with a zero point", "*quantizelinear_int16"),
    Reason(DTYPE, "strings, sequences and optionals", "equal_string* identity_sequence identity_opt"),
    Reason(FEATURE, "a maximum or minimum of one or three tensors", "m[ai][xn]_example m[ai][xn]_one_input"),
    Reason(FEATURE, "batch normalization in training", "batchnorm_*_training_mode"),
    Reason(FEATURE, "normalizing by the 1-norm", "l1normalization_*"),
    Reason(FEATURE, "an epsilon that is added after the root", "mvn_epsilon"),
    Reason(
        FEATURE, "an epsilon that is added after the root, without which this is 0 / 0", "mvn_zero_variance", DIFFERS
    ),
    Reason(FEATURE, "scattering a mean", "scatternd_mean*"),
    Reason(FEATURE, "a factor within SwiGLU's sigmoid", "swiglu_alpha"),
    Reason(FEATURE, "one-sided Fourier transforms", "dft_rfft* dft_irfft*"),
    Reason(FEATURE, "cubic interpolation", "resize_*_cubic* gridsample_bicubic*"),
    Reason(FEATURE, "antialiasing", "resize_*_linear_antialias"),
    Reason(
        FEATURE,
        "a scale that is not the ratio of the sizes",
        "resize_downsample_scales_nearest resize_downsample_scales_linear resize_*_half_pixel_symmetric "
        "resize_downsample_sizes_nearest_not_smaller",
    ),
    Reason(FEATURE, "coordinates whose halves round to even", "gridsample_nearest*"),
    Reason(FEATURE, "a reflected border", "gridsample_reflection_padding"),
    Reason(FEATURE, "sampling a volume", "gridsample_volumetric_*"),
    Reason(FEATURE, "the largest of a bin's samples", "roialign_mode_max"),
    Reason(
        FEATURE,
        "pooling by a norm other than the 2-norm",
        "lppool_?d_default lppool_2d_same_lower lppool_2d_pads globallppool_1d_p3 globallppool_3d",
    ),
    Reason(FEATURE, "more than two spatial axes", "col2im_5d convtranspose_3d maxunpool_export_4d"),
    Reason(
        MEANING,
        "with `ceil_mode`, ONNX's mean counts cells beyond the padding; ours, like PyTorch's, does not",
        "averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True",
        DIFFERS,
    ),
    Reason(MEANING, "we refuse the maximum or minimum of an empty axis", "reduce_m[ai][xn]_empty_set"),
    Reason(MEANING, "we crop before we pad, and so no more than there is", "constant_pad_negative_pads"),
    Reason(
        PRECISION,
        "ONNX prints the answer to four decimals",
        "roialign_aligned_* averagepool_2d_ceil_last_window_starts_on_pad",
        DIFFERS,
    ),
]

# What ONNX's own computation of the answer would declare, as a target.
DECLARED = {
    # It keeps scores and probabilities in the 16-bit type.
    "attention_*_fp16 attention_*_bf16 attention_*_softmax_precision": {"narrow_intermediates": True},
}

# Further outputs that our operation does not have. The case counts, on the strength of the others.
UNCOMPARED = {
    "Attention": ("output 3", "qk_matmul_output_mode"),  # the scores at some stage, for debugging
    "LayerNormalization": ("output 2",),  # the reciprocal of the deviation, for training
}


def matches(name, patterns):
    return any(fnmatchcase(name, pattern) for pattern in patterns.split())
