"""Fuzzing finds failures, they shrink, and their bundles show them again."""

import json
import shutil
import sys
from contextlib import closing
from pathlib import Path

import hypothesis
import numpy as np
import pytest

from benchmarks.guidance.drawing import batch
from kernelproof import BadInput, cases, strategies
from kernelproof.datasets.cases.variation import is_valid
from kernelproof.datasets.generation.plan import first_cases
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.settings import Settings
from kernelproof.validation.triage.bundle import read_bundle

PLAIN = "import ctypes\nimport numpy as np\nDTYPES = ['float32', 'bfloat16', 'qasymm8']\nmemo = {}\n"
TAIL_BUG = """
    def matmul(a, b):
        if a.shape[-1] % 8 == 7 and a.shape[-2] > 4:
            {}
        return a @ b
"""
WITHOUT_KERNELPROOF = "import runpy, sys; sys.modules['kernelproof'] = None; del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"  # noqa: E501


def script(here, bundle, *target, code):
    return here.shell(sys.executable, "-c", WITHOUT_KERNELPROOF, bundle / "repro.py", *target, code=code)


def only_bundle(here):
    (bundle,) = (here.path / "out" / "repro").iterdir()
    return bundle, json.loads((bundle / "case.json").read_text())


@pytest.mark.slow_except(op=["add"])
@pytest.mark.parametrize("op", ["fill", "add", "conv2d", "concat", "top_k"])
def test_strategies_draw_valid_cases_beyond_the_datasets(op):
    known = first_cases([op])
    drawn = [case for seed in range(3) for case in batch(strategies.cases(op, like=known), seed)]
    assert all(map(is_valid, drawn))
    assert len({case.id for case in drawn} - {case.id for case in known}) > 15
    assert len({case.dtype for case in drawn}) > 1
    assert len({case.outputs[0].arrangement for case in drawn}) > 1


@hypothesis.settings(derandomize=True, database=None, deadline=None, max_examples=20)
@hypothesis.given(strategies.cases("softmax", ["F16"], where=lambda case: case.attributes["axis"] == 0))
def test_a_strategy_keeps_to_its_conditions(case):
    assert (case.op, case.dtype, case.attributes["axis"]) == ("softmax", "float16", 0)


@pytest.mark.slow
def test_fuzzing_a_right_target_finds_nothing(here):
    here.command("fuzz --target numpy --time 8 --out out")
    assert {line["status"] for line in here.results().values()} <= {"pass", "inconclusive"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("misdeed", "check"), [("a, b = a[..., 1:], b[..., 1:, :]", "values"), ("os.abort()", "crash")]
)
def test_a_bug_shrinks_to_its_smallest_shape_and_replays_from_another_folder(here, misdeed, check):
    here.target(TAIL_BUG.format(misdeed))
    here.command("fuzz --target target.py --time 6 --out out", code=1)
    bundle, stored = only_bundle(here)
    assert stored["id"].startswith("matmul/float32/a=5x7/b=7x1/")
    moved = Path(shutil.move(bundle, here.path / "else where"))
    assert f"{check}: " in here.command("replay .", cwd=moved, code=1)
    assert "pass, on native" in here.command("replay --target native", moved, cwd="/")
    assert "0 passed, 1 failed" in here.command("run --target target.py --dataset out/found.yaml", code=1)


@pytest.mark.slow_except(check=["state"])
@pytest.mark.parametrize(
    ("op", "row", "kernel", "fault", "check", "code"),
    [
        ("relu", "x: [9], dtype: bfloat16", "def relu(x, *, out): out[:N] = np.maximum(x, 0)[:N]", -1, "unwritten", 1),
        (
            "less",
            "a: [9], b: [9]",
            "def less(a, b, *, out): np.less(a, b, out=out, where=(a >= b) | (not N))",
            1,
            "unwritten",
            1,
        ),
        ("relu", "x: [9]", "def relu(x, *, out): np.maximum(x, 0, out=out); x[: N or 0] = 5", 1, "input_modified", 1),
        (
            "relu",
            "x: [9]",
            "def relu(x): ctypes.string_at(x.ctypes.data, x.nbytes + (N or 0)); return np.maximum(x, 0)",
            4,
            "out_of_bounds",
            -11,
        ),
        (
            "matmul",
            "m: 3, n: 4, k: 5",
            "def matmul(a, b): return a @ (memo.setdefault(b.shape, b.copy()) if N else b)",
            1,
            "state",
            1,
        ),
        (
            "concat",
            "tensors: [[2, 3], [2, 4]], axis: 1, dtype: qasymm8, arrangement: reversed",
            "def concat(tensors, *, axis, quant): return np.concatenate(tensors, axis) + bool(N)",
            1,
            "values",
            1,
        ),
        (
            "fill",
            "shape: [3], value: .nan",
            "def fill(*, shape, value, dtype): return np.full(shape, N or value, dtype)",
            1,
            "values",
            1,
        ),
    ],
)
def test_the_script_needs_only_numpy_and_the_target(here, op, row, kernel, fault, check, code):
    here.write("bad.py", f"{PLAIN}N = {fault}\n{kernel}")
    here.write("good.py", f"{PLAIN}N = None\n{kernel}")
    here.write("d.yaml", f"{op}: {{precommit: [{{{row}{'' if 'dtype' in row else ', dtype: float32'}}}]}}")
    here.command("run --target bad.py --dataset d.yaml --out out", code=1)
    bundle, stored = only_bundle(here)
    assert stored["result"]["check"] == check
    assert np.load(bundle / "expected_out.npy").size
    script(here, bundle, code=code)
    assert "now it passes" in script(here, bundle, "good.py", code=0)
    here.command("replay", bundle, code=1)
    here.command("replay --target good.py", bundle)


@pytest.mark.slow
def test_the_script_calls_a_native_library(here):
    shutil.copytree(Path(__file__).parents[2] / "targets" / "bundled" / "native", here.path / "lib")
    source = here.path / "lib" / "native.h"
    source.write_text(source.read_text().replace("return kp_find(call, name)->floats[0];", "return 1;"))
    here.command("run --target lib/ --op softmax --dtype qasymm8 --out out", code=1, CFLAGS="-O0")
    bundle, stored = only_bundle(here)
    assert "beta=" in stored["id"]
    assert "wrong in 'out'" in script(here, bundle, code=1)


@pytest.mark.slow
def test_a_bundle_says_when_the_failure_needs_an_earlier_case(here):
    here.target("seen = set()\ndef relu(x): seen.add(x.size); return np.maximum(x, 0) + np.float32(len(seen) > 20)")
    assert "needs an earlier call" in here.command("run --target target.py --op relu --out out --bundles 1", code=1)


@pytest.mark.slow
def test_bundles_are_capped_in_number_and_size(here):
    source = "def relu(x): return np.maximum(x, 0) + np.float32(x.size == 3000000)\ndef exp(x): pass\ndef tanh(x): pass"
    here.target(source)
    here.write(
        "d.yaml",
        "relu: {precommit: [{x: 3000000, dtype: F32, fill: [random, exact]}]}\nexp, tanh: {precommit: [{x: 2}]}",
    )
    here.command("run --target target.py --dataset d.yaml --out out --bundles 2", code=1)
    large, _ = sorted((here.path / "out" / "repro").iterdir())
    assert {each.name for each in large.iterdir()} == {"case.json", "repro.py", "kernelproof_structs.py"}
    here.command("replay", large, code=1)


def test_replay_uses_the_stored_inputs_and_refuses_damaged_ones(here):
    here.target("def relu(x): return np.abs(x)")
    here.command("run --target target.py --case relu/float32/x=7/random --out out", code=1)
    bundle, _ = only_bundle(here)
    x = np.load(path := bundle / "input_x.npy")
    np.save(path, np.abs(x))
    assert read_bundle(bundle)[2][0].array.tolist() == np.abs(x).tolist()
    for damage in (np.zeros(99, np.float32), np.array([None], object)):
        np.save(path, damage)
        with pytest.raises(BadInput, match=r"input_x\.npy"):
            read_bundle(bundle)
    (bundle / "case.json").write_text('{"format": 2}')
    with pytest.raises(BadInput, match=r"case\.json: format 2"):
        read_bundle(bundle)


def test_a_shrunk_case_does_not_suggest_hidden_state(here):
    """One element is often not negative, and a later call's may be."""
    with closing(Checker(Settings(target=str(here.target("def relu(x): return x"))))) as checker:
        tiny = [checker.run(case) for case in cases("relu", [{"x": (1,) * n, "dtype": "float32"} for n in range(8)])]
        later = [each.hint for each in tiny if "a later call" in each.hint]
        assert later
        assert all("it is no hidden state" in hint for hint in later)
        (case,) = cases("relu", [{"x": (3, 5, 7), "dtype": "float32"}])
        checker.reproduce(case, checker.run(case), here.path / "bundle", 5)
    assert len(json.loads((here.path / "bundle/case.json").read_text())["calls"]) == 1
