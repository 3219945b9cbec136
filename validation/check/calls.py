"""The calls that one case makes to a kernel, each placed in memory, made and judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import is_
from typing import Any, Self

import numpy as np
from msgspec import structs

from kernelproof.core.case import Case, Tolerance
from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import Array
from kernelproof.core.tensor import SimpleTensor
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.targets.interface import WORKSPACE, Fault, Support
from kernelproof.targets.process.client import TargetClient
from kernelproof.targets.process.host import Ran, RunRequest, Stopped
from kernelproof.targets.process.memory import Buffer
from kernelproof.validation.check.boxes import boxes_of
from kernelproof.validation.check.diagnosis import HINTS, declaration_hint, needs_zeros, origin
from kernelproof.validation.check.judge import Judge, Verdict
from kernelproof.validation.check.result import Status
from kernelproof.validation.check.stage import NO_NEEDS, MemoryPlan, Stage, Workspace

MAX_WORKSPACE = 1 << 31  # bytes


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


class Ended(Exception):
    """A case is over. `details` are further fields of its result."""

    def __init__(self, status: Status, check: str = "", message: str = "", **details: Any) -> None:
        self.status = status
        self.check = check
        self.message = message
        self.details = details

    @classmethod
    def by(cls, reply: Stopped, **details: Any) -> Self:
        return cls(reply.status, reply.check, reply.message, stderr=reply.stderr, signal=reply.signal, **details)


@dataclass
class Calls:
    """`trials` holds those that were judged; if the case failed, it did so in the last."""

    case: Case
    target: TargetClient
    support: Support
    seed: int
    tolerance: Tolerance | None
    trials: list[Trial] = field(default_factory=list)

    @property
    def declared(self) -> Declarations:
        return self.target.declared(self.case.op, self.case.dtype)[0]

    def is_within_declarations(self, trial: Trial) -> bool:
        return self.declared.special_values or all(np.isfinite(each.real()).all() for each in trial.tensors)

    def stage_tensors(self, data: CaseData, blanks: Sequence[SimpleTensor], plan: MemoryPlan) -> Stage:
        inputs = [(spec, tensor) for spec, (_, tensor) in zip(self.case.inputs, data.inputs, strict=True)]
        outputs = list(zip(self.case.outputs, blanks, strict=True))
        return Stage(self.target.memory, inputs, outputs, self.support.needs, plan)

    def stage(self, trial: Trial) -> Stage:
        stage = self.stage_tensors(trial.data, trial.blanks, trial.plan)
        trial.buffers = stage.buffers
        return stage

    def send(self, buffers: list[Buffer], plan: MemoryPlan, prepare: bool = True) -> Ran | Stopped:
        return self._send_together([(buffers, plan)], prepare)

    def _send_together(self, placements: Sequence[tuple[list[Buffer], MemoryPlan]], prepare: bool) -> Ran | Stopped:
        case = self.case
        prepared = self.support.prepared is not None
        requests, workspaces = [], []
        for buffers, plan in placements:
            request = RunRequest(case.op, case.dtype, case.attributes, buffers, prepared, prepared and prepare)
            if self.support.workspace:
                workspace = self._workspace(request, plan)
                if isinstance(workspace, Stopped):
                    return workspace
                request.workspace = workspace.buffer
                workspaces.append(workspace)
            requests.append(request)
        requests[0].beside = requests[1:]
        reply = self.target.run(requests[0])
        try:
            for workspace in workspaces if isinstance(reply, Ran) else ():
                workspace.check()
        except Fault as fault:
            return Stopped("fail", fault.check, str(fault))
        return reply

    def _workspace(self, request: RunRequest, plan: MemoryPlan) -> Workspace | Stopped:
        asked = self.target.run(structs.replace(request, sizing=True))
        if isinstance(asked, Stopped):
            return asked
        if asked.workspace < 0:
            return Stopped("fail", "workspace", f"asked for a workspace of {asked.workspace:,} bytes")
        if asked.workspace > MAX_WORKSPACE:
            return Stopped("unsupported", "", f"its workspace is past the limit of {MAX_WORKSPACE >> 30} GiB")
        needs = self.support.needs.get(WORKSPACE, NO_NEEDS)
        return Workspace(self.target.memory, len(request.buffers), asked.workspace, needs, plan)

    def make(self, *trials: Trial, earlier: Sequence[Array] = ()) -> Sequence[Array]:
        """The outputs of the first; any others are made at the same time, by other threads.

        One that has the bits of its `earlier` counterpart is that very array. Raises Ended unless the kernel returns,
        and has touched only its outputs.
        """
        stages = [(self.stage(trial), trial) for trial in trials]
        reply = self._send_together([(stage.buffers, trial.plan) for stage, trial in stages], trials[0].prepare)
        try:
            for stage, trial in stages:
                trial.outputs = stage.collect(earlier) if isinstance(reply, Ran) or self.case.valid_twin else ()
        except Fault as fault:
            raise Ended("fail", fault.check, str(fault)) from None
        if isinstance(reply, Stopped):
            raise Ended.by(reply)
        trials[0].seconds = reply.seconds
        return trials[0].outputs

    def judge(self, trial: Trial) -> None:
        """Makes the call, and raises Ended unless its outputs are right."""
        right = self.trials[-1].outputs if self.trials and self.trials[-1].judge is trial.judge else ()
        self.trials.append(trial)
        outputs = self.make(trial, earlier=right)
        if right and all(map(is_, right, outputs)):
            return
        verdict = trial.judge.verdict(outputs)
        if verdict.mismatch:
            boxes = boxes_of(self.case, trial.judge, outputs)
            check = self._origin(trial, verdict)
            hint = HINTS.get(check) or declaration_hint(trial.judge, outputs)
            details = {"mismatch": verdict.mismatch, "error": trial.judge.error(outputs), "hint": hint, "boxes": boxes}
            raise Ended("fail", check, str(verdict.mismatch), **details)

    def _origin(self, trial: Trial, verdict: Verdict) -> str:
        def call(plan: MemoryPlan) -> Sequence[Array]:
            return self.make(Trial(trial.data, trial.judge, plan))

        if trial.plan.in_place is not None:
            return "in_place"
        try:
            if len(self.trials) > 1:
                self.target.restart()
                if not trial.judge.verdict(call(trial.plan)).mismatch:
                    return "state"
            if self.support.workspace and needs_zeros(call, trial.plan, trial.judge):
                return "workspace"
            return origin(call, trial.plan, trial.judge, verdict, trial.outputs)
        except Ended:
            return "values"
