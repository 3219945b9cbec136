"""From a failing case to the smallest that fails in the same way."""

from collections.abc import Callable
from time import monotonic

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput
from kernelproof.datasets.cases.variation import case_of, simpler


def shrink(case: Case, still_fails: Callable[[Case], bool], deadline: float) -> Case:
    tried = {case.id}

    def step(case: Case) -> Case | None:
        for rows in simpler(case):
            for row in rows:
                if monotonic() > deadline:
                    return None
                candidate = case_of(case.op, row)
                if candidate and candidate.id == case.id and len(candidate.row) < len(case.row):
                    return candidate  # without a key that said nothing
                if candidate and candidate.id not in tried:
                    tried.add(candidate.id)
                    try:
                        if still_fails(candidate):
                            return candidate
                    except BadInput:  # the change made the arguments invalid
                        pass
        return None

    while not case.valid_twin and (smaller := step(case)):
        case = smaller
    return case
