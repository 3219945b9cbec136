"""Every reference agrees with an oracle that shares no code with it: PyTorch, mpmath, or loops over Python numbers."""

import inspect
import itertools
import math
from fractions import Fraction
from functools import cache

import mpmath
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from catalogue import FEW_OPERATIONS, known_cases, precommit
from oracles import ORACLES
from oracles.common import channels_first, in_torch
from threadpoolctl import threadpool_limits

from benchmarks.guidance.drawing import batch
from kernelproof import Declarations, cases, strategies
from kernelproof.core.dtypes import DTYPES
from kernelproof.datasets.cases.selection import interleaved
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.check.judge import judge_for

STRICT = Declarations(accuracy="strict")

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On a busy machine, a pool of threads makes small products ten times slower."""
    torch.set_num_threads(1)
    with threadpool_limits(1):
        yield


def scale_and_zero_point(tensor):
    quantization = tensor.quantization
    if size := quantization.block_size:
        axis, length = quantization.axis, tensor.shape[quantization.axis]
        grid = (*tensor.shape[:axis], math.ceil(length / size), *tensor.shape[axis + 1 :])
        return (each.reshape(grid).repeat(size, axis).take(range(length), axis) for each in quantization.flat())
    shape = [-1 if axis == quantization.axis else 1 for axis in range(len(tensor.shape))]
    return np.float32(quantization.scale).astype(float).reshape(shape), np.reshape(quantization.zero_point, shape)


def numbers(tensor):
    """What a tensor stands for: Python's integers, or float64."""
    if tensor.dtype.kind == "quantized":
        scale, zero_point = scale_and_zero_point(tensor)
        return np.asarray((tensor.array.astype(float) - zero_point) * scale)
    return tensor.array.astype(float if tensor.dtype.kind == "float" else object)


@cache
def sample(op):
    """One precommit case for each dataset entry, dtype, fill and choice of attributes that are not the default."""
    defaults = OPERATIONS[op].spec.defaults.items()

    def kind(case):
        changed = [name for name, default in defaults if case.attributes[name] != default]
        empty = any(0 in slot.shape for slot in case.inputs)
        return case.source, case.outputs[0].dtype, empty, *((slot.dtype, slot.fill) for slot in case.inputs), *changed

    return list({kind(case): case for case in interleaved(known_cases(op)) if not case.valid_twin}.values())


def stored_form(truth, like, saturate):
    """The oracle's result in the output's dtype, and in the output's units before rounding."""
    dtype = like.dtype
    low, high = dtype.limits
    if dtype.kind == "float":
        return dtype.round(truth.astype(float)), truth.astype(float)
    if dtype.kind == "quantized":
        scale, zero_point = scale_and_zero_point(like)
        steps = np.clip(truth.astype(float) / scale + zero_point, low, high)
        return np.asarray(np.rint(steps).astype(dtype.storage)), steps
    if dtype.kind == "bool":
        return truth.astype(bool), truth.astype(float)
    if truth.dtype.kind == "f":  # a real result, which is rounded and saturates
        return dtype.round(truth), np.clip(truth, low, high)
    whole = [min(max(n, low), high) if saturate else (n - low) % (high - low + 1) + low for n in truth.ravel().tolist()]
    stored = np.array(whole, dtype.storage).reshape(truth.shape)
    return stored, stored.astype(float)


def assert_agrees(case, oracle, bundled=True):
    data = CaseData(case, seed=0)
    operands = data.operation.spec.arguments([(name, numbers(tensor)) for name, tensor in data.inputs])
    asked = {"dtype": DTYPES[case.outputs[0].dtype]} if "dtype" in inspect.signature(oracle).parameters else {}
    truths = oracle(*operands, **case.attributes, **asked)
    outputs = judge_for(data, STRICT).expected
    for truth, expected in zip(truths if len(outputs) > 1 or data.operation.parts else [truths], outputs, strict=True):
        truth = np.asarray(truth, getattr(truth, "dtype", object))
        assert truth.shape == expected.value.shape, case.id
        stored, unrounded = stored_form(truth, expected.value, case.attributes.get("overflow") == "saturate")
        assert not expected.rejects(stored).any(), case.id
        if (
            bundled
            and case.attributes.get("border") != "undefined"
            and all(slot.fill in ("random", "exact", "sparse") for slot in case.inputs)
        ):
            assert not expected.unspecified.any(), case.id
        if expected.value.dtype.size < 8:  # a wide bound must not hide a wrong value
            value, lower, upper = (
                each.astype(float) for each in (expected.value.array, expected.lower, expected.upper)
            )
            room = 0.501 * expected.value.dtype.spacing(unrounded) + 1e-3 * (upper - lower)
            alone = np.all([other.value.array == expected.value.array for other in expected.others], 0)
            assert not (
                np.isfinite(value) & ~expected.unspecified & alone & (np.abs(value - unrounded) > room)
            ).any(), case.id


def bundled_operations():
    return sorted(name for name, each in OPERATIONS.items() if each.function.__module__.startswith("kernelproof."))


def test_every_operation_has_an_oracle():
    assert sorted(ORACLES) == bundled_operations()


@pytest.mark.slow_except(op=FEW_OPERATIONS)
@pytest.mark.parametrize("op", ORACLES)
def test_reference_agrees_with_its_oracle(op):
    assert sample(op)
    for case in sample(op):
        assert_agrees(case, ORACLES[op], bundled=bool(precommit(op)))


@pytest.mark.slow_except(op=["add", "conv2d", "softmax"])
@pytest.mark.parametrize("op", ORACLES)
def test_reference_agrees_with_its_oracle_on_drawn_cases(op):
    for case in batch(strategies.cases(op), seed=0):
        assert_agrees(case, ORACLES[op], bundled=False)


@pytest.mark.parametrize("op", ["max_pool2d", "avg_pool2d"])
def test_pooling_agrees_with_pytorch_where_padding_is_symmetric(op):
    def pooled(x, *, kernel, stride, padding, dilations, **flags):
        return getattr(F, op)(x, kernel, stride, padding[::2], **flags)

    counting = [{"count_include_pad": flag} for flag in (False, True)] if op == "avg_pool2d" else [{}]
    rows = [
        {"x": (1, 2, size, 7), "kernel": (kernel, 3), "stride": (stride, 2), "padding": (pad, pad, 1, 1), **flags}
        | {"ceil_mode": ceil_mode, "dtype": "float32"}
        for size, kernel, stride, flags in itertools.product((4, 5, 6), (1, 2, 3, 4), (1, 2, 3), counting)
        for pad, ceil_mode in itertools.product(range(kernel // 2 + 1), (False, True))
    ]
    for case in cases(op, rows):
        assert_agrees(case, channels_first(in_torch(pooled)))


@pytest.mark.parametrize(("dtype", "weights"), [("qasymm8", "qasymm8"), ("qasymm8_signed", "qsymm8_per_channel")])
def test_quantized_conv2d_agrees_with_integer_loops(dtype, weights):
    row = {"x": (1, 4, 5, 6), "w": (6, 2, 2, 3), "bias": (6,), "dtype": dtype, "w.dtype": weights, "groups": 2}
    (case,) = cases("conv2d", [{**row, "stride": (2, 1), "dilation": (1, 2), "padding": (2, 0, 1, 3)}])
    data = CaseData(case, seed=0)
    x, w, bias = (tensor for _, tensor in data.inputs)
    out = judge_for(data, STRICT).expected[0].value
    assert out.shape == (1, 6, 3, 6)
    for _, o, i, j in np.ndindex(out.shape):
        accumulator = int(bias[o])
        for c, u, v in np.ndindex(w.shape[1:]):
            down, across = 2 * i + u - 2, j + 2 * v - 1
            if 0 <= down < 5 and 0 <= across < 6:
                pixel = int(x[0, o // 3 * 2 + c, down, across]) - x.quantization.zero_point
                accumulator += pixel * (int(w[o, c, u, v]) - w.quantization.zero_point)
        scales = x.quantization.scale, np.broadcast_to(w.quantization.scale, 6)[o], 1 / out.quantization.scale
        steps = accumulator * math.prod(map(Fraction, scales)) + out.quantization.zero_point
        assert out[0, o, i, j] == np.clip(round(steps), *out.dtype.limits)


def exact_gelu(x, approximate):
    # In forms that do not cancel.
    if approximate == "none":
        return x * mpmath.ncdf(max(x, -1000))
    return x / (1 + mpmath.exp(-mpmath.sqrt(8 / mpmath.pi) * (x + mpmath.mpf("0.044715") * x**3)))


EXACT = [
    ("exp", {}, mpmath.exp),
    ("tanh", {}, mpmath.tanh),
    ("sigmoid", {}, lambda x: 1 / (1 + mpmath.exp(-x))),
    ("gelu", {"approximate": "none"}, exact_gelu),
    ("gelu", {"approximate": "tanh"}, exact_gelu),
]


def assert_holds_truth(expected, truths):
    """Between the ends, unrounded, unless it is past the range of the dtype."""
    dtype = expected.value.dtype
    assert expected.unspecified.mean() < 0.05
    for truth, lower, upper, free in zip(
        truths, expected.lower.flat, expected.upper.flat, expected.unspecified.flat, strict=True
    ):
        normal = dtype.smallest_normal <= abs(truth) <= dtype.limits[1]
        assert free or float(lower) <= (truth if normal else float(dtype.round(float(truth)))) <= float(upper)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(("op", "attributes", "function"), EXACT)
@mpmath.workprec(150)
def test_the_bound_of_an_elementary_function_holds_the_true_value(op, attributes, function, dtype):
    for case in cases(op, [{"x": (200,), "dtype": dtype, "fill": fill, **attributes} for fill in ("random", "wide")]):
        data = CaseData(case, seed=0)
        truths = [function(mpmath.mpf(float(x)), **attributes) for x in data.inputs[0][1].array]
        assert_holds_truth(judge_for(data, STRICT).expected[0], truths)


def exact_softmax(row):
    weights = [mpmath.exp(x) for x in row]
    return [weight / sum(weights) for weight in weights]


def exact_layer_norm(row, scale, bias):
    centred = row - sum(row) / len(row)
    return centred / mpmath.sqrt(sum(centred**2) / len(row) + 1e-5) * scale + bias


@pytest.mark.parametrize("fill", ["random", "offset", "spike", "tiny"])
@pytest.mark.parametrize(("op", "function"), [("softmax", exact_softmax), ("layer_norm", exact_layer_norm)])
@mpmath.workprec(150)
def test_the_float64_bound_of_a_composite_holds_the_true_value(op, function, fill):
    data = CaseData(cases(op, [{"x": (6, 19), "dtype": "float64", "fill": fill}])[0], seed=0)
    x, *others = (np.frompyfunc(mpmath.mpf, 1, 1)(tensor.array) for _, tensor in data.inputs)
    truths = [value for row in x for value in function(row, *others)]
    assert_holds_truth(judge_for(data, STRICT).expected[0], truths)


@pytest.mark.parametrize("dtype", ["float32", "int64", "qasymm8"])
@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize("axis", [0, 1])
def test_top_k_accepts_every_right_answer_and_no_other(dtype, largest, axis):
    shape = (5, 1) if axis == 0 else (1, 5)
    data = CaseData(cases("top_k", [{"x": shape, "k": 3, "axis": axis, "largest": largest, "dtype": dtype}])[0], seed=0)
    # Ties inside the answer and across its end. float64 could not tell the 64-bit neighbours apart.
    row = [value + 2**60 * (dtype == "int64") for value in (7, 9, 7, 9, 6)]
    data.inputs[0][1].array.flat = row
    indices = judge_for(data, STRICT).expected[1]
    best = sorted(row, reverse=largest)[:3]
    right = {each for each in itertools.permutations(range(5), 3) if [row[index] for index in each] == best}
    answers = itertools.product(range(-1, 6), repeat=3)
    assert {each for each in answers if not indices.rejects(np.reshape(each, indices.value.shape)).any()} == right
    assert len(right) > 1
