"""Things to try, the cheapest first."""

import heapq
from collections.abc import Callable, Generator
from dataclasses import dataclass
from itertools import count
from math import inf
from typing import NamedTuple

from kernelproof.datasets.generation.plan import WORK_PER_SECOND
from kernelproof.datasets.generation.variant import Variant
from kernelproof.targets.watching.trace import Trace
from kernelproof.validation.fuzzing.corpus import Find

EXPLORING = 1 / 4  # of the time that judging takes


class Attempt(NamedTuple):
    variant: Variant
    must_judge: bool = False  # even if it reaches nothing new


Attempts = Generator[Attempt, Trace | None, None]  # each is answered with its trace


def exploring_seconds(work: int) -> float:
    """Besides those of the probes."""
    return EXPLORING * work / WORK_PER_SECOND


@dataclass
class _Task:
    origin: Find
    attempts: Attempts
    patience: Callable[[], float]
    next: Attempt | None = None  # until its first turn

    @property
    def seconds(self) -> float:
        variant, trace = self.origin
        work = self.next.variant.work if self.next else variant.work
        return exploring_seconds(work) + trace.seconds * work / variant.work

    @property
    def due(self) -> float:
        return self.seconds * self.patience()


class Agenda:
    def __init__(self) -> None:
        self._waiting: list[tuple[float, int, _Task]] = []  # a heap
        self._arrivals = count()

    def add(self, origin: Find, attempts: Attempts, patience: Callable[[], float] = lambda: 1) -> None:
        """A task waits for others that cost up to `patience` times more. That may grow; infinity drops it."""
        self._queue(_Task(origin, attempts, patience))

    def _queue(self, task: _Task) -> None:
        if task.due < inf:
            heapq.heappush(self._waiting, (task.due, -next(self._arrivals), task))

    def next_seconds(self) -> float:
        """Of the next turn; infinite if nothing is left."""
        while self._waiting:
            due, _, task = self._waiting[0]
            if task.next and task.due <= due:
                return task.seconds
            heapq.heappop(self._waiting)
            if task.due < inf:
                task.next = task.next or next(task.attempts, None)
            if task.next:
                self._queue(task)
        return inf

    def take_turn(self, explore: Callable[[Attempt], Trace | None]) -> None:
        task = heapq.heappop(self._waiting)[2]
        assert task.next
        trace = explore(task.next)
        try:
            task.next = task.attempts.send(trace)
        except StopIteration:
            return
        self._queue(task)
