"""The operations of serving: right kernels in other styles pass, and one slip in a bundled kernel fails."""

from pathlib import Path

import numpy as np
import pytest

from kernelproof import BadInput, Declarations, assert_matches, cases
from kernelproof.core.spec import Kernel
from kernelproof.datasets.cases.loader import BUNDLED
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.datasets.generation.plan import Plan, spaces_of
from kernelproof.reference.algebra import attention, ball
from kernelproof.reference.operation import OPERATIONS
from kernelproof.targets.bundled import numpy_kernels
from kernelproof.validation.check.judge import judge_for

KERNELS = Path(numpy_kernels.__file__).parent
EXAMPLE = Path(__file__).parents[2] / "examples" / "paged_attention"

# An operation, the file of its kernel, some text there, and a slip in its place.
SLIPS = [
    ("windowed_attention", "flash", "-ahead <= left", "-ahead < left"),
    ("windowed_attention", "flash", "np.abs(ahead)", "(-ahead)"),
    ("attention_with_lse", "flash", "peak + np.log(total)", "peak + np.log(total - (sinks is not None) * 0.5)"),
    ("varlen_attention", "serving", "slice(*each[sequence : sequence + 2])", "slice(each[sequence], None)"),
    ("paged_attention", "flash", "np.where((places < ends).reshape(-1, 1, len(places), 1),", "np.where(True,"),
    ("paged_attention", "serving", "block_table, 0)", "block_table, block_table)"),
    ("paged_attention", "serving", "else v_scale", "else k_scale"),
    ("merge_attention", "serving", "peak = lses.max(0)", "peak = 0 * lses.max(0)"),
    ("cache_append", "serving", "cache[slots[slots >= 0]] = new[slots >= 0]", "cache[slots.clip(-1)] = new"),
    ("add_rms_norm", "serving", "residual[...] = total =", "total ="),
    (
        "top_k_top_p",
        "serving",
        "shares[:, :-1] <= 1 - p",
        "shares[:, :-1] - np.diff(shares, prepend=0)[:, :-1] <= 1 - p",
    ),
    ("top_k_top_p", "serving", "size - k[:, None]", "(size - k[:, None] - 1).clip(0)"),
    ("route_experts", "experts", "take_along_axis(scores,", "take_along_axis(scores + (0 if bias is None else bias),"),
    ("mixture_of_experts", "experts", "weights[tokens, ranks, None]", "weights[tokens, 0, None]"),
    ("causal_conv1d", "scans", "used = slots >= 0", "used = slots >= -1"),
    ("gated_linear_recurrence", "scans", "state *= decay[:, t]", "state *= decay[:, t] if t else 1"),
    ("adamw_step", "optimizers", "(1 - second_beta**step)) + epsilon", "(1 - second_beta**step) + epsilon)"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("op", "name", "right", "wrong"), SLIPS)
def test_a_slip_is_found(here, command, op, name, right, wrong):
    source = (KERNELS / f"{name}.py").read_text()
    assert source.count(right) == 1
    source = source.replace(right, wrong)
    if name == "flash":
        source += (KERNELS / "serving.py").read_text().replace("import attend", "import attend as _")
    here.write("slip.py", source)
    words = f"run --target slip.py --in-process --op {op} --dtype float32 --depth 3 -x --bundles 0"
    assert " 1 failed" in command(words, code=1)


@pytest.mark.slow
def test_right_kernels_in_other_styles_pass(command):
    printed = command("run --in-process --depth 2 --target", Path(__file__).with_name("serving_styles.py"))
    assert " 0 failed" in printed


def test_precommit_of_attention_shows_a_float16_sum_in_decoding():
    kernels = {Kernel("attention", dtype) for dtype in OPERATIONS["attention"].spec.dtypes}
    spaces = spaces_of(["attention"], BUNDLED, guess=False)
    depth = Plan([], spaces, kernels).depth_for("precommit")
    found = Plan([], spaces, {Kernel("attention", "float16")}).through(depth)
    case = next(
        each for each in found if each.row["queries"] == 1 and each.row["keys"] >= 4096 and each.row["depth"] >= 32
    )
    data = CaseData(case, 0)
    q, k, v = (tensor.array[0, 0].astype(np.float32) for _, tensor in data.inputs)
    scores = k @ q[0] * len(q[0]) ** -0.5
    weights = np.exp(scores - scores.max())
    for sums, is_wrong in ((np.float32, False), (np.float16, True)):
        out = (weights[:, None] * v).cumsum(0, dtype=sums)[-1] / weights.sum()
        verdict = judge_for(data, Declarations()).verdict([out.astype(np.float16).reshape(1, 1, 1, -1)])
        assert bool(verdict.mismatch) == is_wrong


@pytest.mark.parametrize(
    ("op", "row"),
    [
        ("attention", {"queries": 19, "batch": 3, "mask": (3, 1, 19, 21), "bias": (4, 1, 21), "causal": "top_left"}),
        ("attention_with_lse", {"queries": 19, "batch": 3, "slopes": (4,), "sinks": (4,), "window_left": 6}),
        ("paged_attention", {"batch": 9, "page": 4}),
    ],
)
def test_pieces_change_no_value_or_bound(monkeypatch, op, row):
    (case,) = cases(op, [{"keys": 21, "depth": 5, "heads": 2, "group": 2, "dtype": "float32", **row}])
    whole = CaseData(case, 0).expected(Declarations())
    monkeypatch.setattr(attention, "PIECE", 16)
    monkeypatch.setattr(ball, "SMALL", 16)
    for cut, usual in zip(CaseData(case, 0).expected(Declarations()), whole, strict=True):
        assert not usual.unspecified.any()
        for end in ("lower", "upper"):
            assert np.allclose(getattr(cut, end), getattr(usual, end), rtol=3e-7, atol=1e-9)


def test_listed_lengths_decide_which_pages_hold_poison():
    row = {"keys": 4097, "depth": 2, "batch": 4, "lengths.values": [1, 16, 17, 4097], "dtype": "float32"}
    _, k_cache, _, table, _ = (tensor.array for _, tensor in CaseData(cases("paged_attention", [row])[0], 0).inputs)
    assert ((table >= 0) & (table < len(k_cache))).sum(1).tolist() == [1, 1, 2, 257]
    assert (np.abs(k_cache) <= 1).all((2, 3)).sum() == 1 + 16 + 17 + 4097


@pytest.mark.parametrize(
    ("op", "row", "words"),
    [
        ("paged_attention", {"lengths.values": [0]}, "a length is below 1"),
        ("paged_attention", {"lengths.values": [17]}, "past its row of the table"),
        ("paged_attention", {"block_table.values": [2]}, "a page outside the cache"),
        ("varlen_attention", {"queries": 3, "q_offsets.values": [0, 2]}, "offsets rise from 0"),
    ],
)
def test_values_that_do_not_fit_are_explained(op, row, words):
    with pytest.raises(BadInput, match=words):
        CaseData(cases(op, [{"keys": 9, "depth": 2, "dtype": "float32", **row}])[0], 0).expected(Declarations())


def test_a_masking_fill_of_the_whole_case_leaves_a_drawn_operand_alone():
    row = {"logits": (40, 9), "k": (40,), "fill": "blocks", "logits.fill": "all_1", "dtype": "float32"}
    assert CaseData(cases("top_k_top_p", [row])[0], 0).inputs[1][1].array.min() >= 1


def test_far_keys_do_not_widen_the_bound_of_alibi():
    row = {"keys": 20_000, "depth": 4, "slopes.values": [0.25], "dtype": "bfloat16", "fill": "positive"}
    assert judge_for(CaseData(cases("paged_attention", [row])[0], 0), Declarations()).slack < 0.1


def test_a_cap_may_take_its_tanh_from_a_sigmoid():
    q, k = np.linspace(0, 0.1, 64, dtype=np.float32).reshape(1, 1, 64, 1), np.float32([[[[0.3], [0.7]]]])
    weights = np.exp(100 * (2 / (1 + np.exp(-2 * (q @ k.mT / 100))) - 1))
    assert_matches(weights / weights.sum(-1, keepdims=True) @ k, "attention", q, k, k, softcap=100)


def test_a_filter_may_break_a_tie_either_way_but_keeps_enough_and_no_lesser_token():
    logits, k = np.float32([[3, 1, 1, 1, 0]]), np.int32([2])

    def passes(*kept):
        try:
            assert_matches(np.where(np.isin(range(5), kept), logits, -np.inf), "top_k_top_p", logits, k)
        except AssertionError:
            return False
        return True

    assert [passes(0, 1), passes(0, 3), passes(0, 1, 2, 3)] == [True] * 3
    assert [passes(0), passes(1, 2), passes(0, 4), passes(0, 1, 2, 3, 4)] == [False] * 4


def test_a_tie_among_experts_flows_into_their_sum():
    x, logits = np.ones((1, 1), np.float32), np.float32([[0, 2, 2]])
    operands = x, logits, np.full((3, 2, 1), 30, np.float32), np.float32([1, 2, 3]).reshape(3, 1, 1)
    for expert in (2, 3):
        assert_matches(x * 900 * expert, "mixture_of_experts", *operands, k=1)
    for other in (1, 2.5):
        with pytest.raises(AssertionError, match="are wrong"):
            assert_matches(x * 900 * other, "mixture_of_experts", *operands, k=1)


@pytest.mark.slow
def test_the_triton_example_needs_its_mask_on_the_values(here, monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    source, target = (EXAMPLE / "decode.py").read_text(), (EXAMPLE / "target.py").read_text()
    assert len(target.splitlines()) <= 20
    # Masked keys point at the first page, which no sequence has here.
    row = {"keys": 70, "depth": 24, "batch": 2, "group": 2, "block_table.values": [*range(1, 11)]}
    unmasked = source.replace("v_cache + places, mask=inside", "v_cache + places, mask=(lanes < depth)[None, :]")
    for folder, text, checks in (("right", source, {""}), ("wrong", unmasked, {"values"})):
        here.write(f"{folder}/decode.py", text)
        path = here.write(f"{folder}/target.py", target)
        results = here.run(path, "paged_attention", row, row | {"dtype": "float16"}, options={"device": "cpu"})
        assert {each.check for each in results} == checks
        assert all(each.failed or each.shows_something for each in results)
