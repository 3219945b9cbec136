"""`verify` against a vendor who edits the evidence, and repairs every digest."""

import json
import re
import shutil
from contextlib import suppress
from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path
from textwrap import dedent

import msgspec
import pytest

from conftest import Workspace
from kernelproof import BadInput
from kernelproof.core.provenance import digest, digest_of_ids
from kernelproof.evidence.certificate import Certificate, page
from kernelproof.validation.run.results import read_results

PROFILE = "mode: precommit\ndepth: 1\nmax_elements: 8\ndatasets: own.yaml\nrequires: {ops: neg, dtypes: float32}"
OWN_CASE = "neg/float32/x=1x1x1x1x7/random"
RIGHT, WRONG = "def neg(x): return -x", "def neg(x): return x if x.shape == (1, 1, 1, 1, 7) else -x"
RERUN = "--target target.py --in-process"
# What `verify` makes no claim of: labels, measurements, and what only another run of the same seed could confirm.
UNCLAIMED = {
    *(
        "issued",
        "signed",
        "profile description",
        "profile datasets",
        "profile version",
        "profile waivers",
        "profile max_waived",
    ),
    *("profile block_scales", "profile invalid_arguments", "profile max_elements", "profile special_values"),
    *(f"run {key}" for key in ("label", "target", "seed", "command", "started", "environment", "must_test", "depth")),
    *("run datasets", "run waivers", "run setup processor", "run coverage"),
    *(f"run declarations {key}" for key in ("special_values", "validates", "large_offsets", "thread_safe")),
    *(f"result {key}" for key in ("usage", "slack", "seconds", "elements", "message", "hint", "host", "depth")),
}


class Evidence:
    """A certificate and its results, to edit."""

    def __init__(self, folder):
        self.certificate = json.loads((folder / "certificate.json").read_text())
        self.results = [*Workspace(folder).results(".").values()]

    def drop(self, id):
        """As if the profile had never required the case."""
        found, (op, dtype, *_) = self.certificate, id.split("/")
        self.results = [each for each in self.results if each["id"] != id]
        found["required"].remove(id)
        found["run"].update(cases=len(self.results), selection=digest_of_ids(found["required"]))
        found["assessment"].update(verdict="conformant", obstacles={}, passed={op: {dtype: len(self.results)}})

    def write(self, folder, with_page=True):
        found = self.certificate
        (folder / "results.jsonl").write_text(
            "".join(f"{json.dumps(each)}\n" for each in (found["run"], *self.results))
        )
        with suppress(msgspec.ValidationError, BadInput, TypeError):
            if with_page:
                (folder / "certificate.html").write_bytes(
                    page(msgspec.convert(found, Certificate), read_results(folder))
                )
        found["digests"] = {name: digest(folder / name) for name in ("results.jsonl", "certificate.html")}
        (folder / "certificate.json").write_text(json.dumps(found))


def edits(value, path=()):
    """Other values for each field. Of a list or of a mapping from names, the first item stands for all."""
    if isinstance(value, dict | list) and value:
        is_record = isinstance(value, dict) and path[-1:] not in [("datasets",), ("libraries",), ("environment",)]
        for key in value if is_record else [next(iter(value))] if isinstance(value, dict) else [0]:
            yield from edits(value[key], (*path, key))
    others = {bool: lambda: [not value], int: lambda: [value + 1, value - 1], float: lambda: [value / 2 + 0.25]}
    others |= {str: lambda: [f"{value}x"], list: lambda: [value[1:] if value else ["x"]], type(None): lambda: [2]}
    others |= {dict: lambda: [{} if value else {"x": "y"}]}
    yield from ((path, other) for other in others[type(value)]() if other != value and path)


def each_forgery(evidence):
    """By the name of the field that was changed. A change to `run` is made in the results too."""
    usual = {"check": "", "message": "", "hint": "", "waiver": "", "host": "", "depth": 1, "identity": {}}
    evidence.results[0] = usual | evidence.results[0]
    for path, other in edits({**evidence.certificate, "result": evidence.results[0]}):
        if path[0] != "digests" and path not in [
            ("run",),
            ("result",),
            ("run", "declarations"),
        ]:  # empty, it means the same
            forged = deepcopy(evidence)
            top = {**forged.certificate, "result": forged.results[0]} if path[0] == "result" else forged.certificate
            reduce(getitem, path[:-1], top)[path[-1]] = other
            yield " ".join(map(str, path)), forged


@pytest.fixture
def certified(here, command):
    def certify(source, code=0, profile=PROFILE):
        here.write("p.yaml", profile)
        here.write("own.yaml", "neg: {precommit: {dtype: float32, x: [[1, 1, 1, 1, 7]]}}")
        here.write("target.py", f"import os\nDTYPES = ['float32']\n{dedent(source)}")
        command(f"certify {RERUN} --profile p.yaml --out out --bundles 0", code=code)
        return Evidence(here.path / "out")

    return certify


@pytest.mark.slow
def test_a_change_to_any_field_fails_unless_nothing_is_claimed_of_it(here, command, certified):
    (evidence := certified(RIGHT)).write(here.path / "out")
    honest, survivors = command(f"verify out {RERUN} --sample 1"), set()
    for field, forged in each_forgery(evidence):
        forged.write(here.path / "out")
        printed = command("verify out", code=None)
        assert "Traceback" not in printed, field
        if printed.endswith("\nverified\n"):
            printed = command(f"verify out {RERUN} --sample 1", code=None)
        if printed.endswith("\nverified\n"):
            survivors.add(field)
            assert printed.count("ok: ") <= honest.count("ok: ")
            if field.startswith("profile"):  # an issuer's own profile says what it likes, unless the verifier has it
                assert "FAILED: its profile is not p.yaml" in command("verify out --profile p.yaml", code=1)
    claimed = [each for each in sorted(survivors) if not any(f"{each} ".startswith(f"{key} ") for key in UNCLAIMED)]
    assert "run label" in survivors
    assert not claimed, ", ".join(claimed)


@pytest.mark.slow
def test_no_field_turns_off_the_check_for_a_dropped_failure(here, command, certified):
    (evidence := certified(WRONG, code=1)).drop(OWN_CASE)
    for field, forged in each_forgery(evidence):
        forged.write(here.path / "out")
        printed = command("verify out --profile p.yaml", code=None)
        assert not printed.endswith("\nverified\n"), field
        assert "Traceback" not in printed, field


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda found: None, "FAILED: it leaves out 1 required case"),
        (lambda found: found["run"].update(suite=0), "from suite 0, which this kernelproof does not know"),
        (lambda found: found["run"].update(suite=3), "from suite 3, which this kernelproof does not know"),
        (lambda found: found["run"].update(suite=1), "FAILED: it leaves out"),
        (lambda found: found.pop("datasets"), "FAILED: the cases of its profile's own datasets are unchecked"),
        (
            lambda found: found["profile"]["requires"][0]["ops"].append("mine"),
            "cannot be worked out: unknown operation",
        ),
        (lambda found: found["profile"].update(name="cnn-float", version=2), "not the shipped cnn-float"),
        (lambda found: found["profile"].update(name="CNN_float "), "not the shipped cnn-float"),
    ],
)
def test_a_dropped_failure_is_found(here, command, certified, edit, words):
    (evidence := certified(WRONG, code=1)).drop(OWN_CASE)
    edit(evidence.certificate)
    evidence.write(here.path / "out")
    assert words in (printed := command("verify out", code=1))
    assert "lists every required case" not in printed


def test_a_failure_that_is_relabelled_is_found(here, command, certified):
    evidence = certified(WRONG, code=1)
    assert "passed again" not in command(f"verify out {RERUN}", code=1)  # a denial needs no rerun
    (result,) = (each for each in evidence.results if each["id"] == OWN_CASE)
    found = evidence.certificate["assessment"]
    for key in ("check", "mismatch"):
        del result[key]
    result.update(status="inconclusive", message="wide")
    found.update(verdict="conformant", obstacles={}, excused={"wide": [OWN_CASE]})
    evidence.write(here.path / "out")
    assert "does not follow" in command("verify out", code=1)

    result.update(status="pass")
    found.update(excused={}, passed={"neg": {"float32": len(evidence.results)}})
    evidence.write(here.path / "out")
    assert "the results are the issuer's word" in command("verify out")
    assert f"FAILED: {OWN_CASE}" in command(f"verify out {RERUN}", code=1)


def test_a_kernel_that_is_right_only_on_the_certified_data_is_found(here, command, certified):
    """It even knows the data of the follow-up calls."""
    remembering = """
        def neg(x):
            if os.path.exists("out/certificate.json"):
                return -x if x.tobytes().hex() in open("seen").read().split("\\n") else x
            with open("seen", "a") as file:
                print(x.tobytes().hex(), file=file)
            return -x
    """
    certified(remembering, profile=PROFILE.replace("precommit", "nightly"))
    printed = command(f"verify out {RERUN}", code=1)
    assert re.search(r"ok: (\d+) of \1 cases passed again\nFAILED: \d+ of \1 cases passed on new data", printed)


def test_the_page_must_say_what_the_certificate_does(here, command, certified):
    evidence, path = certified(RIGHT), here.path / "out/certificate.html"
    path.write_text(path.read_text().replace("<b>p</b>", "<b>full</b>"))
    evidence.write(here.path / "out", with_page=False)
    assert "FAILED: certificate.html does not say what" in command("verify out", code=1)


def test_a_certificate_of_release_1_verifies_and_a_forged_one_does_not(here, command):
    stored = Path(__file__).parents[1] / "stored/1/certified"
    folder = shutil.copytree(stored, here.path / "out", ignore=shutil.ignore_patterns("*.sig"))
    (evidence := Evidence(folder)).write(folder, with_page=False)
    assert "ok: it lists every required case of suite 1" in command("verify out")
    own = here.write("own.yaml", "neg: {precommit: {dtype: float32, x: [[1, 1, 1, 1, 7]]}}")
    evidence.certificate["profile"]["datasets"] = [own.name]
    evidence.certificate["run"]["datasets"][own.name] = digest(own)
    evidence.write(folder, with_page=False)
    assert "leaves out 1 required case" in command("verify out", code=1)
    own.unlink()
    assert "note: the cases of its profile's own datasets are unchecked" in command("verify out")

    evidence.drop("neg/float32/x=7/random")
    for suite, words in ((1, "leaves out 1 required case"), (0, "does not know"), (2, "leaves out")):
        evidence.certificate["run"]["suite"] = suite
        evidence.write(folder, with_page=False)
        assert words in command("verify out", code=1)
