"""The verdict alone, for a test of one's own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kernelproof.core.case import Tolerance
from kernelproof.core.conversion import convert
from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import Array
from kernelproof.core.errors import BadInput, require
from kernelproof.core.quantization import Quantization
from kernelproof.core.tensor import SimpleTensor
from kernelproof.datasets.cases.schema import Schema
from kernelproof.reference.algebra.expected import Expected
from kernelproof.reference.operation import Operation, find_operation
from kernelproof.validation.check.diagnosis import declaration_hint
from kernelproof.validation.check.judge import Judge
from kernelproof.validation.check.mismatch import describe

_CLOSE = Tolerance(ulp=1)


def assert_matches(
    actual: Any,
    reference: Any,
    /,
    *operands: Any,
    tolerance: Tolerance | Mapping[str, float] | None = None,
    declarations: Declarations | Mapping[str, Any] | None = None,
    **attributes: Any,
) -> None:
    """Raise AssertionError unless `actual` (a tuple, if there are several outputs) is a right answer.

    `reference` is an operation's name, followed by its arguments, or the expected tensor, which `actual` must equal
    unless there is a `tolerance`. Tensors are arrays or, if quantized, SimpleTensors.
    """
    __tracebackhide__ = True
    outputs = [SimpleTensor.of(each) for each in (actual if isinstance(actual, tuple) else [actual])]
    limits = None if tolerance is None else convert(tolerance, Tolerance)
    if isinstance(reference, str):
        declared = convert(declarations or {}, Declarations)
        operation = find_operation(reference)
        _require_copies(operation, operands, actual if isinstance(actual, tuple) else (actual,))
        judge = _judge(operation, operands, attributes, outputs, declared, limits)
        complaint = _form(outputs, judge.expected) or _values(judge, [each.array for each in outputs])
    else:
        require(not operands and not attributes, "arguments go with an operation's name, not with an expected tensor")
        value = SimpleTensor.of(reference)
        expected = Expected(value, value.array, value.array, np.zeros(value.array.shape, bool)).within(
            limits or Tolerance()
        )
        complaint = _form(outputs, [expected])
        if not complaint and (wrong := expected.rejects(outputs[0].array)).sum() > expected.mismatches * wrong.size:
            complaint = str(describe("actual", expected, outputs[0].array, wrong))
    if complaint:
        raise AssertionError(complaint)


def _require_copies(operation: Operation, operands: tuple[Any, ...], results: tuple[Any, ...]) -> None:
    """Judged against its own new value, an updated operand could hold anything in its untouched parts."""
    given = {each.name: operand for each, operand in zip(operation.spec.operands, operands, strict=False)}
    for name, result in zip(operation.spec.outputs, results, strict=False):
        if given.get(name) is not None:
            before, after = (SimpleTensor.of(each).array for each in (given[name], result))
            is_same = given[name] is result or np.may_share_memory(before, after)
            require(not is_same, f"{name} is updated in place, so give a copy from before the call as the operand")


def _judge(
    operation: Operation,
    operands: tuple[Any, ...],
    attributes: Mapping[str, Any],
    outputs: list[SimpleTensor],
    declared: Declarations,
    tolerance: Tolerance | None,
) -> Judge:
    spec, schema = operation.spec, Schema(operation)
    typed = {**spec.defaults, **dict(schema.typed(name, value) for name, value in attributes.items())}
    least = sum(not operand.optional for operand in spec.operands)
    if not least <= len(operands) <= len(spec.operands) or typed.keys() != {*spec.attributes}:
        raise BadInput(f"the signature is {spec.name}{spec.signature}")
    inputs = [
        (operand.name, SimpleTensor.of(each))
        for operand, given in zip(spec.operands, operands, strict=False)
        for each in (given if operand.variadic else [] if given is None else [given])
    ]
    dtype = inputs[0][1].dtype if inputs else outputs[0].dtype
    requested = outputs[0].dtype if spec.takes_dtype else None
    updated = {name: tensor.dtype for name, tensor in inputs if name in spec.updated}
    names = operation.output_names(len(outputs))
    dtypes = [updated.get(name) or operation.output_dtype(name, dtype, requested) for name in names]

    def quantization(position: int, real: Array) -> Quantization:
        if position >= len(outputs) or (given := outputs[position].quantization) is None:
            raise BadInput("give a quantized output as a SimpleTensor with its quantization")
        return given

    return Judge(operation, inputs, typed, dtypes, quantization, declared, tolerance)


def _form(outputs: list[SimpleTensor], expected: list[Expected]) -> str:
    got, wanted = (
        ", ".join(f"{each.dtype} of shape {each.array.shape}" for each in side)
        for side in (outputs, [each.value for each in expected])
    )
    return "" if got == wanted else f"got {got}; expected {wanted}"


def _values(judge: Judge, outputs: list[Array]) -> str:
    if mismatch := judge.verdict(outputs).mismatch:
        return f"{mismatch}\n{declaration_hint(judge, outputs)}".rstrip()
    if not judge.is_inconclusive:
        return ""
    # However wide the bound, the reference's own value is a right answer.
    closely = (replace(each, unspecified=np.zeros_like(each.unspecified)).within(_CLOSE) for each in judge.expected)
    if any(expected.rejects(output).any() for expected, output in zip(closely, outputs, strict=True)):
        return "inconclusive: for these inputs the bound is wider than the values"
    return ""
