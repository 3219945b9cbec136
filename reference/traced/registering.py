"""PyTorch code as an operation like any other."""

import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from math import prod
from types import ModuleType
from typing import Any, get_type_hints

import numpy as np

from kernelproof.core.case import TensorSpec
from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import Array, DType, Shape
from kernelproof.core.errors import BadInput, first_line, require
from kernelproof.core.spec import Operand, OpSpec
from kernelproof.core.torch_example import (
    GRADIENT,
    Example,
    from_numpy,
    parameter_names,
    to_numpy,
    torch,
    usable_device,
)
from kernelproof.reference.algebra.arithmetic import arithmetic_for
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.expected import Unrounded
from kernelproof.reference.operation import OPERATIONS, Given, Inputs, Operation, Unjudgeable, register
from kernelproof.reference.shapes import InvalidArguments
from kernelproof.reference.traced.drawing import Drawing, taking
from kernelproof.reference.traced.estimate import estimate
from kernelproof.reference.traced.specification import Specification

SPAN = 4  # so that random values pass the thresholds of most activations
_GUESSED_SHAPES = (4, 4), (4,), (4, 4, 4), (4, 4, 4, 4), ()
_GUESSES = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class TracedOperation(Operation):
    specification: Specification

    def _evaluate(
        self, inputs: Inputs, attributes: Mapping[str, Any], output_dtypes: Sequence[DType], declared: Declarations
    ) -> list[Unrounded]:
        specification = self.specification
        example = specification.example
        tensors = {name: from_numpy(x.array, example.device) for name, x in inputs}
        dtype = _case_dtype(example, {name: x.dtype.name for name, x in inputs})
        call = partial(specification.run, dtype, attributes)
        try:
            with warnings.catch_warnings(action="ignore"):
                values, errors, widened = estimate(call, tensors, dtype, declared, specification.backward)
        except Unjudgeable:
            raise
        except torch.OutOfMemoryError:
            raise Unjudgeable("the reference does not fit in the device's memory") from None
        except Exception as error:
            raise Unjudgeable(f"the specification raises {type(error).__name__}: {first_line(error)}") from error
        if any(each.isnan().any() for each in values.values()) and not self._is_example(inputs):
            raise Unjudgeable("the data is outside the specification's domain: it gives NaN")
        note = f"the bound was widened for {', '.join(widened)}, which PyTorch itself rounds worse" if widened else ""
        arithmetic = arithmetic_for(output_dtypes[0], declared)
        balls = (Ball(to_numpy(values[name]), to_numpy(errors[name]), arithmetic) for name in self.spec.outputs)
        return [Unrounded([ball], each, "computes", note) for ball, each in zip(balls, output_dtypes, strict=True)]

    def _is_example(self, inputs: Inputs) -> bool:
        name, tensor = inputs[0]
        own = _leading(self.specification.example.tensors[name], tensor.array.size)
        return bool(np.array_equal(tensor.array.ravel(), own))


def _leading(tensor: Any, count: int) -> Array:
    return to_numpy(tensor.flatten()[:count])


def _case_dtype(example: Example, dtypes: Mapping[str, str]) -> Any:
    return getattr(torch, next(dtypes[name] for name, x in example.tensors.items() if x.dtype == example.dtype))


class _Shapes:
    """An operation's named sizes and its shape rule."""

    def __init__(self, specification: Specification, drawing: Drawing, attributes: Sequence[str]) -> None:
        self._specification = specification
        self._drawing = drawing
        self._attributes = attributes
        self.sizes = {"{}_axis_{}".format(*axes[0]): axes for axes in drawing.sizes}

    def of_operands(self, **row: Any) -> dict[str, Shape]:
        specification = self._specification
        shapes = specification.shapes_with({axis: row[name] for name, axes in self.sizes.items() for axis in axes})
        if not specification.incoming:
            return shapes
        attributes = {name: row[name] for name in self._attributes}
        outputs = specification.forward(shapes, specification.example.dtype, attributes)
        return shapes | {GRADIENT + name: outputs[name].shape for name in specification.incoming}

    def of_outputs(self, specs: Mapping[str, TensorSpec], **attributes: Any) -> list[Shape]:
        specification = self._specification
        shapes = {name: each.shape for name, each in specs.items()}
        dtype = _case_dtype(specification.example, {name: each.dtype for name, each in specs.items()})
        given = {name: form.shape for name, form in specification.forward(shapes, dtype, attributes).items()}
        if any(shapes[GRADIENT + name] != given[name] for name in specification.incoming):
            raise InvalidArguments("an incoming gradient must have the shape of its output")
        if not self._drawing.fits(shapes):
            raise InvalidArguments("its integers would have no valid values")
        return [given.get(name, shapes.get(name.removeprefix(GRADIENT), ())) for name in specification.outputs]


def traced_operations(
    name: str, example: Example, backward: bool, defaults: Mapping[str, Any] = {}, is_guessed: bool = False
) -> list[Operation]:
    """NAME, and with `backward` NAME_backward. An example that `is_guessed` says nothing of sizes or values."""
    specification = Specification(example, defaults)
    operations = [_operation(name, specification, is_guessed)]
    if backward:
        operations.append(_operation(f"{name}_backward", specification.with_backward(), is_guessed))
    return operations


def _operation(name: str, specification: Specification, is_guessed: bool) -> Operation:
    example, defaults = specification.example, dict(specification.attributes)
    drawing = Drawing(specification)
    shapes = _Shapes(specification, drawing, [*defaults])

    given = {operand: Given(specification.own_dtype(operand)) for operand in specification.operands}
    for operand, tensor in example.tensors.items():
        values = None if is_guessed else partial(_leading, tensor)
        dtypes = given[operand].dtypes
        given[operand] = Given(dtypes, drawing.draw(operand), example=values, dense=operand in example.state)
    operands = tuple(Operand(each, "weight" if each in example.state else "data") for each in specification.operands)
    hints = get_type_hints(example.like) if defaults else {}
    has_sizes = not is_guessed
    return TracedOperation(
        spec=OpSpec(name, (*specification.dtypes,), operands, (*defaults,), defaults, (*specification.outputs,)),
        function=example.like,
        attribute_types={key: hints.get(key, Any if value is None else type(value)) for key, value in defaults.items()},
        given=given,
        output_dtypes={output: specification.own_dtype(output) for output in specification.outputs},
        parts=None,
        fidelity="computes",
        sizes=taking([*shapes.sizes, *defaults], shapes.of_operands) if has_sizes else None,
        reduced_axes=None,
        span=SPAN,
        out_range=None,
        separable=False,
        rule=taking(["specs", *defaults], shapes.of_outputs),
        judge="estimated",
        example_sizes={key: drawing.extents[axes[0]] for key, axes in shapes.sizes.items()} if has_sizes else None,
        example_elements=[prod(each.shape) for each in (specification.operands | specification.outputs).values()],
        specification=specification,
    )


def _guessed_examples(function: Callable[..., Any]) -> Iterator[Example]:
    count = len(parameter_names(function))
    for shapes in islice(product(_GUESSED_SHAPES, repeat=count), _GUESSES):
        yield Example(function, [torch.full(shape, 0.5) for shape in shapes], {})


def register_function(function: Any, example: Sequence[Any] | None, name: str, backward: bool) -> None:
    name = name or getattr(function, "__name__", type(function).__name__).rstrip("_").lower()
    require(name.isidentifier(), f"{name!r} cannot name an operation; give `name`")
    parameters = inspect.signature(function).parameters.values() if inspect.isfunction(function) else ()
    keywords = [each for each in parameters if each.kind == each.KEYWORD_ONLY]
    for each in keywords:
        require(each.default is not each.empty, f"the attribute {each.name!r} of {name} needs a default")
    if example is not None:
        chosen = Example(function, example, {})
    else:
        require(not backward, "`backward` needs an `example`")
        chosen = _first_that_runs(function, name)
    defaults = {each.name: each.default for each in keywords}
    for operation in traced_operations(name, chosen, backward, defaults, is_guessed=example is None):
        register(operation)


def _first_that_runs(function: Any, name: str) -> Example:
    for guess in _guessed_examples(function):
        with suppress(Exception):
            guess.call(function, {key: x.clone() for key, x in guess.tensors.items()})
            return guess
    raise BadInput(f"{name} raises on each set of small float tensors that was tried; give it an `example`")


def register_problem(problem: ModuleType, backward: bool, device: Any = None) -> list[Operation]:
    operations = traced_operations("model", Example.of_problem(problem, usable_device(device)), backward)
    OPERATIONS.update({each.spec.name: each for each in operations})
    return operations
