"""A generated project passes as it is, by its own CI job and by pytest, and fails once its kernel is wrong."""

import pytest
import yaml


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "source"), [("python", "kernels.py"), ("c", "kernels.c"), ("opencl", "kernels.cl")])
def test_a_project_passes_as_generated(here, needs, kind, source):
    needs("make")
    here.command(f"init {kind} new")
    here.shallow("new")
    project = here.path / "new"
    steps = yaml.safe_load((project / ".github/workflows/kernels.yml").read_text())["jobs"]["validate"]["steps"]
    install, test = (step["run"] for step in steps if "run" in step)
    assert (project / install.split()[-1]).read_text().startswith("kernelproof")
    assert " 0 failed" in here.shell("sh", "-c", test, cwd=project, MODE="precommit")
    assert " passed" in here.shell("pytest", "-q", cwd=project)

    text = (project / source).read_text()
    (project / source).write_text(text.replace(" - peak", "").replace(" - x.max(axis, keepdims=True)", ""))
    assert "values: softmax" in here.shell("make", "test", cwd=project, code=2)


def test_a_generated_project_runs_under_pytest(here):
    here.command("init python")
    here.shallow()
    assert " passed" in here.shell("pytest", "-q", "--dtype", "float32", "-k", "padded")


def test_nothing_is_overwritten(here):
    mine = here.write("Makefile", "mine")
    assert "has Makefile already" in here.command("init c", code=4)
    assert ([*here.path.iterdir()], mine.read_text()) == ([mine], "mine")
