"""Judging outputs against the reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kernelproof.core.blocks import count_of
from kernelproof.core.case import Tolerance
from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import DTYPES, Array, DType
from kernelproof.core.tensor import SimpleTensor
from kernelproof.datasets.data.tensors import CaseData, Quantize, with_scales
from kernelproof.reference.algebra.expected import Expected
from kernelproof.reference.operation import Inputs, Operation
from kernelproof.validation.check.mismatch import Mismatch, describe, largest_share, relative_error

INCONCLUSIVE_SHARE = 0.9  # of the elements: with this many unchecked, a case shows nothing
SLACK_SAMPLE = 256  # elements


class Verdict(NamedTuple):
    mismatch: Mismatch | None = None
    position: int = 0  # of the output that has it
    wrong: Array | None = None


@dataclass(frozen=True)
class Judge:
    """What one call may return."""

    operation: Operation
    inputs: Inputs
    attributes: Mapping[str, Any]
    output_dtypes: Sequence[DType]
    quantize: Quantize
    declared: Declarations
    tolerance: Tolerance | None = None

    @cached_property
    def expected(self) -> list[Expected]:
        outputs = self.operation.expect(self.inputs, self.attributes, self.output_dtypes, self.declared)
        derived = with_scales(outputs, self.quantize)
        return [each.within(self.tolerance) for each in derived] if self.tolerance else derived

    def forget(self) -> None:
        """Frees what can be worked out again."""
        for name in ("expected", "_flushed"):
            vars(self).pop(name, None)

    @property
    def is_inconclusive(self) -> bool:
        sizes = sum(each.unspecified.size - count_of(each.kept) for each in self.expected)
        return bool(sum(count_of(each.too_wide) for each in self.expected) > INCONCLUSIVE_SHARE * sizes)

    def wrong(self, position: int, output: Array) -> Array:
        wrong = self.expected[position].rejects(output)
        if not (count_of(wrong) and self._flushed):
            return wrong
        return wrong & (self._flushed.expected[position].rejects(output) | self.expected[position].kept)

    def verdict(self, outputs: Sequence[Array]) -> Verdict:
        for position, (expected, output) in enumerate(zip(self.expected, outputs, strict=True)):
            wrong = self.wrong(position, output)
            if count_of(wrong) > expected.mismatches * wrong.size:
                name = self.operation.output_names(len(outputs))[position]
                layout = str(self.attributes.get("layout", ""))
                return Verdict(describe(name, expected, output, wrong, layout), position, wrong)
        return Verdict()

    def error(self, outputs: Sequence[Array]) -> float | None:
        """How far off wrong outputs are: 1 for zeros. None if that has no size, as for a NaN."""
        errors = [
            relative_error(self.expected[position], output, self.wrong(position, output))
            for position, output in enumerate(outputs)
        ]
        return float(f"{max(errors):.3g}") if np.isfinite(errors).all() else None

    def usage(self, outputs: Sequence[Array]) -> float:
        """The largest error of right outputs, as a share of what was allowed."""
        return max(map(largest_share, self.expected, outputs))

    @property
    def slack(self) -> float | None:
        """The relative error that a typical element may have. None if the tensors are empty, or all must be 0."""
        if not all(tensor.num_elements for _, tensor in self.inputs):
            return None
        return _median(np.concatenate([_relative_room(each) for each in self.expected]))

    @property
    def slacks(self) -> dict[str, float]:
        """The same for each output, where the bound is estimated."""
        outputs = (
            zip(self.operation.spec.outputs, self.expected, strict=True) if self.operation.judge == "estimated" else ()
        )
        return {name: slack for name, each in outputs if (slack := _median(_relative_room(each))) is not None}

    @cached_property
    def _flushed(self) -> "Judge | None":
        """For a kernel that reads subnormal inputs as zero, if it may and there are any."""
        if not any(each.may_flush for each in self.expected):
            return None
        inputs, found = [], False
        for name, tensor in self.inputs:
            if tensor.dtype.kind == "float":
                real = tensor.real()
                subnormal = (np.abs(real) < tensor.dtype.smallest_normal) & (real != 0)
                found |= bool(subnormal.any())
                tensor = SimpleTensor.of(np.where(subnormal, np.copysign(0, real), real), tensor.dtype)
            inputs.append((name, tensor))
        return replace(self, inputs=inputs) if found else None


def _median(rooms: Array) -> float | None:
    return float(f"{min(np.sort(rooms)[len(rooms) // 2], 1e9):.2g}") if len(rooms) else None


@np.errstate(all="ignore")
def _relative_room(expected: Expected) -> Array:
    """Half the width of the interval over the value, for a sample of the elements that are finite and not 0."""
    stored, quantization = expected.value.array, expected.value.quantization
    sample: Any = slice(None, None, stored.size // SLACK_SAMPLE | 1)
    if np.any(expected.kept):
        written = np.flatnonzero(~np.asarray(expected.kept))
        sample = written[:: len(written) // SLACK_SAMPLE | 1]
    value, lower, upper = (each.flat[sample].astype(np.float64) for each in (stored, expected.lower, expected.upper))
    size = np.abs(value - np.mean(quantization.zero_point)) if quantization and stored.size else np.abs(value)
    room = np.where(expected.unspecified.flat[sample], np.inf, (upper - lower) / (2 * size))
    return np.asarray(room[(size > 0) & (room == room)])


def judge_for(data: CaseData, declared: Declarations, tolerance: Tolerance | None = None) -> Judge:
    dtypes = [DTYPES[slot.dtype] for slot in data.case.outputs]
    return Judge(
        data.operation, data.inputs, data.case.attributes, dtypes, data.output_quantization, declared, tolerance
    )
