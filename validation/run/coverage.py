"""What a run's conclusive cases reached of the target's source, and what they did not."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from kernelproof.targets.watching.trace import KERNEL, PATH
from kernelproof.validation.check.result import Coverage

UNKNOWN = "unknown: it needs a target of Python or C source, or one whose library says what it runs"


class CoverageReport:
    def __init__(self, coverage: Coverage) -> None:
        self._lines = defaultdict[str, dict[int, bool]](dict)  # by file
        self._branches: list[tuple[str, int, bool]] = []
        self._kernels: dict[str, bool] = {}
        self._paths = 0
        for place, reached in coverage.items():
            file, _, position = place.rpartition(":")
            line, is_branch, _ = position.partition("#")
            if place.startswith(KERNEL) and not file:
                self._kernels[place.removeprefix(KERNEL)] = reached
            elif place.startswith(PATH) or not line.isdecimal():
                self._paths += 1
            elif is_branch:
                self._branches.append((file, int(line), reached))
            else:
                self._lines[file][int(line)] = reached

    @property
    def totals(self) -> str:
        kinds = {
            "lines": [reached for lines in self._lines.values() for reached in lines.values()],
            "branches": [reached for *_, reached in self._branches],
            "device kernels": [*self._kernels.values()],
        }
        # Rounded down, so that 100% means all.
        parts = [
            f"{sum(each):,} of {len(each):,} {kind} ({1000 * sum(each) // len(each) / 10:g}%)"
            for kind, each in kinds.items()
            if each
        ]
        if self._paths:
            parts.append(f"{self._paths:,} named paths, of an unknown number")
        return ", ".join(parts) or UNKNOWN

    def gaps(self) -> Iterator[str]:
        for file, lines in sorted(self._lines.items()):
            runs = [[*numbers] for reached, numbers in groupby(sorted(lines), lines.get) if not reached]
            if stretches := [f"{file}:{run[0]}" + f"-{run[-1]}" * (len(run) > 1) for run in runs]:
                yield f"never run: {', '.join(stretches)}"
            partly = {line for own, line, reached in self._branches if own == file and not reached and lines.get(line)}
            if partly:
                yield f"a branch never taken: in {file}, on line {', '.join(map(str, sorted(partly)))}"
        if unlaunched := sorted(name for name, reached in self._kernels.items() if not reached):
            yield f"never launched: {', '.join(unlaunched)}"

    def lines(self) -> Iterator[str]:
        yield f"coverage: {self.totals}"
        yield from (f"  {gap}" for gap in self.gaps())
