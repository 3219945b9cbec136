"""What changed between two runs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import exp, log, sqrt
from statistics import median

from kernelproof.datasets.cases.selection import taking_turns
from kernelproof.validation.check.result import FAILURES, UNTESTED, Result
from kernelproof.validation.run.results import Results

SHOWN, SHOWN_OF_ONE = 20, 3  # lines of each kind; and of those, for one operation
DRIFT_FACTOR, DRIFT_FLOOR = 3, 0.01  # of a case's error, and of its bound
SLOWER, SIGMAS, TIMED_CASES = 1.25, 4, 5
SHORTEST = 20e-6  # seconds: below this, the clock and the call are most of the time

NEW_FAILURES, LOST = "new failures", "no longer run or supported"
LEFT = "no longer in the suite"
DRIFT, SLOWDOWNS = "accuracy drift", "slowdowns"
Pairs = Sequence[tuple[Result, Result]]


def _kind(old: Result | None, new: Result | None) -> str:
    before, after = (each.status if each else "" for each in (old, new))
    if not before:
        return "new to the suite, and failing" if after in FAILURES else "new to the suite"
    if not after or (after in UNTESTED and before not in UNTESTED):
        return LOST if before not in UNTESTED else ""
    if after in FAILURES:
        return NEW_FAILURES if before not in FAILURES else "still failing"
    if after == before or after in UNTESTED:
        return ""
    if after == "pass":
        return "newly supported" if before in UNTESTED else "fixed"
    return f"newly {after}"


def _drift(pairs: Pairs, same_data: bool) -> str:
    """A new order of summation makes as many errors shrink as grow, and so does new data."""
    usages = [(old.usage or 0, new.usage or 0, new.id) for old, new in pairs]
    grown = [each for each in usages if each[1] > DRIFT_FACTOR * each[0] + DRIFT_FLOOR]
    shrunk = sum(old > DRIFT_FACTOR * new + DRIFT_FLOOR for old, new, _ in usages)
    if len(grown) <= 2 * shrunk or not (same_data or len(grown) - shrunk > SIGMAS * sqrt(len(grown) + shrunk)):
        return ""
    old, new, id = max(grown, key=lambda each: each[1] - each[0])
    return f"the error grew in {len(grown):,} of {len(pairs):,} cases; from {old:.1%} to {new:.1%} of the bound in {id}"


def _slowdowns(groups: dict[str, Pairs]) -> Iterator[str]:
    """A kernel is held against the others, since a busy machine slows them all."""
    shifts = {}
    for name, pairs in groups.items():
        times = ((old.seconds or 0, new.seconds or 0) for old, new in pairs)
        ratios = [log(new / old) for old, new in times if min(old, new) > 0 and max(old, new) >= SHORTEST]
        if len(ratios) >= TIMED_CASES:
            middle = median(ratios)
            # From the median deviation to the standard error of a median, for normal noise.
            shifts[name] = middle, 1.86 * median(abs(each - middle) for each in ratios) / sqrt(len(ratios))
    overall = median(middle for middle, _ in shifts.values()) if shifts else 0
    spread = 1.48 * median(abs(middle - overall) for middle, _ in shifts.values()) if len(shifts) > 4 else 0
    if overall > log(SLOWER) + SIGMAS * min((error for _, error in shifts.values()), default=0):
        yield f"all kernels, or the machine: {exp(overall):.2f} times as long"
    for name, (middle, error) in shifts.items():
        if middle - max(overall, 0) > log(SLOWER) + SIGMAS * max(error, spread):
            yield f"{name}: {exp(middle):.2f} times as long"


def _losses(baseline: Results, run: Results) -> Callable[[Result], bool]:
    """Whether a case is missing because its kernel is gone or refuses more, and not because the suite changed."""
    depth = min(baseline.description.depth, run.description.depth)

    def refusals(results: Results) -> set[tuple[str, str, str]]:
        shared = (each for each in results.results.values() if each.depth <= depth)
        return {(each.op, each.dtype, each.message) for each in shared if each.status == "unsupported"}

    same_suite = baseline.description.suite == run.description.suite
    narrowed = {(op, dtype) for op, dtype, _ in refusals(run) - refusals(baseline) if same_suite}
    intact = {(each.op, each.dtype) for each in run.results.values() if each.status not in UNTESTED} - narrowed
    return lambda old: old.depth <= depth and (old.op, old.dtype) not in intact


def changes(baseline: Results, run: Results) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list, {NEW_FAILURES: [], LOST: [], "fixed": []})
    passing = defaultdict[str, list[tuple[Result, Result]]](list)
    was_lost = _losses(baseline, run)
    for id in sorted(baseline.results.keys() | run.results.keys()):
        old, new = baseline.results.get(id), run.results.get(id)
        if old and new and old.status == new.status == "pass":
            passing[f"{new.op} ({new.dtype})"].append((old, new))
        elif old and not new and not was_lost(old):
            if old.depth <= run.description.depth and old.status not in UNTESTED:
                found[LEFT].append(id)
        elif new and not old and new.depth > baseline.description.depth and not new.failed:
            continue
        elif kind := _kind(old, new):
            why = f"{new.check or new.status}: {new.message}".partition("\n")[0] if new else "not run"
            found[kind].append(id if new and new.status == "pass" else f"{id}  {why}")
    same_data = not baseline.description.differences(run.description, ("seed", "suite"))
    found[DRIFT] = [f"{name}: {text}" for name, pairs in passing.items() if (text := _drift(pairs, same_data))]
    found[SLOWDOWNS] = [*_slowdowns(dict(passing))]
    return found


def _shown(lines: Sequence[str]) -> list[str]:
    """One operation's cases must not crowd out another's."""
    by_operation = defaultdict[str, list[str]](list)
    for line in lines:
        by_operation[line.partition("/")[0]].append(line)
    in_turn = taking_turns(own[:SHOWN_OF_ONE] for own in by_operation.values())
    return sorted(islice(in_turn, SHOWN), key=lines.index)


def print_diff(baseline: Results, run: Results, strict: bool = False) -> int:
    keys = ("target", "options", "details", "declarations", "kernel_declarations", "tolerance", "suite", "mode", "seed")
    if unlike := baseline.description.differences(run.description, keys):
        print(f"note: the runs differ in {unlike}")
    depths = baseline.description.depth, run.description.depth
    if depths[0] != depths[1]:
        print(f"note: the runs have depths {depths[0]} and {depths[1]}, and are compared at {min(depths)}")
    if baseline.shortfall:
        print(f"note: the baseline is {baseline.shortfall}")
    found = changes(baseline, run)
    for kind, lines in ((kind, lines) for kind, lines in found.items() if lines):
        shown = _shown(lines)
        print(f"\n{kind}: {len(lines):,}", *(f"  {line}" for line in shown), sep="\n")
        if len(lines) > len(shown):
            print(f"  ... and {len(lines) - len(shown):,} more")
    counted = (NEW_FAILURES, LOST, DRIFT, SLOWDOWNS) if strict else (NEW_FAILURES, LOST)
    regressions = [f"{kind} ({len(found[kind]):,})" for kind in counted if found[kind]]
    if run.shortfall:
        regressions.append(f"the run is {run.shortfall}")
    print(f"\nregression: {', '.join(regressions)}" if regressions else "\nno regression")
    return int(bool(regressions))
