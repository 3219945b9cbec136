"""A run on several machines, through pytest-xdist's workers. Each class is a pytest plugin."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import execnet
import pytest

from kernelproof.core.case import Case
from kernelproof.validation.run.ledger import Parcel
from kernelproof.validation.run.results import Result
from kernelproof.validation.run.runner import Runner
from kernelproof.validation.run.summary import Summary
from kernelproof.validation.triage.reproduce import write_bundles


def host_of(node: Any) -> str:
    """Empty for a worker on this machine."""
    spec = node.gateway.spec
    return "" if spec.popen else str(spec.ssh or spec.socket or spec.id).split()[-1]


class Fleet:
    """At the controller."""

    def __init__(self, is_command: bool) -> None:
        self.parcels, self._is_command = dict[str, Parcel](), is_command

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, config: Any, specs: list[Any]) -> None:
        if not self._is_command:
            return
        # A host has kernelproof installed, so pytest's own files need not be copied there.
        config.pluginmanager.getplugin("dsession").nodemanager.roots = []
        for spec in {str(spec) for spec in specs if spec.ssh}:
            try:
                (probe := execnet.makegateway(spec)).remote_exec("import kernelproof.validation.run.flags").waitclose()
                probe.exit()
            except (execnet.HostNotFound, execnet.RemoteError, OSError, EOFError) as error:
                cause = "ssh failed" if isinstance(error, execnet.HostNotFound) else str(error).strip().split("\n")[-1]
                raise pytest.UsageError(f"cannot start kernelproof by {spec}: {cause}") from None

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        self.parcels |= getattr(node, "workeroutput", {}).get("kernelproof", {})
        if error and (host := host_of(node)):
            print(f"warning: lost {host}; a worker on this machine takes its place", file=sys.stderr)
            node.gateway.spec, node.lost = execnet.XSpec("popen"), True  # xdist starts the replacement from this

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any, sched: Any) -> None:
        if hasattr(report.node, "lost"):
            sched.mark_test_pending(crashitem)
            report.outcome = "rerun"


class Courier:
    """At a worker on another machine, where a failure may be the only place that it shows."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._summary, self._failed = runner, Summary(), dict[str, Case]()

    def add(self, case: Case, result: Result) -> None:
        if result.failed:
            self._summary.add(result)
            self._failed[case.id] = case

    def pytest_sessionfinish(self, session: Any) -> None:
        examples = [group.example for group in self._summary.largest_groups()[: self._runner.settings.bundles]]
        with tempfile.TemporaryDirectory() as scratch:
            failures = {Path(scratch, str(at)): (self._failed[each.id], each) for at, each in enumerate(examples)}
            session.config.workeroutput["kernelproof"] = {
                result.id: ({path.name: path.read_bytes() for path in folder.glob("*")}, remarks)
                for folder, result, (_, remarks) in zip(
                    failures, examples, write_bundles(self._runner, failures), strict=True
                )
            }
