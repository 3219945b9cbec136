import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_installed_from_a_git_url_it_runs_every_target_outside_the_checkout(here, needs):
    """pip builds a wheel on the way."""
    needs("git")
    source = here.path / "source"
    shutil.copytree(ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "*.egg-info", "build"))
    for words in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m all"):
        here.shell("git", *words.split(), cwd=source)
    here.shell(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", f"git+{source.as_uri()}")
    shutil.rmtree(source)

    site = here.path / "site"
    assert {each.name for each in site.iterdir() if each.suffix != ".dist-info"} == {"bin", "kernelproof"}
    for folder in ("core", "datasets", "reference", "targets", "validation"):
        files = {each.relative_to(ROOT) for each in (ROOT / folder).rglob("*.*") if each.suffix != ".pyc"}
        assert {each for each in files if not (site / "kernelproof" / each).exists()} == set()

    installed = {"PYTHONPATH": str(site), "KERNELPROOF_CACHE": str(here.path / "cache")}
    where = "import kernelproof.targets.process.worker as module; print(module.__file__)"
    assert here.shell(sys.executable, "-c", where, **installed).startswith(str(site))
    for target in ("numpy", "native", "opencl"):
        assert " 0 failed" in here.shell(
            site / "bin/kernelproof", "run", "--target", target, "--op", "exp", **installed
        )
