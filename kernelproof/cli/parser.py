"""The `kernelproof` command: its words, and its exit."""

import argparse
import errno
import io
import os
import re
import signal
import sys
import traceback
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from datetime import date
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn, TextIO

from kernelproof.core.errors import BadInput
from kernelproof.core.text import printable
from kernelproof.validation.run import flags
from kernelproof.validation.run.exit_codes import ExitCode

_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(ExitCode.BAD_INPUT, f"{self.format_usage()}{self.prog}: {message}\n")


def shape(text: str) -> tuple[int, ...]:
    return tuple(int(size) for size in re.split("[x, ]+", text.lower().strip("()[] ")) if size)


def numbers(text: str) -> list[float]:
    return [float(each) for each in text.split(",")]


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="kernelproof", description="Validation and conformance tests for tensor kernels.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(handler: str, summary: str, shared: dict[str, dict[str, Any]]) -> argparse.ArgumentParser:
        """`handler` is a module of this package and a function. It is imported late, so that `--help` is quick."""
        name = handler.partition(".")[2].rstrip("_")
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        added.set_defaults(handler=handler)
        for flag, definition in shared.items():
            added.add_argument(flag, **definition)
        return added

    all_flags = flags.RUN | flags.STOPPING | flags.VERBOSE
    run = command("running.run", "run datasets on a target, and judge its outputs", all_flags)
    run.add_argument("--baseline", type=Path, metavar="DIR", help="then list what changed since this run")
    check = command("checking.check", "judge a kernel against the PyTorch code that it replaces", flags.CHECK)
    check.add_argument("problem", type=Path, metavar="PROBLEM.py", help="has Model, get_inputs and get_init_inputs")
    check.add_argument("candidate", type=Path, metavar="CANDIDATE.py", help="has ModelNew")
    check.add_argument("--backward", action="store_true", help="check every gradient too")
    check.add_argument("--device", help="default: a GPU if there is one")
    fuzz = command("failures.fuzz", "search for failures where the target's code points, and shrink them", flags.FUZZ)
    fuzz.add_argument("--time", type=float, default=60, metavar="SECONDS", help="to search for (default: 60)")
    fuzz.add_argument("--no-guidance", action="store_true", help="do not watch which paths the target takes")
    replay = command("failures.replay", "run a repro bundle again, on its own target or another", flags.TARGET)
    replay.add_argument("bundle", type=Path, metavar="BUNDLE", help="a folder under DIR/repro")
    written = {**flags.RUN["--waivers"], "help": "the file to add to (default: the project's, or waivers.yaml)"}
    waive = command("failures.waive", "write waivers for the failures of a run", {"--waivers": written})
    waive.add_argument("folder", type=Path, metavar="DIR", help="what --out was")
    waive.add_argument("--reason", default="", help="for every new waiver")
    waive.add_argument("--expires", type=date.fromisoformat, metavar="YYYY-MM-DD", help="the last day that they apply")
    diff = command("evidence.diff", "list what changed between two runs", {})
    diff.add_argument("baseline", type=Path, metavar="BASELINE_DIR")
    diff.add_argument("folder", type=Path, metavar="DIR")
    diff.add_argument("--strict", action="store_true", help="accuracy drift and slowdowns are regressions too")
    merge = command("evidence.merge", "join the shards of a run", {})
    merge.add_argument("folders", type=Path, nargs="+", metavar="SHARD_DIR")
    merge.add_argument("--out", type=Path, required=True, metavar="DIR")
    report = command("evidence.report", "write an HTML report, and JUnit XML or Markdown if asked", {})
    report.add_argument("folders", type=Path, nargs="+", metavar="DIR", help="a run, or a folder of runs")
    report.add_argument("--html", type=Path, metavar="FILE", help="default: report.html in the first DIR")
    report.add_argument("--junit", type=Path, metavar="FILE")
    report.add_argument("--markdown", type=Path, metavar="FILE")
    certify = command("evidence.certify", "run a whole profile, and write a certificate", flags.CERTIFY)
    certify.add_argument("--sign", type=Path, metavar="KEY", help="an SSH key to sign the certificate with")
    for each in (run, certify):
        each.add_argument("-n", dest="workers", metavar="WORKERS", help="processes to run cases in: a number, or auto")
        each.add_argument("--tx", action="append", metavar="ssh=HOST", help="a worker on this host; may be repeated")
    verify = command("evidence.verify", "check a certificate against its results", flags.VERIFY)
    verify.add_argument("certificate", type=Path, metavar="DIR/certificate.json")
    verify.add_argument("--signer", type=Path, metavar="KEY", help="the public SSH keys that are trusted, one a line")
    verify.add_argument(
        "--sample", type=int, default=500, metavar="N", help="cases to run on --target, for each of two seeds (500)"
    )
    compare = command(
        "evidence.compare", "judge tensors in files against others", {"--tolerance": flags.RUN["--tolerance"]}
    )
    compare.add_argument("expected", type=Path, metavar="EXPECTED", help="a file, or a folder of them")
    compare.add_argument("actual", type=Path, metavar="ACTUAL")
    compare.add_argument("--cosine", type=float, metavar="LEAST", help="the least cosine similarity")
    compare.add_argument(
        "--mean-bias", type=float, nargs="?", const=0.5, metavar="PERCENT", help="MindSpore Lite's rule"
    )
    compare.add_argument("--shape", type=shape, metavar="1x3x4", help="of raw files (default: their counterparts')")
    compare.add_argument("--dtype", metavar="NAME", help="of raw files")
    importing = command("models.import_", "write a dataset of a model's distinct layers", {})
    importing.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    model = command("models.model", "validate a target on a model, layer by layer", flags.MODEL)
    model.add_argument("--input", action="append", default=[], metavar="[NAME=]FILE", help="default: random data")
    for name in ("mean", "scale"):
        model.add_argument(
            f"--{name}", type=numbers, default=[], metavar="R,G,B", help="an image is (pixel - mean) * scale"
        )
    for each in (importing, model):
        each.add_argument("model", type=Path, metavar="MODEL", help="an ONNX or TFLite file")
        each.add_argument("--dim", action="append", default=[], metavar="NAME=SIZE", help="sets a symbolic dimension")
    listing = command("listing.list_", "show the operations, targets, cases or profiles", flags.SELECTION)
    listing.add_argument("what", choices=("ops", "targets", "cases", "profiles"))
    listing.add_argument("--json", action="store_true", help="print one array of objects")
    init = command("scaffold.init", "write a project with one kernel under test, a build file and a CI job", {})
    init.add_argument("kind", choices=("python", "c", "opencl"))
    init.add_argument("folder", type=Path, nargs="?", default=Path(), metavar="DIR", help="default: this one")
    command("scaffold.include", "print the folder of kernelproof.h and runner.c", {})
    return parser


class _Printable:
    """A stream that no text from a kernel or a file can steer a terminal or a CI system through."""

    def __init__(self, stream: TextIO) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(printable(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _dispatch(arguments: argparse.Namespace) -> int:
    from kernelproof.reference.operation import users_slips

    module, _, function = arguments.handler.partition(".")
    try:
        with users_slips():
            return int(getattr(import_module(f"{__package__}.{module}"), function)(arguments))
    finally:
        sys.stdout.flush()  # here, where a failure can be handled


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    warnings.formatwarning = lambda message, *_: f"warning: {message}\n"
    with redirect_stdout(_Printable(sys.stdout)):
        try:
            return _dispatch(arguments)
        except BadInput as error:
            print(printable(f"ERROR: {error}"), file=sys.stderr)
            return ExitCode.BAD_INPUT
        except KeyboardInterrupt:
            return ExitCode.INTERRUPTED
        except Exception as error:
            if not isinstance(error, OSError) or error.errno not in (errno.EPIPE, *_NO_ROOM):
                traceback.print_exc()
                return ExitCode.INTERNAL_ERROR
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would flush it again
            if error.errno == errno.EPIPE:  # the reader, such as `head`, has seen enough
                return 128 + signal.SIGPIPE
            print(f"kernelproof: cannot write {error.filename or 'the output'}: {error.strerror}", file=sys.stderr)
            return ExitCode.INTERRUPTED
