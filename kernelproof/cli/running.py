"""The commands that run cases."""

import tempfile
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from msgspec import structs

from kernelproof.core.errors import require
from kernelproof.evidence.diff import print_diff
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.exit_codes import ExitCode
from kernelproof.validation.run.results import read_results
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.session import Session
from kernelproof.validation.run.settings import Settings, read_settings
from kernelproof.validation.run.workers import Workers, worker_specs


def run_cases(settings: Settings, arguments: Namespace) -> ExitCode:
    specs = worker_specs(str(arguments.workers or settings.workers), arguments.tx or ())
    with closing(Checker(settings)) as checker, closing(Workers(specs, checker)) as workers:
        session = Session(checker, Scope(settings, checker.target))
        print(session.header, flush=True)
        check = workers.results if specs else checker.results
        session.run(each for cases in session.cases_by_depth() for each in check(cases))
        code = session.finish()
        if code == ExitCode.FAILED:
            session.write_bundles(workers.reproduce)
    print("", *session.lines(), sep="\n")
    session.print_ending()
    return code


def run(arguments: Namespace) -> int:
    settings = read_settings(arguments)
    if not arguments.baseline:
        return run_cases(settings, arguments)
    baseline = read_results(arguments.baseline)  # which --out may be about to move
    require(not settings.shard, "a shard is part of a run; merge the shards, and give them to `kernelproof diff`")
    with tempfile.TemporaryDirectory() as scratch:
        if not settings.out:
            settings = structs.replace(settings, out=scratch, bundles=0)
        code = run_cases(settings, arguments)
        if not code.is_verdict:
            return code
        return print_diff(baseline, read_results(Path(settings.out))) or code
