"""Precommit on the bridges that CI installs, and the findings of all. scripts/test_backends runs the others."""

import re
import runpy
from pathlib import Path

import pytest

from kernelproof.core.files import read_yaml
from kernelproof.targets.bridges import _arm
from kernelproof.targets.discovery import BRIDGES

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


@pytest.mark.parametrize("waivers", sorted(BRIDGES.glob("*.yaml")), ids=lambda path: path.stem)
def test_each_waiver_is_a_finding_with_a_reproducer(waivers):
    page = (ROOT / "docs" / "findings" / f"{waivers.stem.replace('_', '-')}.md").read_text()
    blocks = {heading: code for heading, _, code in CHECKER["BLOCK"].findall(page)}
    assert [*blocks] == re.findall(r"^## (.*)", page, re.MULTILINE)
    assert [name for name, code in blocks.items() if not CHECKER["OUTCOME"].search(code) or "kernelproof" in code] == []
    reasons = {each["reason"] for each in read_yaml(waivers)["waivers"]}
    assert {each for each in reasons if not each.startswith((*blocks,))} == set()


def test_no_bridge_holds_a_tolerance_or_sees_the_reference():
    sources = [path for path in BRIDGES.rglob("*.*") if path.suffix != ".pyc"]
    forbidden = re.compile(r"kernelproof\.(reference|formulas)|tolerance|[ar]tol\b", re.IGNORECASE)
    assert [path.name for path in sources if forbidden.search(path.read_text())] == []
