"""The bundled spaces: each is whole, and each of its choices can become a case."""

from functools import cache
from itertools import islice

import pytest

from kernelproof.core.dtypes import DTYPES
from kernelproof.datasets.cases.loader import BUNDLED
from kernelproof.datasets.data.chance import Picker
from kernelproof.datasets.generation.plan import spaces_of
from kernelproof.datasets.generation.space import MAX_WORK, Costed, Point, Space
from kernelproof.reference.operation import OPERATIONS

FILES = [path for path in BUNDLED if path.parent.name == "spaces"]
OPS = sorted(name for name, each in OPERATIONS.items() if each.function.__module__.startswith("kernelproof.reference"))
SPECIAL = {"special", "flat", "nan", "inf", "minus_inf"}
ATTEMPTS = 40


@cache
def spaces() -> dict[str, Space]:
    return {space.op: space for space in spaces_of(OPS, FILES, guess=False)}


def by_dtype(op: str) -> dict[str, Space | None]:
    return {dtype: spaces()[op].of_dtype(dtype) for dtype in OPERATIONS[op].spec.dtypes}


def some_case(space: Space, fixed: Point) -> Costed | None:
    picker = Picker(space.op)
    for _ in range(ATTEMPTS):
        point = {name: picker.pick((1, 2, 3, 5, 8)) for name in space.sizes}
        point |= {name: 0 if picker.chance(0.5) else picker.below(len(each)) for name, each in space.factors.items()}
        if costed := space.case_at(point | fixed, {}):
            return costed
    return None


def test_every_operation_has_a_space_in_the_file_of_its_family() -> None:
    assert sorted(spaces()) == OPS
    for op, space in spaces().items():
        assert f"{OPERATIONS[op].function.__module__.rpartition('.')[2]}.yaml:" in space.source


def test_every_dtype_gets_cases() -> None:
    kernels = [(op, dtype, space) for op in OPS for dtype, space in by_dtype(op).items()]
    assert not [(op, dtype) for op, dtype, space in kernels if not (space and some_case(space, {}))]


def test_every_size_is_named_by_a_choice() -> None:
    for space in spaces().values():
        named = {name for choices in space.factors.values() for each in choices for name in each.sizes}
        assert space.sizes.keys() <= named | space.schema.types.keys(), space.op


def test_no_choice_is_dead() -> None:
    for op in OPS:
        live: dict[str, bool] = {}
        for space in filter(None, by_dtype(op).values()):
            for name in space.factors.keys() - {"dtype", *space.arrangements}:
                for position, choice in enumerate(space.factors[name]):
                    key = repr((name, {**choice.fixed, "dtype": None}, choice.formulas))
                    live[key] = live.get(key) or bool(some_case(space, {name: position}))
        assert not [key for key in live if not live[key]], op


def test_work_is_defined_when_a_size_is_0() -> None:
    for op in OPS:
        for space in islice(filter(None, by_dtype(op).values()), 1):
            for costed in filter(None, (some_case(space, {name: 0}) for name in space.sizes)):
                assert 0 < costed.work <= MAX_WORK, costed.case.id


@pytest.mark.parametrize("dtype", [name for name, each in DTYPES.items() if each.kind == "float"])
def test_float_operands_get_special_values(dtype: str) -> None:
    for op in (op for op in OPS if dtype in OPERATIONS[op].spec.dtypes and OPERATIONS[op].spec.operands):
        space = spaces()[op].of_dtype(dtype)
        assert space
        rows = [choice.fixed for choices in space.factors.values() for choice in choices]
        assert SPECIAL & {value for row in rows for key, value in row.items() if key.endswith("fill")}, op
