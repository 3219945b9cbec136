"""Precommit on the bridges that CI installs, and the findings of all. scripts/test_backends runs the others."""

import re
import runpy
from contextlib import closing
from pathlib import Path

import pytest

from kernelproof.core.files import read_yaml
from kernelproof.targets.bridges import _arm
from kernelproof.targets.discovery import BRIDGES
from kernelproof.validation.check.fixture import Fixture
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.settings import Settings

ROOT = Path(__file__).parents[2]
CHECKER = runpy.run_path(str(ROOT / "scripts" / "check_findings.py"))


@pytest.mark.slow
@pytest.mark.parametrize(("target", "operations"), [("acl", 40), ("onnxruntime", 100)])
def test_precommit_passes(here, needs, target, operations):
    if target == "acl":
        needs(_arm.QEMU)
        needs(_arm.library_file(_arm.default_sysroot(), "arm_compute"))
    here.command(f"run --target {target} --out out")
    assert len({line["op"] for line in here.results().values() if line["status"] == "pass"}) >= operations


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
