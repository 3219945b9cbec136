"""One HTML file that works offline: the latest run of each target, side by side, and trends over the earlier ones."""

import gzip
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import floor, log10
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from kernelproof.core.dtypes import DTYPES
from kernelproof.core.errors import BadInput, counted
from kernelproof.evidence import exports
from kernelproof.evidence.causes import Cause, causes
from kernelproof.evidence.diff import changes
from kernelproof.evidence.rendering import render
from kernelproof.validation.check.result import FAILURES, UNTESTED, Result
from kernelproof.validation.run.results import RESULTS, Description, Results, read_results
from kernelproof.validation.run.summary import Summary

GROUPS = 100  # causes shown for a target; the list of cases has the rest
DETAILED = 5000  # cases of a run that keep their picture and stderr in the list
BINS = ("0", "to 0.01%", "to 0.1%", "to 1%", "to 10%", "to 100%")


class Night(NamedTuple):
    description: Description
    counts: Counter[str]
    outcome: str
    usage: float  # the mean, over passing cases

    @property
    def failures(self) -> int:
        return sum(self.counts[status] for status in FAILURES)


@dataclass
class Column:
    """A target."""

    name: str
    nights: list[Night] = field(default_factory=list)
    latest: list[Results] = field(default_factory=list)  # at most two

    @property
    def run(self) -> Results:
        return self.latest[-1]

    @property
    def previous(self) -> Results | None:
        return self.latest[0] if len(self.latest) > 1 else None

    @cached_property
    def summary(self) -> Summary:
        return Summary(self.run.results.values())

    @cached_property
    def new_failures(self) -> set[str]:
        if not self.previous:
            return set()
        now, before = ({id for id, each in run.results.items() if each.failed} for run in (self.run, self.previous))
        return now - before

    def changes(self) -> dict[str, list[str]]:
        return {kind: lines for kind, lines in changes(self.latest[0], self.run).items() if lines}

    def causes(self, new: bool) -> list[Cause]:
        return causes(self.run, (each for id, each in self.run.results.items() if (id in self.new_failures) == new))


def _places(folders: Sequence[Path]) -> Iterator[tuple[Path, Path]]:
    """Each run, with the argument that named it."""
    for folder in folders:
        inner = [] if (folder / RESULTS).exists() else sorted(folder.glob(f"**/{RESULTS}"))
        yield from ((folder, each) for each in inner or [folder])


def _columns(folders: Sequence[Path]) -> list[Column]:
    """Of all but the last two runs only the counts are kept, so a year of nights takes the memory of three."""
    found: dict[tuple[Path, str], Column] = {}
    for folder, place in _places(folders):
        run = read_results(place)
        described, summary = run.description, Summary(run.results.values())
        usages = [each.usage for each in run.results.values() if each.usage is not None]
        night = Night(described, summary.statuses, exports.outcome(run, summary), sum(usages) / max(len(usages), 1))
        name = " ".join([described.target, *(f"{key}={value}" for key, value in described.options.items())])
        if described.shard[1] > 1:
            name += " (shard {}/{})".format(*described.shard)
        column = found.setdefault((folder, name), Column(name))
        column.nights = sorted([*column.nights, night], key=lambda each: each.description.started)
        column.latest = sorted([*column.latest, run], key=lambda each: each.description.started)[-2:]
    names = Counter(name for _, name in found)
    return [replace(each, name=f"{name} in {at}") if names[name] > 1 else each for (at, name), each in found.items()]


def _histograms(run: Results) -> dict[str, list[int]]:
    """For all operations and for each: the passing cases by their error over their bound, and then the wrong ones."""
    counts = defaultdict[str, list[int]](lambda: [0] * (len(BINS) + 1))
    for result in run.results.values():
        if result.usage is not None or result.mismatch:
            decade = min(max(5 - floor(-log10(result.usage)), 1), 5) if result.usage else 0
            for name in ("", result.op):
                counts[name][len(BINS) if result.mismatch else decade] += 1
    return dict(sorted(counts.items()))


def _cases(columns: Sequence[Column]) -> str:
    """For the page's script, in columns and compressed: 200,000 rows of markup would take a minute to open."""
    ids = sorted({id for column in columns for id in column.run.results})
    notes: dict[tuple[str, ...], int] = {}

    def note(result: Result | None) -> int:
        texts = (result.status, result.check, result.message, result.hint, result.waiver) if result else ("not run",)
        return notes.setdefault(texts, len(notes))

    def target(column: Column) -> dict[str, Any]:
        results = [*map(column.run.results.get, ids)]
        detailed = [(at, each) for at, each in enumerate(results) if each and each.check][:DETAILED]
        return {
            "name": column.name,
            "command": column.run.description.command,
            "notes": [*map(note, results)],
            "new": [at for at, id in enumerate(ids) if id in column.new_failures],
            "usages": [each and each.usage for each in results],
            "details": {at: (each.stderr, each.mismatch and each.mismatch.picture) for at, each in detailed},
            "histograms": _histograms(column.run),
        }

    data = {"ids": ids, "targets": [*map(target, columns)], "notes": [*notes], "bins": [*BINS, "beyond"]}
    return b64encode(gzip.compress(msgspec.json.encode(data), 4, mtime=0)).decode()


def _page(columns: Sequence[Column]) -> str:
    kernels = {
        (op, dtype)
        for column in columns
        for op, dtypes in column.summary.counts.items()
        for dtype, counts in dtypes.items()
        if counts.keys() - {*UNTESTED}
    }
    used = {dtype for _, dtype in kernels}
    return render(
        "report.html",
        columns=columns,
        ops=sorted({op for op, _ in kernels}),
        dtypes=[*(name for name in DTYPES if name in used), *sorted(used - DTYPES.keys())],
        statuses=sorted({status for column in columns for status in column.summary.statuses} - {"fail"}),
        cases=_cases(columns),
        most_groups=GROUPS,
    )


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    print(f"wrote {path}")


def write_reports(folders: Sequence[Path], html: Path | None, junit: Path | None, markdown: Path | None) -> None:
    columns = _columns(folders)
    _write(html or (folders[0] if folders[0].is_dir() else folders[0].parent) / "report.html", _page(columns))
    for path, export in ((junit, exports.junit), (markdown, exports.markdown)):
        if path:
            _write(path, export({column.name: column.run for column in columns}))
    for column in columns:
        new = f"; {counted(len(column.new_failures), 'new failure')}" if column.previous else ""
        print(f"{column.name}: {column.nights[-1].outcome}; {column.summary.totals()}{new}")
