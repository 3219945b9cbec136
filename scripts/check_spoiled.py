"""Checks that a target's waivers and declarations do not hide a gross error.

Each kernel of a green run is made to return zeros, and then 25% too much, until one of its cases fails unwaived.
"""

import argparse
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import numpy as np

from kernelproof.core.tensor import SimpleTensor
from kernelproof.datasets.cases.selection import cases_named
from kernelproof.validation.check import calls
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.results import read_results
from kernelproof.validation.run.settings import Settings

FACTORS = {"zeros": 0, "25% too much": 1.25}
MAKE = calls.Calls.make


@np.errstate(all="ignore")
def scaled(output, like, factor):
    real = SimpleTensor.of(output, like.dtype, like.quantization).real()
    return SimpleTensor.of(real * factor if factor else np.zeros_like(real)).astype(like.dtype, like.quantization).array


def escapes(checker, ids, factor):
    """A kernel that cannot be spoiled does not: one that always crashes, or whose booleans are scaled."""
    changed = False

    def make(self, trial, earlier=()):
        nonlocal changed
        made = MAKE(self, trial)
        trial.outputs = [scaled(output, like, factor) for output, like in zip(made, trial.blanks, strict=True)]
        changed |= any(a.tobytes() != b.tobytes() for a, b in zip(made, trial.outputs, strict=True))
        return trial.outputs

    with patch.object(calls.Calls, "make", make), patch.object(calls, "declaration_hint", lambda *_: ""):
        for id_ in ids:
            (case,) = cases_named([id_], [])
            if factor and all(each.dtype == "bool" for each in case.outputs):
                continue
            if checker.waivers.applied(case, checker.fixture(case).run(follow_ups="none")).failed:
                return False
    return changed


def escaped(folder, waivers=()):
    """The kernels that would still be green, and how many there are in all."""
    _, run, results = read_results(folder)
    kernels = defaultdict(list)
    for result in sorted(results.values(), key=lambda each: (each.status != "pass", each.slack is None)):
        if result.status in ("pass", "waived"):
            kernels[f"{result.op}/{result.dtype}"].append(result.id)
    settings = Settings(target=run.target, options=run.options, seed=run.seed, waivers=[*waivers])
    with closing(Checker(settings)) as checker:
        pairs = ((kernel, name) for kernel in sorted(kernels) for name in FACTORS)
        found = [f"{kernel}: {name}" for kernel, name in pairs if escapes(checker, kernels[kernel], FACTORS[name])]
    return found, len(kernels)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="of a run of a bundled target")
    folder = parser.parse_args().results
    found, kernels = escaped(folder)
    print(*found, f"{folder}: {len(found)} errors went unnoticed, in {kernels} kernels", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
