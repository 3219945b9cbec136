"""The command that judges a candidate against a problem, both in KernelBench's form."""

import shlex
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing

from kernelproof.core import linux
from kernelproof.core.case import Case
from kernelproof.core.dtypes import as_dtype
from kernelproof.core.errors import require
from kernelproof.core.modules import import_source
from kernelproof.datasets.cases.schema import case_named
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.exit_codes import ExitCode
from kernelproof.validation.run.session import Session
from kernelproof.validation.run.settings import Settings, with_flags
from kernelproof.validation.run.torch_check import checks_of, verdict_on


def check(arguments: Namespace) -> int:
    from kernelproof.core.torch_example import usable_device
    from kernelproof.reference.traced.registering import register_problem

    problem, candidate = (path.resolve() for path in (arguments.problem, arguments.candidate))
    for path in (arguments.problem, arguments.candidate):
        require(path.is_file(), f"{path}: no such file")
        require(path.suffix == ".py", f"{path}: expected a Python file")
    device = usable_device(arguments.device)
    settings = Settings(
        target=str(candidate),
        options={"problem": str(problem), "device": str(device)},
        operations=[str(problem)],
        memory_limit=linux.machine_memory() / 2**31,
        allow_untested=True,  # the verdict has a stricter rule of its own
    )
    settings = with_flags(settings, arguments)
    operations = register_problem(import_source(str(problem)), arguments.backward, device)
    dtypes = [as_dtype(name).name for name in settings.dtypes] or operations[0].spec.dtypes[:1]
    with closing(Checker(settings)) as checker:
        checks = [] if settings.cases else checks_of(checker, [each.spec.name for each in operations], dtypes)
        session = Session(checker, mode="check", command=_command(arguments, settings))
        print(f"kernelproof: {arguments.candidate} against {arguments.problem}, on {device}", flush=True)
        results: list[Result] = []

        def until_a_failure() -> Iterator[tuple[Case, Result]]:
            for source in (checker.results(map(case_named, settings.cases)), *(each.results() for each in checks)):
                for case, result in source:
                    results.append(result)
                    yield case, result
                    if result.failed:
                        return

        session.run(until_a_failure())
        if not session.stop and checks and (verdict := verdict_on(checks, results)).status == "inconclusive":
            session.halt(ExitCode.UNTESTED, "")
        code = session.finish()
        if code == ExitCode.FAILED:
            session.write_bundles()
    if code == ExitCode.FAILED:
        print(*session.summary.failure_lines(session.description.rerun), sep="\n")
        print("\nno: the kernel is wrong, by an estimated bound")
    elif code.is_verdict and checks:
        print(verdict.message)
    else:
        session.print_ending()
    return code


def _command(arguments: Namespace, settings: Settings) -> str:
    words = ["kernelproof", "check", str(arguments.problem), str(arguments.candidate)]
    words += ["--backward"] * arguments.backward + ["--device", arguments.device] * bool(arguments.device)
    return shlex.join([*words, *settings.rerun_flags(("--declare", "--seed", "--timeout"))])
