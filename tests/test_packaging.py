"""kernelproof/ holds the five layers as symbolic links, and what is installed must hold their files."""

import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ("core", "datasets", "reference", "targets", "validation")

pytestmark = pytest.mark.slow


@pytest.fixture
def source(here):
    ignore = shutil.ignore_patterns(".*", "*.egg-info", "build", "__pycache__")
    source = shutil.copytree(ROOT, here.path / "source", symlinks=True, ignore=ignore)
    assert all((source / "kernelproof" / layer).is_symlink() for layer in LAYERS)
    return source


def install(here, requirement):
    """The folder that it went into. pip builds a wheel on the way."""
    here.shell(sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target", "site", requirement)
    return here.path / "site"


def assert_whole(site):
    assert {each.name for each in site.iterdir() if each.suffix != ".dist-info"} == {"bin", "kernelproof"}
    files = {each.relative_to(ROOT) for layer in LAYERS for each in (ROOT / layer).rglob("*.*")}
    missing = {each for each in files if each.suffix != ".pyc" and not (site / "kernelproof" / each).exists()}
    assert missing == set()
    assert [each for each in site.rglob("*") if each.is_symlink()] == []


def test_installed_from_a_git_url_it_runs_every_target_outside_the_checkout(here, source, needs):
    needs("git")
    for words in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m all"):
        here.shell("git", *words.split(), cwd=source)
    site = install(here, f"git+{source.as_uri()}")
    shutil.rmtree(source)
    assert_whole(site)

    # The native library must be built from the installed sources, but need not be optimized.
    installed = {"PYTHONPATH": str(site), "KERNELPROOF_CACHE": str(here.path / "cache"), "CFLAGS": "-O0"}
    where = "import kernelproof.core.tensor as module; print(module.__file__)"
    assert here.shell(sys.executable, "-c", where, **installed).startswith(str(site))
    for target in ("numpy", "native", "opencl"):
        printed = here.shell(site / "bin/kernelproof", "run", "--target", target, "--op", "exp", **installed)
        assert " 0 failed" in printed


def test_an_sdist_installs_the_whole_package(here, source):
    build = "import sys; from setuptools.build_meta import build_sdist; build_sdist(sys.argv[1])"
    here.shell(sys.executable, "-c", build, here.path / "dist", cwd=source)
    shutil.rmtree(source)
    (sdist,) = (here.path / "dist").iterdir()
    assert_whole(install(here, sdist))
