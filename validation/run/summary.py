"""What a run found, for people: failures grouped by cause, then counts."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from statistics import median_high
from textwrap import fill, indent, shorten

from kernelproof.core.dtypes import DTYPES, FLOAT
from kernelproof.core.errors import counted
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.check.obstacles import NOT_TAKEN
from kernelproof.validation.check.result import CONCLUSIVE_SLACK, FAILURES, Coverage, Result
from kernelproof.validation.run.coverage import CoverageReport
from kernelproof.validation.run.exit_codes import ExitCode

GROUPS_SHOWN = 30
NAMES_SHOWN = 4
WIDTH = 120
_WEAK_PASS = "passed, but empty, invalid, all zeros or loosely bounded"

Reasons = list[tuple[str, int]]  # with their counts, the commonest first


def cause(result: Result) -> tuple[str, str]:
    """What failures with one cause share: the operation or, if the kernel said what went wrong, its words."""
    if result.check == "exception":
        return result.check, re.sub(r"[(\[][^)\]]*[)\]]|-?\d[\d.e+-]*", "", result.message.partition("\n")[0])
    return result.check, result.message if result.check in ("crash", "timeout") else result.op


def _passed_of_tested(counts: Counter[str]) -> str:
    return f"{counts['pass']}/{counts['pass'] + counts['fail']}" if counts["fail"] else str(counts["pass"])


def _share(slack: float) -> str:
    if slack > 1:
        return "over 100%"
    return "exact" if slack == 0 else f"{slack:.0%}" if slack >= 0.01 else f"{slack:.0e}"


def _typical(slacks: list[float]) -> float:
    """Of a kernel's cases that show something, if there are any: those are what a wrong kernel must get past."""
    return median_high([each for each in slacks if each < CONCLUSIVE_SLACK] or slacks)


def _named(names: Collection[str], noun: str) -> str:
    return ", ".join(names) if len(names) <= NAMES_SHOWN else counted(len(names), noun)


def _chief(reasons: Reasons) -> tuple[Reasons, Reasons]:
    """Those to show in brief, and the rest: all that kernels do not take, as one, and the commonest other."""
    not_taken = {reason: count for reason, count in reasons if reason.startswith(NOT_TAKEN)}
    others = [each for each in reasons if each[0] not in not_taken]
    names = ", ".join(sorted(reason.removeprefix(NOT_TAKEN) for reason in not_taken))
    joined = NOT_TAKEN + shorten(names, WIDTH // 2, placeholder=" ..."), sum(not_taken.values())
    return ([joined] if not_taken else []) + others[:1], others[1:]


@dataclass
class Group:
    example: Result
    remarks: list[str] = field(default_factory=list)
    members: Counter[tuple[str, str]] = field(default_factory=Counter)
    hints: Counter[str] = field(default_factory=Counter)

    @property
    def title(self) -> str:
        count = self.members.total()
        ops, dtypes = (", ".join(sorted(set(names))) for names in zip(*self.members, strict=True))
        return f"{counted(count, 'case')}, {self.example.check}: {ops} ({dtypes})"


class Summary:
    def __init__(self, results: Iterable[Result] = ()) -> None:
        self.statuses = Counter[str]()
        self.groups: dict[tuple[str, str], Group] = {}
        self.counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        self._coverage: Coverage = {}
        self._untested = Counter[tuple[str, str]]()
        self._classic = 0
        self._estimated = 0
        self._tested: set[str] = set()  # operations and dtypes
        self._obstacles = defaultdict[str, Counter[str]](Counter)
        self._slacks = defaultdict[tuple[str, str], list[float]](list)
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        self.statuses[result.status] += 1
        self.counts[result.op][result.dtype]["fail" if result.failed else result.status] += 1
        if result.failed:
            group = self.groups.setdefault(cause(result), Group(result))
            # The smallest case is the easiest to debug, but an empty one shows little.
            if min(group.example, result, key=lambda each: (each.elements == 0, each.elements, each.id)) is result:
                group.example = result
            group.members[result.op, result.dtype] += 1
            group.hints[result.hint] += 1
        elif result.status != "pass":
            reason = f"{result.op}, {result.check}" if result.status == "flaky" else result.waiver or result.message
            self._untested[result.status, reason] += 1
        if result.slack is not None:
            self._slacks[result.op, result.dtype].append(result.slack)
        if result.shows_something:
            self._tested |= {result.op, result.dtype}
        else:
            for name in (result.op, result.dtype):
                self._obstacles[name][
                    _WEAK_PASS if result.status == "pass" else f"{result.status} ({result.message})"
                ] += 1
        for place, reached in result.coverage.items():
            self._coverage[place] = reached or self._coverage.get(place, False)
        self._classic += result.tolerance is not None and result.status != "unsupported"
        self._estimated += result.judge == "estimated" and result.status != "unsupported"

    @property
    def failures(self) -> int:
        return sum(self.statuses[status] for status in FAILURES)

    @property
    def coverage(self) -> CoverageReport:
        return CoverageReport(self._coverage)

    def exit_code(self, must_test: Iterable[str] | None = None) -> ExitCode:
        """Of a run that came to its end."""
        if self.failures:
            return ExitCode.FAILED
        return ExitCode.UNTESTED if self.why_untested(must_test) else ExitCode.OK

    def why_untested(self, must_test: Iterable[str] | None) -> str:
        """`must_test` names operations and dtypes. With None, any one pass is enough."""
        lines = [f"not tested: {name}: {self._why_not(name)}" for name in must_test or () if name not in self._tested]
        if len(lines) > GROUPS_SHOWN:
            lines[GROUPS_SHOWN:] = [f"... and {len(lines) - GROUPS_SHOWN} more"]
        if lines:
            return "\n".join(
                ["the run is not green, since it left something untested (--allow-untested accepts that)", *lines]
            )
        if self.statuses["pass"] or (self.statuses["waived"] and must_test is not None):
            return ""
        if self.statuses["waived"]:
            return "no case passed: every failure is waived"
        return f"no case passed: {'no case is supported' if self.statuses else 'none matches'}"

    def _why_not(self, name: str) -> str:
        if self._obstacles[name]:
            return "; ".join(
                f"{counted(count, 'case')} {reason}" for reason, count in self._obstacles[name].most_common(3)
            )
        if name in OPERATIONS:
            return f"the target offers it in none of these dtypes: {', '.join(OPERATIONS[name].spec.dtypes)}"
        alike = [each.name for each in DTYPES.values() if each.kind == "quantized" and each.storage.name == name]
        advice = f"; for a quantized kernel, give {' or '.join(alike)}" if alike else ""
        return f"the target has no kernel in this dtype for the operations selected{advice}"

    def largest_groups(self) -> list[Group]:
        return sorted(self.groups.values(), key=lambda group: (-group.members.total(), group.example.id))

    def overview(self, verbose: bool) -> Iterator[str]:
        yield from self._table() if verbose else self._tested_in_brief()
        reasons = defaultdict[str, Reasons](list)
        for (status, reason), count in self._untested.most_common():
            reasons[status].append((reason, count))
        for status, counts in sorted(reasons.items()):
            in_full = verbose or status == "flaky"
            shown, rest = (counts[:GROUPS_SHOWN], counts[GROUPS_SHOWN:]) if in_full else _chief(counts)
            lines = [f"{count:,} {status}: {reason}" for reason, count in shown]
            if rest:
                lines[-1] += f"; and {sum(count for _, count in rest):,} for {counted(len(rest), 'other reason')}"
            yield from lines
        if self._classic:
            yield f"{self._classic:,} judged by a stated tolerance, not by the derived bound"

    def lines(self, rerun_command: Callable[[str], str] | None, verbose: bool = False) -> Iterator[str]:
        yield from self.overview(verbose)
        yield from self.failure_lines(rerun_command)

    def failure_lines(self, rerun_command: Callable[[str], str] | None) -> Iterator[str]:
        groups = self.largest_groups()
        for group in groups[:GROUPS_SHOWN]:
            yield from self._failure(group, rerun_command)
        if len(groups) > GROUPS_SHOWN:
            yield f"\n... and {len(groups) - GROUPS_SHOWN} more causes; `--out DIR` records every case"

    def totals(self) -> str:
        """Only what stands in brackets is among the failures."""
        counts = {status: f"{count} {status}" for status, count in sorted(self.statuses.items()) if count}
        deaths = ", ".join(text for status, text in counts.items() if status in FAILURES and status != "fail")
        others = [text for status, text in counts.items() if status not in ("pass", *FAILURES)]
        failed = f"{self.failures} failed ({deaths})" if deaths else f"{self.failures} failed"
        estimated = [f"{self._estimated} judged by an estimated bound"] if self._estimated else []
        return ", ".join([f"{self.statuses['pass']} passed", failed, *others, *estimated])

    def _tested_in_brief(self) -> Iterator[str]:
        judged = {
            (op, dtype): cases
            for op, dtypes in self.counts.items()
            for dtype, counts in dtypes.items()
            if (cases := counts["pass"] + counts["fail"])
        }
        if not judged:
            return
        ops, dtypes = (dict.fromkeys(sorted(names)) for names in zip(*judged, strict=True))
        least, most = min(judged.values()), max(judged.values())
        how_many = counted(most, "case") if least == most else f"{least:,} to {most:,} cases"
        each = " each" if len(judged) > 1 else ""
        yield f"tested: {_named(ops, 'operation')} in {_named(dtypes, 'dtype')}, with {how_many}{each}"
        slacks = {kernel: _typical(own) for kernel, own in self._slacks.items() if any(own)}
        typical = {
            dtype: median_high(own)
            for dtype in DTYPES
            if (own := [slack for (_, each), slack in slacks.items() if each == dtype and slack])
        }
        if typical:
            parts = [f"{_share(slack)} in {dtype}" for dtype, slack in typical.items() if dtype in FLOAT]
            op, dtype = loosest = max(sorted(slacks), key=slacks.__getitem__)
            if dtype not in FLOAT or slacks[loosest] > typical[dtype]:
                parts.append(f"{'up to ' * bool(parts)}{_share(slacks[loosest])} for {op} in {dtype}")
            text = ", ".join(parts)
            yield fill(f"typical relative error allowed: {text}", WIDTH, subsequent_indent="  ")

    def _table(self) -> Iterator[str]:
        tested = {
            op: {dtype: counts for dtype, counts in sorted(dtypes.items()) if counts["pass"] or counts["fail"]}
            for op, dtypes in sorted(self.counts.items())
        }
        if not any(tested.values()):
            return
        width = max(len("operation"), *map(len, tested))
        yield f"{'operation':<{width}}  passed  failed  untested  by dtype: passed or passed/tested (error allowed)"
        for op, dtypes in ((op, dtypes) for op, dtypes in tested.items() if dtypes):
            counts = sum(self.counts[op].values(), Counter[str]())
            untested = counts.total() - counts["pass"] - counts["fail"]
            start = f"{op:<{width}}{counts['pass']:>8}{counts['fail']:>8}{untested:>10}  "
            cells = [f"{dtype}:{_passed_of_tested(own)}{self._slack(op, dtype)}" for dtype, own in dtypes.items()]
            yield fill(
                " ".join(cells), WIDTH, initial_indent=start, subsequent_indent=" " * len(start), break_on_hyphens=False
            )
        yield ""

    def _slack(self, op: str, dtype: str) -> str:
        if not (slacks := self._slacks.get((op, dtype))):
            return ""
        return f"({_share(_typical(slacks))})"

    def _failure(self, group: Group, rerun_command: Callable[[str], str] | None) -> Iterator[str]:
        count, example = group.members.total(), group.example
        yield f"\nFAILED {group.title}"
        yield indent(("smallest: " if count > 1 else "") + str(example), "  ")
        hint, hinted = group.hints.most_common(1)[0]
        if hint and count > 1 and (hint != example.hint or hinted < count):
            yield f"  {hinted:,} of them: {hint}"
        if rerun_command:
            yield f"  rerun: {rerun_command(example.id)}"
        yield from (f"  {remark}" for remark in group.remarks)
