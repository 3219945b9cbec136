"""Imports run one way, the public names are typed, and only running a target needs Linux."""

import ast
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = "core", "reference", "datasets", "targets", "validation"
RUNNING = "core reference datasets targets validation.check validation.triage validation.fuzzing validation.run"
# Each folder, and what it may import besides itself. A module belongs to the longest name that it starts with.
MAY_IMPORT = {
    "core": "",
    "reference.algebra": "core",
    "reference": "core reference.algebra reference.ops",
    "reference.ops": "core reference.algebra reference",
    "datasets.data": "core reference",
    "datasets.cases": "core reference datasets.data",
    "datasets.generation": "core reference datasets.data datasets.cases",
    "datasets": "core reference",
    "targets": "core",
    "validation.check": "core reference datasets targets",
    "validation.triage": "core reference datasets targets validation.check",
    "validation.fuzzing": "core datasets targets validation.check",
    "validation.run": RUNNING,
    "validation": RUNNING,
    "evidence": RUNNING,
    "models": RUNNING,
    "cli": f"{RUNNING} evidence models",
    "formulas": "core reference",
    "strategies": "datasets",
    "__main__": "cli",
}


@cache
def modules():
    """By their names within the package."""
    paths = [path.relative_to(ROOT) for folder in (*LAYERS, "kernelproof") for path in (ROOT / folder).rglob("*.py")]
    names = (".".join(path.with_suffix("").parts).removeprefix("kernelproof.") for path in paths)
    return {
        name.removesuffix(".__init__"): ROOT / path
        for name, path in zip(names, paths, strict=True)
        if name != "__init__" and not name.startswith("templates")
    }


@cache
def imported_by(name):
    """Imports inside functions count too."""
    found = set()
    for node in ast.walk(ast.parse(modules()[name].read_text())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{name} has a relative import"
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                found.add(whole if whole.removeprefix("kernelproof.") in modules() else node.module)
    assert "kernelproof" not in found, f"{name} imports the public names"
    return {each.removeprefix("kernelproof.") for each in found if each.startswith("kernelproof.")}


def is_within(name, folder):
    return f"{name}.".startswith(f"{folder}.")


def test_every_module_imports_only_what_its_folder_may():
    wrong = []
    for name in modules():
        folder = max((each for each in MAY_IMPORT if is_within(name, each)), key=len)
        allowed = [folder, *MAY_IMPORT[folder].split()]
        wrong += [(name, other) for other in imported_by(name) if not any(is_within(other, each) for each in allowed)]
    assert len(modules()) > 200
    assert wrong == []


def test_no_imports_form_a_circle():
    order = TopologicalSorter({name: imported_by(name) for name in modules()}).static_order()
    assert {*order} == modules().keys()


def test_the_package_imports_and_judges_without_linux(here):
    script = """
        import ctypes, mmap, os, select, sys
        import numpy as np
        sys.modules.update(fcntl=None, resource=None)
        del os.memfd_create, os.sysconf, os.sched_getaffinity, os.SEEK_DATA, mmap.PROT_READ, select.poll
        ctypes.CDLL.__init__ = None
        import kernelproof, kernelproof.formulas, kernelproof.cli
        for name in {*kernelproof.__all__} - {"OpenCLProgram"}:
            getattr(kernelproof, name)
        x = np.float32([-1, 2])
        kernelproof.assert_matches(np.maximum(x, 0), "relu", x)
        kernelproof.assert_matches(x, "relu", x)
    """
    assert "1 of 2 elements" in here.shell(sys.executable, here.write("elsewhere.py", script), code=1)


@pytest.mark.slow
def test_a_users_mypy_sees_real_signatures(here, needs):
    needs(str(Path(sys.executable).with_name("mypy")))
    source = """
        import kernelproof
        from kernelproof import formulas, strategies

        kernelproof.cases(7, [])
        kernelproof.Tolerance(ulps=1)
        kernelproof.no_such_name
        formulas.softmax("x")
        strategies.sizes(3)
        kernelproof.SimpleTensor((2, 3), "float32").real()
    """
    printed = here.shell("mypy", "--follow-imports=silent", here.write("user.py", source), code=1, MYPYPATH=str(ROOT))
    assert {line.split(":")[1] for line in printed.splitlines() if ": error:" in line} == {"5", "6", "7", "8", "9"}
