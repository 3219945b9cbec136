"""The examples in the docs run, their links lead somewhere, and their tables name everything that there is."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

import kernelproof
from kernelproof import Declarations, Needs, formulas, strategies
from kernelproof.core.arrangements import ARRANGEMENTS
from kernelproof.datasets.data.fills import FILLS
from kernelproof.datasets.profile import SHIPPED, Profile
from kernelproof.evidence.certificate import Certificate
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.check.result import CHECKS, Result
from kernelproof.validation.run.flags import RUN
from kernelproof.validation.run.results import Description
from kernelproof.validation.run.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.slow_except(page=[ROOT / "README.md"])
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(here, page):
    """A block that starts with a file's name is saved. Lines under a `$` command are parts of what it prints."""
    text = page.read_text()
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if named := re.match(r"(?:#|/\*) (\w+\.\w+)", block):
            here.write(named[1], block)
        elif language == "python":
            here.shell(sys.executable, "-c", block)
        elif language == "console":
            for command, *shown in map(str.splitlines, block.split("$ ")[1:]):
                words, code = shlex.split(command, comments=True), int(command.endswith("exits with 1"))
                printed = here.shell(*words, code=code, CFLAGS="-O0")  # optimizing takes longer than the examples
                assert [line for line in shown if line.strip() not in printed] == [], printed
    for link, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        assert (linked := page.parent / link if link else page).exists()
        assert not anchor or f"#-{anchor}\n" in linked.read_text().lower().replace(" ", "-")


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("architecture", [*kernelproof.__all__, *({*formulas.__all__} - {*OPERATIONS}), *strategies.__all__]),
        ("checks", [*CHECKS, *ARRANGEMENTS]),
        ("numerics", [*FILLS, *Declarations.__struct_fields__]),
        ("running", [*RUN, *Settings.__struct_fields__, *Result.__struct_fields__, *Description.__struct_fields__]),
        ("certification", [*Profile.__struct_fields__, *Certificate.__struct_fields__, *SHIPPED]),
        ("targets", Needs.__struct_fields__),
    ],
)
def test_a_page_lists_all_that_it_covers(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    assert [name for name in names if not re.search(f"`{name}[` ]", text)] == []


def test_the_operation_pages_are_current_and_complete():
    pages = runpy.run_path(str(ROOT / "scripts" / "write_operation_pages.py"))["pages"]()
    assert {path.name: path.read_text() for path in (ROOT / "docs" / "operations").iterdir()} == pages
    assert not any("- Bound: \n" in text for text in pages.values())
