"""Judging some rows of a large output, each by the same bound as ever. The others may hold anything."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from kernelproof.core.case import Tolerance
from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import Array
from kernelproof.core.errors import require
from kernelproof.core.tensor import SimpleTensor
from kernelproof.datasets.data.chance import Random, stable_hash
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference.algebra.expected import Expected
from kernelproof.reference.rows import SMALLER_CALLS
from kernelproof.validation.check.judge import Judge, judge_for


def _chosen(count: int, length: int, seed: str) -> Array:
    """The first, the last, and one from each of the equal bands between, so that no large tile goes unseen."""
    if length <= count:
        return np.arange(length)
    edges = np.arange(count + 1) * length // count
    rows = edges[:-1] + Random(stable_hash(seed)).below(length, (count,)) % np.diff(edges)
    return np.union1d(rows, [0, length - 1])


@dataclass(frozen=True)
class RowJudge(Judge):
    rows: Array = field(kw_only=True)
    length: int = field(kw_only=True)  # of the output's axis

    @cached_property
    def _of_rows(self) -> Judge:
        tensors = dict(self.inputs)
        given = {**self.attributes, **{name: each.array for name, each in tensors.items()}}
        changed = SMALLER_CALLS[self.operation.spec.name](self.rows, given)
        inputs = [
            (name, SimpleTensor.of(changed[name]) if name in changed else tensors[name])
            for name in (each.name for each in self.operation.spec.operands)
            if name in changed or name in tensors
        ]
        attributes = {name: changed.get(name, value) for name, value in self.attributes.items()}
        return Judge(
            self.operation, inputs, attributes, self.output_dtypes, self.quantize, self.declared, self.tolerance
        )

    @cached_property
    def expected(self) -> list[Expected]:
        (own,) = self._of_rows.expected

        def spread(part: Any) -> Array:
            whole = np.zeros((*own.value.shape[:-2], self.length, own.value.shape[-1]), np.asarray(part).dtype)
            whole[..., self.rows, :] = part
            return whole

        value = SimpleTensor.of(spread(own.value.array))
        parts = {name: spread(getattr(own, name)) for name in ("lower", "upper", "too_wide", "underflows")}
        note = f"only these of its {self.length:,} rows were judged: {', '.join(map(str, self.rows))}"
        return [replace(own, value=value, unspecified=~spread(~own.unspecified), note=note, **parts)]  # type: ignore[arg-type]

    def forget(self) -> None:
        super().forget()
        vars(self).pop("_of_rows", None)

    @property
    def is_inconclusive(self) -> bool:
        return self._of_rows.is_inconclusive

    @property
    def slack(self) -> float | None:
        return self._of_rows.slack

    def wrong(self, position: int, output: Array) -> Array:
        wrong = np.zeros(output.shape, bool)
        wrong[..., self.rows, :] = self._of_rows.wrong(position, output.take(self.rows, -2))
        return wrong

    def usage(self, outputs: Sequence[Array]) -> float:
        return self._of_rows.usage([each.take(self.rows, -2) for each in outputs])


def judge_of_case(data: CaseData, declared: Declarations, tolerance: Tolerance | None) -> Judge:
    case, whole = data.case, judge_for(data, declared, tolerance)
    if not (count := case.row.get("judged_rows")):
        return whole
    require(case.op in SMALLER_CALLS, f"judged_rows is only for {', '.join(SMALLER_CALLS)}")
    require(not any(each.quantization for _, each in data.inputs), "judged_rows is not for quantized tensors")
    shapes = data.operation.infer(case.inputs, case.attributes, case.outputs)
    assert shapes
    length = shapes[0][-2]
    return RowJudge(**vars(whole), rows=_chosen(count, length, f"rows of {data.name}"), length=length)
