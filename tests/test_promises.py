"""What users' programs and files rely on. Each folder in stored/ was written by a release, and is never edited."""

import builtins
import inspect
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import kernelproof
from kernelproof import formulas, strategies
from kernelproof.cli import parser as cli
from kernelproof.datasets.cases.schema import Schema
from kernelproof.datasets.data.fills import FILLS
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.check.result import CHECKS
from kernelproof.validation.run.settings import Settings

STORED = Path(__file__).with_name("stored")


def signature(function):
    whole = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in whole.parameters.values()]
    return re.sub(r" at 0x\w+", "", str(whole.replace(parameters=bare, return_annotation=whole.empty)))


def described(name, thing):
    if inspect.isfunction(thing):
        yield name + signature(thing)
    elif inspect.isclass(thing) and not issubclass(thing, Exception):
        yield name + signature(thing)
        fields = inspect.signature(thing).parameters
        for key in (key for key in dir(thing) if not key.startswith("_") and key not in fields):
            if any(hasattr(base, key) for base in (list, tuple)):
                continue
            member = getattr(thing, key)
            yield from described(f"{name}.{key}", getattr(member, "__func__", member))
    else:
        yield name


def surface():
    references = [each.checked for each in OPERATIONS.values()]
    for module in (kernelproof, formulas, strategies):
        for name in module.__all__:
            if getattr(module, name) not in references:  # which have their own lines
                yield from described(f"{module.__name__}.{name}", getattr(module, name))
    (commands,) = (each.choices for each in cli._parser()._actions if each.choices)
    for name, parser in commands.items():
        yield " ".join(["kernelproof", name, *(each.metavar or each.dest for each in parser._get_positional_actions())])
        yield from (f"kernelproof {name} {flag}" for flag in parser._option_string_actions if "-h" not in flag[:3])
    yield from (f"setting {name}" for name in Settings.__struct_fields__)
    yield from (f"operation {name}{each.spec.signature}" for name, each in OPERATIONS.items())
    yield from (f"dataset key {name}" for name in Schema(OPERATIONS["relu"]).types)
    yield from (*(f"fill {name}" for name in FILLS), *(f"check {name}" for name in CHECKS))
    code = re.sub(r"/\*.*?\*/", "", Path(kernelproof.INCLUDE_FOLDER, "kernelproof.h").read_text(), flags=re.DOTALL)
    declarations = r"#define KP_\w+ \d+|^(?:typedef struct|enum) .*?}[^;]*;|^(?:KP_EXPORT|typedef|static inline) [^;{]*"
    yield from (" ".join(each.split()) for each in re.findall(declarations, code, re.DOTALL | re.MULTILINE))


def test_the_public_surface_is_pinned():
    """Add new lines to surface.txt. Change one only to give a function a further optional parameter."""
    assert sorted(surface()) == (STORED / "surface.txt").read_text().splitlines()


def test_a_star_imports_each_operation_that_hides_no_builtin():
    assert OPERATIONS.keys() - {*formulas.__all__} == OPERATIONS.keys() & {*dir(builtins)}


@pytest.fixture(params=sorted(each.name for each in STORED.iterdir() if each.is_dir()))
def release(here, request):
    shutil.copytree(STORED / request.param, here.path, dirs_exist_ok=True)
    return here


def test_stored_datasets_targets_and_waivers_run(release):
    release.command("run --target target.yaml --dataset dataset.yaml --mode nightly --out out")
    then, now = release.results("results"), release.results()
    assert {name: now[name]["status"].replace("waived", "fail") for name in then} == {
        name: each["status"] for name, each in then.items()
    }
    assert len(now) > len(then)


@pytest.mark.slow
def test_stored_results_serve_as_a_baseline(release):
    release.command("run --target kernels.py --dataset dataset.yaml --bundles 0 --out out", code=1)
    release.command("diff results out")
    release.command("report results --markdown summary.md")
    assert "relu" in (release.path / "summary.md").read_text()


def test_stored_bundles_replay(release):
    for bundle in (release.path / "results/repro").iterdir():
        then = json.loads((bundle / "case.json").read_text())["result"]["mismatch"]
        now = release.command("replay --target kernels.py", bundle, code=1)
        assert f"got {then['got']}, expected {then['expected']}" in now
        release.command("replay --target numpy", bundle)


@pytest.mark.slow
def test_a_stored_certificate_verifies_and_its_profile_still_certifies(release):
    # Since release 2, a target's identity includes this machine's NumPy and libm.
    knows_packages = "packages" in json.loads((release.path / "certified/certificate.json").read_text())["run"]
    target = "" if knows_packages else "--target target.yaml"
    assert "verified" in release.command(f"verify certified/certificate.json --signer key.pub {target}")
    assert "conformant" in release.command("certify --target target.yaml --profile profile.yaml --out out")


@pytest.mark.parametrize("release", ["2"], indirect=True)
def test_a_stored_space_gives_cases(release):
    assert "neg/float32/x=" in release.command("list cases --dataset space.yaml --depth 3")


@pytest.mark.slow
@pytest.mark.parametrize("release", ["2"], indirect=True)
def test_a_stored_check_is_reported_with_a_command_that_reruns_it(release):
    release.command("report checked --markdown summary.md")
    summary = (release.path / "summary.md").read_text()
    assert "estimated" in summary
    rerun = re.search("rerun: (.*)", summary)[1]
    assert "elements of 'out' are wrong" in release.shell(*shlex.split(rerun), code=1)


@pytest.mark.parametrize("flags", ["", "--launcher env --runner ./runner"])
def test_a_library_and_a_runner_that_were_built_then_still_work(release, flags):
    release.shell("cc", "-shared", "-fPIC", "relu.c", "-o", "librelu.so")
    release.shell("cc", "runner.c", "-ldl", "-lm", "-pthread", "-o", "runner")
    assert "4 passed, 0 failed" in release.command(f"run --target librelu.so --dataset dataset.yaml --op relu {flags}")


if __name__ == "__main__":
    sys.stdout.writelines(f"{line}\n" for line in sorted(surface()))
