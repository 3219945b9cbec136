"""Calling a kernel from several threads at once."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from typing import Any

from kernelproof.targets.interface import Call, Target

ROUNDS = 8
SWITCH_SECONDS = 1e-6  # so that kernels in Python take turns within a call


class _Caller:
    def __init__(self, target: Target, call: Call, prepared: Any) -> None:
        self._target = target
        self._call = call
        self._prepared = prepared
        self._before = [(each.array, each.array.copy()) for each in (*call.inputs, *call.outputs)]
        self._alone = self._outputs_of_a_call()

    def _outputs_of_a_call(self) -> list[bytes]:
        for array, before in self._before:
            array[...] = before
        self._target.run(self._call, self._prepared)
        return [each.array.tobytes() for each in self._call.outputs]

    def race(self, start: Barrier) -> None:
        """It stops at outputs other than those that it got alone, and leaves them to be judged."""
        start.wait()
        for _ in range(ROUNDS):
            if self._outputs_of_a_call() != self._alone:
                return


def run_together(target: Target, calls: Sequence[Call], has_prepare_step: bool) -> None:
    states = [target.prepare(call) if has_prepare_step else None for call in calls]
    usual = sys.getswitchinterval()
    try:
        callers = [_Caller(target, call, state) for call, state in zip(calls, states, strict=True)]
        start = Barrier(len(callers))
        sys.setswitchinterval(SWITCH_SECONDS)
        with ThreadPoolExecutor(len(callers)) as threads:
            list(threads.map(lambda caller: caller.race(start), callers))
    finally:
        sys.setswitchinterval(usual)
        for state in states if has_prepare_step else ():
            target.release(state)
