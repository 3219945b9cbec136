"""Further calls after a right one. They look for hidden state, chance, and a dependence on addresses."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from kernelproof.core.arrangements import ACCEPTED
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference.operation import Unjudgeable
from kernelproof.targets.interface import Fault
from kernelproof.targets.process.client import IsolatedClient
from kernelproof.targets.process.host import Stopped
from kernelproof.validation.check.calls import Calls, Ended, Trial
from kernelproof.validation.check.chosen_rows import judge_of_case
from kernelproof.validation.check.diagnosis import same_outputs
from kernelproof.validation.check.repetition import Repetition
from kernelproof.validation.check.stage import NO_NEEDS, MemoryPlan, Side

FollowUp = Callable[[Calls], None]

LARGE = 1 << 23  # elements
THREADS = 4
ARENAS = 1000  # between those of two threads: more than a call has tensors
MOST_BYTES_A_THREAD = 16 << 20
_OPPOSITE: dict[Side, Side] = {"start": "end", "end": "start"}


def _follow(calls: Calls, when: str, trial: Trial) -> None:
    try:
        with suppress(Unjudgeable):
            if trial.judge.expected and calls.is_within_declarations(trial):
                calls.judge(trial)
    except Ended as ended:
        if ended.status != "unsupported":
            if ended.check == "values" and isinstance(calls.target, IsolatedClient):
                when += ", but it is no hidden state: a fresh process gets that call wrong too"
            ended.details["hint"] = "; ".join(filter(None, [f"this was {when}", ended.details.get("hint")]))
            raise
        # A kernel may decline the new values, or working in place. The next follow-up starts from the call before.
        calls.trials.pop()
        if calls.support.prepared is not None:
            calls.make(replace(calls.trials[-1], prepare=True))


def _on_new_data(calls: Calls, plan: MemoryPlan, prepare: bool, **drawing: Any) -> Trial:
    """Drawing takes memory, so what the calls before it hold goes first."""
    if sum(each.size for each in calls.trials[-1].outputs) > LARGE:  # too large for a bundle, which alone needs them
        for earlier in calls.trials:
            earlier.outputs = ()
    calls.trials[-1].judge.forget()
    data = CaseData(calls.case, calls.seed, **drawing)
    return Trial(data, judge_of_case(data, calls.declared, calls.tolerance), plan, prepare)


def repeat(calls: Calls) -> None:
    last = calls.trials[-1]
    trial = Trial(last.data, last.judge, last.plan, prepare=False)
    _follow(calls, "a second call on the same data", trial)
    if calls.declared.deterministic and trial.outputs and not same_outputs(last.outputs, trial.outputs):
        hint = "if that is intended, declare deterministic=false"
        raise Ended("fail", "determinism", "two calls on the same data gave different bits", hint=hint)


def refill(calls: Calls) -> None:
    trial = _on_new_data(calls, calls.trials[-1].plan, prepare=True, turn=1)
    _follow(calls, "a later call, on new data at the same addresses", trial)


def move(calls: Calls) -> None:
    """Against the other guards, amid other poison. What a prepare step has read stays as and where it was."""
    last = calls.trials[-1]
    prepared = calls.support.prepared
    staying = last.data.with_partners(prepared or ())
    kept = {at: tensor for at, (name, tensor) in enumerate(last.data.inputs) if name in staying}
    sides = tuple(side if at in kept else _OPPOSITE[side] for at, side in enumerate(last.plan.sides))
    plan = MemoryPlan(sides, last.plan.poison if kept else last.plan.poison + 1)
    if prepared is None:
        _follow(calls, "a later call, at new addresses", Trial(last.data, last.judge, plan))
        return
    trial = _on_new_data(calls, plan, prepare=False, turn=2, kept=kept, quantizations=last.data.quantizations)
    _follow(calls, "a later call after one prepare step, on new data at new addresses", trial)


def in_place(calls: Calls) -> None:
    last = calls.trials[-1]
    out = last.blanks[0]
    needs = calls.support.needs
    accepted = ACCEPTED[needs.get(calls.case.outputs[0].name, NO_NEEDS).strides]
    updated = last.judge.operation.spec.updated
    for position, spec in enumerate(calls.case.inputs):
        allowed = needs.get(spec.name, NO_NEEDS).in_place and {spec.name, calls.case.outputs[0].name}.isdisjoint(
            updated
        )
        fits = (spec.shape, spec.dtype) == (out.shape, out.dtype.name)
        if allowed and fits and spec.arrangement in accepted and spec.arrangement != "broadcast":
            trial = Trial(last.data, last.judge, last.plan._replace(in_place=position))
            _follow(calls, f"a call with the output in the memory of {spec.name!r}", trial)


def together(calls: Calls) -> None:
    """Half of the threads have other data, so that a buffer which they share gives wrong values."""
    last = calls.trials[-1]
    is_large = sum(buffer.zone_size for buffer in last.buffers) > MOST_BYTES_A_THREAD
    if not calls.declared.thread_safe or calls.target.source.launcher_flags or is_large:
        return
    plan = last.plan._replace(in_place=None)
    other = _on_new_data(calls, plan, prepare=True, turn=3)
    _follow(calls, "a later call, on new data", other)
    if calls.trials[-1] is not other:
        return
    alone = [last, other] * (THREADS // 2)
    trials = [Trial(each.data, each.judge, plan._replace(first_arena=ARENAS * at)) for at, each in enumerate(alone)]
    hint = f"this was one of {THREADS} calls made at once, each of which is right alone"
    try:
        calls.make(*trials)
    except Ended as ended:
        if ended.status == "unsupported":
            return
        ended.details["hint"] = hint
        ended.check = "threads" if ended.status == "fail" else ended.check
        raise
    for trial in trials:
        if mismatch := trial.judge.verdict(trial.outputs).mismatch:
            calls.trials.append(trial)
            raise Ended("fail", "threads", str(mismatch), mismatch=mismatch, hint=hint)


def huge(calls: Calls) -> None:
    case = calls.case
    hint = f"this was a call past {case.repeat_past:,} elements, and the small one was right"
    with closing(Repetition(calls.target.memory, case, calls.trials[0].judge, calls.support.needs)) as large:
        reply = calls.send(large.buffers, calls.trials[0].plan)
        if isinstance(reply, Stopped):
            raise Ended.by(reply, hint=hint)
        try:
            large.check()
        except Fault as fault:
            raise Ended("fail", fault.check, str(fault), hint=hint) from None


EVERY_FOLLOW_UP = repeat, refill, move, in_place, together
_IN_TURN = repeat, repeat, refill, move, move  # `refill` costs a second reference


def sampled(dtype: str, roll: int) -> Sequence[FollowUp]:
    """For a large suite. Most cases are float32, so a third of those show as much as all of another dtype."""
    if dtype == "float32" and roll % 3:
        return ()
    return _IN_TURN[roll // 3 % len(_IN_TURN)], in_place, together
