"""Element types: their names, rounding into them, and quantization."""

import math

import ml_dtypes
import numpy as np
import pytest

from kernelproof import BadInput, Quantization
from kernelproof.core.dtypes import DTYPES, INTEGER, as_dtype

# Bytes, bits after the point, exponent of the smallest normal, and the largest value: from the formats' definitions.
FLOATS = {
    "float64": (8, 52, -1022, (2 - 2.0**-52) * 2.0**1023),
    "float32": (4, 23, -126, (2 - 2.0**-23) * 2.0**127),
    "float16": (2, 10, -14, 65504),
    "bfloat16": (2, 7, -126, (2 - 2.0**-7) * 2.0**127),
    "float8_e4m3fn": (1, 3, -6, 448),
    "float8_e5m2": (1, 2, -14, 57344),
    "float8_e4m3fnuz": (1, 3, -7, 240),
    "float8_e5m2fnuz": (1, 2, -15, 57344),
}
NARROW = [name for name, (size, *_) in FLOATS.items() if size < 4]
SPELLINGS = {
    "F16": "float16", "F32": "float32", "F64": "float64", "BFLOAT16": "bfloat16", "BF16": "bfloat16",
    "S8": "int8", "S16": "int16", "S32": "int32", "S64": "int64",
    "U8": "uint8", "U16": "uint16", "U32": "uint32", "U64": "uint64",
    "fp16": "float16", "FP32": "float32", "half": "float16", "double": "float64", "torch.float16": "float16",
    "np.float32": "float32", "numpy.uint8": "uint8",
}  # fmt: skip
# Storage, and whether it is symmetric and per channel.
QUANTIZED = {
    "QASYMM8": ("uint8", False, False),
    "QASYMM8_SIGNED": ("int8", False, False),
    "QASYMM16": ("uint16", False, False),
    "QSYMM8": ("int8", True, False),
    "QSYMM8_PER_CHANNEL": ("int8", True, True),
    "QSYMM16": ("int16", True, False),
    "QSYMM32": ("int32", True, False),
}


def ladder(name):
    """Every finite value from 0 up, decoded by hand: its index is its bit pattern."""
    size, fraction_bits, least, largest = FLOATS[name]
    exponent, fraction = np.divmod(np.arange(2 ** (8 * size - 1)), 2**fraction_bits)
    values = np.ldexp((exponent > 0) + fraction / 2**fraction_bits, np.maximum(exponent, 1) - 1 + least)
    return values[values <= largest]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_acl_spellings_work_in_any_letter_case(spelling):
    assert {as_dtype(each).name for each in (spelling, spelling.lower(), spelling.title())} == {SPELLINGS[spelling]}


@pytest.mark.parametrize("spelling", QUANTIZED)
def test_quantized_types(spelling):
    dtype = as_dtype(spelling)
    assert (dtype.name, dtype.kind) == (spelling.lower(), "quantized")
    assert (dtype.storage.name, dtype.symmetric, dtype.per_channel) == QUANTIZED[spelling]


@pytest.mark.parametrize(
    ("given", "name"),
    [(np.int8, "int8"), (np.dtype(">f4"), "float32"), (ml_dtypes.bfloat16, "bfloat16"), (bool, "bool")],
)
def test_numpy_types_are_dtypes(given, name):
    assert as_dtype(given) is as_dtype(DTYPES[name]) is DTYPES[name]


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ("flaot32", "did you mean 'float32'"),
        ("xyz", "choose from float64"),
        (np.complex64, "complex64"),
        (None, "None"),
    ],
)
def test_an_unknown_dtype_is_refused(given, complaint):
    with pytest.raises(BadInput, match=complaint):
        as_dtype(given)


@pytest.mark.parametrize("name", FLOATS)
def test_float_constants(name):
    dtype, (size, fraction_bits, least, largest) = DTYPES[name], FLOATS[name]
    assert (dtype.size, dtype.eps, dtype.smallest_normal) == (size, 2.0**-fraction_bits, 2.0**least)
    assert dtype.limits == (-largest, largest)


@pytest.mark.parametrize("name", NARROW)
def test_spacing_is_the_gap_to_the_next_value(name):
    values = ladder(name)
    for inside in (values[:-1], -values[:-1], np.nextafter(values[1:], 0)):
        assert np.array_equal(DTYPES[name].spacing(inside), np.diff(values))


@pytest.mark.parametrize("source", [np.float64, np.float32])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("name", NARROW)
def test_rounding_at_every_midpoint(name, sign, source):
    """The float64 next to a midpoint goes the wrong way if it passes through float32."""
    dtype, values = DTYPES[name], ladder(name)
    midpoints, below = ((values[:-1] + values[1:]) / 2).astype(source), np.arange(len(values) - 1)
    for given, bits in (
        (values.astype(source), np.arange(len(values))),
        (np.nextafter(midpoints, 0), below),
        (midpoints, below + below % 2),
        (np.nextafter(midpoints, np.inf), below + 1),
    ):
        is_negative = (sign < 0) & ((bits > 0) | ("uz" not in name))  # `uz`: zero has no sign
        right = bits + is_negative * 2 ** (8 * dtype.size - 1)
        assert np.array_equal(dtype.round(sign * given).view(f"u{dtype.size}"), right)


@pytest.mark.parametrize("name", [*NARROW, "float32"])
def test_floats_overflow_half_a_step_past_the_largest(name):
    _, fraction_bits, _, largest = FLOATS[name]
    edge = largest + 2.0 ** (math.frexp(largest)[1] - fraction_bits - 2)
    beyond = np.nan if "fn" in name else np.inf  # those have no infinity
    given = np.array([np.nextafter(edge, 0), np.nextafter(edge, np.inf), np.finfo(float).max, np.inf, np.nan])
    for sign in (1, -1):
        rounded = DTYPES[name].round(sign * given).astype(float)
        np.testing.assert_array_equal(rounded, sign * np.array([largest, beyond, beyond, beyond, np.nan]))


@pytest.mark.parametrize("name", ["bfloat16", "float32"])
@pytest.mark.parametrize(("source", "start"), [(np.int64, 2**60), (np.int64, -(2**62)), (np.uint64, 2**63)])
def test_large_integers_round_once(name, source, start):
    step = start >> FLOATS[name][1]
    given = np.array([start + step // 2 + nudge * (1 if start > 0 else -1) for nudge in (-1, 0, 1)], source)
    assert DTYPES[name].round(given).astype(float).tolist() == [start, start, start + step]


@pytest.mark.parametrize("name", [*INTEGER, *map(str.lower, QUANTIZED)])
def test_floats_round_to_even_and_saturate_in_integers(name):
    dtype = DTYPES[name]
    bits = 8 * dtype.size
    low, high = (0, 2**bits - 1) if dtype.storage.kind == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    given = [0.5, 1.5, 2.5, -0.5, -1.5, 0.49999999999999994, 2.6, 1e300, -1e300]
    given += [
        float(np.nextafter(float(end + off), way))
        for end in (low, high)
        for off in (-1, 0, 1)
        for way in (0, end + off)
    ]
    rounded = dtype.round([*given, np.inf, -np.inf, np.nan])
    assert (dtype.limits, rounded.dtype) == ((low, high), dtype.storage)
    assert rounded.tolist() == [*(min(max(round(value), low), high) for value in given), high, low, 0]


@pytest.mark.parametrize("name", INTEGER)
def test_integers_saturate_without_passing_through_floats(name):
    low, high = DTYPES[name].limits
    for source in INTEGER:
        least, most = DTYPES[source].limits
        given = [least, least + 1, 0, 1, most // 2, most - 1, most]
        assert DTYPES[name].round(np.array(given, source)).tolist() == [min(max(n, low), high) for n in given]


def test_quantization_per_tensor():
    quantization, stored = Quantization(0.25, 200), np.array([0, 199, 200, 255], np.uint8)
    assert quantization.to_real(stored).tolist() == [-50, -0.25, 0, 13.75]
    assert quantization.to_steps(np.array([-50, 0.125, 100])).tolist() == [0, 200.5, 600]


def test_a_scale_is_the_float32_that_kernels_hold():
    assert Quantization(0.1).to_real(np.array([3], np.int8)).tolist() == [3 * 13421773 / 2**27]


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("zero_point", [3, (3, -4)])
def test_quantization_per_channel(axis, zero_point):
    quantization, stored = Quantization((0.5, 4.0), zero_point, axis), np.arange(8, dtype=np.int8).reshape(2, 2, 2)
    quantization.check(DTYPES["qasymm8_signed"], stored.shape)
    real, zero_points = quantization.to_real(stored), np.broadcast_to(zero_point, 2)
    for index in np.ndindex(stored.shape):
        assert real[index] == (0.5, 4)[index[axis]] * (stored[index] - zero_points[index[axis]])
    assert np.array_equal(quantization.to_steps(real), stored)


@pytest.mark.parametrize(
    ("name", "quantization", "complaint"),
    [
        ("int8", Quantization(1), "takes no quantization"),
        *(("qasymm8", Quantization(scale), "positive float32") for scale in (0, -1, np.nan, np.inf, 1e-50, 1e50)),
        ("qasymm8", Quantization(1, -1), "from 0 to 255"),
        ("qasymm8_signed", Quantization(1, 128), "from -128 to 127"),
        ("qasymm8", Quantization(1, 1.5), "must be an integer"),
        ("qsymm16", Quantization(1, 1), "from 0 to 0"),
        ("qsymm8_per_channel", Quantization((1, 2)), "need an axis"),
        ("qsymm8_per_channel", Quantization((1, 2), axis=2), "outside shape"),
        ("qsymm8_per_channel", Quantization((1, 2), axis=1), "needs 3 scales"),
        ("qasymm8", Quantization((1, 2), (1, 2, 3), axis=0), "needs 2 scales"),
    ],
)
def test_an_invalid_quantization_is_refused(name, quantization, complaint):
    with pytest.raises(BadInput, match=complaint):
        quantization.check(DTYPES[name], (2, 3))
