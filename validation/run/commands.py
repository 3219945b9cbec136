"""The commands that work on failures. Each returns its exit code."""

import shlex
import sys
from contextlib import closing
from datetime import date
from pathlib import Path
from time import monotonic

import pytest
from msgspec import structs

from kernelproof.core.errors import require
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.run.ledger import Ledger
from kernelproof.validation.run.recorder import progress_bar
from kernelproof.validation.run.results import read_results
from kernelproof.validation.run.runner import Runner
from kernelproof.validation.run.settings import Settings
from kernelproof.validation.triage.bundle import read_bundle
from kernelproof.validation.triage.waiver_writing import add_waivers, entries_for

ExitCode = pytest.ExitCode


def fuzz(settings: Settings, seconds: float) -> int:
    from kernelproof.validation.triage.fuzz import as_dataset, drawn_cases  # Hypothesis is slow to import

    known = settings.select()
    with closing(Runner(settings)) as runner:
        ledger, start, code = Ledger(runner), monotonic(), ExitCode.OK
        print(f"kernelproof: fuzzing for {seconds:g} s, {ledger.title}", flush=True)
        try:
            with progress_bar(not settings.in_process, seconds) as bar:
                for case in drawn_cases(known, runner.takes, settings.seed, start + seconds):
                    ledger.add(case, runner.run(case))
                    bar.update(bar.task_ids[0], completed=monotonic() - start, description=ledger.summary.totals())
                    if runner.hopeless or ledger.trouble:
                        break
        except KeyboardInterrupt:  # the usual way to end a long session: what it found is still worth shrinking
            code = ExitCode.INTERRUPTED
            runner.target.restart()
        ledger.write_bundles()
        print("", *ledger.lines(), sep="\n")
        if ledger.shrunk:
            (path := ledger.folder / "found.yaml").write_text(as_dataset(ledger.shrunk), "utf-8")
            print(f"\nas a dataset: {path}")
        print(f"\n{ledger.totals()}")
        if not code and not ledger.summary.statuses["pass"] + ledger.summary.failures:
            code = ExitCode.NO_TESTS_COLLECTED
        code = ExitCode.INTERRUPTED if ledger.trouble else code
        untested = code == ExitCode.NO_TESTS_COLLECTED
        if complaint := ledger.trouble or (ledger.why_untested() if untested else runner.hopeless):
            print(f"kernelproof: {complaint}", file=sys.stderr)
        code = code or ExitCode(ledger.summary.failures > 0)
        ledger.close(code.value)
    return code


def replay(settings: Settings, folder: Path, on_own_target: bool) -> int:
    bundle, case, inputs, quantizations = read_bundle(folder)
    settings = structs.replace(settings, seed=bundle.seed, tolerance=bundle.tolerance, waivers=[])
    source = bundle.target
    if on_own_target:
        require(source.named or Path(source.location).exists(), f"{source.location} is not here; give --target")
        # A bundle is data, so the command that it names runs only if the user gives it.
        advice = f"it ran behind a launcher; give {shlex.join(source.launcher_flags)}, or --target"
        require(settings.launcher or settings.runner or not source.launcher_flags, advice)
        options, declarations = {**source.options, **settings.options}, {**source.declarations, **settings.declarations}
        name = source.named or source.location
        settings = structs.replace(settings, target=name, options=options, declarations=declarations)
    with closing(Runner(settings)) as runner:
        result = runner.fixture(case).run(inputs, quantizations)
    print(result if result.status != "pass" else f"{result.id}\npass, on {runner.target.source.name}")
    if bundle.note and not result.failed:
        print(f"note: {bundle.note}")
    if result.failed:
        return ExitCode.TESTS_FAILED
    return ExitCode.OK if result.status == "pass" else ExitCode.NO_TESTS_COLLECTED


def waive(settings: Settings, folder: Path, reason: str, expires: date | None) -> int:
    run = read_results(folder)
    results, mode = [*run.results.values()], "precommit" if run.description.mode in ("precommit", "fuzz") else "nightly"
    ops = sorted({each.op for each in results if each.failed} & OPERATIONS.keys())
    suite = structs.replace(settings, mode=mode, ops=ops, dtypes=[], cases=[], profile="").select() if ops else []
    entries, path = list(entries_for(results, suite, reason, expires)), Path([*settings.waivers, "waivers.yaml"][0])
    if not entries:
        print(f"{folder} has no failure to waive")
        return ExitCode.OK
    add_waivers(path, entries)
    failures = sum(each.failed for each in results)
    print(f"{path}: {len(entries)} new waiver(s) for {failures:,} failure(s); apply with --waivers {path}")
    return ExitCode.OK
