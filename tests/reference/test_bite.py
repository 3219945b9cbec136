"""The cases bite: some of each kernel, and some at each shape of suite 1, reject a small change in most elements."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from catalogue import FEW_OPERATIONS, precommit
from threadpoolctl import threadpool_limits

from kernelproof import BadInput, Declarations, Tolerance, cases
from kernelproof.datasets.cases.loader import SUITE_1
from kernelproof.datasets.cases.selection import entries_of
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.check.judge import judge_for
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.settings import Settings

SHARE = 0.9
STEPS = 3


class Excuse(NamedTuple):
    steps: int | None  # the fewest that do bite
    reason: str


IN_BFLOAT16 = "`inference` kernels may store each stage in bfloat16"
# By a pattern of case ids.
EXCEPTIONS = {
    r"log_softmax/float32/x=3x1/": Excuse(None, "a row of one gives 0, and a kernel may round at the size of `x`"),
    r"attention/bfloat16/": Excuse(11, "`inference` kernels may store scores, exponentials and weights in bfloat16"),
    r"windowed_attention/bfloat16/": Excuse(6, IN_BFLOAT16),
    r"varlen_attention/bfloat16/": Excuse(8, IN_BFLOAT16),
    r"paged_attention/bfloat16/": Excuse(8, IN_BFLOAT16),
    r"attention_with_lse/bfloat16/": Excuse(7, IN_BFLOAT16),
    r"merge_attention/bfloat16/": Excuse(4, IN_BFLOAT16),
    r"gated_linear_recurrence/bfloat16/": Excuse(6, IN_BFLOAT16),
    r"mixture_of_experts/bfloat16/": Excuse(8, IN_BFLOAT16),
    r"attention_backward/bfloat16/": Excuse(64, "its sums cancel, and their terms may be stored in bfloat16"),
    r"attention_backward/float16/": Excuse(32, "its sums cancel, and their terms may be stored in float16"),
    r"range/float16/start=2.5/": Excuse(None, "the last element is near 0, and `delta` may be rounded to float16"),
    r"quantized_lstm/": Excuse(5, "each 16-bit activation may be off by a step of the cell, which sums three"),
    r"softmax/bfloat16/": Excuse(4, "`inference` kernels may store scores, exponentials and their sum in bfloat16"),
    r"warp_affine/uint8/.*,0,8/border=undefined": Excuse(None, "most of the output comes from outside the image"),
    r"fill/.*/value=(-?inf|nan)": Excuse(None, "infinity and NaN have no small change"),
}
# Each has an attribute that matters only beside certain others, which depth 1 does not reach.
DEEPER = dict.fromkeys(("erode", "filter2d", "gaussian_filter", "reshape"), 3)


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On a busy machine, a pool of threads makes small products ten times slower."""
    with threadpool_limits(1):
        yield


def changed(expected, side, steps):
    """Every element moved up or down by `steps`, or a float by 1% if that is more; the other way at a limit."""
    dtype, value = expected.value.dtype, expected.value.array
    low, high = dtype.limits
    if dtype.kind == "bool":
        return ~value
    if dtype.kind != "float":
        return np.where(value <= high - steps if side > 0 else value < low + steps, value + steps, value - steps)
    real = value.astype(np.float64)
    step = side * np.maximum(0.01 * np.abs(real), steps * dtype.spacing(real))
    return dtype.round(np.where(np.abs(real + step) <= high, real + step, real - step))


def rejected_alone(expected, wrong):
    if not expected.accepts:
        return expected.rejects(wrong)
    # Among several right answers, whether an element is right depends on the others.
    place = np.arange(wrong.size).reshape(wrong.shape)
    outputs = (np.where(place == index, wrong, expected.value.array) for index in place.flat)
    return np.reshape([expected.rejects(output).any() for output in outputs], wrong.shape)


def names_a_tie(judge, indices):
    """An index of `top_k` that has moved to an equal element is as right as before."""
    x, axis = judge.inputs[0][1].array, judge.attributes["axis"]
    return np.take_along_axis(x, indices % x.shape[axis], axis) == judge.expected[0].value.array


@np.errstate(all="ignore")
def share_rejected(judge, steps):
    """In the worst output and direction. Infinity and NaN have no small change, so they do not count."""
    shares = []
    for expected in judge.expected:
        real = expected.value.real()
        defined = ~expected.unspecified & np.isfinite(real)
        if defined.mean() < 0.5:
            return 0
        for wrong in (changed(expected, side, steps) for side in (1, -1)):
            rejected = rejected_alone(expected, wrong)
            if expected.accepts and judge.operation.spec.name == "top_k":
                rejected = rejected | names_a_tie(judge, wrong)
            # Exact zeros are easy to check, and must not carry the rest.
            shares += [rejected[among].mean() for among in (defined, defined & (real != 0)) if among.any()]
    return min(shares)


def judge_of(case):
    return judge_for(CaseData(case, seed=0), Declarations(), case.tolerance)


def groups(op):
    """Valid precommit cases that differ only in fill and arrangement."""
    found = defaultdict(list)
    for case in (case for case in precommit(op) if not case.valid_twin):
        slots = tuple((slot.name, slot.dtype, slot.shape, slot.channel_axis) for slot in (*case.inputs, *case.outputs))
        found[slots, repr(case.attributes)].append(case)
    return found.values()


def bites(judges, steps):
    return any(share_rejected(judge, steps) >= SHARE for judge in judges)


BUNDLED = sorted(name for name, each in OPERATIONS.items() if each.function.__module__.startswith("kernelproof."))


@pytest.mark.slow_except(op=FEW_OPERATIONS)
@pytest.mark.parametrize("op", sorted({entry.op for entry in entries_of(BUNDLED, SUITE_1)}))
def test_every_shape_has_a_fill_that_bites_and_no_case_is_inconclusive(op):
    excuses = {pattern: excuse for pattern, excuse in EXCEPTIONS.items() if pattern.startswith(f"{op}/")}
    blind, toothless, needed, dtypes = [], [], set(), set()
    for group in groups(op):
        judges = [judge_of(case) for case in group]
        blind += [case.id for case, judge in zip(group, judges, strict=True) if judge.is_inconclusive]
        # Most of a type's values may lie outside a function's domain, so the share means nothing for `every`.
        if not judges[0].expected[0].unspecified.size or any(slot.fill == "every" for slot in group[0].inputs):
            continue
        dtypes.add(group[0].dtype)
        if bites(judges, STEPS):
            continue
        pattern = next((pattern for pattern in excuses if re.match(pattern, group[0].id)), None)
        steps = pattern and excuses[pattern].steps
        if not pattern or (steps and not bites(judges, steps)):
            toothless.append(group[0].id)
        if not (steps and bites(judges, steps - 1)):
            needed.add(pattern)
    assert blind == []
    assert toothless == []
    assert needed == set(excuses), "an exception is stale, or allows more steps than it needs"
    assert dtypes == set(OPERATIONS[op].spec.dtypes)


@cache
def generated(op, depth=1):
    every = Scope(Settings(ops=[op], depth=depth)).cases()
    return [case for case in every if not case.valid_twin and not case.id.endswith("/every")]


@pytest.mark.slow_except(op=FEW_OPERATIONS)
@pytest.mark.parametrize("op", BUNDLED)
def test_every_kernel_has_a_case_of_depth_1_that_bites(op):
    for dtype in OPERATIONS[op].spec.dtypes:
        steps = [excuse.steps for pattern, excuse in EXCEPTIONS.items() if re.match(pattern, f"{op}/{dtype}/")]
        judges = (judge_of(case) for case in generated(op) if case.dtype == dtype)
        assert bites((each for each in judges if each.expected[0].unspecified.size), max([STEPS, *steps])), dtype


@pytest.mark.slow_except(op=FEW_OPERATIONS)
@pytest.mark.parametrize("op", BUNDLED)
def test_a_kernel_that_ignores_an_attribute_or_an_optional_operand_is_noticed(op):
    spec, valid = OPERATIONS[op].spec, generated(op, DEEPER.get(op, 1))

    def noticed(case, name, value):
        judge = judge_of(case)
        inputs, attributes = [each for each in judge.inputs if each[0] != name], dict(judge.attributes)
        attributes |= {name: value} if name in attributes else {}
        try:
            outputs = [each.value.array for each in replace(judge, inputs=inputs, attributes=attributes).expected]
        except (BadInput, IndexError):
            return True
        return [x.shape for x in outputs] != [x.value.shape for x in judge.expected] or judge.verdict(outputs).mismatch

    missed = []
    for name in (*spec.attributes, *(each.name for each in spec.operands if each.optional)):
        value = spec.defaults.get(name, valid[0].attributes.get(name))
        using = (
            case
            for case in valid
            if case.attributes.get(name, value) != value or any(slot.name == name for slot in case.inputs)
        )
        missed += [name] * (not any(noticed(case, name, value) for case in using))
    assert missed == []


def test_every_exception_belongs_to_an_operation():
    assert {pattern.partition("/")[0] for pattern in EXCEPTIONS} <= set(BUNDLED)


@pytest.mark.parametrize(
    ("row", "biting"),
    [
        ({"fill": "exact"}, True),
        ({"fill": "sparse"}, True),
        ({"fill": "random"}, False),
        ({"fill": "exact", "tolerance": Tolerance(relative=0.02)}, False),
    ],
)
def test_the_measure_tells_a_tight_bound_from_a_loose_one(row, biting):
    (case,) = cases("reduce_sum", [{"x": (20, 4096), "axes": (1,), "dtype": "float32", **row}])
    assert bites([judge_of(case)], STEPS) == biting
