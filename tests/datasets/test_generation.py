"""The generator, apart from any target."""

import hashlib
from itertools import combinations, product
from math import prod

import pytest
from catalogue import FEW_OPERATIONS

from kernelproof import BadInput
from kernelproof.core.spec import Kernel
from kernelproof.datasets.cases.loader import BUNDLED, SUITE_1
from kernelproof.datasets.cases.schema import case_named
from kernelproof.datasets.cases.selection import select
from kernelproof.datasets.generation.plan import Plan, spaces_of
from kernelproof.datasets.generation.strata import SIZE_CLASSES
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.settings import Settings

GEMM = """
    gemm:
      space:
        sizes: {m: [197], n: [768], k: null}
        beta: [0, 0.5]
        addend: [none, row, full]
        fill: [exact, random]
"""


def plan_of(here, text=GEMM, op="gemm", refusal=None):
    spaces = spaces_of([op], [here.write("d.yaml", text)], guess=False)
    return Plan([], spaces, {Kernel(op, "float32")}, refusal)


def test_a_deeper_run_only_appends_and_is_the_same_on_every_machine(here):
    deep = [case.id for case in plan_of(here).through(6)]
    shallow = [case.id for case in plan_of(here).through(4)]
    assert deep[: len(shallow)] == shallow
    assert 2 * len(shallow) < len(deep) == len({*deep})
    assert hashlib.sha256("".join(deep).encode()).hexdigest()[:16] == "dc3066372323ecad"


def test_precommit_of_one_kernel_has_every_stratum(here):
    plan = plan_of(here)
    rows = [case.row for case in plan.through(plan.depth_for("precommit"))]
    sizes = [(row["m"], row["n"], row["k"]) for row in rows]
    assert {*product((1, 2, 3), repeat=3)} <= {*sizes}
    for axis in range(3):
        assert {0, *range(1, 34), 63, 64, 65, 255, 256, 257, 2**16 + 1} <= {each[axis] for each in sizes}
    for first, second in combinations(range(3), 2):
        assert any(min(each[first], each[second]) > 256 for each in sizes)
    assert any(min(each) > 64 for each in sizes)
    assert any(min(each) and not any(size % 64 for size in each) for each in sizes)
    assert any(each[:2] == (197, 768) for each in sizes)
    assert any(row.get("a.fill") == "all_1" for row in rows)


def test_every_pair_of_values_is_covered(here):
    cases = plan_of(here).through(8)
    values = {"beta": (1, 0, 0.5), "addend": ("none", "row", "full"), "transpose_a": (False, True)}
    values |= {"fill": ("exact", "random"), "m": SIZE_CLASSES, "k": SIZE_CLASSES}
    rows = [case.attributes | case.row for case in cases if not any("arrangement" in key for key in case.row)]
    for first, second in combinations(values, 2):
        assert {*product(values[first], values[second])} <= {(row[first], row[second]) for row in rows}


@pytest.mark.slow
def test_nightly_of_one_kernel_takes_each_size_past_24_bits(here):
    plan = plan_of(here)
    cases = plan.through(plan.depth_for("nightly"))
    assert all(any(case.row[size] > 2**24 for case in cases) for size in "mnk")


def test_the_work_goes_to_what_a_narrow_kernel_takes(here):
    def refusal(case):
        return (
            ""
            if case.row["k"] % 32 == 0 and case.row["n"] in (64, 128) and not case.attributes["transpose_a"]
            else "no"
        )

    plan = plan_of(here, refusal=refusal)
    cases = plan.through(7)
    assert len(cases) > 150
    assert not any(map(refusal, cases))
    assert len({case.row["m"] for case in cases}) > 30
    assert [*plan.domains()] == [(("gemm", "float32"), "n of 64, 128; k in multiples of 32")]
    assert [*map(refusal, plan.refused())] == ["no"]


def test_a_kernel_that_refuses_everything_gets_nothing(here):
    assert plan_of(here, refusal=lambda case: "no").through(9) == []


def test_a_run_of_fewer_kernels_goes_deeper():
    one = Scope(Settings(ops=["gemm"], dtypes=["float32"]))
    several = Scope(Settings(ops=["gemm", "matmul", "conv2d"]))
    nightly = Scope(Settings(ops=["gemm"], dtypes=["float32"], mode="nightly"))
    assert several.depth < one.depth < nightly.depth


@pytest.mark.parametrize(
    ("space", "words"),
    [
        ("sizes: [x]", "d.yaml:3: 'x' cannot name a size"),
        ("sizes: [n]\n    x: [n, q]", "d.yaml:4: x: "),
        ("sizes: [n]\n    x: [n +]", "broken filter"),
        ("sizes: [n]\n    x: [n]\n    axes: [0]", "d.yaml:5: unknown key 'axes'"),
        ("sizes: [n]\n    x: [n]\n    work: m", "d.yaml:5: unknown name 'm'"),
        ("sizes: {n: [-1]}", "d.yaml:3: "),
        ("sizes: [n]", "d.yaml:3: this space has no valid case: softmax needs x"),
        ("sizes: [n]\n    x: [n]\n    zip: {axis: [7]}\n    filter: axis == 7", "no valid case: invalid arguments"),
    ],
)
def test_a_bad_space_is_named(here, space, words):
    with pytest.raises(BadInput) as error:
        plan_of(here, f"softmax:\n  space:\n    {space}", "softmax").through(2)
    assert words in str(error.value)


@pytest.mark.slow_except(op=FEW_OPERATIONS[::3])
@pytest.mark.parametrize("op", OPERATIONS)
def test_an_id_is_enough_to_make_its_case(op):
    listed = select("nightly", ops=[op], files=SUITE_1)
    generated = Scope(Settings(ops=[op], dtypes=OPERATIONS[op].spec.dtypes[:1], depth=2)).cases()
    for case in (*listed[::5], *generated[-20:]):
        if not case.valid_twin:
            named = case_named(case.id)
            assert (named.id, named.inputs, named.outputs) == (case.id, case.inputs, case.outputs)
            assert named.tolerance == case.tolerance


def test_an_id_that_no_dataset_lists_is_selected():
    (case,) = select(ids=["pad/int8/x=3x1001/padding=0,2,5,1/value=-3/ties/stepped"])
    assert (case.attributes["padding"], case.attributes["value"]) == ((0, 2, 5, 1), -3)
    assert (prod(case.inputs[0].shape), case.inputs[0].fill, case.inputs[0].arrangement) == (3003, "ties", "stepped")


@pytest.mark.parametrize(
    ("id", "words"),
    [
        ("relu", "unknown dtype"),
        ("relu/float32/x=3by4/random", "not a shape"),
        ("relu/float32/x=12345/randm", "did you mean 'random'"),
        ("softmax/float32/x=9/axis=last/random", "axis"),
        ("softmax/float32/x=9/axis=4/random/invalid", "must be in a dataset"),
    ],
)
def test_an_id_that_is_not_well_formed_is_explained(id, words):
    with pytest.raises(BadInput, match=words):
        select(ids=[id])


@pytest.mark.parametrize("op", ["avg_pool2d", "resize", "relu", "maximum", "select"])
def test_a_kernel_that_cannot_requantize_gets_cases(op):
    def refusal(case):
        return "" if case.outputs[0].quantization == (case.inputs[0].quantization or "calibrated") else "no"

    assert len(Plan([], spaces_of([op], BUNDLED, False), {(op, "qasymm8_signed")}, refusal).through(4)) > 5
