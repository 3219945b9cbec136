"""A kernel against the PyTorch code that it replaces."""

import json
import sys
from copy import deepcopy
from itertools import product

import pytest
import torch
from torch import nn
from torch.nn import functional

from kernelproof import BadInput, Declarations, Inconclusive, check
from kernelproof.reference.operation import OPERATIONS
from kernelproof.reference.traced import tape
from kernelproof.reference.traced.estimate import estimate
from kernelproof.validation.run import torch_check

torch.manual_seed(0)
X, W = torch.rand(8, 24), torch.ones(24)


@pytest.fixture(autouse=True)
def fewer_cases(monkeypatch):
    monkeypatch.setattr(torch_check, "GENERATED", 4)


def rms_norm(x, w, eps=1e-6):
    return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + eps) * w


def fused(x, w, eps=1e-6):
    return functional.rms_norm(x, w.shape, w, eps)


def with_backward(backward):
    """A right product, with these gradients."""

    class Product(torch.autograd.Function):
        @staticmethod
        def forward(context, a, b):
            context.save_for_backward(a, b)
            return a * b

        @staticmethod
        def backward(context, incoming):
            return backward(incoming, *context.saved_tensors)

    return Product.apply


def as_dense(x):
    return x.as_strided(x.shape, torch.empty(x.shape).stride()) if x.stride() == (1, len(x)) else x


def remembering_by(key):
    known = {}
    return lambda x, w: known.setdefault(key(x), (x, fused(x, w)))[1].clone()


def reusing():
    outputs = {}
    return lambda x, w: outputs.setdefault(x.shape, torch.empty(x.shape)).copy_(fused(x, w))


def zeroing(x, w):
    y = fused(x, w)
    x[0, 0] = 0
    return y


def test_a_fused_step_has_the_noise_of_storing_its_result():
    def excess(tensors):
        return {"out": tensors["x"].logsumexp(-1) - tensors["x"].amax(-1)}

    x = torch.tensor([[91.5, 0]], dtype=torch.bfloat16)  # which PyTorch happens not to round
    assert estimate(excess, {"x": x}, x.dtype, Declarations(), backward=False).errors["out"] > 0.25


def as_bias_gradient(x, _):
    operands = x[None], torch.ones(1, 1, x.shape[1]), torch.ones(len(x), 1, 1), [len(x)]
    return torch.ops.aten.convolution_backward(*operands, [1], [0], [1], False, [0], 1, [False, False, True])[2]


@pytest.mark.parametrize(("reduce", "divisor"), [(torch.sum, 1), (torch.mean, 6000), (as_bias_gradient, 1)])
def test_runs_of_equal_terms_may_be_added_in_order(reduce, divisor):
    x = torch.randn(200, 6, generator=torch.Generator().manual_seed(0)).repeat_interleave(1000, 1)
    in_order = torch.from_numpy(x.numpy().cumsum(1)[:, -1]) / divisor
    values, errors, _ = estimate(lambda given: {"out": reduce(given["x"], 1)}, {"x": x}, x.dtype, Declarations(), False)
    assert ((in_order - values["out"]).abs() <= errors["out"]).all()
    assert (errors["out"] / values["out"].abs()).median() < 0.01


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_right_kernel_passes_and_is_labelled(dtype):
    before = {*OPERATIONS}
    verdict = check(fused, like=rms_norm, examples=[(X.to(dtype), W.to(dtype))], backward=True)
    assert (verdict.status, "estimated" in verdict.message, {*OPERATIONS}) == ("pass", True, before)
    assert {each.judge for each in verdict.results} == {"estimated"}
    assert len({each.id.split("/")[2] for each in verdict.results}) > 5
    assert any(each.slacks.keys() == {"out", "grad_x", "grad_w"} for each in verdict.results)


def online_attention(q, k, v):
    top, total, out = torch.tensor(-torch.inf), 0, 0
    for keys, values in zip(k.chunk(3), v.chunk(3), strict=True):
        scores = q @ keys.T * 1.4426950408889634
        before, top = top, torch.maximum(top, scores.amax(-1, keepdim=True))
        weights, fading = torch.exp2(scores - top), torch.exp2(before - top)
        total, out = total * fading + weights.sum(-1, keepdim=True), out * fading + weights @ values
    return out / total


def shifted_softmax(x):
    weights = (x - x.amax(-1, keepdim=True)).exp()
    return weights / weights.sum(-1, keepdim=True)


RIGHT = {
    "in blocks": (online_attention, lambda q, k, v: (q @ k.T).softmax(-1) @ v, (X, X[:5], X[:5, :7])),
    "without a sum that vanishes": (lambda x: (4 * x).softmax(-1), lambda x: shifted_softmax(4 * x), (X,)),
    "another side of a kink": (lambda x: x.clamp(min=0), torch.relu, (X.round(),)),
    "labels": (functional.cross_entropy, functional.cross_entropy, (X, torch.tensor([3, 23, -100, 3, 0, 9, 1, 7]))),
    "rounding to integers": (lambda x: (x * 10).round().int(), lambda x: (x / 0.1).round().int(), (X,)),
    "float8": (lambda x: (x / 2).to(torch.float8_e5m2), lambda x: (x * 0.5).to(torch.float8_e5m2), (X,)),
}


@pytest.mark.slow_except(name=["without a sum that vanishes"])
@pytest.mark.parametrize("name", RIGHT)
def test_a_kernel_in_another_style_passes(name):
    kernel, like, example = RIGHT[name]
    check(kernel, like, [example], backward=like(*example).dtype == torch.float32)


WRONG = {
    "one shape": (lambda x, w: x * torch.rsqrt(x.pow(2).sum(-1, keepdim=True) / 24 + 1e-6) * w, "values"),
    "positive inputs": (lambda x, w: fused(x.abs(), w), "values"),
    "dense tensors": (lambda x, w: fused(as_dense(x), w), "values"),
    "a scale of 1": (lambda x, w: fused(x, torch.ones_like(w)), "values"),
    "a result for each address": (remembering_by(lambda x: (x.shape, x.data_ptr())), "values"),
    "a result for each object": (remembering_by(id), "values"),
    "a result for each start": (remembering_by(lambda x: (x.shape, *x[0].tolist())), "values"),
    "one buffer for all results": (reusing(), "state"),
    "short rows": (lambda x, w: fused(x, w) * (x.shape[1] < 65536), "values"),
    "another epsilon": (lambda x, w: fused(x, w, 1e-7), "values"),
    "an input changed": (zeroing, "input_modified"),
    "an input reshaped": (lambda x, w: fused(x, w.unsqueeze_(0)[0]), "input_modified"),
    "half precision": (lambda x, w: fused(x, w).half().float(), "values"),
    "another dtype": (lambda x, w: fused(x, w).double(), "dtype"),
    "two outputs": (lambda x, w: (fused(x, w), x), "shape"),
    "an exception": (lambda x, w: x.nothing, "exception"),
}


@pytest.mark.parametrize(("kernel", "failed_check"), WRONG.values(), ids=WRONG)
def test_a_wrong_kernel_fails(kernel, failed_check):
    verdict = check(kernel, like=rms_norm, examples=[(X, W)], raises=False)
    assert (verdict.status, verdict.results[-1].check) == ("fail", failed_check)


@pytest.mark.parametrize(
    "kernel",
    [
        lambda a, b: (a * b).detach(),
        with_backward(lambda g, a, b: (g * b, None)),
        with_backward(lambda g, a, b: (g * b, a)),
        with_backward(lambda g, a, b: (g * b, as_dense(g) * a)),
    ],
    ids=["none", "one missing", "for ones", "for a dense one"],
)
def test_a_wrong_gradient_fails(kernel):
    with pytest.raises(AssertionError, match="like_mul_backward") as raised:
        check(kernel, like=torch.mul, examples=[(X, X.clone())], backward=True)
    assert not isinstance(raised.value, Inconclusive)


def test_zeros_fail_where_the_true_output_is_tiny():
    assert not check(torch.zeros_like, lambda x: x.softmax(-1) * 1e-6, [(X,)], raises=False)


class Renamed(nn.Module):
    def __init__(self, uses_scale=True, counts=True):
        super().__init__()
        self.norm, self.uses_scale, self.counts = nn.BatchNorm1d(24), uses_scale, counts

    def forward(self, x):
        norm = self.norm
        stats = (norm.running_mean, norm.running_var) if self.counts else (None, None)
        return functional.batch_norm(x, *stats, norm.weight if self.uses_scale else None, norm.bias, True)


def test_a_modules_tensors_are_redrawn_and_put_back():
    model, kernel = nn.Sequential(nn.BatchNorm1d(24)), Renamed()
    before = deepcopy([model.state_dict(), kernel.state_dict()])
    check(kernel, model, [(X,)], backward=True)
    torch.testing.assert_close([model.state_dict(), kernel.state_dict()], before, rtol=0, atol=0)
    assert "'out'" in check(Renamed(uses_scale=False), model, [(X,)], raises=False).message
    assert "running_mean" in check(Renamed(counts=False), model, [(X,)], raises=False).message
    with pytest.raises(BadInput, match=r"cannot be given the specification's 0.weight \(24,\)"):
        check(nn.Linear(24, 3), model, [(X,)])


def test_keywords_several_outputs_and_updated_operands():
    def append(cache, new, slots, *, scale):
        cache[slots] = new * scale
        return new.sum(0), new.argmax(0)

    def forgets(cache, new, slots, *, scale):
        return new.sum(0), new.argmax(0)

    example = {"cache": torch.rand(16, 6), "new": torch.rand(4, 6), "slots": torch.tensor([9, 2, 15, 4]), "scale": 3}
    assert check(append, append, [example]).results[-1].slacks.keys() == {"out", "out_1", "new_cache"}
    assert "'new_cache'" in check(forgets, append, [example], raises=False).message


@pytest.mark.parametrize("argument", ["x", 0])
def test_may_modify(argument):
    check(zeroing, rms_norm, [(X, W)], may_modify=[argument], keywords={})


def test_a_custom_operator():
    @torch.library.custom_op("kernelproof_test::twice", mutates_args=())
    def twice(x: torch.Tensor) -> torch.Tensor:
        return x + x

    check(torch.ops.kernelproof_test.twice, lambda x: 2 * x, [(X,)])


def test_a_narrow_kernel_is_judged_on_what_it_takes():
    def narrow(x):
        assert x.shape == X.shape
        return x.tanh()

    assert "tested with: x_axis_0 of 8; x_axis_1 of 24" in check(narrow, torch.tanh, [(X,)]).message


def test_a_declaration_applies_and_the_hint_names_it():
    def tf32(a, b):
        a, b = ((each.contiguous().view(torch.int32) & ~0x1FFF).view(torch.float32) for each in (a, b))
        return a @ b

    examples = [(X, torch.rand(24, 5))]
    assert "declare products=tf32" in check(tf32, torch.matmul, examples, raises=False).message
    check(tf32, torch.matmul, examples, declarations={"products": "tf32"})


def refusing(x):
    raise NotImplementedError("not today")


@pytest.mark.parametrize(
    ("kernel", "like", "words"),
    [
        (torch.neg, functional.dropout, "`bernoulli` is random"),
        (torch.neg, lambda x: x if x.sum() > 0 else -x, "`item` makes control flow"),
        (torch.neg, lambda x: x[x > 0.5], "`index` makes control flow or a shape"),
        (torch.neg, lambda x: torch.from_numpy(-x.numpy()), "`numpy` takes values out"),
        (refusing, torch.neg, "not today"),
        (torch.zeros_like, lambda x: (x + 1e9) - 1e9, "wider than the values"),
    ],
)
def test_cannot_tell(kernel, like, words):
    with pytest.raises(Inconclusive, match=words):
        check(kernel, like, [(X,)])


def test_a_call_of_too_many_steps_is_not_traced(monkeypatch):
    monkeypatch.setattr(tape, "MAX_STEPS", 5)
    with pytest.raises(Inconclusive, match="past the limit of 5 steps"):
        check(torch.sin, lambda x: x.sin() * 1 * 1 * 1 * 1 * 1, [(X,)])


def test_one_output_that_shows_nothing_is_enough_to_doubt():
    with pytest.raises(Inconclusive, match="the bound on out_1 is too wide"):
        check(lambda x: (-x, 0 * x[0]), lambda x: (-x, (x[0] + 1e9) - 1e9), [(X,)])


def test_a_batch_too_large_to_judge_whole_is_repeated(monkeypatch):
    monkeypatch.setattr(torch_check, "PIECE", 16)
    assert "repeat_past" in check(torch.tanh, torch.tanh, [(X,)]).results[-1].id
    assert not check(lambda x: x.tanh() * (x.shape != X.shape), torch.tanh, [(X,)], raises=False)
    monkeypatch.setattr(torch_check, "MAX_ELEMENTS", 16)
    with pytest.raises(Inconclusive, match="too many to judge"):
        check(lambda x: x.sum(0), lambda x: x.sum(0), [(X,)])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"examples": [(X, torch.ones(3))]}, r"test_torch_check.py:\d+: on its example, the specification raises"),
        ({"examples": [(X,)]}, "missing 1 required positional argument: 'w'"),
        ({"examples": (X, W)}, "a list with a tuple"),
        ({"examples": [(1, 2)]}, "no tensor"),
        ({"examples": [(X, W)], "may_modify": ["q"]}, "may_modify: unknown argument 'q'"),
    ],
)
def test_bad_arguments(arguments, words):
    with pytest.raises(BadInput, match=words):
        check(fused, rms_norm, **arguments)


PROBLEM = """
    import torch

    class Model(torch.nn.Module):
        def __init__(self, width):
            super().__init__()
            self.layer = torch.nn.Linear(width, 4)

        def forward(self, x):
            return self.layer(x).relu()

    def get_inputs(): return [torch.rand(6, 8)]
    def get_init_inputs(): return [8]
"""
CANDIDATE = """
    import os, time, torch

    class ModelNew(torch.nn.Module):
        def __init__(self, width):
            super().__init__()
            self.w, self.b = torch.nn.Parameter(torch.empty(4, width)), torch.nn.Parameter(torch.empty(4))

        def forward(self, x):
            return {}
"""
CHECK = "check problem.py candidate.py --out out"


@pytest.mark.slow
def test_the_command_says_yes_and_writes_results(here):
    here.write("problem.py", PROBLEM)
    here.write("candidate.py", CANDIDATE.format("torch.addmm(self.b, x, self.w.T).clamp(min=0)"))
    assert "yes: " in here.command(f"{CHECK} --backward --dtype float32 --dtype bf16")
    found = {(line["op"], line["dtype"], line["judge"]) for line in here.results().values()}
    assert found == {*product(("model", "model_backward"), ("float32", "bfloat16"), ["estimated"])}
    here.command("report out --markdown out/summary.md")
    assert all("estimated bound" in (here.path / "out" / name).read_text() for name in ("report.html", "summary.md"))


@pytest.mark.slow
def test_the_command_says_no_with_a_case_that_reruns_and_replays(here):
    here.write("problem.py", PROBLEM)
    here.write("candidate.py", CANDIDATE.format("(x @ self.w.T).relu()"))
    lines = dict(line.strip().partition(": ")[::2] for line in here.command(CHECK, code=1).splitlines())
    for command in (lines["rerun"], lines["replay"]):
        here.shell(*command.split(), code=1)
    here.write("candidate.py", CANDIDATE.format("(x @ self.w.T + self.b).relu()"))
    here.shell(*lines["replay"].split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "body", "code", "words"),
    [
        (PROBLEM, "os.abort()", 1, "killed by SIGABRT"),
        (PROBLEM, "time.sleep(99)", 1, "no answer in 1 s"),
        (PROBLEM.replace(".relu()", " * torch.rand(4)"), "x", 5, "cannot tell: model (float32): the step `rand`"),
        (PROBLEM.replace("class Model", "class Net"), "x", 4, "problem.py: there is no `Model`"),
        (PROBLEM.replace("rand(6, 8)", "rand(6, 9)"), "x", 4, "problem.py:10: on its example"),
    ],
    ids=["crash", "hang", "random", "no model", "misfit"],
)
def test_the_command_on_other_endings(here, problem, body, code, words):
    here.write("problem.py", problem)
    here.write("candidate.py", CANDIDATE.format(body))
    printed = here.command(f"{CHECK} --timeout 1 --bundles 0", code=code)
    assert words in printed
    assert "Traceback" not in printed
    if code != 4:
        assert json.loads((here.path / "out/results.jsonl").read_text().splitlines()[0])["mode"] == "check"


@pytest.mark.slow
def test_from_torch_gives_an_operation_like_any_other_but_no_certificate(here):
    source = """
        from kernelproof.formulas import from_torch

        @from_torch
        def scaled_gate(x, gate, *, scale=2.0):
            return scale * x * gate.sigmoid()
    """
    here.write("operations.py", source)
    here.write("pyproject.toml", '[tool.kernelproof]\noperations = ["operations.py"]\ndepth = 1')
    here.write("p.yaml", "{depth: 1, requires: [{ops: scaled_gate, dtypes: float32}]}")
    kernel = "def scaled_gate(x, gate, *, scale): return np.float32({}) * x * (1 + np.tanh(gate / 2)) / 2"
    here.target(kernel.format("scale"))
    assert "judged by an estimated bound" in here.command("run --target target.py")
    assert "in the way: judged by an estimated" in here.command(
        "certify --target target.py --profile p.yaml --out c", code=1
    )
    here.target(kernel.format(2))
    assert "shrunk: " in here.command("fuzz --target target.py --op scaled_gate --time 20 -x", code=1)


def test_pytorch_stays_optional(here):
    script = "import sys; sys.modules['torch'] = None\nfrom kernelproof import check, formulas; check(abs, abs, [])"
    assert "pip install torch" in here.shell(sys.executable, "-c", script, code=1)
