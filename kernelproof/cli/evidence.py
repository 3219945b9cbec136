"""The commands that work on results, certificates and tensor files."""

from argparse import Namespace

from kernelproof.cli.running import run_cases
from kernelproof.core.case import Tolerance
from kernelproof.core.conversion import convert
from kernelproof.core.dtypes import as_dtype
from kernelproof.core.errors import require
from kernelproof.core.tensor_files import Form
from kernelproof.evidence import certificate, comparing, verification
from kernelproof.evidence.diff import print_diff
from kernelproof.evidence.merge import merge_shards
from kernelproof.evidence.report import write_reports
from kernelproof.validation.run.exit_codes import ExitCode
from kernelproof.validation.run.flags import pairs
from kernelproof.validation.run.results import read_results
from kernelproof.validation.run.settings import read_settings


def diff(arguments: Namespace) -> int:
    return print_diff(read_results(arguments.baseline), read_results(arguments.folder), arguments.strict)


def merge(arguments: Namespace) -> int:
    return merge_shards(arguments.folders, arguments.out)


def report(arguments: Namespace) -> int:
    write_reports(arguments.folders, arguments.html, arguments.junit, arguments.markdown)
    return ExitCode.OK


def certify(arguments: Namespace) -> int:
    settings = read_settings(arguments)
    require(settings.profile and settings.out, "certify needs --profile and --out")
    require(not arguments.sign or arguments.sign.is_file(), f"{arguments.sign}: no such key")
    code = run_cases(settings, arguments)
    return certificate.issue(settings, arguments.sign) if code.is_verdict else code


def verify(arguments: Namespace) -> int:
    settings = read_settings(arguments)
    rerun, profile = settings if arguments.kernelproof_target else None, arguments.kernelproof_profile or ""
    require(arguments.sample > 0, "--sample takes a positive number of cases")
    return verification.verify(arguments.certificate, arguments.signer, rerun, arguments.sample, profile)


def compare(arguments: Namespace) -> int:
    tolerance = arguments.kernelproof_tolerance and convert(pairs(arguments.kernelproof_tolerance), Tolerance)
    form = Form(arguments.shape, arguments.dtype and as_dtype(arguments.dtype))
    limits = comparing.Limits(tolerance, arguments.cosine, arguments.mean_bias)
    return comparing.compare(arguments.expected, arguments.actual, form, limits)
