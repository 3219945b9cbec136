"""An operation is declared once, by its reference function. Everything else reads that declaration."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Annotated, Any, NamedTuple, TypeVar, get_type_hints

import numpy as np

from kernelproof.core.blocks import SMALL, Walk, blockwise, slabwise
from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import FLOAT, Array, DType, as_dtype
from kernelproof.core.errors import BadInput, choose, require
from kernelproof.core.quantization import Quantization
from kernelproof.core.spec import Operand, OpSpec
from kernelproof.core.tensor import SimpleTensor
from kernelproof.reference.algebra.arithmetic import arithmetic_for
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.expected import Choice, Either, Expected, Fidelity, expect

Function = TypeVar("Function", bound=Callable[..., Any])
Inputs = Sequence[tuple[str, SimpleTensor]]  # a variadic operand's name repeats
Quantize = Callable[[int, Array], Quantization]  # from an output's position and real values


T = TypeVar("T")
# An attribute added to an operation that kernels already exist for. A kernel with `**keywords` is not given it.
Extra = Annotated[T, "extra"]

LIBRARIES = ("Arm Compute Library", "Arm NN", "ONNX")
SAME = "same"  # among an output's dtypes: the case's own


class Given(NamedTuple):
    """An operand that does not follow the case's dtype, or its fill: indices, a mask, a variance.

    dtypes: the default first; none means the case's own.
    draw: its real values, from any of: the attributes, the operands' shapes by name, and `u`, which has its shape and
    is uniform from 0 to 1. To give the same data on every machine, it uses only exactly rounded arithmetic.
    integers: if its dtype is not a float, what to make of the fill's whole numbers, so that no divisor is 0, say.
    in_steps: whether `integers` applies to a quantized operand too, counted from its zero point.
    """

    dtypes: tuple[str, ...] = ()
    draw: Callable[..., Any] | None = None
    integers: Callable[[Array], Array] | None = None
    in_steps: bool = True


@dataclass(frozen=True, eq=False)
class Operation:
    spec: OpSpec
    function: Callable[..., Any]
    attribute_types: Mapping[str, Any]
    given: Mapping[str, Given]
    output_dtypes: Mapping[str, tuple[str, ...]]
    parts: Callable[..., int] | None
    fidelity: Fidelity
    sizes: Callable[..., Mapping[str, Any]] | None
    rows: Callable[..., Mapping[str, int | tuple[int, ...]]] | None
    span: float
    out_range: tuple[float, float] | None
    separable: bool

    def expect(
        self,
        inputs: Inputs,
        attributes: Mapping[str, Any],
        output_dtypes: Sequence[DType],
        declared: Declarations,
        quantize: Quantize,
    ) -> list[Expected]:
        if self.separable and (walk := self._walk(inputs, attributes)):
            cut = inputs[:1] if self.rows else inputs

            def of_blocks(*blocks: Array) -> Expected:
                parts = [(name, SimpleTensor.of(block, x.dtype)) for (name, x), block in zip(cut, blocks, strict=True)]
                return self.expect([*parts, *inputs[len(cut) :]], attributes, output_dtypes, declared, quantize)[0]

            return [Expected.by_blocks(of_blocks, *(tensor.array for _, tensor in cut), walk=walk)]
        arithmetic = arithmetic_for(inputs[0][1].dtype if inputs else output_dtypes[0], declared)
        keywords = {**attributes, "dtype": output_dtypes[0]} if self.spec.takes_dtype else attributes
        if "arithmetic" in parameters_of(self.function):  # for one with no operand to take it from
            keywords = {**keywords, "arithmetic": arithmetic}
        with np.errstate(all="ignore"):
            operands = self.spec.arguments([(name, Ball.of(tensor, arithmetic)) for name, tensor in inputs])
            try:
                results = self.function(*operands, **keywords)
            except (ValueError, IndexError) as error:  # NumPy's complaints about shapes and axes are the shape rule
                raise BadInput(f"invalid arguments for {self.spec.name}: {error}") from None
            expected = []
            for position, result in enumerate(results if type(results) in (tuple, list) else [results]):
                answers = result if isinstance(result, Either) else [result]
                answers = [each if isinstance(each, Ball | Choice) else Ball(each, 0.0, arithmetic) for each in answers]
                dtype, first = output_dtypes[position], answers[0]
                real = (first.example if isinstance(first, Choice) else first).value
                quantization = quantize(position, real) if dtype.kind == "quantized" else None
                usual, *others = (expect(each, dtype, quantization, self.fidelity) for each in answers)
                expected.append(replace(usual, others=tuple(others)) if others else usual)
        return expected

    def _walk(self, inputs: Inputs, attributes: Mapping[str, Any]) -> Walk | None:
        """How to take large operands a piece at a time. A quantized output is calibrated on the whole tensor."""
        name, first = inputs[0]
        if first.array.size <= SMALL or any(x.quantization for _, x in inputs):
            return None
        if not self.rows:
            return blockwise if all(x.shape == first.shape for _, x in inputs) else None
        row = np.mod(call_with(self.rows, {**attributes, name: first.shape})[name], len(first.shape))
        across = [axis for axis, extent in enumerate(first.shape) if extent > 1 and not np.any(row == axis)]
        return partial(slabwise, across[0]) if across else None

    @property
    def documentation(self) -> tuple[str, str, dict[str, str]]:
        """From the docstring: the meaning, the text after `Bound:`, and the names after `Known as:`, by library."""
        text, _, names = (inspect.getdoc(self.function) or "").partition("Known as:")
        meaning, _, bound = text.partition("Bound:")
        known = zip(LIBRARIES, (" ".join(name.split()) for name in names.split("|")), strict=False)
        return meaning.strip(), " ".join(bound.split()), {library: name for library, name in known if name.strip("-")}

    def output_names(self, count: int) -> tuple[str, ...]:
        return self.spec.outputs * count if self.parts else self.spec.outputs

    def output_dtype(self, name: str, dtype: DType, requested: Any = None) -> DType:
        choices = [dtype.name if each == SAME else each for each in self.output_dtypes[name] or [SAME]]
        chosen = as_dtype(choices[0] if requested is None else requested)
        require(chosen.name in choices, f"the output of {self.spec.name} can be {', '.join(choices)}, not {chosen}")
        return chosen


OPERATIONS: dict[str, Operation] = {}


def find_operation(name: object) -> Operation:
    return OPERATIONS[choose("operation", name, OPERATIONS)]


@cache
def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters


def call_with(function: Callable[..., Any], available: Mapping[str, Any]) -> Any:
    """Call `function` with whichever of `available` it names."""
    return function(**{name: available[name] for name in parameters_of(function) if name in available})


def operation(
    dtypes: Iterable[str] = FLOAT,
    *,
    sizes: Callable[..., Mapping[str, Any]] | None = None,
    rows: Callable[..., Mapping[str, int | tuple[int, ...]]] | None = None,
    weight: str | None = None,
    bias: str | None = None,
    given: Mapping[str, Given] = {},
    span: float = 1,
    fidelity: Fidelity = "computes",
    outputs: Mapping[str, tuple[str, ...]] | None = None,
    parts: Callable[..., int] | None = None,
    out_range: tuple[float, float] | None = None,
    separable: bool = False,
) -> Callable[[Function], Function]:
    """Register a reference function. Its positional parameters are operands, and its keywords attributes.

    An underscore at the end of its name, as in `abs_`, is dropped.

    sizes: operands' shapes from a dataset's named sizes, shapes and attributes.
    rows: from the attributes and shapes, the axes of each operand that are reduced together. Fills follow them.
    weight, bias: the operands with those roles.
    given: operands with dtypes or values of their own.
    span: random values of the first operand lie within this distance of 0.
    outputs: each output's possible dtypes, the default first; none means the case's own.
    parts: if the one output is a list, its length, from the attributes and the operands' shapes.
    out_range: the range that a quantized output covers, if it does not depend on the data.
    separable: the one output is a `Ball` made element by element or, with `rows`, from each row of the first operand
    in its place. A large one is then made a piece at a time.
    """
    output_dtypes = outputs or {"out": ()}

    def register(function: Function) -> Function:
        name, hints, parameters = (
            function.__name__.rstrip("_"),
            get_type_hints(function),
            parameters_of(function).values(),
        )
        if (known := OPERATIONS.get(name)) and inspect.getfile(known.function) != inspect.getfile(function):
            raise BadInput(f"the operation {name!r} is already defined in {inspect.getfile(known.function)}")
        operands = tuple(
            Operand(
                each.name,
                "weight" if each.name == weight else "bias" if each.name == bias else "data",
                optional=each.default is None,
                variadic=hints.get(each.name) in (Sequence[Ball], list[Ball]),
            )
            for each in parameters
            if each.kind != each.KEYWORD_ONLY
        )
        keywords = [each for each in parameters if each.kind == each.KEYWORD_ONLY]
        attributes = [each for each in keywords if each.name not in ("dtype", "arithmetic")]
        defaults = {each.name: each.default for each in attributes if each.default is not each.empty}
        spec = OpSpec(
            name,
            tuple(as_dtype(dtype).name for dtype in dtypes),
            operands,
            tuple(each.name for each in attributes),
            defaults,
            tuple(output_dtypes),
            takes_dtype="dtype" in parameters_of(function),
            extras=tuple(each.name for each in attributes if "extra" in getattr(each.annotation, "__metadata__", ())),
            variadic_output=parts is not None,
        )
        types = {each.name: hints.get(each.name, Any) for each in attributes}
        OPERATIONS[name] = Operation(
            spec, function, types, given, output_dtypes, parts, fidelity, sizes, rows, span, out_range, separable
        )
        return function

    return register


pointwise = partial(operation, separable=True)
