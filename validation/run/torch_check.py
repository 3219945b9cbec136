"""A yes, a no or a "cannot tell" for a kernel whose specification is PyTorch code."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice
from math import inf, prod
from typing import Literal, NamedTuple

from kernelproof.core import linux
from kernelproof.core.case import Case
from kernelproof.core.dtypes import MAX_ELEMENTS
from kernelproof.core.errors import BadInput, counted, require
from kernelproof.core.spec import Kernel
from kernelproof.datasets.cases.combinators import Row
from kernelproof.datasets.cases.schema import cases
from kernelproof.datasets.cases.selection import input_elements, taking_turns
from kernelproof.datasets.data.fills import CONSTANTS
from kernelproof.datasets.generation.reading import USUAL_FILLS, guessed_space
from kernelproof.datasets.generation.sequence import CaseSequence
from kernelproof.datasets.generation.space import FIXED_WORK
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.check.result import CONCLUSIVE_SLACK, Result
from kernelproof.validation.run.checker import Checker

# At depth 1, for each operation and dtype. Each further depth doubles them.
GENERATED = 24  # cases, after the essential ones
LARGEST = 1 << 21  # elements of one case
OTHER_ELEMENTS = 1 << 24  # of all cases at other sizes
EXAMPLE_ELEMENTS = 1 << 22
FEWEST = 3  # cases of each kind, however large
SMALL_CASE = 4000  # elements. Where the smallest case has more, as with large parameters, the unit of work grows.
BYTES_PER_ELEMENT = 128  # that it takes to judge a case whole
PIECE = 1 << 24  # elements of a batch that is repeated to the example's size

# Each of these is tried by itself, on the smallest case that the kernel takes.
LENGTHS = 1031, 1, 65_539  # past a block of threads; and past 16 bits
STRIDED = "channels_last", "stepped", "transposed", "subtensor", "broadcast", "unaligned"

# At the example's sizes, in order of worth.
EXAMPLE_ROWS: list[Row] = [
    {"fill": "example"},
    {"fill": "random"},
    {"fill": "random", "arrangement": "column_major"},
    {"fill": "offset"},
    {"fill": "positive", "arrangement": "stepped"},
    {"fill": "spike"},
    {"fill": "exact"},
    {"fill": "negative"},
    {"fill": "random", "arrangement": "broadcast"},
    {"fill": "sparse"},
]
# An incoming gradient is often strided: that of a sum is broadcast.
INCOMING = "", "broadcast", "", "column_major", "", "stepped"
# These tie many values at once. Which of them a maximum then gives its gradient to is more than noise can sample.
_UNTIED = {
    "sparse": "random",
    "rectified": "positive",
    "exact": "positive",
    "offset": "negative",
    "broadcast": "padded",
}
_UNTIED |= dict.fromkeys(CONSTANTS, "random")


class Verdict(NamedTuple):
    status: Literal["pass", "fail", "inconclusive"]
    message: str
    results: list[Result]

    def __bool__(self) -> bool:
        return self.status == "pass"

    def __repr__(self) -> str:
        return self.message


class Inconclusive(AssertionError):
    """Nothing failed, but too little could be judged to say yes."""


def _elements(case: Case) -> int:
    outputs = OPERATIONS[case.op].infer(case.inputs, case.attributes, case.outputs) or []
    return input_elements(case) + sum(map(prod, outputs))


def _within(elements: int, candidates: Iterable[Case]) -> Iterator[Case]:
    seen = set()
    for case in candidates:
        if case.id in seen:
            continue
        seen.add(case.id)
        yield case
        elements -= _elements(case)
        if elements <= 0 and len(seen) >= FEWEST:
            return


class KernelCheck:
    """The cases of one operation in one dtype, and what their results add up to."""

    def __init__(self, checker: Checker, kernel: Kernel, forward: "KernelCheck | None") -> None:
        """A backward pass takes the sizes of its `forward` one."""
        self._forward = forward
        self._rows: list[Row] = []
        self.kernel = kernel
        self._checker = checker
        self._operation = operation = OPERATIONS[kernel.op]
        require(kernel.dtype in operation.spec.dtypes, f"the specification does not run in {kernel.dtype}")
        self._sizes = dict(operation.example_sizes or {})
        self._effort = 1 << ((checker.settings.depth or 1) - 1)
        self._generated: list[Result] = []
        self._at_example: list[Result] = []
        self._sequence: CaseSequence | None = None
        self._refusals: list[str] = []

    def __str__(self) -> str:
        return f"{self.kernel.op} ({self.kernel.dtype})"

    def results(self) -> Iterator[tuple[Case, Result]]:
        """Small cases first, so that a plain fault shows at once."""
        for case in _within(OTHER_ELEMENTS * self._effort, self._other_cases()):
            self._rows.append(case.row)
            self._generated.append(self._checker.run(case, follow_ups="sampled"))
            yield case, self._generated[-1]
        for case, result in self._example_results():
            self._at_example.append(result)
            yield case, result

    def _case(self, row: Row) -> Case:
        if self._forward:
            row = {key: _UNTIED.get(value, value) if "grad_" not in key else value for key, value in row.items()}
        return cases(self.kernel.op, [{"dtype": self.kernel.dtype, **self._sizes, **row}])[0]

    def _other_cases(self) -> Iterator[Case]:
        if self._forward:
            incoming = [each.name for each in self._operation.spec.operands if each.name.startswith("grad_")]
            for row, arrangement in zip(self._forward._rows, cycle(INCOMING), strict=False):
                yield self._case(row | {f"{name}.arrangement": arrangement for name in incoming if arrangement})
            return
        smallest = SMALL_CASE
        for size in (32, 8, 4, 2):
            with suppress(BadInput):
                smallest = _elements(self._case({name: min(size, usual) for name, usual in self._sizes.items()}))
        largest = max(LARGEST * self._effort, 2 * smallest)
        space = guessed_space(self._operation).of_dtype(self.kernel.dtype)
        assert space
        space = replace(space, unit=max(1, smallest // SMALL_CASE), most_elements=largest // 2 + smallest)
        self._sequence = CaseSequence(space, "/".join(self.kernel), self._checker.refusals, set())
        enough = 20 * GENERATED * FIXED_WORK * self._effort  # for a kernel that refuses most
        generated = (each.case for each in self._sequence.up_to(enough))
        for first in islice(generated, 1):
            yield first
            plain = {name: first.row[name] for name in self._sizes}
            for row in self._essential_rows(plain):
                with suppress(BadInput):
                    if _elements(case := self._case(row)) <= largest and not self._refuses(case):
                        yield case
        yield from islice(generated, GENERATED * self._effort)

    def _essential_rows(self, plain: Row) -> Iterator[Row]:
        """A sample as small as the generator's would leave some of them out."""
        drawn = [name for name, given in self._operation.given.items() if not given.draw]
        kinds: list[list[Row]] = [
            [{"fill": fill} for fill in USUAL_FILLS["estimated"][::-1]],
            [{"arrangement": arrangement} for arrangement in STRIDED],
            [{name: length} for length in LENGTHS for name in plain],
            [{"fill": "positive", f"{name}.fill": "rectified"} for name in drawn],
        ]
        return (plain | row for row in taking_turns(kinds))

    def _refuses(self, case: Case) -> bool:
        if reason := self._checker.refusals(case):
            self._refusals.append(reason)
        return bool(reason)

    def _example_results(self) -> Iterator[tuple[Case, Result]]:
        elements = self._operation.example_elements
        if sum(elements) > 4 * PIECE:
            with suppress(BadInput):  # unless its first axis is no batch
                repeated = self._repeated(sum(elements))
                result = self._checker.run(repeated, follow_ups="none")
                if result.status not in ("unsupported", "inconclusive"):
                    yield repeated, result
                    return
        if max(elements) > MAX_ELEMENTS or sum(elements) * BYTES_PER_ELEMENT > linux.machine_memory():
            return
        for case in _within(EXAMPLE_ELEMENTS * self._effort, map(self._case, EXAMPLE_ROWS)):
            yield case, self._checker.run(case, follow_ups="all" if case.row["fill"] == "example" else "none")

    def _repeated(self, elements: int) -> Case:
        """A part of the example's batch, whose last call repeats it to the whole."""
        name = f"{self._operation.spec.operands[0].name}_axis_0"
        batch = self._sizes.get(name, 0)
        counts = [count for count in range(3, batch + 1) if batch % count == 0]
        require(counts, "it has no batch")
        copies = next((count for count in counts if elements <= count * PIECE), counts[-1])
        row = {name: batch // copies, "fill": "example"}
        return self._case(row | {"repeat_past": (copies - 2) * prod(self._case(row).inputs[0].shape)})

    def _slacks(self) -> dict[str, float]:
        """The least error that could show in each output, at the example's sizes. One that is all zeros has none."""
        slacks = defaultdict[str, float](lambda: inf)
        for result in self._at_example:
            for output, slack in result.slacks.items():
                slacks[output] = min(slacks[output], slack)
        return slacks

    def doubt(self) -> str:
        """Why the kernel cannot be called right, though nothing failed."""
        if not any(each.status in ("pass", "waived") for each in self._at_example):
            if not self._at_example:
                elements = sum(self._operation.example_elements)
                return f"the example's {elements:,} elements are too many to judge here, and are no batch"
            return Counter(each.message for each in self._at_example).most_common(1)[0][0]
        wide = [name for name, slack in self._slacks().items() if slack >= CONCLUSIVE_SLACK]
        return f"at the example's sizes, the bound on {', '.join(wide)} is too wide to show anything" if wide else ""

    def lines(self) -> Iterator[str]:
        results = [*self._generated, *self._at_example]
        passed = [each for each in results if each.status == "pass"]
        slack = max(self._slacks().values(), default=None)
        allowed = "" if slack is None else f"; at the example's sizes, errors past {slack:.0e} of a value show"
        yield f"{self}: {len(passed)} of {counted(len(results), 'case')} passed{allowed}"
        domain = self._sequence.domain if self._sequence else None
        refusals = [*self._refusals, *(domain.examples if domain else ())]
        refusals += [each.message for each in results if each.status == "unsupported"]
        if refusals := [each for each in refusals if "negative strides" not in each and "large_offsets" not in each]:
            yield f"  the kernel refused some sizes or strides, such as with: {refusals[0]}"
            if not any(each.status == "pass" for each in self._generated):
                yield "  it was judged at the example's sizes only"
            elif domain and (findings := "; ".join(domain.findings())):
                yield f"  it was tested with: {findings}"
        if not self._sizes:
            yield "  no size could be varied"
        for reason, count in Counter(each.message for each in results if each.status == "inconclusive").most_common(1):
            yield f"  {counted(count, 'case')} showed nothing: {reason}"
        yield from (f"  {hint}" for hint in sorted({each.hint for each in passed} - {""})[:1])


def checks_of(checker: Checker, ops: Sequence[str], dtypes: Iterable[str]) -> list[KernelCheck]:
    """`ops` are a forward pass, and perhaps its backward one."""
    checks: list[KernelCheck] = []
    for dtype in dict.fromkeys(dtypes):
        for op in ops:
            checks.append(KernelCheck(checker, Kernel(op, dtype), None if op == ops[0] else checks[-1]))
    return checks


def verdict_on(checks: Sequence[KernelCheck], results: list[Result]) -> Verdict:
    if failures := [each for each in results if each.failed]:
        return Verdict("fail", f"no: the kernel is wrong, by an estimated bound\n{failures[0]}", results)
    lines = [line for each in checks for line in each.lines()]
    if doubts := [f"{each}: {doubt}" for each in checks if (doubt := each.doubt())]:
        return Verdict("inconclusive", "\n".join([f"cannot tell: {doubts[0]}", *doubts[1:], *lines]), results)
    return Verdict(
        "pass", "\n".join(["yes: the kernel matches its specification, within an estimated bound", *lines]), results
    )
