"""The bridges that CI installs, and the findings of all. scripts/test_backends runs the whole of each."""

import re
import runpy
from contextlib import closing
from pathlib import Path

import pytest

from kernelproof.core.files import read_yaml
from kernelproof.targets.bridges import _arm
from kernelproof.targets.c.library import cache_folder
from kernelproof.targets.discovery import BRIDGES
from kernelproof.validation.check.fixture import Fixture
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.settings import Settings

ROOT = Path(__file__).parents[2]
CHECKER = runpy.run_path(str(ROOT / "scripts" / "check_findings.py"))


@pytest.mark.slow
@pytest.mark.parametrize(("target", "operations"), [("acl", 40), ("onnxruntime", 100)])
def test_a_quarter_of_precommit_passes(here, needs, target, operations):
    if target == "acl":
        needs(_arm.QEMU)
        needs(_arm.library_file(_arm.default_sysroot(), "arm_compute"))
    here.command(f"run --target {target} --shard 1/4 --out out")
    assert len({line["op"] for line in here.results().values() if line["status"] == "pass"}) >= operations


@pytest.fixture
def ggml(needs):
    needs(cache_folder() / "ggml" / "lib" / "libggml-cpu.so")


@pytest.mark.slow
def test_ggml_passes_but_for_its_findings(here, ggml):
    here.command("run --target ggml --out out")
    assert len({line["op"] for line in here.results().values() if line["status"] == "pass"}) >= 13


@pytest.mark.slow
def test_generated_cases_find_ggmls_sums_in_float16(here, ggml):
    """Precommit goes deeper than this."""
    here.command("run --target ggml --op attention --dtype float16 --depth 6 --out out")
    wrong = [line for line in here.results().values() if line.get("check") == "values"]
    assert max(line["error"] for line in wrong) > 0.1
    assert not [line for line in wrong if "bfloat16" in line.get("hint", "")]


@pytest.mark.parametrize(("format", "size", "block"), [("q4_0", 18, 32), ("q8_0", 34, 32), ("q4_k", 144, 256)])
def test_ggmls_products_pass_and_fail_without_one_block(here, ggml, format, size, block):
    source = f"""
        from kernelproof.targets.bridges import ggml

        DECLARATIONS = ggml.DECLARATIONS

        def matmul_packed(a, w, *, format, out):
            ggml.matmul_packed(a[:, :-{block}], w[:, :-{size}], format=format, out=out)
    """
    fills = "steps", "exact", "sparse"
    rows = [{"m": 4, "n": 16, "blocks": 4096 // block, "format": format, "fill": fill} for fill in fills]
    assert {each.status for each in here.run("ggml", "matmul_packed", *rows)} == {"pass"}
    dropped = here.run(here.target(source), "matmul_packed", rows[0], rows[2])
    assert {(each.status, each.check) for each in dropped} == {("fail", "values")}


def test_ggmls_products_name_their_declaration(here, ggml):
    row = {"m": 2, "n": 3, "blocks": 2, "format": "q4_0"}
    (result,) = here.run("ggml", "matmul_packed", row, declarations={"quantized_activations": False})
    assert "rounded to int8 by block; if that is intended, declare quantized_activations=true" in result.hint


# Triton's interpreter lacks `libdevice`, and passes a float argument as Python's own.
INTERPRETED = """
    os.environ["TRITON_INTERPRET"] = "1"
    import triton.language as tl
    from triton.language.extra import libdevice
    from triton.runtime import interpreter

    libdevice.rsqrt = lambda x: tl.rsqrt(x)
    libdevice.tanh = lambda x: tl.tensor(interpreter.TensorHandle(np.tanh(x.handle.data), x.dtype.scalar), x.type)
    convert = interpreter._implicit_cvt
    scalar = lambda x: tl.tensor(interpreter.TensorHandle(np.float32([x]), tl.float32), tl.float32)
    interpreter._implicit_cvt = lambda x: scalar(x) if isinstance(x, float) else convert(x)

    from kernelproof.targets.bridges import liger

    globals().update({name: each for name, each in vars(liger).items() if not name.startswith("__")})
    __all__ = [name for name, each in vars(liger).items() if hasattr(each, "kernelproof")]
"""
LIGERS = {
    "rms_norm rms_norm_backward layer_norm layer_norm_backward softmax": {"x": (3, 9)},
    "swiglu swiglu_backward": {"gate": (3, 9)},
    "geglu geglu_backward": {"gate": (3, 9), "approximate": "tanh"},
    "cross_entropy cross_entropy_backward": {"logits": (5, 9), "label_smoothing": 0.1},
    "rotary_embedding": {"x": (2, 2, 3, 8), "cos": (3, 4), "sin": (3, 4)},
    "rotary_embedding_backward": {"grad_out": (2, 2, 3, 8), "cos": (3, 4), "sin": (3, 4)},
    "embedding": {"table": (5, 9), "ids": (7,)},
    "embedding_backward": {"grad_out": (7, 9), "vocabulary": 5},
}


@pytest.mark.slow
def test_ligers_kernels_pass_in_tritons_interpreter(here):
    with here.runner(here.target(INTERPRETED), options={"device": "cpu"}) as run:
        rows = [(op, row) for ops, row in LIGERS.items() for op in ops.split()]
        results = [each for op, row in rows for each in run(op, row | {"dtype": "float16"})]
    assert [(each.id, each.message) for each in results if each.status != "pass"] == []


def test_a_dtype_that_a_library_lacks_costs_a_call_and_not_hundreds(monkeypatch):
    calls, probe = [], Fixture.probe
    monkeypatch.setattr(Fixture, "probe", lambda self: calls.append(self.case.id) or probe(self))
    with closing(Checker(Settings(target="onnxruntime", ops=["conv2d"], dtypes=["bfloat16"]))) as checker:
        Scope(checker.settings, checker.target).cases()
    assert len(calls) == 2  # with a bias and without


@pytest.mark.parametrize("waivers", sorted(BRIDGES.glob("*.yaml")), ids=lambda path: path.stem)
def test_each_waiver_is_a_finding_with_a_reproducer(waivers):
    found = CHECKER["findings"](CHECKER["PAGES"] / f"{waivers.stem.replace('_', '-')}.md")
    assert {each.heading: each.defect() for each in found if each.defect()} == {}
    headings = tuple(each.heading for each in found)
    assert [each for each in read_yaml(waivers)["waivers"] if not each["reason"].startswith(headings)] == []


@pytest.mark.parametrize(
    ("printed", "right", "is_refused"),
    [("3024", "3024", True), ("[1. 2.]", "[1, 2e0]", True), ("3024.0002", "3024", False), ("0.0", "-0.0", False)],
)
def test_a_reproducer_must_print_a_wrong_value(printed, right, is_refused):
    finding = CHECKER["Finding"]("", "", "Bug.", "python", f"# prints: {printed} (right: {right})\n")
    assert bool(finding.defect()) == is_refused


def test_no_bridge_holds_a_tolerance_or_sees_the_reference():
    sources = [path for path in BRIDGES.rglob("*.*") if path.suffix != ".pyc"]
    forbidden = re.compile(r"kernelproof\.(reference|formulas)|tolerance|[ar]tol\b", re.IGNORECASE)
    assert [path.name for path in sources if forbidden.search(path.read_text())] == []


def test_a_waiver_that_hides_a_gross_error_is_named(here):
    escaped = runpy.run_path(str(ROOT / "scripts" / "check_spoiled.py"))["escaped"]
    here.command("run --target numpy --op neg --dtype float32 --depth 1 --out out")
    here.write("wide.yaml", "waivers: [{reason: anything, op: neg}]")
    assert escaped(here.path / "out") == ([], 1)
    found, _ = escaped(here.path / "out", [str(here.path / "wide.yaml")])
    assert found == ["neg/float32: zeros", "neg/float32: 25% too much"]
