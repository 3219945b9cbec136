"""Exit code 0 means tested."""

import re

import pytest

from kernelproof.datasets.profile import read_profile
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.summary import Summary

RELU = "def relu(x): return np.maximum(x, 0)\n"
ONLY_EMPTY = "def relu(x):\n    if x.size: raise NotImplementedError('too large')\n    return x"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "flags", "words"),
    [
        (RELU, "--op relu --op tanh", "not tested: tanh: the target offers it in none"),
        (RELU, "--op relu --dtype f32 --dtype f16", "not tested: float16: "),
        (
            RELU + "@kernel(dtypes='int8')\ndef depthwise_conv2d(x, w): pass",
            "",
            "not tested: depthwise_conv2d: .*qasymm8",
        ),
        (
            RELU + "def tanh(x): raise NotImplementedError('never')",
            "",
            r"not tested: tanh: 1 case unsupported .never",
        ),
        (ONLY_EMPTY + "\ndef neg(x): return -x", "", "not tested: relu: .*too large"),
    ],
)
def test_what_is_named_or_offered_must_be_tested(here, source, flags, words):
    here.target(source)
    assert re.search(words, here.command(f"run --target target.py {flags}", code=5).splitlines()[-1])
    here.command(f"run --target target.py {flags} --allow-untested")


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["--dtype f32", "--case relu/float32/x=0/random", "--dataset d.yaml", "--op relu"])
def test_what_the_selection_leaves_out_need_not_be(here, flags):
    here.target(RELU + "@kernel(dtypes='float16')\ndef tanh(x): raise NotImplementedError")
    here.write("d.yaml", "relu: {precommit: {x: [5], dtype: float32}}")
    here.command(f"run --target target.py {flags}")


@pytest.mark.slow
def test_shards_may_each_be_green_but_their_merge_is_not(here):
    here.target(RELU + "def tanh(x): raise NotImplementedError")
    for number in (1, 2):
        here.command(f"run --target target.py --shard {number}/2 --out s{number}")
    assert "not tested: tanh" in here.command("merge s1 s2 --out all", code=5)


def test_passes_that_zeros_would_get_too_are_not_enough(here):
    here.target("def relu(x): return np.zeros_like(x)")
    here.write("d.yaml", "relu: {precommit: {x: [50], dtype: float32, fill: negative}}")
    assert "all zeros" in here.command("run --target target.py --dataset d.yaml", code=5)


@pytest.mark.slow
def test_a_waived_failure_counts_as_tested(here):
    here.target("def relu(x): return x + 1")
    here.write("d.yaml", "relu: {precommit: {x: [50], dtype: float32}}")
    here.write("w.yaml", "waivers: [{reason: known, op: relu}]")
    here.command("run --target target.py --dataset d.yaml --waivers w.yaml")
    here.command("run --target target.py --dataset d.yaml --waivers w.yaml --allow-untested", code=5)


def test_what_is_not_offered_takes_one_line_and_no_case(here):
    here.target(RELU)
    printed = here.command("run --target target.py --out out")
    assert re.search(r"^not offered by the target: \d{3} operations, and \d+ kernels in other dtypes$", printed, re.M)
    assert len(printed.splitlines()) < 10
    assert {(line["op"], line["dtype"]) for line in here.results().values()} == {("relu", "float32")}


SOFTMAX = """
    def softmax(x):
        e = np.exp(x.astype(float) - x.max(-1, keepdims=True))
        return (1.1 * e / e.sum(-1, keepdims=True)).astype(x.dtype)
"""


def test_the_summary_names_each_attribute_that_went_untested(here):
    here.target(SOFTMAX)
    assert "the kernel does not take `axis`, `beta`" in here.command("run --target target.py --bundles 0", code=1)


@pytest.mark.parametrize(("slacks", "shown"), [((0.02, 1e9, 1e9), "2%"), ((1e9,), "over 100%")])
def test_a_kernels_allowed_error_is_that_of_the_cases_that_show_something(slacks, shown):
    summary = Summary(Result("", "sqrt", "float16", "pass", slack=slack) for slack in slacks)
    assert f"typical relative error allowed: {shown} in float16" in summary.overview(verbose=False)


def test_the_summary_says_how_large_an_error_could_slip_through(here):
    here.target(SOFTMAX, dtypes=["bfloat16"])
    here.write("d.yaml", "softmax: {precommit: {x: [4, 12], dtype: bfloat16}}")
    printed = here.command("run --target target.py --dataset d.yaml --declare arithmetic=storage -v", code=5)
    assert 50 <= int(share := re.search(r"bfloat16:1\((\d+)%\)", printed)[1]) < 100
    printed = here.command("run --target target.py --dataset d.yaml --declare arithmetic=storage", code=5)
    assert f"typical relative error allowed: {share}% in bfloat16" in printed
    assert "loosely bounded" in printed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("own", "given", "status"),
    [
        ({}, {}, "fail"),
        ({"softmax": {"arithmetic": "storage"}}, {}, "pass"),
        ({"Tanh, BF16": {"arithmetic": "storage"}}, {}, "pass"),
        ({"softmax/float16": {"arithmetic": "storage"}, "tanh": {"arithmetic": "storage"}}, {}, "fail"),
        ({"arithmetic": "storage", "softmax/bf16": {"arithmetic": "float32"}}, {}, "fail"),
        ({"softmax": {"arithmetic": "storage"}}, {"arithmetic": "float32"}, "fail"),
        ({}, {"softmax/bfloat16.arithmetic": "storage"}, "pass"),
    ],
)
def test_a_declaration_reaches_only_the_kernels_that_it_names(here, own, given, status):
    target = here.target(f"{SOFTMAX}\n    DECLARATIONS = {own}", dtypes=["bfloat16"])
    (result,) = here.run(target, "softmax", {"x": (4, 12), "dtype": "bfloat16"}, declarations=given)
    assert result.status == status


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("sofmax.accuracy=strict", "did you mean 'softmax'"),
        ("relu.acuracy=strict", "did you mean 'accuracy'"),
        ("relu.domain=y", "the domain of relu: unknown name 'y'"),
    ],
)
def test_a_misspelt_declaration_is_refused(here, flag, words):
    here.target(RELU)
    assert words in here.command(f"run --target target.py --declare {flag}", code=4)


@pytest.mark.slow
def test_a_profile_sees_a_declaration_for_one_kernel(here):
    here.target("@kernel(declarations={'narrow_intermediates': True})\n" + RELU)
    here.write("p.yaml", "{depth: 1, max_elements: 9, requires: {ops: relu, dtypes: float32}}")
    assert "declares narrow_intermediates=true" in here.command(
        "certify --target target.py --profile p.yaml --out out", code=1
    )


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("if axis > 1: raise ValueError('no such axis')", "pass"),
        ("if axis > 1: raise ValueErorr('no such axis')", "fail"),
        ("raise ValueError('whatever the arguments')", "fail"),
    ],
)
def test_not_every_error_rejects_invalid_arguments(here, body, status):
    target = here.target(f"DECLARATIONS = {{'validates': True}}\ndef cumsum(x, *, axis):\n    {body}\n    return x")
    (result,) = here.run(target, "cumsum", {"x": (3, 4), "axis": 1, "invalid": {"axis": 2}})
    assert result.status == status


def test_a_refused_follow_up_does_not_cancel_the_later_ones(here):
    source = """
        calls = []
        @kernel(in_place=True)
        def relu(x, *, out):
            calls.append(x)
            if len(calls) == 2:
                raise NotImplementedError
            out[...] = 0
            out += np.maximum(x, 0)
    """
    assert here.run(here.target(source), "relu", {"x": (9,)})[0].check == "in_place"


@pytest.mark.slow
@pytest.mark.parametrize(("mode", "every_case"), [("precommit", False), ("nightly", True)])
def test_nightly_gives_precommits_cases_every_follow_up(here, mode, every_case):
    source = """
        def log1p(x):
            log1p.calls = getattr(log1p, "calls", 0) + 1
            open("calls", "w").write(str(log1p.calls))
            return np.log1p(x)
    """
    here.target(source)
    here.command(f"run --target target.py --mode {mode} --out out")
    passed = sum(line["status"] == "pass" for line in here.results().values())
    assert (int((here.path / "calls").read_text()) >= 4 * passed) is every_case


@pytest.mark.slow
@pytest.mark.parametrize("leave", ["os._exit(0)", "ctypes.CDLL(None).exit(0)"])
def test_a_kernel_that_ends_the_harnesss_process_is_not_green(here, leave):
    here.target(f"def relu(x): {leave}")
    assert "the target ended the process" in here.command("run --target target.py --in-process", code=1)


@pytest.mark.slow
def test_a_profile_requires_a_quantized_bias_without_naming_its_dtype(here):
    path = here.write("p.yaml", "requires: {ops: depthwise_conv2d, dtypes: [qasymm8_signed, qsymm8_per_channel]}")
    profile, _ = read_profile(str(path))
    assert any("/bias=" in case.id for case in profile.cases())
    assert not any("/bias=" in case.id for case in profile.cases(suite=1))
