"""The path of one case: fill, reference, placement, target, checks, and then the calls that look for hidden state."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from math import prod
from typing import Any, Self

import numpy as np

from kernelproof.core.arrangements import ACCEPTED
from kernelproof.core.case import Case, Tolerance
from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import DTYPES, Array
from kernelproof.core.errors import located, require
from kernelproof.core.quantization import Quantization
from kernelproof.core.tensor import SimpleTensor
from kernelproof.datasets.cases.combinators import stable_hash
from kernelproof.datasets.cases.variation import is_valid
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference.operation import OPERATIONS
from kernelproof.targets.interface import Fault, Support
from kernelproof.targets.process.client import TargetClient
from kernelproof.targets.process.host import Release, RunRequest, Stopped
from kernelproof.targets.process.memory import Buffer
from kernelproof.validation.check.boxes import boxes_of
from kernelproof.validation.check.diagnosis import HINTS, origin, same_bits
from kernelproof.validation.check.judge import Judge, Verdict
from kernelproof.validation.check.repetition import Repetition, repeated_inputs
from kernelproof.validation.check.stage import NO_NEEDS, MemoryPlan, Side, Stage
from kernelproof.validation.run.results import Result, Status

HAS_SPECIAL_VALUES = "the data has an infinity or a NaN"  # as a hint, which a target cannot give


def obstacle(case: Case, support: Support, declared: Declarations) -> str:
    """Why a kernel that has the operation and the dtype still cannot take the case."""
    operation = OPERATIONS[case.op]
    spec, slots = operation.spec, (*case.inputs, *case.outputs)
    if case.valid_twin and not declared.validates:
        return "the target does not declare `validates`"
    used = [name for name, default in spec.defaults.items() if case.attributes[name] != default]
    used += [
        each.name for each in spec.operands if each.optional and any(slot.name == each.name for slot in case.inputs)
    ]
    used += ["quant"] * any(DTYPES[slot.dtype].kind == "quantized" for slot in slots)
    used += ["dtype"] * (case.outputs[0].dtype != operation.output_dtype(spec.outputs[0], DTYPES[case.dtype]).name)
    for name in used:
        if name not in support.parameters:
            return f"the kernel does not take `{name}`"
    for slot in slots:
        if slot.arrangement not in ACCEPTED[support.needs.get(slot.name, NO_NEEDS).strides]:
            return f"the kernel does not take {slot.arrangement} tensors"
        if slot.arrangement == "far" and not declared.large_offsets:
            return "the target does not declare `large_offsets`"
    return ""


def judge_for(data: CaseData, declared: Declarations, tolerance: Tolerance | None = None) -> Judge:
    dtypes = [DTYPES[slot.dtype] for slot in data.case.outputs]
    return Judge(
        data.operation, data.inputs, data.case.attributes, dtypes, data.output_quantization, declared, tolerance
    )


@dataclass
class Trial:
    """One call of the kernel."""

    data: CaseData
    judge: Judge
    plan: MemoryPlan
    prepare: bool = True  # afresh, if the kernel has such a step
    buffers: Sequence[Buffer] = field(default=(), init=False)
    outputs: Sequence[Array] = field(default=(), init=False)
    seconds: float = field(default=0, init=False)

    @property
    def blanks(self) -> list[SimpleTensor]:
        """Tensors like the outputs."""
        return [each.value for each in self.judge.expected]

    @property
    def tensors(self) -> list[SimpleTensor]:
        return [*(tensor for _, tensor in self.data.inputs), *self.blanks]


class _Ended(Exception):
    def __init__(self, status: Status, check: str, message: str, **details: Any) -> None:
        self.status, self.check, self.message, self.details = status, check, message, details


def _ended_by(reply: Stopped, **details: Any) -> _Ended:
    return _Ended(reply.status, reply.check, reply.message, stderr=reply.stderr, signal=reply.signal, **details)


class Fixture:
    """One case on one target. `trials` holds the calls that were judged; if the case failed, it did so in the last."""

    def __init__(self, case: Case, target: TargetClient, seed: int = 0, tolerance: Tolerance | None = None) -> None:
        self.case, self.target, self.seed, self.tolerance = case, target, seed, case.tolerance or tolerance
        self.trials: list[Trial] = []
        self._declared, self._dice = target.loaded.declarations, stable_hash(f"{case.id}/{seed}")

    def run(
        self,
        inputs: Mapping[int, SimpleTensor] = {},
        quantizations: Mapping[str, Quantization] = {},
        once: bool = False,
    ) -> Result:
        """With stored data, if given; `once` leaves out the follow-up calls.

        Raises BadInput if the case makes no sense, or the target cannot be used.
        """
        case = self.case
        try:
            ended = self._check(inputs, quantizations, once)
        except _Ended as early:
            ended = early
        if self.trials and self._support.prepared is not None:
            reply = self.target.run(Release())
            ended = _ended_by(reply) if isinstance(reply, Stopped) and ended.status == "pass" else ended
        if self.trials:
            ended.details["elements"] = sum(prod(buffer.shape) for buffer in self.trials[0].buffers)
            ended.details["seconds"] = round(min(each.seconds for each in self.trials), 7) or None
        verdict = ended.status, ended.check, ended.message
        return Result(case.id, case.op, case.dtype, *verdict, tolerance=self.tolerance, **ended.details)

    def rehearsed(self) -> Self:
        """With its first trial placed in memory, and not run."""
        if isinstance(support := self.target.support(self.case.op, self.case.dtype), Support):
            self._support, self.trials = support, [self._first_trial({}, {})]
            self._stage(self.trials[0])
        return self

    def _first_trial(self, inputs: Mapping[int, SimpleTensor], quantizations: Mapping[str, Quantization]) -> Trial:
        case = self.case
        with located(f"{case.source}: {case.id}" if case.source else case.id):
            data = CaseData(case, self.seed, 0, inputs, quantizations)
            judge = judge_for(
                CaseData(case.valid_twin, self.seed) if case.valid_twin else data, self._declared, self.tolerance
            )
            _ = judge.expected
            if case.repeat_past and not case.valid_twin:
                repeated_inputs(case, judge)
            require(not (case.valid_twin and is_valid(case)), "it is listed as invalid, but the operation takes it")
        # Running past the end is the commoner fault.
        dice = (self._dice >> 16 + 2 * (position % 50) for position in range(len(case.inputs) + len(case.outputs)))
        return Trial(data, judge, MemoryPlan(tuple("end" if each % 4 else "start" for each in dice), self._dice % 6))

    def _check(
        self, inputs: Mapping[int, SimpleTensor], quantizations: Mapping[str, Quantization], once: bool
    ) -> _Ended:
        support = self.target.support(self.case.op, self.case.dtype)
        if isinstance(support, Stopped):
            return _ended_by(support)
        if reason := obstacle(self.case, support, self._declared):
            return _Ended("unsupported", "", reason)
        self._support, trial = support, self._first_trial(inputs, quantizations)
        if not self._within_declarations(trial):
            return _Ended("unsupported", "", "the target declares no special values", hint=HAS_SPECIAL_VALUES)
        if self.case.valid_twin:
            return self._must_reject(trial)
        self._judge(trial)
        blind, usage = trial.judge.is_blind, round(trial.judge.usage(trial.outputs), 4)
        follow_ups = [self._repeat, self._refill, self._move, self._in_place]
        if self.case.quick:  # most cases are float32, so a third of those show as much as all of another dtype
            turn, skip = divmod((self._dice >> 8) % 15, 3)
            follow_ups = (
                [] if skip and self.case.dtype == "float32" else [follow_ups[(0, 0, 1, 2, 2)[turn]], self._in_place]
            )
        try:
            for follow_up in () if once else follow_ups:
                follow_up(self.trials[-1])
        except _Ended as ended:
            if ended.status != "unsupported":  # a kernel may decline the new values, or working in place
                raise
        if self.case.repeat_past:
            self._repeated(trial)
        if blind:
            return _Ended("inconclusive", "", "the bound is wider than the values")
        return _Ended("pass", "", "", usage=usage)

    def _within_declarations(self, trial: Trial) -> bool:
        return self._declared.special_values or all(np.isfinite(each.real()).all() for each in trial.tensors)

    def _stage(self, trial: Trial) -> Stage:
        inputs = [(slot, tensor) for slot, (_, tensor) in zip(self.case.inputs, trial.data.inputs, strict=True)]
        outputs = list(zip(self.case.outputs, trial.blanks, strict=True))
        stage = Stage(self.target.memory, inputs, outputs, self._support.needs, trial.plan)
        trial.buffers = stage.buffers
        return stage

    def _call(self, trial: Trial) -> Sequence[Array]:
        case, stage, prepared = self.case, self._stage(trial), self._support.prepared is not None
        reply = self.target.run(
            RunRequest(case.op, case.dtype, case.attributes, stage.buffers, prepared, prepared and trial.prepare)
        )
        try:
            trial.outputs = stage.collect() if not isinstance(reply, Stopped) or case.valid_twin else ()
        except Fault as fault:
            raise _Ended("fail", fault.check, str(fault)) from None
        if isinstance(reply, Stopped):
            raise _ended_by(reply)
        trial.seconds = reply.seconds
        return trial.outputs

    def _must_reject(self, trial: Trial) -> _Ended:
        self.trials.append(trial)
        try:
            self._call(trial)
        except _Ended as ended:
            if ended.check == "exception":
                return _Ended("pass", "", "")
            if ended.check not in ("shape", "dtype"):  # those came from a result, which there should not have been
                return ended
        changes = ", ".join(f"{key}={value}" for key, value in self.case.row["invalid"].items())
        return _Ended("fail", "invalid", f"accepted the invalid {changes}")

    def _judge(self, trial: Trial) -> None:
        self.trials.append(trial)
        outputs = self._call(trial)
        if any(each.judge is trial.judge and same_bits(each.outputs, outputs) for each in self.trials[-2:-1]):
            trial.outputs = self.trials[-2].outputs  # one copy is enough
            return
        if not (verdict := trial.judge.verdict(outputs)).mismatch:
            return
        boxes, check = boxes_of(self.case, trial.judge, outputs), self._origin(trial, verdict)
        hint = HINTS.get(check) or trial.judge.hint(trial.outputs)
        raise _Ended("fail", check, str(verdict.mismatch), mismatch=verdict.mismatch, hint=hint, boxes=boxes)

    def _origin(self, trial: Trial, verdict: Verdict) -> str:
        def call(plan: MemoryPlan) -> Sequence[Array]:
            return self._call(Trial(trial.data, trial.judge, plan))

        if trial.plan.in_place is not None:
            return "in_place"
        try:
            if len(self.trials) > 1:
                self.target.restart()
                if not trial.judge.verdict(call(trial.plan)).mismatch:
                    return "state"
            return origin(call, trial.plan, trial.judge, verdict, trial.outputs)
        except _Ended:
            return "values"

    def _follow(self, when: str, trial: Trial) -> None:
        try:
            if self._within_declarations(trial):
                self._judge(trial)
        except _Ended as ended:
            ended.details["hint"] = "; ".join(filter(None, [f"this was {when}", ended.details.get("hint")]))
            raise

    def _repeat(self, last: Trial) -> None:
        trial = Trial(last.data, last.judge, last.plan, prepare=False)
        self._follow("a second call on the same data", trial)
        if self._declared.deterministic and not same_bits(last.outputs, trial.outputs):
            hint = "if that is intended, declare deterministic=false"
            raise _Ended("fail", "determinism", "two calls on the same data gave different bits", hint=hint)

    def _redrawn(self, plan: MemoryPlan, prepare: bool, *kept: Any) -> Trial:
        self.trials[-1].judge.forget()
        data = CaseData(self.case, self.seed, len(self.trials), *kept)
        return Trial(data, judge_for(data, self._declared, self.tolerance), plan, prepare)

    def _refill(self, last: Trial) -> None:
        self._follow("a later call, on new data at the same addresses", self._redrawn(last.plan, True))

    def _move(self, last: Trial) -> None:
        """Against the other guards, amid other poison. What a prepare step has read stays as and where it was."""
        kept = {
            at: tensor for at, (name, tensor) in enumerate(last.data.inputs) if name in (self._support.prepared or ())
        }
        other: dict[Side, Side] = {"start": "end", "end": "start"}
        sides = tuple(side if at in kept else other[side] for at, side in enumerate(last.plan.sides))
        plan = MemoryPlan(sides, last.plan.poison + (0 if kept else 1))
        if self._support.prepared is None:
            self._follow("a later call, at new addresses", Trial(last.data, last.judge, plan))
        else:
            trial = self._redrawn(plan, False, kept, last.data.quantizations)
            self._follow("a later call after one prepare step, on new data at new addresses", trial)

    def _repeated(self, small: Trial) -> None:
        case, prepared = self.case, self._support.prepared is not None
        hint = f"this was a call past {case.repeat_past:,} elements, and the small one was right"
        with closing(Repetition(self.target.memory, case, small.judge, self._support.needs)) as large:
            reply = self.target.run(RunRequest(case.op, case.dtype, case.attributes, large.buffers, prepared, prepared))
            if isinstance(reply, Stopped):
                raise _ended_by(reply, hint=hint)
            try:
                large.check()
            except Fault as fault:
                raise _Ended("fail", fault.check, str(fault), hint=hint) from None

    def _in_place(self, last: Trial) -> None:
        out = last.blanks[0]
        for position, (slot, (_, tensor)) in enumerate(zip(self.case.inputs, last.data.inputs, strict=True)):
            allowed = self._support.needs.get(slot.name, NO_NEEDS).in_place and slot.arrangement != "broadcast"
            accepted = ACCEPTED[self._support.needs.get(self.case.outputs[0].name, NO_NEEDS).strides]
            if allowed and slot.arrangement in accepted and (tensor.shape, tensor.dtype) == (out.shape, out.dtype):
                trial = Trial(last.data, last.judge, last.plan._replace(in_place=position))
                self._follow(f"a call with the output in the memory of {slot.name!r}", trial)
