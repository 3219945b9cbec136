"""The `kernelproof` command. Imports wait until a subcommand needs them, so that `--help` is quick."""

import argparse
import io
import json
import math
import os
import re
import signal
import sys
import tempfile
import traceback
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from kernelproof import scaffold, targets
from kernelproof.core.errors import BadInput, require
from kernelproof.validation import flags

if TYPE_CHECKING:
    from kernelproof.validation.settings import Settings

INTERRUPTED, INTERNAL_ERROR, BAD_INPUT = 2, 3, 4

# pytest plugins that a run has no use for, and that would cost time on every case or leave files behind.
_UNUSED_PLUGINS = (
    "terminal cacheprovider stepwise capture logging warnings faulthandler unraisableexception threadexception "
    "skipping tmpdir unittest doctest junitxml setuponly setupplan subtests"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.format_usage()}{self.prog}: {message}\n")


def shape(text: str) -> tuple[int, ...]:
    return tuple(int(size) for size in re.split("[x, ]+", text.lower().strip("()[] ")) if size)


def numbers(text: str) -> list[float]:
    return [float(each) for each in text.split(",")]


def _settings(arguments: argparse.Namespace) -> "Settings":
    from kernelproof.validation.settings import read_settings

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


def _run(arguments: argparse.Namespace) -> int:
    if not arguments.baseline:
        return _run_cases(arguments)
    from kernelproof.evidence.diff import print_diff
    from kernelproof.validation.results import read_results

    settings, baseline = _settings(arguments), read_results(arguments.baseline)  # which --out may be about to move
    require(not settings.shard, "a shard is part of a run; merge the shards, and give them to `kernelproof diff`")
    with tempfile.TemporaryDirectory() as scratch:
        arguments.kernelproof_out = settings.out or scratch
        if not settings.out:
            arguments.kernelproof_bundles = "0"
        if (code := _run_cases(arguments)) in (INTERRUPTED, INTERNAL_ERROR, BAD_INPUT):
            return code
        return print_diff(baseline, read_results(Path(arguments.kernelproof_out))) or code


def _diff(arguments: argparse.Namespace) -> int:
    from kernelproof.evidence.diff import print_diff
    from kernelproof.validation.results import read_results

    return print_diff(read_results(arguments.baseline), read_results(arguments.folder), arguments.strict)


def _merge(arguments: argparse.Namespace) -> int:
    from kernelproof.evidence.merge import merge

    return merge(arguments.folders, arguments.out)


def _report(arguments: argparse.Namespace) -> int:
    from kernelproof.evidence.report import write_reports

    write_reports(arguments.folders, arguments.html, arguments.junit, arguments.markdown)
    return 0


def _certify(arguments: argparse.Namespace) -> int:
    from kernelproof.evidence.certificate import issue

    settings = _settings(arguments)
    require(settings.profile and settings.out, "certify needs --profile and --out")
    require(not arguments.sign or arguments.sign.is_file(), f"{arguments.sign}: no such key")
    if (code := _run_cases(arguments)) in (INTERRUPTED, INTERNAL_ERROR, BAD_INPUT):
        return code
    return issue(settings, arguments.sign)


def _verify(arguments: argparse.Namespace) -> int:
    from kernelproof.evidence.verification import verify

    rerun = _settings(arguments) if arguments.kernelproof_target else None
    require(arguments.sample > 0, "--sample takes a positive number of cases")
    return verify(arguments.certificate, arguments.signer, rerun, arguments.sample)


def _compare(arguments: argparse.Namespace) -> int:
    from kernelproof.core.case import Tolerance
    from kernelproof.core.dtypes import as_dtype
    from kernelproof.core.files import convert
    from kernelproof.core.tensor_files import Form
    from kernelproof.evidence.comparing import Limits, compare

    tolerance = arguments.kernelproof_tolerance and convert(flags.pairs(arguments.kernelproof_tolerance), Tolerance)
    form = Form(arguments.shape, arguments.dtype and as_dtype(arguments.dtype))
    return compare(arguments.expected, arguments.actual, form, Limits(tolerance, arguments.cosine, arguments.mean_bias))


def _import(arguments: argparse.Namespace) -> int:
    from kernelproof.models.importing import import_model

    return import_model(arguments.model, flags.pairs(arguments.dim), arguments.out)


def _model(arguments: argparse.Namespace) -> int:
    from kernelproof.models.validating import validate_model

    scaling = {"mean": arguments.mean, "scale": arguments.scale}
    return validate_model(_settings(arguments), arguments.model, flags.pairs(arguments.dim), arguments.input, scaling)


def _fuzz(arguments: argparse.Namespace) -> int:
    from kernelproof.validation import commands

    require(0 < arguments.time < math.inf, "--time takes a positive number of seconds")
    return commands.fuzz(_settings(arguments), arguments.time)


def _replay(arguments: argparse.Namespace) -> int:
    from kernelproof.validation import commands

    return commands.replay(_settings(arguments), arguments.bundle, on_own_target=not arguments.kernelproof_target)


def _waive(arguments: argparse.Namespace) -> int:
    from kernelproof.validation import commands

    return commands.waive(_settings(arguments), arguments.folder, arguments.reason, arguments.expires)


def _init(arguments: argparse.Namespace) -> int:
    print(*scaffold.write_project(arguments.kind, arguments.folder), sep="\n")
    return 0


def _include(arguments: argparse.Namespace) -> int:
    print(Path(targets.__file__).parent)
    return 0


def _list(arguments: argparse.Namespace) -> int:
    from kernelproof.listing import LISTINGS

    entries = list(LISTINGS[arguments.what](_settings(arguments)))
    if arguments.json:
        print(json.dumps([record for record, _ in entries], allow_nan=False))
    else:
        sys.stdout.writelines(f"{line}\n" for _, line in entries)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="kernelproof", description="Validation and conformance tests for tensor kernels.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(handler: Any, summary: str, shared: dict[str, dict[str, Any]]) -> argparse.ArgumentParser:
        added = commands.add_parser(handler.__name__.lstrip("_"), help=summary, description=summary, allow_abbrev=False)
        added.set_defaults(handler=handler)
        for flag, definition in shared.items():
            added.add_argument(flag, **definition)
        return added

    run = command(_run, "run datasets on a target, and judge its outputs", flags.RUN)
    run.add_argument("--baseline", type=Path, metavar="DIR", help="then list what changed since this run")
    fuzz = command(_fuzz, "run drawn cases on a target, and shrink those that fail", flags.FUZZ)
    fuzz.add_argument("--time", type=float, default=60, metavar="SECONDS", help="to draw cases for (default: 60)")
    replay = command(_replay, "run a repro bundle again, on its own target or another", flags.TARGET)
    replay.add_argument("bundle", type=Path, metavar="BUNDLE", help="a folder under DIR/repro")
    written = {**flags.RUN["--waivers"], "help": "the file to add to (default: the project's, or waivers.yaml)"}
    waive = command(_waive, "write waivers for the failures of a run", {"--waivers": written})
    waive.add_argument("folder", type=Path, metavar="DIR", help="what --out was")
    waive.add_argument("--reason", default="", help="for every new waiver")
    waive.add_argument("--expires", type=date.fromisoformat, metavar="YYYY-MM-DD", help="the last day that they apply")
    diff = command(_diff, "list what changed between two runs", {})
    diff.add_argument("baseline", type=Path, metavar="BASELINE_DIR")
    diff.add_argument("folder", type=Path, metavar="DIR")
    diff.add_argument("--strict", action="store_true", help="accuracy drift and slowdowns are regressions too")
    merge = command(_merge, "join the shards of a run", {})
    merge.add_argument("folders", type=Path, nargs="+", metavar="SHARD_DIR")
    merge.add_argument("--out", type=Path, required=True, metavar="DIR")
    report = command(_report, "write an HTML report, and JUnit XML or Markdown if asked", {})
    report.add_argument("folders", type=Path, nargs="+", metavar="DIR", help="a run, or a folder of runs")
    report.add_argument("--html", type=Path, metavar="FILE", help="default: report.html in the first DIR")
    report.add_argument("--junit", type=Path, metavar="FILE")
    report.add_argument("--markdown", type=Path, metavar="FILE")
    certify = command(_certify, "run a whole profile, and write a certificate", flags.CERTIFY)
    certify.add_argument("--sign", type=Path, metavar="KEY", help="an SSH key to sign the certificate with")
    for each in (run, certify):
        each.add_argument("-n", dest="workers", metavar="WORKERS", help="processes to run cases in: a number, or auto")
        each.add_argument("--tx", action="append", metavar="ssh=HOST", help="a worker on this host; may be repeated")
    verify = command(_verify, "check a certificate against its results", flags.TARGET)
    verify.add_argument("certificate", type=Path, metavar="DIR/certificate.json")
    verify.add_argument("--signer", type=Path, metavar="KEY", help="the public SSH keys that are trusted, one a line")
    verify.add_argument("--sample", type=int, default=500, metavar="N", help="cases to rerun on --target (500)")
    compare = command(_compare, "judge tensors in files against others", {"--tolerance": flags.RUN["--tolerance"]})
    compare.add_argument("expected", type=Path, metavar="EXPECTED", help="a file, or a folder of them")
    compare.add_argument("actual", type=Path, metavar="ACTUAL")
    compare.add_argument("--cosine", type=float, metavar="LEAST", help="the least cosine similarity")
    compare.add_argument(
        "--mean-bias", type=float, nargs="?", const=0.5, metavar="PERCENT", help="MindSpore Lite's rule"
    )
    compare.add_argument("--shape", type=shape, metavar="1x3x4", help="of raw files (default: their counterparts')")
    compare.add_argument("--dtype", metavar="NAME", help="of raw files")
    importing = command(_import, "write a dataset of a model's distinct layers", {})
    importing.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    model = command(_model, "validate a target on a model, layer by layer", flags.MODEL)
    model.add_argument("--input", action="append", default=[], metavar="[NAME=]FILE", help="default: random data")
    for name in ("mean", "scale"):
        model.add_argument(
            f"--{name}", type=numbers, default=[], metavar="R,G,B", help="an image is (pixel - mean) * scale"
        )
    for each in (importing, model):
        each.add_argument("model", type=Path, metavar="MODEL", help="an ONNX or TFLite file")
        each.add_argument("--dim", action="append", default=[], metavar="NAME=SIZE", help="sets a symbolic dimension")
    listing = command(_list, "show the operations, targets, cases or profiles", flags.SELECTION)
    listing.add_argument("what", choices=("ops", "targets", "cases", "profiles"))
    listing.add_argument("--json", action="store_true", help="print one array of objects")
    init = command(_init, "write a project with one kernel under test, a build file and a CI job", {})
    init.add_argument("kind", choices=scaffold.KINDS)
    init.add_argument("folder", type=Path, nargs="?", default=Path(), metavar="DIR", help="default: this one")
    command(_include, "print the folder of kernelproof.h and runner.c", {})
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(arguments.handler(arguments))
    except BadInput as error:
        print(f"ERROR: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except Exception:
        traceback.print_exc()
        return INTERNAL_ERROR
