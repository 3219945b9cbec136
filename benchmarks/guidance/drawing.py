"""Cases from the public strategies, drawn by Hypothesis."""

from itertools import count
from time import monotonic

import hypothesis

from kernelproof import strategies
from kernelproof.datasets.data.chance import stable_hash


def batch(strategy, seed, size=16):
    drawn = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=size,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def draw(case):
        drawn.append(case)

    draw()
    return drawn


def drawn_cases(known, where, seed, deadline):
    """Distinct cases like the known ones, with the operations in turn."""
    dtypes = {}
    for case in filter(where, known):
        dtypes.setdefault(case.op, set()).add(case.dtype)
    by_op = {op: strategies.cases(op, sorted(names), where=where, like=known) for op, names in dtypes.items()}
    seen = set()
    for turn in count():
        for op, strategy in by_op.items():
            for case in batch(strategy, stable_hash(f"{seed}/{op}/{turn}")):
                if monotonic() > deadline:
                    return
                if case.id not in seen:
                    seen.add(case.id)
                    yield case
