"""A sample of the bug zoo. `python -m benchmarks.zoo` runs all of it."""

from collections import Counter
from contextlib import closing

import pytest

from benchmarks.zoo.scoring import FALSE_ALARM, Baselines, failing_results
from benchmarks.zoo.specimens import KINDS, specimens

ZOO = specimens()

SUBTLE_VALUES = [
    "python.gemm.last_term",
    "python.gemm.tf32",
    "python.gemm.float16_accumulator",
    "python.gelu.always_tanh",
    "python.quantize.truncates",
    "python.softmax.no_maximum",
]
CHECKS = {
    **dict.fromkeys(SUBTLE_VALUES, "values"),
    "python.gemm.cached_weights": "state",
    "python.softmax.axis_wraps": "invalid",
    "python.avg_pool2d.window_in_padding": "shape",
    "python.fill.zero_is_done": "unwritten",
    "c.gemm.zero_times_output": "accumulated",
    "c.gemm.masks_by_zero": "leak",
    "c.relu.pair_load": "out_of_bounds",
    "c.relu.uint32_step": "values",
    "c.sigmoid.clamps_input": "input_modified",
    "c.sigmoid.flush_left_on": "fp_state",
    "c.quantize.rounding_left": "fp_state",
    "c.add.copies_first": "in_place",
    "c.reduce_sum.arrival_order": "determinism",
    "opencl.tanh.off_by_one": "out_of_bounds",
    "opencl.argmax.tree_ties": "values",
}
RIGHT = ["c.gemm", "c.gemm.fma", "c.gemm.pairwise", "c.gemm.blocked", "c.sigmoid.overlapping", "opencl.argmax"]


@pytest.mark.slow_except(name=["c.relu.pair_load"])
@pytest.mark.parametrize(("name", "check"), CHECKS.items())
def test_a_fault_is_caught_by_its_check(name, check):
    with closing(failing_results(ZOO[name], "nightly")) as failures:
        assert check in (failure.check for failure in failures), f"{name} {ZOO[name].story}"


@pytest.mark.slow
@pytest.mark.parametrize("name", RIGHT)
def test_a_right_kernel_passes(name):
    assert not ZOO[name].kind
    assert list(failing_results(ZOO[name], depth=1)) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "twin", [each for each in specimens("families").values() if not each.kind], ids=lambda x: x.name
)
def test_the_other_families_right_kernels_pass(twin):
    assert list(failing_results(twin, depth=2)) == []


def test_every_kind_has_a_fault():
    assert {each.kind for each in ZOO.values() if each.kind} == KINDS.keys()


def test_counts():
    faults = Counter(each.language for each in ZOO.values() if each.kind)
    rights = Counter(each.language for each in ZOO.values() if not each.kind)
    assert faults.total() >= 100
    assert faults["c"] >= 25
    assert faults["opencl"] >= 15
    assert rights.total() >= 30
    assert rights.keys() == {"python", "c", "opencl"}


def test_every_fault_has_a_right_twin():
    assert not any(ZOO[each.twin].kind for each in ZOO.values())


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    ("name", "allclose", "acl"),
    [
        ("python.gelu", "", ""),
        ("python.mul", "", ""),  # it takes no `scale`, so it is not judged on cases with one
        ("python.gelu.always_tanh", "fails", ""),
        ("c.reduce_sum", "fails", ""),
        ("c.reduce_sum.equal_shares", FALSE_ALARM, "fails"),
    ],
)
def test_baselines(name, allclose, acl, baselines):
    assert baselines.verdicts(ZOO[name]) == {"allclose": allclose, "acl": acl}


@pytest.fixture(scope="module")
def baselines():
    return Baselines(ZOO, "precommit", 0)
