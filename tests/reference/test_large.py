"""What only large tensors meet: the shortcuts of the reference, and calls on repeated tensors."""

import numpy as np
import pytest
from catalogue import known_cases

from kernelproof import BadInput, Declarations, assert_matches, cases
from kernelproof.core import blocks
from kernelproof.datasets.cases.loader import OPTIONAL
from kernelproof.datasets.cases.selection import select
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference import operation
from kernelproof.reference.algebra import expected, sums, window
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.check.chosen_rows import judge_of_case
from kernelproof.validation.check.judge import judge_for
from kernelproof.validation.check.repetition import repeated_inputs

SHORTCUTS = {"matmul", "gemm", "fully_connected", "conv2d", "depthwise_conv2d", "max_pool2d", "avg_pool2d", "softmax"}


@pytest.mark.slow_except(op=["conv2d", "gemm", "log", "softmax"])
@pytest.mark.parametrize("op", sorted(SHORTCUTS | {name for name, each in OPERATIONS.items() if each.separable}))
def test_shortcuts_change_no_bound(op, monkeypatch):
    small = [each for each in known_cases(op) if not each.valid_twin and np.prod(each.inputs[0].shape) < 2000]
    small = [each for each in small if each.dtype != "float64" or op not in SHORTCUTS]  # there, the order shows
    sample = small[:: len(small) // 25 + 1]
    plain = [CaseData(case, 0).expected(Declarations())[0] for case in sample]
    monkeypatch.setattr(blocks, "BLOCK", 64)
    for module in (blocks, expected, operation, sums, window):
        monkeypatch.setattr(module, "SMALL", 64)
    for case, usual in zip(sample, plain, strict=True):
        (quick,) = CaseData(case, 0).expected(Declarations())
        assert np.array_equal(quick.unspecified, usual.unspecified), case.id
        assert not quick.rejects(usual.value.array).any(), case.id
        for end in ("lower", "upper"):
            a, b = (getattr(each, end)[~usual.unspecified].astype(np.float64) for each in (quick, usual))
            same = (a == b) | (np.isnan(a) & np.isnan(b))
            # Sums take their terms' magnitudes in float32, or in another order, which may move an end by a step.
            with np.errstate(invalid="ignore"):
                near = (np.abs(a - b) <= 4 * usual.value.dtype.spacing(b)) & (op in SHORTCUTS)
                width = (usual.upper.astype(np.float64) - usual.lower.astype(np.float64))[~usual.unspecified]
                assert (same | near | ((np.abs(a - b) <= 1e-5 * width) & (op in SHORTCUTS))).all(), case.id


@pytest.mark.parametrize(("a", "b"), [((90_001, 7), (7, 3)), ((2, 1, 70_001, 5), (3, 5, 2))])
def test_a_tall_product_is_judged_in_pieces(a, b):
    a, b = (np.random.default_rng(0).normal(size=shape).astype(np.float32) for shape in (a, b))
    y = a @ b
    assert_matches(y, "matmul", a, b)
    y.flat[-1] += 1e-3
    with pytest.raises(AssertionError, match=f"1 of {y.size} elements"):
        assert_matches(y, "matmul", a, b)


NARROW_INDEX = """
    def relu(x, *, out):
        index = np.arange(x.size).astype(np.{index})
        out[...] = np.maximum(x.reshape(-1)[index], 0).reshape(x.shape)
"""


@pytest.mark.parametrize(("index", "status"), [("int32", "pass"), ("uint16", "fail")])
def test_repeating_a_case_finds_an_index_that_wraps(here, index, status):
    (result,) = here.run(here.target(NARROW_INDEX.format(index=index)), "relu", {"x": (7, 9), "repeat_past": 1 << 16})
    assert result.status == status
    assert result.message.startswith("in copy 1,040, from element 65,520 of 'x'") == (status == "fail")


@pytest.mark.slow
def test_a_repeated_case_replays(here):
    here.target(NARROW_INDEX.format(index="uint16"))
    here.write("d.yaml", "relu: {precommit: {x: [7, 9], dtype: float32, repeat_past: 65536}}")
    here.command("run --target target.py --dataset d.yaml --out out", code=1)
    assert "in copy 1,040" in here.command("replay out/repro/01-relu-values", code=1)


def test_only_a_batch_can_repeat(here):
    assert here.run("numpy", "matmul", {"a": (5, 5), "b": (5, 3), "repeat_past": 999})[0].status == "pass"
    with pytest.raises(BadInput, match="the first axis to be a batch"):
        here.run("numpy", "softmax", {"x": (3, 5), "axis": 0, "repeat_past": 999})


@pytest.mark.slow
def test_the_optional_datasets_are_what_they_say():
    for case in select(files=[OPTIONAL["huge"]]):
        assert case.repeat_past >= 1 << 31
        assert repeated_inputs(case, judge_for(CaseData(case, 0), Declarations()))[0]
    parts = select(ops=["exp"], files=[OPTIONAL["every_float32"]])
    assert [case.inputs[0].part * case.inputs[0].shape[0] for case in parts] == [*range(0, 1 << 32, 1 << 20)]
    assert np.array_equal(CaseData(parts[1016], 0).inputs[0][1].array.view(np.uint32), 0x3F800000 + np.arange(1 << 20))


def test_a_convolution_through_an_fft_needs_its_declaration():
    ((_, x), (_, w)) = CaseData(
        *cases("conv2d", [{"x": (1, 9, 13, 11), "w": (4, 9, 3, 3), "fill": "exact"}])[:1], 0
    ).inputs
    spectra = np.fft.rfft2(x.array) * np.fft.rfft2(w.array, (13, 11)).conj()
    y = np.fft.irfft2(spectra.sum(1), (13, 11))[None, :, :11, :9]
    with pytest.raises(AssertionError, match="consistent with a Winograd or FFT convolution"):
        assert_matches(y, "conv2d", x, w)
    assert_matches(y, "conv2d", x, w, declarations={"transforms": True})
    y[0, 1, 2, 3] += 0.1
    with pytest.raises(AssertionError, match="1 of 396"):
        assert_matches(y, "conv2d", x, w, declarations={"transforms": True})


def test_a_transposed_convolution_may_go_through_an_fft_at_any_stride():
    x, w = np.float32([[[[1, -2, 3]]]]), np.float32([[[[0, 5, 0]]]])
    spaced = np.float32([1, 0, -2, 0, 3])
    y = np.fft.irfft(np.fft.rfft(spaced, 7) * np.fft.rfft(w, 7), 7)
    with pytest.raises(AssertionError, match="consistent with a Winograd or FFT convolution"):
        assert_matches(y, "conv_transpose2d", x, w, stride=(1, 2))


@pytest.mark.parametrize(
    ("op", "row"),
    [
        ("matmul", {"a": (2, 40, 5), "b": (5, 3)}),
        ("gemm", {"a": (5, 40), "b": (5, 3), "c": (40, 1), "transpose_a": True}),
        ("attention", {"q": (1, 2, 40, 4), "k": (1, 1, 50, 4), "v": (1, 1, 50, 3), "causal": "bottom_right"}),
        (
            "attention",
            {"q": (1, 2, 40, 4), "k": (1, 1, 9, 4), "v": (1, 1, 9, 3), "bias": (40, 9), "causal": "top_left"},
        ),
    ],
)
def test_chosen_rows_have_the_bounds_of_the_whole(here, op, row):
    (case,) = cases(op, [{**row, "dtype": "float32", "judged_rows": 4}])
    data = CaseData(case, 0)
    chosen = judge_of_case(data, Declarations(), None)
    (some,), (whole,) = chosen.expected, judge_for(data, Declarations()).expected
    assert {*(chosen.rows // 10)} == {0, 1, 2, 3}
    assert some.unspecified.any(-1).reshape(-1, 40).sum(-1).min() == 40 - len(chosen.rows)
    for end in ("lower", "upper"):
        np.testing.assert_allclose(*(getattr(each, end)[..., chosen.rows, :] for each in (some, whole)), rtol=3e-7)
    (result,) = here.run("numpy", op, {**row, "judged_rows": 4})
    assert result.status == "pass"
    assert result.hint.endswith(", ".join(map(str, chosen.rows)))


def test_chosen_rows_find_a_wrong_tile(here):
    target = here.target("def matmul(a, b):\n    y = a @ b\n    y[64:128, 5] = 0\n    return y")
    (result,) = here.run(target, "matmul", {"m": 512, "n": 8, "k": 8, "judged_rows": 8})
    assert 64 <= result.mismatch.index[0] < 128
    with pytest.raises(BadInput, match="judged_rows is only for matmul"):
        here.run("numpy", "relu", {"x": (4, 4), "judged_rows": 2})
