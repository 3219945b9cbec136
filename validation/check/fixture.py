"""The path of one case: support, data, reference, a first call, the follow-up calls, and a result."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import starmap
from math import prod
from typing import Any, Literal, Self

from kernelproof.core.case import Case, Tolerance
from kernelproof.core.errors import located, require
from kernelproof.core.quantization import Quantization
from kernelproof.core.tensor import SimpleTensor
from kernelproof.datasets.cases import variation
from kernelproof.datasets.cases.variation import is_valid
from kernelproof.datasets.data.chance import stable_hash
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference.operation import OPERATIONS, Unjudgeable
from kernelproof.targets.process.client import TargetClient
from kernelproof.targets.process.host import Release, Stopped
from kernelproof.validation.check import follow_ups
from kernelproof.validation.check.calls import Calls, Ended, Trial
from kernelproof.validation.check.chosen_rows import judge_of_case
from kernelproof.validation.check.obstacles import obstacle
from kernelproof.validation.check.repetition import repeated_inputs
from kernelproof.validation.check.result import Result
from kernelproof.validation.check.stage import MemoryPlan, Side

HAS_SPECIAL_VALUES = "the data has an infinity or a NaN"  # as a hint, which a target cannot give
TOO_SLOW = "it was stopped at the timeout, as the pace of a smaller case foretold"  # likewise
PACING_FACTOR = 32
LONG = 1 << 14  # a size from which a timeout may be no hang

_SLIPS = tuple(
    f"{each.__name__}:" for each in (NameError, UnboundLocalError, AttributeError, ImportError, ModuleNotFoundError)
)

FollowUps = Literal["all", "sampled", "none"]


class _Dice:
    """The choices that a case leaves to chance. Each reads its own bits of one hash."""

    def __init__(self, case: Case, seed: int) -> None:
        self._bits = stable_hash(f"{case.id}/{seed}")
        self.poison = self._bits % 6
        self.follow_up = self._bits >> 8

    def side(self, position: int) -> Side:
        """Three times in four the end, since running past it is the commoner fault."""
        two_bits = (self._bits >> (16 + 2 * (position % 50))) % 4
        return "end" if two_bits else "start"


class Fixture:
    """One case on one target."""

    def __init__(self, case: Case, target: TargetClient, seed: int = 0, tolerance: Tolerance | None = None) -> None:
        self.case = case
        self.target = target
        self.seed = seed
        self.tolerance = case.tolerance or tolerance
        self.trials: list[Trial] = []
        self._dice = _Dice(case, seed)

    def on(self, case: Case) -> "Fixture":
        """A fresh one for a case that is derived from this one."""
        return Fixture(case, self.target, self.seed, self.tolerance)

    def run(
        self,
        inputs: Mapping[int, SimpleTensor] = {},
        quantizations: Mapping[str, Quantization] = {},
        follow_ups: FollowUps = "all",
    ) -> Result:
        """With stored data, if given. Raises BadInput if the case makes no sense, or the target cannot be used."""
        try:
            calls = self._calls()
            ended = self._check(calls, self._first_trial(inputs, quantizations), follow_ups)
        except Ended as early:
            ended = early
        except Unjudgeable as reason:
            ended = Ended("inconclusive", message=str(reason))
        if ended.status == "timeout":
            ended = self._why_so_slow() or ended
        if self.trials:
            if calls.support.prepared is not None:
                reply = self.target.run(Release())
                if isinstance(reply, Stopped) and ended.status == "pass":
                    ended = Ended.by(reply)
            ended.details["elements"] = sum(prod(buffer.shape) for buffer in self.trials[0].buffers)
            ended.details["seconds"] = round(min(each.seconds for each in self.trials), 7) or None
        case = self.case
        judge = OPERATIONS[case.op].judge
        verdict = ended.status, ended.check, ended.message
        return Result(case.id, case.op, case.dtype, *verdict, tolerance=self.tolerance, judge=judge, **ended.details)

    def _why_so_slow(self) -> Ended | None:
        """A right kernel may need longer than the timeout for a large case. The pace of a smaller one tells."""
        case = self.case
        for places, size in sorted(variation.sizes(case), key=lambda each: -each[1]):
            smaller = variation.case_of(case.op, variation.replaced(case.row, places, size // PACING_FACTOR))
            if size >= LONG and smaller and not case.valid_twin and is_valid(smaller):
                result = self.on(smaller).run()
                is_slow = result.status == "pass" and (result.seconds or 0) * PACING_FACTOR > self.target.timeout / 2
                if not (is_slow or result.hint == TOO_SLOW):
                    return None
                message = "the kernel is too slow to finish so large a case; raise --timeout"
                return Ended("inconclusive", message=message, hint=TOO_SLOW)
        return None

    def probe(self, blank: bool = True) -> Ended | None:
        """One call with no reference: how it ended, unless the kernel just returned."""
        case = self.case
        try:
            calls = self._calls()
        except Ended as ended:
            return ended
        data = CaseData(case, self.seed, blank=blank)
        shapes = data.operation.infer(case.inputs, case.attributes, case.outputs)
        if shapes is None:
            outputs = [each.value for each in data.expected(calls.declared)]
        else:
            outputs = list(starmap(data.blank_output, enumerate(shapes)))
        plan = self._memory_plan()
        reply = calls.send(calls.stage_tensors(data, outputs, plan).buffers, plan)
        if calls.support.prepared is not None:
            self.target.run(Release())
        return Ended.by(reply) if isinstance(reply, Stopped) else None

    def repeat(self, trial: Trial) -> None:
        """Makes a call that another target was judged on. Raises Ended."""
        calls = self._calls()
        calls.make(trial)
        if calls.support.prepared is not None:
            self.target.run(Release())

    def rehearsed(self) -> Self:
        """With its first trial placed in memory, and not run."""
        with suppress(Ended):
            calls = self._calls()
            self.trials.append(self._first_trial({}, {}))
            calls.stage(self.trials[0])
        return self

    def _calls(self) -> Calls:
        support = self.target.support(self.case.op, self.case.dtype)
        if isinstance(support, Stopped):
            raise Ended.by(support)
        if reason := obstacle(self.case, support, *self.target.declared(self.case.op, self.case.dtype)):
            raise Ended("unsupported", message=reason)
        return Calls(self.case, self.target, support, self.seed, self.tolerance, self.trials)

    def _first_trial(self, inputs: Mapping[int, SimpleTensor], quantizations: Mapping[str, Quantization]) -> Trial:
        case = self.case
        with located(f"{case.source}: {case.id}" if case.source else case.id):
            data = CaseData(case, self.seed, 0, inputs, quantizations)
            valid = CaseData(case.valid_twin, self.seed) if case.valid_twin else data
            judge = judge_of_case(valid, self.target.declared(case.op, case.dtype)[0], self.tolerance)
            _ = judge.expected
            if case.valid_twin:
                require(not is_valid(case), "it is listed as invalid, but the operation takes it")
            elif case.repeat_past:
                repeated_inputs(case, judge)
        return Trial(data, judge, self._memory_plan())

    def _memory_plan(self) -> MemoryPlan:
        positions = range(len(self.case.inputs) + len(self.case.outputs))
        return MemoryPlan(tuple(map(self._dice.side, positions)), self._dice.poison)

    def _check(self, calls: Calls, first: Trial, which: FollowUps) -> Ended:
        if not calls.is_within_declarations(first):
            return Ended("unsupported", message="the target declares no special values", hint=HAS_SPECIAL_VALUES)
        if self.case.valid_twin:
            return self._must_reject(calls, first)
        calls.judge(first)
        too_wide = first.judge.is_inconclusive
        judged: dict[str, Any] = {
            "slack": first.judge.slack,
            "slacks": first.judge.slacks,
            "hint": first.judge.expected[0].note,
        }
        usage = round(first.judge.usage(first.outputs), 4)
        for follow_up in self._follow_ups(which):
            follow_up(calls)
        if self.case.repeat_past:
            follow_ups.huge(calls)
        if too_wide:
            return Ended("inconclusive", message="the bound is wider than the values")
        return Ended("pass", usage=usage, **judged)

    def _follow_ups(self, which: FollowUps) -> Sequence[follow_ups.FollowUp]:
        if which == "sampled":
            return follow_ups.sampled(self.case.dtype, self._dice.follow_up)
        return follow_ups.EVERY_FOLLOW_UP if which == "all" else ()

    def _must_reject(self, calls: Calls, trial: Trial) -> Ended:
        self.trials.append(trial)
        try:
            calls.make(trial)
        except Ended as ended:
            if ended.check == "exception":
                return self._rejection(ended)
            if ended.check not in ("shape", "dtype"):  # those came from a result, which there should not have been
                return ended
        changes = ", ".join(f"{key}={value}" for key, value in self.case.row["invalid"].items())
        return Ended("fail", "invalid", f"accepted the invalid {changes}")

    def _rejection(self, raised: Ended) -> Ended:
        """An error rejects the arguments only if it is no slip in the kernel's code, and valid ones get none."""
        assert self.case.valid_twin
        if raised.message.startswith(_SLIPS):
            return raised
        control = self.on(self.case.valid_twin).probe()
        if control and (control.status == "unsupported" or control.check == "exception"):
            control.details["hint"] = "this was a valid call, so the error on the invalid one shows nothing"
            return control
        return Ended("pass")
