"""Operands that are updated, destroyed or drawn together, and workspaces: in every kind of target."""

import runpy
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

from kernelproof import BadInput, assert_matches, cases
from kernelproof.datasets.cases.schema import case_named
from kernelproof.datasets.cases.variation import is_valid
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference.operation import OPERATIONS
from kernelproof.targets.c.library import build

OPERATION = """
    import numpy as np
    from kernelproof.formulas import Ball, Given, Update, operation, require

    def shapes(totals, x, length):
        require(len(x) == 1 and totals == x and length == (), "two vectors, and a length")
        return [(), totals]

    @operation(
        ["float32", "bfloat16"],
        sizes=lambda n: {"totals": (n,), "x": (n,), "length": ()},
        outputs={"out": (), "totals": ()},
        given={
            "x": Given(unused=lambda values, x: np.arange(x[0]) >= values["length"]),
            "length": Given(("int32",), lambda u, x: np.floor((1 + u) * x[0] / 2)),
        },
        infer=shapes,
    )
    def add_prefix(totals: Ball, x: Ball, length: Ball):
        return x[: length.value].sum(), Update(totals + x, np.arange(x.size) < length.value)
"""
ROWS = [{"n": 40, "arrangement": each} for each in ("contiguous", "stepped", "broadcast", "mixed")]
ADD = "totals[:length] += x[:length]"
SUM = "x[:length].sum(dtype='f').astype(x.dtype)"


@pytest.fixture
def mine(here):
    runpy.run_path(str(path := here.write("mine.py", OPERATION)))
    yield path
    del OPERATIONS["add_prefix"]


def checks(results):
    return {each.check or each.status for each in results}


@pytest.mark.parametrize(
    ("keywords", "body", "check"),
    [
        ("", f"{ADD}; return {SUM}", "pass"),
        ("", f"{ADD}; return {SUM}, None", "pass"),
        ("", f"totals = totals.copy(); {ADD}; return {SUM}, totals", "pass"),
        (", *, out", f"{ADD}; out[...] = {SUM}", "pass"),
        ("", f"return {SUM}", "values"),
        ("", f"{ADD}; totals[-1] = 0; return {SUM}", "values"),
        ("", f"{ADD}; return (x * (np.arange(len(x)) < length)).sum()", "values"),
        ("", f"{ADD}", "shape"),
    ],
)
def test_a_python_kernel_updates_an_operand(here, mine, keywords, body, check):
    target = here.target(f"def add_prefix(totals, x, length{keywords}): {body}")
    assert checks(here.run(target, "add_prefix", *ROWS, in_process=True)) - {"pass"} == {check} - {"pass"}


def test_what_is_not_written_keeps_its_very_bits(mine):
    before, x = np.float32([1, np.nan, -0.0, 1e-40]), np.float32([2, 0, 0, 0])
    after = np.float32([3, *before[1:]])
    assert_matches((x[0], after), "add_prefix", before, x, np.int32(1))
    for place, other in ((1, -np.nan), (2, 0.0), (3, 0.0)):
        with pytest.raises(AssertionError, match="only the bits that it had"):
            assert_matches((x[0], np.where(np.arange(4) == place, other, after)), "add_prefix", before, x, np.int32(1))
    with pytest.raises(BadInput, match="give a copy from before the call"):
        assert_matches((x[0], after), "add_prefix", after[:], x, np.int32(1))


def test_listed_values_lead_the_draw_and_name_the_case(mine):
    (case,) = cases("add_prefix", [{"n": 6, "dtype": "float32", "length.values": [4], "totals.values": [0.5, -2]}])
    assert case_named(case.id).inputs == case.inputs
    totals, x, length = (tensor.array for _, tensor in CaseData(case, 0).inputs)
    assert (totals.tolist(), length, (np.abs(x) <= 1).tolist()) == ([0.5, -2] * 3, 4, [True] * 4 + [False] * 2)
    inside, outside = cases("gather", [{"x": (5,), "indices.values": [0, at], "dtype": "float32"} for at in (4, 5)])
    assert (inside.inputs[1].shape, is_valid(inside), is_valid(outside)) == ((2,), True, False)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ("[1, 2]", "2 values do not fill the shape (3,)"),
        ("[0.5]", "int64 cannot hold 0.5"),
        ("[one]", "indices.values"),
        ("[]", "indices.values"),
        ("[7]", "an index is outside"),
    ],
)
def test_bad_values_are_explained(here, command, values, words):
    here.write("d.yaml", f"gather:\n  precommit:\n    - {{x: [5], indices: [3], indices.values: {values}}}")
    printed = command("run --target numpy --in-process --dataset d.yaml", code=4)
    assert "d.yaml:3" in printed
    assert words in printed


SCRATCH = """
    @kernel(may_modify={destroyed}, workspace=lambda x: {size})
    def relu(x, *, workspace):
        spare = np.lib.stride_tricks.as_strided(workspace.view("f"), x.shape, (4,))
        {first}
        spare += np.maximum(x, 0)
        x[...] = 7
        return spare
"""
RIGHT = {"destroyed": ["x"], "size": "x.nbytes", "first": "spare[...] = 0"}


@pytest.mark.parametrize(
    ("change", "check"),
    [
        ({}, "pass"),
        ({"destroyed": []}, "input_modified"),
        ({"first": ""}, "workspace"),
        ({"size": "x.nbytes - 4"}, "out_of_bounds"),
        ({"size": "-4"}, "workspace"),
        ({"first": "spare[...] = 0; allocation(x)[0][[0, -1]] ^= 1"}, "out_of_bounds"),
    ],
)
def test_a_python_kernel_has_a_workspace_and_may_destroy_an_input(here, change, check):
    rows = [
        {"x": (size,), "arrangement": each} for size, each in ((4, "contiguous"), (8, "broadcast"), (11, "stepped"))
    ]
    assert checks(here.run(here.target(SCRATCH.format(**RIGHT | change)), "relu", *rows, in_process=True)) == {check}


@pytest.mark.parametrize(
    ("marks", "words"),
    [
        ("workspace=64", "a function that gives the number of bytes"),
        ("workspace=lambda y: 1", "takes y, which relu does not have"),
        ("workspace=lambda x: 1.5", "not a count of bytes"),
        ("workspace=lambda: 1, may_modify=['y']", "unknown tensor 'y'"),
    ],
)
def test_a_bad_request_for_memory_is_explained(here, marks, words):
    with pytest.raises(BadInput, match=words):
        here.run(
            here.target(f"@kernel({marks})\ndef relu(x, *, workspace): pass"), "relu", {"x": (3,)}, in_process=True
        )


LIBRARY = """
    #include "kernelproof.h"
    int32_t kp_abi_version(void) { return KP_ABI_VERSION; }
    kp_status kp_supports(const char *op, const char *dtype, const char **parameters) {
        *parameters = "workspace";
        return strcmp(op, "add_prefix") || strcmp(dtype, "float32") ? KP_UNSUPPORTED : KP_OK;
    }
    void kp_memory(const char *op, const char *dtype, const char *tensor, kp_needs *needs) {
        needs->strides = KP_STRIDES_DENSE, needs->in_place = strcmp(tensor, "x") ? 0 : KP_MAY_MODIFY;
    }
    kp_status kp_workspace(kp_call *call, int64_t *bytes) { return *bytes = 16, KP_OK; }
    kp_status kp_run(kp_call *call) {
        float *totals = call->outputs[1].data, *x = call->inputs[1].data, *sum = kp_input(call, "workspace")->data;
        int64_t n = call->inputs->shape[0], length = *(int32_t *)call->inputs[2].data;
        if (n != 11) *sum = 0;
        for (int i = 0; i < length; i++) totals[i] += x[i], *sum += x[i], x[i] = 0;
        if (n == 12) sum[4] = sum[-1] = 0;
        if (n == 13) totals[12] = 0;
        if (n == 14) *(int32_t *)call->inputs[2].data = 99;
        *(float *)call->outputs->data = *sum;
        return KP_OK;
    }
"""


@pytest.mark.parametrize("launcher", ["", "env"])
def test_a_c_library_has_all_three(here, mine, launcher):
    results = here.run(here.write("k.c", LIBRARY), "add_prefix", *({"n": n} for n in range(10, 15)), launcher=launcher)
    assert [each.check for each in results] == ["", "workspace", "out_of_bounds", "values", "input_modified"]
    assert (results[0].status, "'workspace'" in results[2].message) == ("pass", True)


def test_a_workspace_needs_a_runner_that_knows_of_it(here, mine):
    old = build(Path(__file__).parents[1] / "stored" / "1" / "runner.c", ["-ldl", "-pthread"], shared=False)
    with pytest.raises(BadInput, match="if there is a runner, build that anew"):
        here.run(here.write("k.c", LIBRARY), "add_prefix", {"n": 10}, launcher="env", runner=str(old))


@pytest.mark.slow
def test_an_opencl_kernel_has_all_three(here, mine):
    program = """
        kernel void add(global float *totals, global float *x, int n, int length,
                        global float *sum, global float *out) {
            if (n != 11) *sum = 0;
            for (int i = 0; i < length; i++) totals[i] += x[i], *sum += x[i], x[i] = 0;
            if (n == 12) sum[4] = 0;
            *out = *sum;
        }
    """
    source = f"""
        program = OpenCLProgram({str(here.write("k.cl", program))!r})
        @kernel(may_modify=["x"], workspace=lambda: 16)
        def add_prefix(totals, x, length, *, workspace, out):
            program.launch("add", (1,), None, totals, x, len(x), int(length), workspace, out)
    """
    results = here.run(here.target(source), "add_prefix", *({"n": n} for n in (10, 11, 12)))
    assert [each.check or each.status for each in results] == ["pass", "workspace", "out_of_bounds"]


PYTHON = f"""
    from kernelproof import kernel
    DTYPES = ["float32"]
    @kernel(may_modify=["x"], workspace=lambda x: 16)
    def add_prefix(totals, x, length, *, workspace):
        (total := workspace.view("f")[:1]).fill(0)
        {ADD}
        total += {SUM}
        x[...] = 0
        if len(x) == 13: totals[12] = 0
        return total[0]
"""


@pytest.mark.parametrize(("name", "source"), [("k.py", PYTHON), ("k.c", LIBRARY)], ids=["python", "c"])
def test_a_bundle_shows_an_element_that_should_have_stayed(here, mine, command, name, source):
    here.write(name, source)
    here.write("d.yaml", "add_prefix: {precommit: {n: 13, dtype: float32, arrangement: unaligned}}")
    assert "shrunk" in command(f"run --target {name} --dataset d.yaml --out out", code=1)
    (bundle,) = (here.path / "out" / "repro").iterdir()
    assert "only the bits that it had" in command("replay", bundle, code=1)
    assert "that the call does not update" in here.shell(sys.executable, bundle / "repro.py", code=1)
    mended = here.write(f"mended_{name}", dedent(source).replace("== 13", "== 99"))
    command("replay", bundle, "--target", mended)
    here.shell(sys.executable, bundle / "repro.py", mended if name == "k.py" else build(mended))
