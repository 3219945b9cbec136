"""Mistyped settings, a user's own slips and a hostile machine each get a plain message, and no traceback."""

import pytest

from kernelproof import BadInput
from kernelproof.cli import main
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.settings import project_defaults
from kernelproof.validation.run.summary import Summary
from kernelproof.validation.triage.waiver_writing import add_waivers

ONE = "kernelproof run --target numpy --case relu/float32/x=3/random"


@pytest.mark.parametrize("name", ["KernelProof", "kernel-proof", "kernel_proof"])
def test_the_table_is_found_however_it_is_spelled(here, monkeypatch, name):
    monkeypatch.chdir(here.write("pyproject.toml", f"[tool.{name}]\nseed = 7\n[tool.kernelspec]").parent)
    assert project_defaults().seed == 7


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[tool.kernelprof]", r"\[tool.kernelprof\] would be ignored; did you mean"),
        ("[kernelproof]", "would be ignored"),
        ("[tools.kernelproof]", "would be ignored"),
        ("[tool.kernelproof]\n[tool.KernelProof]", "are one table"),
        ("a = " + "[" * 5000, "broken TOML"),
        ("[tool.kernelproof]".encode("utf-16"), "line 1 is not UTF-8"),
        ("\n# caf\xe9".encode("cp1252"), "line 2 is not UTF-8"),
    ],
    ids=range(7),
)
def test_settings_that_cannot_be_read_are_refused(here, monkeypatch, content, words):
    monkeypatch.chdir(here.write("pyproject.toml", content).parent)
    with pytest.raises(BadInput, match=f"pyproject.toml: .*{words}"):
        project_defaults()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        (f"set -o pipefail; {ONE} | true", 141, ""),
        (f"{ONE} > /dev/full", 2, "cannot write the output: No space left"),
        (f"ulimit -f 100; {ONE}", 4, "counts against `ulimit -f`"),
    ],
)
def test_nowhere_to_write(here, line, code, words):
    printed = here.shell("bash", "-c", line, code=code)
    assert words in printed
    assert "Traceback" not in printed
    assert "Exception ignored" not in printed


def test_a_vast_output_is_refused_before_it_is_made(here):
    with pytest.raises(BadInput, match=r"its output \(1000000, 1000000\) is past the limit"):
        here.run("numpy", "matmul", {"a": (10**6, 1), "b": (1, 10**6)}, in_process=True)


@pytest.mark.parametrize(
    ("rule", "formula", "words"),
    [
        ("x", "x.nope", "ops.py:5: AttributeError"),
        ("x", "x[9, 9]", "ops.py:5: IndexError"),
        ("1 / 0", "x", "ops.py:3: Zero"),
    ],
)
def test_a_slip_in_a_users_formula_is_named(here, monkeypatch, capsys, rule, formula, words):
    source = f"""\
        from kernelproof.formulas import operation

        @operation(infer=lambda x: {rule})
        def mine(x):
            return {formula}
    """
    here.write("ops.py", source), here.target("def mine(x): return x")
    monkeypatch.chdir(here.write("pyproject.toml", "[tool.kernelproof]\noperations = ['ops.py']").parent)
    monkeypatch.setitem(OPERATIONS, "mine", None)
    del OPERATIONS["mine"]
    assert main(["run", "--target", "target.py", "--in-process", "--case", "mine/float32/x=3/random"]) == 4
    assert words in capsys.readouterr().err


def test_text_from_a_file_steers_neither_a_terminal_nor_ci(here, capsys):
    here.write("results.jsonl", b'{"format":1,"complete":true,"target":"a\\u001b[2J\\n::error::b ##[error]c"}\n')
    assert main(["report", str(here.path), "--markdown", str(here.path / "s.md")]) == 0
    printed = capsys.readouterr().out
    assert "a\\x1b[2J\n:\\:error::b ##\\[error]c" in printed
    assert "\x1b" not in (here.path / "s.md").read_text()


def test_waivers_past_the_limit_of_a_file_say_so(here, monkeypatch):
    monkeypatch.setattr("kernelproof.validation.triage.waiver_writing.MAX_BYTES", 100)
    with pytest.raises(BadInput, match="9 failures fit no region, and their ids would take it past the limit"):
        add_waivers(here.path / "w.yaml", [{"reason": "r", "cases": ["relu/float32/x=1/random"] * 9}])


def test_totals_keep_the_untested_apart_from_the_failed():
    statuses = ["pass", "fail", "crash", "unsupported", "unsupported", "waived"]
    summary = Summary(Result(str(at), "relu", "float32", each) for at, each in enumerate(statuses))
    assert summary.totals() == "1 passed, 2 failed (1 crash), 2 unsupported, 1 waived"
    assert "for a quantized kernel, give qasymm8_signed" in summary.why_untested(["int8"])


def test_a_billion_missing_shards_take_no_memory(here, capsys):
    here.write("a/results.jsonl", '{"format":1,"complete":true,"shard":[1,1000000000]}\n')
    assert main(["merge", str(here.path / "a"), "--out", str(here.path / "b")]) == 4
    assert "missing shards: 2/1000000000, " in capsys.readouterr().err
