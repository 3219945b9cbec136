"""What each subcommand does. Imports wait until one needs them, so that `--help` is quick."""

import argparse
import json
import math
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from kernelproof import targets
from kernelproof.cli import scaffold
from kernelproof.core.errors import require
from kernelproof.validation.run import flags

if TYPE_CHECKING:
    from kernelproof.validation.run.settings import Settings

INTERRUPTED, INTERNAL_ERROR, BAD_INPUT = 2, 3, 4

# pytest plugins that a run has no use for, and that would cost time on every case or leave files behind.
_UNUSED_PLUGINS = (
    "terminal cacheprovider stepwise capture logging warnings faulthandler unraisableexception threadexception "
    "skipping tmpdir unittest doctest junitxml setuponly setupplan subtests"
)


def _settings(arguments: argparse.Namespace) -> "Settings":
    from kernelproof.validation.run.settings import read_settings

    return read_settings(arguments)


def _workers(arguments: argparse.Namespace) -> list[str]:
    """As pytest-xdist's flags. A host's Python and folder are by default at the same paths as here."""
    workers = str(arguments.workers or _settings(arguments).workers)
    require(workers.isdigit() or workers in ("auto", "logical"), f"-n takes a number or `auto`, not {workers!r}")
    if not arguments.tx:
        return [] if workers in ("0", "1") else ["-pxdist.plugin", f"-n{workers}"]
    specs = ["popen"] * (int(workers) if workers.isdigit() else os.cpu_count() or 1)
    for spec in arguments.tx:
        require(re.match(r"(\d+\*)?ssh=\S", spec), f"--tx takes ssh=HOST[//python=PATH][//chdir=DIR], not {spec!r}")
        usual = {"python": sys.executable, "chdir": Path.cwd()}
        spec += "".join(f"//{key}={value}" for key, value in usual.items() if f"//{key}=" not in spec)
        specs.append(spec.replace("ssh=", "ssh=-oServerAliveInterval=15 ", 1))  # or a silent host would hold the run
    return ["-pxdist.plugin", "--dist=load", *(f"--tx={spec}" for spec in specs)]


def _run_cases(arguments: argparse.Namespace) -> int:
    import pytest

    words = [f"--config-file={os.devnull}", "--rootdir=.", "--confcutdir=.", "--ignore-glob=*", "--noconftest"]
    words += ["--assert=plain", "--disable-plugin-autoload", "-pkernelproof.validation.plugin"]
    words += [*(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()), *_workers(arguments)]
    for flag, definition in flags.RUN.items():
        value = getattr(arguments, definition["dest"], None)
        values = value if isinstance(value, list) else [] if value is None else [value]
        words += [flag if each is True else f"{flag}={each}" for each in values]
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):  # those are for the user's own tests
        os.environ.pop(name, None)
    return int(pytest.main(words))


def run(arguments: argparse.Namespace) -> int:
    if not arguments.baseline:
        return _run_cases(arguments)
    from kernelproof.evidence.diff import print_diff
    from kernelproof.validation.run.results import read_results

    settings, baseline = _settings(arguments), read_results(arguments.baseline)  # which --out may be about to move
    require(not settings.shard, "a shard is part of a run; merge the shards, and give them to `kernelproof diff`")
    with tempfile.TemporaryDirectory() as scratch:
        arguments.kernelproof_out = settings.out or scratch
        if not settings.out:
            arguments.kernelproof_bundles = "0"
        if (code := _run_cases(arguments)) in (INTERRUPTED, INTERNAL_ERROR, BAD_INPUT):
            return code
        return print_diff(baseline, read_results(Path(arguments.kernelproof_out))) or code


def diff_(arguments: argparse.Namespace) -> int:
    from kernelproof.evidence.diff import print_diff
    from kernelproof.validation.run.results import read_results

    return print_diff(read_results(arguments.baseline), read_results(arguments.folder), arguments.strict)


def merge_(arguments: argparse.Namespace) -> int:
    from kernelproof.evidence.merge import merge

    return merge(arguments.folders, arguments.out)


def report(arguments: argparse.Namespace) -> int:
    from kernelproof.evidence.report import write_reports

    write_reports(arguments.folders, arguments.html, arguments.junit, arguments.markdown)
    return 0


def certify(arguments: argparse.Namespace) -> int:
    from kernelproof.evidence.certificate import issue

    settings = _settings(arguments)
    require(settings.profile and settings.out, "certify needs --profile and --out")
    require(not arguments.sign or arguments.sign.is_file(), f"{arguments.sign}: no such key")
    if (code := _run_cases(arguments)) in (INTERRUPTED, INTERNAL_ERROR, BAD_INPUT):
        return code
    return issue(settings, arguments.sign)


def verify_(arguments: argparse.Namespace) -> int:
    from kernelproof.evidence.verification import verify

    rerun = _settings(arguments) if arguments.kernelproof_target else None
    require(arguments.sample > 0, "--sample takes a positive number of cases")
    return verify(arguments.certificate, arguments.signer, rerun, arguments.sample)


def compare_(arguments: argparse.Namespace) -> int:
    from kernelproof.core.case import Tolerance
    from kernelproof.core.dtypes import as_dtype
    from kernelproof.core.files import convert
    from kernelproof.core.tensor_files import Form
    from kernelproof.evidence.comparing import Limits, compare

    tolerance = arguments.kernelproof_tolerance and convert(flags.pairs(arguments.kernelproof_tolerance), Tolerance)
    form = Form(arguments.shape, arguments.dtype and as_dtype(arguments.dtype))
    return compare(arguments.expected, arguments.actual, form, Limits(tolerance, arguments.cosine, arguments.mean_bias))


def import_(arguments: argparse.Namespace) -> int:
    from kernelproof.models.importing import import_model

    return import_model(arguments.model, flags.pairs(arguments.dim), arguments.out)


def model(arguments: argparse.Namespace) -> int:
    from kernelproof.models.validating import validate_model

    scaling = {"mean": arguments.mean, "scale": arguments.scale}
    return validate_model(_settings(arguments), arguments.model, flags.pairs(arguments.dim), arguments.input, scaling)


def fuzz(arguments: argparse.Namespace) -> int:
    from kernelproof.validation.run import commands

    require(0 < arguments.time < math.inf, "--time takes a positive number of seconds")
    return commands.fuzz(_settings(arguments), arguments.time)


def replay(arguments: argparse.Namespace) -> int:
    from kernelproof.validation.run import commands

    return commands.replay(_settings(arguments), arguments.bundle, on_own_target=not arguments.kernelproof_target)


def waive(arguments: argparse.Namespace) -> int:
    from kernelproof.validation.run import commands

    return commands.waive(_settings(arguments), arguments.folder, arguments.reason, arguments.expires)


def init(arguments: argparse.Namespace) -> int:
    print(*scaffold.write_project(arguments.kind, arguments.folder), sep="\n")
    return 0


def include(arguments: argparse.Namespace) -> int:
    print(Path(targets.__file__).parent)
    return 0


def list_(arguments: argparse.Namespace) -> int:
    from kernelproof.cli.listing import LISTINGS

    entries = list(LISTINGS[arguments.what](_settings(arguments)))
    if arguments.json:
        print(json.dumps([record for record, _ in entries], allow_nan=False))
    else:
        sys.stdout.writelines(f"{line}\n" for _, line in entries)
    return 0
