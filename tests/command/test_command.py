"""The command and the pytest plugin, as a user meets them."""

import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from kernelproof import Quantization, SimpleTensor, assert_matches
from kernelproof.validation.check.mismatch import locate

ROOT = Path(__file__).parents[2]
TAIL_BUG = """
    def relu(x):
        y = np.maximum(x, 0)
        if x.ndim:
            y[..., x.shape[-1] // 8 * 8 :] += 1
        return y
"""


def verdicts(here, folder):
    return {id: (line["status"], line.get("usage")) for id, line in here.results(folder).items()}


@pytest.mark.slow
def test_the_command_and_pytest_are_the_same_run(here):
    here.command("run --target native --op gemm --dtype F16 --seed 3 --out a")
    words = f"validation --target native --dtype float16 --seed 3 --depth 1 -n 2 -k gemm --out {here.path}/b"
    here.shell("pytest", *words.split(), "-p", "no:cacheprovider", cwd=ROOT)
    assert verdicts(here, "a") == verdicts(here, "b")
    listed = json.loads(here.command("list cases --json --op gemm --dtype float16"))
    assert {each["id"] for each in listed} == verdicts(here, "a").keys()


@pytest.mark.slow
def test_a_users_project_gets_the_suites_and_its_own(here):
    shutil.copytree(ROOT / "examples" / "project", here.path, dirs_exist_ok=True)
    here.shallow()
    printed = here.shell("pytest", "--out", "out")
    passed = {line["op"] for line in here.results().values() if line["status"] == "pass"}
    assert passed == {"relu", "swish"}
    assert "2 passed" in here.shell("pytest", "test_kernels.py")
    assert "swish" in printed
    assert "swish" in here.command("list ops")
    here.write("kernels.py", (here.path / "kernels.py").read_text().replace("-beta * x", "-x"))
    assert "FAILED" in here.shell("pytest", "-k", "swish", code=1)
    assert "shrunk: swish" in here.command("fuzz --op swish --time 4 --out out", code=1)
    (bundle,) = (here.path / "out" / "repro").iterdir()
    assert "values" in here.command("replay", bundle, cwd=ROOT, code=1)


def test_a_users_operation_is_fuzzed_and_its_failure_shrunk(here):
    shutil.copytree(ROOT / "examples" / "fused", here.path, dirs_exist_ok=True)
    here.write("kernels.py", (here.path / "kernels.py").read_text().replace("ndtr(y)", "(y > 0)"))
    assert "shrunk: dense_gelu" in here.command("fuzz --time 2 --out out", code=1)


@pytest.mark.slow
def test_a_fused_operation_of_fifteen_lines_works_in_run_fuzz_and_replay(here):
    shutil.copytree(ROOT / "examples" / "fused", here.path, dirs_exist_ok=True)
    assert sum(len((here.path / name).read_text().splitlines()) for name in ("operations.py", "datasets.yaml")) <= 15
    assert "504 passed, 0 failed in" in here.command("run")
    here.command("fuzz --time 2")
    here.write("bad.py", (here.path / "kernels.py").read_text().replace("ndtr(y)", "(y > 0)"))
    here.command("fuzz --time 2 --target bad.py --bundles 0", code=1)
    here.command("run --target bad.py -x --out out", code=1)
    here.command("replay out/repro/01-dense_gelu-values", code=1)
    here.command("replay out/repro/01-dense_gelu-values --target kernels.py")


@pytest.mark.slow
def test_failures_with_one_cause_print_once_with_a_command_that_reruns_one(here):
    here.target(TAIL_BUG)
    printed = here.command("run --target target.py --op relu --seed 5 --out out", code=1)
    assert printed.count("FAILED") == 1
    assert sum(line["status"] == "fail" for line in here.results().values()) > 10
    (rerun,) = (line.partition("rerun: ")[2] for line in printed.splitlines() if "rerun: " in line)
    worst = next(line for line in printed.splitlines() if "worst at" in line)
    again = here.shell(*shlex.split(rerun), code=1)
    assert worst in again
    assert "0 passed, 1 failed" in again
    assert "got " in worst
    assert ", allowed " in worst


@pytest.mark.slow
def test_results_are_strict_json_and_an_earlier_run_is_kept(here):
    here.target("def relu(x): return np.full_like(x, np.nan)")
    for _ in range(2):
        here.command("run --target target.py --op relu --dtype float32 --out out", code=1)
    for name in ("results.jsonl", "results.1.jsonl"):
        lines = (here.path / "out" / name).read_text().splitlines()
        first, *cases, last = (json.loads(line, parse_constant=pytest.fail) for line in lines)
        assert (first["format"], first["suite"], first["cases"], last["exit_code"]) == (1, 2, len(cases), 1)
        assert all({"id", "op", "dtype", "status"} <= each.keys() for each in cases)
    assert {each.name for each in (here.path / "out").glob("repro*")} == {"repro", "repro.1"}


@pytest.mark.slow
def test_a_stated_tolerance_replaces_the_bound_and_results_say_so(here):
    here.target("def tanh(x): return np.tanh(x) * np.float32(1.0001)")
    here.write("d.yaml", "tanh: {precommit: [{x: [50], dtype: float32}]}")
    here.command("run --target target.py --dataset d.yaml", code=1)
    printed = here.command("run --target target.py --dataset d.yaml --tolerance relative=1e-3 --out out")
    assert "1 judged by a stated tolerance" in printed
    assert [line["tolerance"] for line in here.results().values()] == [{"relative": 0.001}]


@pytest.mark.slow_except(line=["run --target numpy --op sofmax", "run --target cblas --op relu"])
@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("run --target nativ", 4, "did you mean 'native'"),
        ("run --target missing.py", 4, "missing.py: no such file"),
        ("run --target numpy --op sofmax", 4, "did you mean 'softmax'"),
        ("run --target numpy --dtype flot32 -n 2", 4, "did you mean 'float32'"),
        ("run --target numpy --case relu/float32/x=7/randm", 4, "did you mean 'random'"),
        ("run --target numpy --seed many", 4, "--seed"),
        ("run --target numpy --dataset bad.yaml", 4, "bad.yaml:1: matmul/float32/a=2x3/b=4x5/random: invalid"),
        ("run --target numpy --dataset bad.yaml -n 2", 4, "invalid arguments for matmul"),
        ("run", 4, "no target"),
        ("runn", 4, "invalid choice"),
        ("fuzz --target numpy --time 0", 4, "--time"),
        ("replay nowhere", 4, "nowhere/case.json: No such file"),
        ("waive nowhere", 4, "nowhere/results.jsonl: No such file"),
        ("run --target cblas --op relu", 5, "not tested: relu"),
        ("run --target numpy --op gemm --dtype int8", 5, "not tested: int8"),
        ("fuzz --target cblas --op relu", 5, "no case passed"),
    ],
)
def test_bad_usage_and_empty_runs_are_never_green(here, line, code, words):
    here.write("bad.yaml", "matmul: {precommit: [{a: [2, 3], b: [4, 5], dtype: float32}]}")
    printed = here.command(line, code=code)
    assert words in printed
    assert "Traceback" not in printed


@pytest.mark.slow
def test_a_terminal_shows_progress():
    near, far = pty.openpty()
    words = [sys.executable, "-m", "kernelproof", "run", "--target", "numpy", "--op", "relu", "--depth", "1"]
    with subprocess.Popen(words, stderr=far, stdout=subprocess.DEVNULL, env={**os.environ, "TERM": "xterm"}) as run:
        os.close(far)
        shown = b""
        with suppress(OSError):  # which is how a terminal ends
            while piece := os.read(near, 1 << 16):
                shown += piece
    assert run.returncode == 0
    assert re.search(rb"passed.*\d%", shown)


@pytest.mark.parametrize(
    ("index", "words"),
    [
        (np.s_[..., -3:], "only the last 3 columns"),
        (np.s_[1, 0], "only the first row and the last index of axis 0"),
        (np.s_[..., 1::4], "only one column in 4, from 1 to 9"),
        (np.s_[...], "everywhere"),
    ],
)
def test_where_the_wrong_elements_lie(index, words):
    wrong = np.zeros((2, 5, 11), bool)
    wrong[index] = True
    assert locate(wrong) == words


def test_a_column_is_called_so_with_channels_last():
    wrong = np.zeros((1, 4, 5, 3), bool)
    wrong[:, :, -1, 0] = True
    assert locate(wrong, "NHWC") == "only the first channel and the last column"


def test_assert_matches_an_operation():
    a, b = np.random.default_rng(0).normal(size=(2, 9, 9)).astype(np.float32)
    assert_matches(2 * (a.T @ b), "gemm", a, b, alpha=2, transpose_a=True)
    with pytest.raises(AssertionError, match="consistent with TF32 products"):
        assert_matches(a.astype(np.float16).astype(np.float32) @ b, "matmul", a, b)
    with pytest.raises(AssertionError, match="got float64"):
        assert_matches((a @ b).astype(float), "matmul", a, b)
    x = SimpleTensor.of(np.uint8([0, 10, 20]), "qasymm8", Quantization(0.5, 10))
    assert_matches(SimpleTensor.of(np.uint8([0, 0, 5]), "qasymm8", Quantization(1.0)), "relu", x)


@pytest.mark.parametrize(
    ("enough", "too_little"),
    [
        ({"absolute": 1e-3}, {"absolute": 1e-4}),
        ({"relative": 5e-4}, {"relative": 4e-4}),
        ({"ulp": 4096}, {"ulp": 4095}),
        ({"mismatches": 0.25}, {"mismatches": 0.2}),
    ],
)
def test_assert_matches_a_tensor_within_a_classic_tolerance(enough, too_little):
    expected = np.float32([2, 2, np.nan, np.inf])
    actual = expected + np.float32([0, 2**-10, 0, 0])
    assert_matches(actual, expected, tolerance=enough)
    with pytest.raises(AssertionError, match="1 of 4 elements"):
        assert_matches(actual, expected, tolerance=too_little)
