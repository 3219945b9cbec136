"""The commands that look for failures, and work on them."""

import shlex
from argparse import Namespace
from collections import Counter
from contextlib import closing
from functools import partial
from math import inf
from pathlib import Path

from msgspec import structs

from kernelproof.core.errors import require
from kernelproof.datasets.cases.selection import cases_named, select
from kernelproof.datasets.generation.plan import first_cases
from kernelproof.reference.operation import OPERATIONS
from kernelproof.targets.discovery import TargetSource
from kernelproof.validation.fuzzing.fuzzer import Fuzzer, as_dataset
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.exit_codes import ExitCode
from kernelproof.validation.run.results import read_results
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.session import Session
from kernelproof.validation.run.settings import Settings, project_defaults, read_settings
from kernelproof.validation.run.summary import Summary
from kernelproof.validation.triage.bundle import read_bundle
from kernelproof.validation.triage.waiver_writing import add_waivers, entries_for


def fuzz(arguments: Namespace) -> int:
    require(0 < arguments.time < inf, "--time takes a positive number of seconds")
    settings = structs.replace(read_settings(arguments), depth=1)
    with closing(Checker(settings)) as checker:
        plan = Scope(settings, checker.target).plan
        session = Session(checker, mode="fuzz")
        print(f"kernelproof: fuzzing for {arguments.time:g} s, {session.title}", flush=True)
        watch = None if arguments.no_guidance else checker.watch
        fuzzer = Fuzzer(plan, checker.takes, partial(checker.run, follow_ups="all"), watch, settings.seed)
        session.run(fuzzer.results(arguments.time))
        code = session.finish()
        session.write_bundles()  # even after Ctrl-C, which is the usual way to end a long search
        print("", f"the search was {fuzzer.guidance}", *session.lines(), sep="\n")
    paths = fuzzer.covering_cases() if settings.out else []
    datasets = {
        "found.yaml": ("the shrunk failures", session.shrunk),
        "paths.yaml": ("the cases that reach each path", paths and [*paths, *session.examples, *session.shrunk]),
    }
    for name, (contents, cases) in datasets.items():
        if cases:
            (session.folder / name).write_text(as_dataset(cases), "utf-8")
            print(f"{contents}, as a dataset: {session.folder / name}")
    session.print_ending()
    return code


def _with_own_target(settings: Settings, source: TargetSource) -> Settings:
    require(source.named or Path(source.location).exists(), f"{source.location} is not here; give --target")
    # A bundle is data, so the command that it names runs only if the user gives it.
    advice = f"it ran behind a launcher; give {shlex.join(source.launcher_flags)}, or --target"
    require(settings.launcher or settings.runner or not source.launcher_flags, advice)
    return structs.replace(
        settings,
        target=source.named or source.location,
        options=source.options | settings.options,
        declarations=source.declarations | settings.declarations,
    )


def replay(arguments: Namespace) -> int:
    settings = read_settings(arguments)
    bundle, case, inputs, quantizations = read_bundle(arguments.bundle)
    settings = structs.replace(settings, seed=bundle.seed, tolerance=bundle.tolerance, waivers=[])
    if not arguments.kernelproof_target:
        settings = _with_own_target(settings, bundle.target)
    with closing(Checker(settings)) as checker:
        result = checker.fixture(case).run(inputs, quantizations)
    print(result if result.status != "pass" else f"{result.id}\npass, on {checker.target.source.name}")
    if bundle.note and not result.failed:
        print(f"note: {bundle.note}")
    return Summary([result]).exit_code()


def waive(arguments: Namespace) -> int:
    settings = read_settings(arguments)
    run = read_results(arguments.folder)
    results = list(run.results.values())
    failures = [each for each in results if each.failed]
    if not failures:
        print(f"{arguments.folder} has no failure to waive")
        return ExitCode.OK
    ops = {each.op for each in failures} & OPERATIONS.keys()
    files = settings.dataset_paths()
    suite = cases_named((each.id for each in results if each.op in ops), files)
    # Where only a few cases were run, those of depth 1 and the listed ones show where a waiver must not reach.
    first = first_cases(ops, files=files) if ops else []
    ran, usual = (Counter((case.op, case.dtype) for case in each) for each in (suite, first))
    suite += [case for case in first if 2 * ran[case.op, case.dtype] < usual[case.op, case.dtype]]
    mode = "precommit" if run.description.mode in ("precommit", "fuzz") else "nightly"
    suite += select(mode, ops=ops, files=files) if ops else []
    entries = list(entries_for(results, suite, arguments.reason, arguments.expires))
    path = Path(settings.waivers[0] if settings.waivers else "waivers.yaml")
    add_waivers(path, entries)
    print(f"{path}: {len(entries)} new waiver(s) for {len(failures):,} failure(s)")
    if str(path) not in project_defaults().waivers:
        print(
            f'apply it with --waivers {path}, or put `waivers = ["{path}"]` under [tool.kernelproof] in pyproject.toml'
        )
    return ExitCode.OK
