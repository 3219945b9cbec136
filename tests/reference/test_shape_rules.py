"""A shape rule is the whole statement of validity: it takes what the reference computes, and gives its shapes."""

import random
import tracemalloc
from contextlib import suppress
from functools import cache
from math import prod
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from catalogue import known_cases

from kernelproof import BadInput, Declarations, assert_matches, cases, formulas
from kernelproof.core.case import TensorSpec
from kernelproof.datasets.cases import variation
from kernelproof.datasets.cases.loader import SUITE_1
from kernelproof.datasets.cases.selection import select
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.formulas import Ball, Given, operation
from kernelproof.reference.operation import OPERATIONS
from kernelproof.reference.shapes import InvalidArguments

BUNDLED = sorted(name for name, each in OPERATIONS.items() if each.function.__module__.startswith("kernelproof."))
SMALL = 4000  # elements


@cache
def precommit():
    by_operation = {}
    for case in select(files=SUITE_1):
        by_operation.setdefault(case.op, []).append(case)
    return {op: by_operation.get(op) or known_cases(op) for op in BUNDLED}


def inferred(case):
    return OPERATIONS[case.op].infer(case.inputs, case.attributes, case.outputs)


def computed(case):
    return [each.value.shape for each in CaseData(case, 0).expected(Declarations())]


def is_small(shapes):
    return sum(prod(max(size, 1) for size in shape) for shape in shapes) < SMALL


def mutated(case, dice):
    """The row with one blind change: to a size, a rank, an attribute, or an operand's dtype or scales."""
    operation, row = OPERATIONS[case.op], {**case.attributes, **case.row}
    operands = [each.name for each in operation.spec.operands if not each.variadic]
    if dice.random() < 0.5:  # spell the shapes out, so that they can disagree
        row = {key: row[key] for key in row if key in case.attributes or key == "dtype" or "." in key}
        row |= {each.name: each.shape for each in case.inputs if each.name in operands}
        row |= {key: case.row[key] for key in case.row.keys() & {each.name for each in operation.spec.operands}}
    key = dice.choice(sorted(row.keys() - {"fill", "arrangement"}))
    value, kind, roll = row[key], operation.attribute_types.get(key), dice.random()
    if roll < 0.25 and (sizes := variation.sizes(case)):
        return variation.replaced(case.row, dice.choice(sizes)[0], dice.choice([0, 0, 1, 2, 5]))
    if key == "dtype" and roll < 0.6:
        return {**row, key: dice.choice(operation.spec.dtypes)}
    if key == "dtype":
        name = dice.choice([*operands, *operation.spec.outputs])
        dtype = dice.choice(["qsymm8_per_channel", "qsymm32", "uint32", "uint64", "int8", "float16"])
        detail, new = dice.choice([("dtype", dtype), ("channel_axis", dice.randint(-3, 4)), ("block_size", 2)])
        return {**row, f"{name}.{detail}": new}
    if get_origin(kind) is Literal:
        return {**row, key: dice.choice(get_args(kind))}
    if isinstance(value, bool):
        return {**row, key: not value}
    if isinstance(value, float):
        return {**row, key: dice.choice([0.0, -1.0, 0.5, 300.0, np.inf, np.nan])}
    if isinstance(value, tuple) and roll < 0.5:
        return {**row, key: dice.choice([(), value[1:], value[:-1], (1, *value), value[::-1]])}
    places = [place for place, _ in variation.integers(value, (key,))]
    return variation.replaced(row, dice.sample(places, min(len(places), 1)), dice.randint(-2, 5))


def mutations(op, count):
    dice = random.Random(op)
    starts = [case for case in precommit()[op] if not case.valid_twin and is_small(x.shape for x in case.inputs)]
    for _ in range(count):
        case = dice.choice(starts or precommit()[op])
        for _ in range(dice.randint(1, 3)):
            case = variation.case_of(op, mutated(case, dice)) or case
        if not case.valid_twin and is_small(each.shape for each in case.inputs):
            yield case


@pytest.mark.slow
@pytest.mark.parametrize("op", BUNDLED)
def test_rules_give_the_shapes_of_every_precommit_case(op):
    for case in precommit()[op]:
        assert case.valid_twin or inferred(case) == computed(case), case.id


def test_rules_refuse_the_invalid_precommit_cases_and_no_other():
    for op in BUNDLED:
        for case in precommit()[op]:
            if case.valid_twin:
                with pytest.raises(InvalidArguments, match=f"^invalid arguments for {op}: "):
                    inferred(case)
            else:
                assert len(inferred(case)) == len(case.outputs), case.id


@pytest.mark.parametrize("count", [10, pytest.param(80, marks=pytest.mark.slow)])
def test_a_rule_takes_a_blind_row_if_and_only_if_it_computes(count):
    verdicts = set()
    for op in BUNDLED:
        for case in mutations(op, count):
            try:
                shapes = inferred(case)
            except InvalidArguments as refusal:
                assert isinstance(refusal.__context__, BadInput), f"{case.id}: the rule stumbled"  # noqa: PT017
                verdicts.add("refused")
                continue
            if is_small(shapes):
                assert computed(case) == shapes, case.id
                verdicts.add("taken")
    assert verdicts == {"taken", "refused"}


@pytest.mark.parametrize("size", [10**6, 10**9])
def test_a_rule_takes_no_memory_at_any_size(size):
    calls = [(op, case) for op in BUNDLED for case in precommit()[op][:3]]
    tracemalloc.start()
    try:
        for op, case in calls:
            inputs = [TensorSpec(x.name, x.dtype, tuple(size if n > 1 else n for n in x.shape)) for x in case.inputs]
            with suppress(InvalidArguments):
                OPERATIONS[op].infer(inputs, case.attributes)
        assert tracemalloc.get_traced_memory()[1] < 500_000
    finally:
        tracemalloc.stop()
    a = TensorSpec("a", "float32", (size, size))
    assert OPERATIONS["matmul"].infer([a, TensorSpec("b", "float32", (2, size, 3))], {}) == [(2, size, 3)]


@pytest.fixture
def case_of():
    """Registers an operation for the length of a test, and gives a case of it."""
    known = set(OPERATIONS)

    def make(function, row=None, **how):
        operation(["float32"], **how)(function)
        return cases(function.__name__, [row or {"x": (2, 3)}])[0]

    yield make
    for name in OPERATIONS.keys() - known:
        del OPERATIONS[name]


def ninth_row(x: Ball) -> Ball:
    return x[9]


def test_without_a_rule_an_error_of_the_reference_is_invalid_arguments(case_of):
    case = case_of(ninth_row)
    assert inferred(case) is None
    assert not variation.is_valid(case)
    with pytest.raises(InvalidArguments, match="invalid arguments for ninth_row: index 9"):
        computed(case)


def test_with_a_rule_an_error_of_the_reference_is_a_bug(case_of):
    case = case_of(ninth_row, infer=lambda x: x[1:])
    assert variation.is_valid(case)
    with pytest.raises(RuntimeError, match="fails on arguments that its rule takes"):
        computed(case)


def test_a_shape_that_is_not_the_rules_is_a_bug(case_of):
    with pytest.raises(RuntimeError, match=r"gave the shapes \[\(3,\)\], and its rule \[\(10, 3\)\]"):
        computed(case_of(ninth_row, {"x": (10, 3)}, infer=lambda x: x))


def test_a_draw_that_fails_on_a_valid_case_is_a_bug(case_of):
    case = case_of(ninth_row, infer=lambda x: x[1:], given={"x": Given(draw=lambda u: u[9])})
    with pytest.raises(RuntimeError, match="cannot draw"):
        CaseData(case, 0)


def test_a_bundled_reference_checks_its_rule_inside_a_formula(case_of):
    def normed(x: Ball) -> Ball:
        return formulas.layer_norm(x, x[0, :1], bias=x[0])  # a scale that NumPy would broadcast

    with pytest.raises(InvalidArguments, match="for normed: layer_norm: scale and bias must match"):
        computed(case_of(normed))


def test_only_values_can_show_an_index_outside_its_axis():
    x = np.zeros(3, np.float32)
    assert_matches(x[:1], "gather", x, np.array([2]))
    with pytest.raises(InvalidArguments, match="invalid arguments for gather: an index is outside"):
        assert_matches(x[:1], "gather", x, np.array([3]))


def test_given_indices_need_no_room_to_be_drawn():
    row = {"x": (1,), "indices": (2, 1), "index_range": "any", "dtype": "float32"}
    assert not variation.is_valid(*cases("scatter_nd", [row]))
    assert_matches(np.float32([5]), "scatter_nd", np.float32([1]), [[0], [7]], np.float32([5, 6]), index_range="any")
