"""Drawing and running cases until the time is up."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from math import inf
from time import monotonic

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput
from kernelproof.core.files import to_yaml
from kernelproof.datasets.data.chance import stable_hash
from kernelproof.datasets.generation import strategies

BATCH = 16  # cases of one operation in a turn; fewer in the first, so that a short session reaches every operation


class _TimeIsUp(BaseException):
    """Hypothesis would take an ordinary exception for a finding."""


def _batch(strategy: st.SearchStrategy[Case], seed: int, size: int = BATCH, deadline: float = inf) -> list[Case]:
    """Failures are shrunk by rows and not by Hypothesis, so that those of `run` shrink in the same way."""
    drawn: list[Case] = []
    settings = hypothesis.settings(
        max_examples=size,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )

    @hypothesis.seed(seed)
    @settings
    @hypothesis.given(strategy)
    def draw(case: Case) -> None:
        drawn.append(case)
        if monotonic() > deadline:
            raise _TimeIsUp

    with suppress(_TimeIsUp):
        draw()
    return drawn


def drawn_cases(known: list[Case], where: Callable[[Case], bool], seed: int, deadline: float) -> Iterator[Case]:
    """Distinct cases like the known ones, with the operations in turn."""
    dtypes: dict[str, set[str]] = {}
    for case in filter(where, known):
        dtypes.setdefault(case.op, set()).add(case.dtype)
    by_op = {}
    for op, names in dtypes.items():
        with suppress(BadInput):  # all that the target takes of it is invalid, or too large
            by_op[op] = strategies.cases(op, sorted(names), where=where, like=known)
    seen = set[str]()
    with tempfile.TemporaryDirectory() as home:
        set_hypothesis_home_dir(home)
        for turn in count() if by_op else ():
            for op, strategy in by_op.items():
                for case in _batch(strategy, stable_hash(f"{seed}/{op}/{turn}"), BATCH if turn else 4, deadline):
                    if monotonic() > deadline and seen:
                        return
                    if case.id not in seen:
                        seen.add(case.id)
                        yield case


def as_dataset(cases: list[Case]) -> str:
    document: dict[str, dict[str, list[object]]] = {}
    for case in cases:
        document.setdefault(case.op, {"precommit": []})["precommit"].append(case.row)
    return to_yaml(document)
