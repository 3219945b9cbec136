"""Failures as a page shows them: by cause, each with the ways to see it again."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kernelproof.core.errors import BadInput
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.results import Results
from kernelproof.validation.run.summary import Summary, cause
from kernelproof.validation.triage.bundle import Bundle, read_record


class Cause(NamedTuple):
    title: str
    example: Result
    rerun: str
    bundle: Bundle | None = None
    replay: str = ""


def _bundles(folder: Path) -> Iterator[tuple[Path, Bundle]]:
    for path in sorted(folder.glob("repro/*")):
        with suppress(BadInput):  # the results stand without it
            yield path, read_record(path / "case.json")


def causes(run: Results, results: Iterable[Result]) -> list[Cause]:
    """Of these results of the run, the largest first."""
    failed = {each.id: each for each in results if each.failed}
    bundled = {
        cause(failed[bundle.found_as]): (
            bundle,
            shlex.join(["kernelproof", "replay", str(path), *bundle.target.launcher_flags]),
        )
        for path, bundle in (_bundles(run.path.parent) if failed else ())
        if bundle.found_as in failed
    }
    return [
        Cause(
            group.title,
            group.example,
            run.description.rerun(group.example.id),
            *bundled.get(cause(group.example), (None, "")),
        )
        for group in Summary(failed.values()).largest_groups()
    ]
