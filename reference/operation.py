"""An operation is declared once, by its reference function. Everything else reads that declaration."""

import inspect
import traceback
import warnings
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial, wraps
from math import prod
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, cast, get_type_hints

import numpy as np
from msgspec import structs

from kernelproof.core.blocks import BLOCK, SMALL, Walk, blockwise, slabwise
from kernelproof.core.case import TensorSpec
from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import DTYPES, FLOAT, MAX_ELEMENTS, Array, DType, Shape, as_dtype
from kernelproof.core.errors import BadInput, choose, located, require
from kernelproof.core.spec import Operand, OpSpec
from kernelproof.core.tensor import SimpleTensor
from kernelproof.reference.algebra.arithmetic import Arithmetic, arithmetic_for
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.expected import Choice, Either, Expected, Fidelity, Unrounded, Update
from kernelproof.reference.shapes import InvalidArguments, elementwise, require_bias_scales, require_scales_of

Function = TypeVar("Function", bound=Callable[..., Any])
Inputs = Sequence[tuple[str, SimpleTensor]]  # a variadic operand's name repeats
Rule = Callable[..., Shape | list[Shape]]

T = TypeVar("T")
# An attribute or optional operand that was added to an operation when kernels already existed for it. A kernel that
# takes `*operands` or `**keywords` is not given it.
Extra = Annotated[T, "extra"]

LIBRARIES = ("Arm Compute Library", "Arm NN", "ONNX")
SAME = "same"  # among an output's dtypes: the case's own


class Unjudgeable(Exception):
    """The reference can say nothing of this call."""


class Given(NamedTuple):
    """An operand that does not follow the case's dtype, or its fill: indices, a mask, a variance.

    dtypes: the default first; none means the case's own.
    draw: its real values, from any of: the attributes, the operands' shapes by name, its `fill`'s name, and `u`, which
    has its shape and is uniform from 0 to 1. To give the same data on every machine, it uses only exactly rounded
    arithmetic, or else rounds float64 results to a narrower type.
    integers: if its dtype is not a float, what to make of the fill's whole numbers, so that no divisor is 0, say.
    in_steps: whether `integers` applies to a quantized operand too, counted from its zero point.
    example: the first so many of its values in the user's example, for the fill `example`.
    dense: it is always contiguous, as a module's parameter is.
    unused: a mask of the elements that must not matter, which get poison. It takes what `draw` does, but for `u`.
    packed: the names of the bytes, scales and zero points that it is one of. They follow the attribute `format`.

    Either function may also take `values`: the other operands' real values by name, which are then drawn first.
    """

    dtypes: tuple[str, ...] = ()
    draw: Callable[..., Any] | None = None
    integers: Callable[[Array], Array] | None = None
    in_steps: bool = True
    example: Callable[[int], Array] | None = None
    dense: bool = False
    unused: Callable[..., Any] | None = None
    packed: tuple[str, ...] = ()

    @property
    def has_own_values(self) -> bool:
        return bool(self.draw or self.packed)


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
    reduced_axes: Callable[..., Mapping[str, int | tuple[int, ...]]] | None
    span: float
    out_range: tuple[float, float] | None
    separable: bool
    rule: Rule | None
    corners: Callable[..., Array] | None = None  # see `drawn_as_boxes`
    judge: Literal["derived", "estimated"] = "derived"  # how its bound comes about
    example_sizes: Mapping[str, int] | None = None  # named sizes, if it was made from an example of a call
    example_elements: Sequence[int] = ()  # of each tensor in that call

    def infer(
        self, inputs: Sequence[TensorSpec], attributes: Mapping[str, Any], outputs: Sequence[TensorSpec] = ()
    ) -> list[Shape] | None:
        """Each output's shape, without data, or None if there is no rule. Raises InvalidArguments.

        Whatever it takes, the reference computes on the data that a case draws. `outputs` are by default in the
        operation's usual dtypes.
        """
        if not self.rule:
            return None
        if outputs:
            dtype = DTYPES[outputs[0].dtype]
        else:
            dtype = self.output_dtype(self.spec.outputs[0], DTYPES[inputs[0].dtype if inputs else self.spec.dtypes[0]])
        drawn = {each.name for each in inputs if not each.data and each.values is None}
        try:
            shapes = self._shapes(inputs, {**self.spec.defaults, **attributes}, dtype, drawn)
            shaped = [structs.replace(each, shape=shape) for each, shape in zip(outputs, shapes, strict=False)]
            self._check_scales(inputs, shaped)
        except ValueError as error:
            raise self._invalid(error) from None
        return shapes

    def _shapes(
        self, inputs: Sequence[TensorSpec], attributes: Mapping[str, Any], dtype: DType, drawn: Container[str] = ()
    ) -> list[Shape]:
        assert self.rule
        shapes = self.spec.arguments([(each.name, each.shape) for each in inputs])
        known = {"specs": {each.name: each for each in inputs}, "dtype": dtype, "drawn": drawn, **attributes}
        known |= {operand.name: shape for operand, shape in zip(self.spec.operands, shapes, strict=True)}
        found = call_with(self.rule, known)
        return found if isinstance(found, list) else [found]

    def _check_scales(self, inputs: Sequence[TensorSpec], outputs: Sequence[TensorSpec]) -> None:
        owners = {each.name: each for each in reversed(inputs)}  # the tensors of a list share the first one's scales
        if inputs and self.fidelity != "computes":
            owners |= {each.name: inputs[0] for each in outputs}
        biases = [each.name for each in self.spec.operands if each.role == "bias"]
        for each in (*inputs, *outputs):
            if each.dtype == "qsymm32" and each.name in biases and not each.quantization:
                require_bias_scales(inputs[0], inputs[1], each)
            elif DTYPES[each.dtype].kind == "quantized":
                require_scales_of(owners.get(each.name, each), each)

    def _invalid(self, reason: Exception) -> InvalidArguments:
        return InvalidArguments(f"invalid arguments for {self.spec.name}: {reason}")

    @cached_property
    def checked(self) -> Callable[..., Any]:
        """The reference as other formulas call it: behind its rule."""
        if not self.rule:
            return self.function

        @wraps(self.function)
        def call(*operands: Any, **keywords: Any) -> Any:
            named = {each.name: value for each, value in zip(self.spec.operands, operands, strict=False)} | keywords
            inputs = [
                _spec_of(operand.name, each)
                for operand in self.spec.operands
                if (given := named.get(operand.name)) is not None
                for each in (given if operand.variadic else [given])
            ]
            dtype = keywords.get("dtype") or DTYPES[inputs[0].dtype if inputs else self.spec.dtypes[0]]
            with located(self.spec.name):
                self._shapes(inputs, {**self.spec.defaults, **keywords}, dtype)
            return self.function(*operands, **keywords)

        return call

    def expect(
        self, inputs: Inputs, attributes: Mapping[str, Any], output_dtypes: Sequence[DType], declared: Declarations
    ) -> list[Expected | Unrounded]:
        """What a right kernel may return; a quantized output awaits its scale. Raises InvalidArguments."""
        specs = [_spec_of(name, tensor) for name, tensor in inputs]
        try:
            shapes = self._shapes(specs, attributes, output_dtypes[0]) if self.rule else None
        except ValueError as error:
            raise self._invalid(error) from None
        for shape in shapes or ():
            require(prod(shape) <= MAX_ELEMENTS, f"its output {shape} is past the limit of {MAX_ELEMENTS:,} elements")
        evaluate = partial(self._evaluate, attributes=attributes, output_dtypes=output_dtypes, declared=declared)
        outputs: list[Expected | Unrounded]
        if walk := self._walk(inputs, attributes, output_dtypes[0]):
            cut = inputs[:1] if self.reduced_axes else inputs

            def of_blocks(*blocks: Array) -> Expected:
                parts = [(name, SimpleTensor.of(block, x.dtype)) for (name, x), block in zip(cut, blocks, strict=True)]
                return evaluate([*parts, *inputs[len(cut) :]])[0].rounded()

            outputs = [Expected.by_blocks(of_blocks, *(tensor.array for _, tensor in cut), walk=walk)]
        else:
            outputs = [each if each.dtype.kind == "quantized" else each.rounded() for each in evaluate(inputs)]
        found = [each.value.shape for each in outputs]
        if shapes is not None and found != shapes:
            raise RuntimeError(f"the reference of {self.spec.name} gave the shapes {found}, and its rule {shapes}")
        for name in self.spec.updated:
            before, after = dict(inputs)[name].shape, found[self.spec.outputs.index(name)]
            if before != after:
                raise self._invalid(ValueError(f"{name} is updated in place, but its shape {before} becomes {after}"))
        return outputs

    @np.errstate(all="ignore")
    def _evaluate(
        self, inputs: Inputs, attributes: Mapping[str, Any], output_dtypes: Sequence[DType], declared: Declarations
    ) -> list[Unrounded]:
        arithmetic = arithmetic_for(inputs[0][1].dtype if inputs else output_dtypes[0], declared)
        operands = self.spec.arguments([(name, Ball.of(tensor, arithmetic)) for name, tensor in inputs])
        offered = {"dtype": output_dtypes[0], "arithmetic": arithmetic}
        wanted = {name: value for name, value in offered.items() if name in parameters_of(self.function)}
        try:
            results = self.function(*operands, **attributes, **wanted)
        except MemoryError as error:
            raise BadInput(f"the reference of {self.spec.name} ran out of memory: {error}") from None
        except (ValueError, IndexError) as error:
            # Without a rule, NumPy's complaints about shapes and axes stand in for one.
            if isinstance(error, InvalidArguments) or not self.rule:
                raise self._invalid(error) from None
            raise RuntimeError(f"the reference of {self.spec.name} fails on arguments that its rule takes") from error
        outputs = []
        for position, result in enumerate(results if type(results) in (tuple, list) else [results]):
            kept = None
            if isinstance(result, Update):
                kept = self._kept(position, inputs, result.written)
                result = result.new
            given = result if isinstance(result, Either) else [result]
            answers = [each if isinstance(each, Ball | Choice) else self._exact(each, arithmetic) for each in given]
            outputs.append(Unrounded(answers, output_dtypes[position], self.fidelity, kept=kept))
        return outputs

    def _kept(self, position: int, inputs: Inputs, written: Array) -> tuple[Array, Array]:
        name = self.spec.outputs[min(position, len(self.spec.outputs) - 1)]
        require(name in self.spec.updated, f"{self.spec.name} returns an `Update` for {name!r}, which is no operand")
        before = dict(inputs)[name].array
        return before, ~np.broadcast_to(np.asarray(written, bool), before.shape)

    def _exact(self, values: Any, arithmetic: Arithmetic) -> Ball:
        ball = Ball(values, 0.0, arithmetic)
        if self.users_file and self.fidelity == "computes" and not ball.is_integer:
            warnings.warn(
                f"{self.users_file}: {self.spec.name} returns a plain array, so its bound is 0, and a kernel that "
                "rounds on the way fails. Compute on the Balls, not on their `.value`; or return `x.exactly(array)`",
                stacklevel=1,
            )
        return ball

    @cached_property
    def users_file(self) -> str:
        """Empty if it is bundled."""
        if not inspect.isfunction(self.function):
            return repr(type(self.function))
        return "" if self.function.__module__.startswith("kernelproof.") else inspect.getfile(self.function)

    def _walk(self, inputs: Inputs, attributes: Mapping[str, Any], dtype: DType) -> Walk | None:
        """How to take large operands a piece at a time. A quantized output is calibrated on the whole tensor."""
        if not self.separable or self.spec.updated or dtype.kind == "quantized":
            return None
        name, first = inputs[0]
        if first.array.size <= SMALL or any(x.quantization for _, x in inputs):
            return None
        if not self.reduced_axes:
            return blockwise if all(x.shape == first.shape for _, x in inputs) else None
        rank, rows = len(first.shape), call_with(self.reduced_axes, {**attributes, name: first.shape})
        if len(rows) > 1:  # a product, whose other factor is read again for each piece
            return partial(slabwise, -2, 16 * max(BLOCK, inputs[1][1].array.size))
        row = np.mod(rows[name], rank)
        across = [axis for axis, extent in enumerate(first.shape) if extent > 1 and not np.any(row == axis)]
        return partial(slabwise, across[0] - rank, BLOCK) if across else None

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


def _spec_of(name: str, x: Any) -> TensorSpec:
    """Of a tensor, a ball or a constant."""
    if isinstance(x, Ball):
        x = x.value if x.source is None else x.source
    if isinstance(x, SimpleTensor):
        return TensorSpec(name, x.dtype.name, x.shape, quantization=x.quantization)
    x = np.asarray(x)
    return TensorSpec(name, _DTYPE_NAMES[x.dtype], x.shape)


_DTYPE_NAMES = {each.storage: name for name, each in DTYPES.items() if each.kind != "quantized"}
OPERATIONS: dict[str, Operation] = {}


def register(operation: Operation) -> None:
    """A file that is run again may define its operations again."""
    name = operation.spec.name
    if (known := OPERATIONS.get(name)) and known.users_file != operation.users_file:
        raise BadInput(
            f"the operation {name!r} is already defined in {known.users_file or inspect.getfile(known.function)}"
        )
    OPERATIONS[name] = operation


def find_operation(name: object) -> Operation:
    return OPERATIONS[choose("operation", name, OPERATIONS)]


@contextmanager
def users_slips() -> Iterator[None]:
    """An error in a formula or rule of the user's own is bad input, with its place, and no fault of ours."""
    try:
        yield
    except BadInput:
        raise
    except Exception as error:
        cause = error.__cause__ or error
        files = {each.users_file for each in OPERATIONS.values()}
        frames = [frame for frame in traceback.extract_tb(cause.__traceback__) if frame.filename in files]
        if not frames:
            raise
        raise BadInput(f"{frames[-1].filename}:{frames[-1].lineno}: {type(cause).__name__}: {cause}") from None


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
    infer: Rule | None = None,
) -> Callable[[Function], Function]:
    """Register a reference function. Its positional parameters are operands, and its keywords attributes.

    An underscore at the end of its name, as in `abs_`, is dropped.

    sizes: operands' shapes from a dataset's named sizes, shapes and attributes.
    rows: from the attributes and shapes, the axes of each operand that are reduced together. Fills follow them.
    weight, bias: the operands with those roles.
    given: operands with dtypes or values of their own.
    span: random values of the first operand lie within this distance of 0.
    outputs: each output's possible dtypes, the default first; none means the case's own. One with an operand's name is
    that operand, updated in place; if only some of it is written, the function returns an `Update` for it.
    parts: if the one output is a list, its length, from the attributes and the operands' shapes.
    out_range: the range that a quantized output covers, if it does not depend on the data.
    separable: the one output is a `Ball` made element by element or, with `rows`, from each row of the first operand
    in its place, as in a softmax or a matrix product. A large one is then made a piece at a time.
    infer: the shape rule. It gives the output's shape, or a list of them, and raises ValueError for invalid arguments.
    It takes any of: the attributes; the operands' shapes by name; `specs`, their `TensorSpec`s by name; `dtype`, the
    first output's; and `drawn`, the names of those whose values are yet to be drawn. With a rule, an error in the
    reference is a bug, unless it is `InvalidArguments`.
    """
    output_dtypes = outputs or {"out": ()}

    def mark(function: Function) -> Function:
        name = function.__name__.rstrip("_")
        hints, parameters = get_type_hints(function), parameters_of(function).values()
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
            extras=tuple(each.name for each in parameters if "extra" in getattr(each.annotation, "__metadata__", ())),
            variadic_output=parts is not None,
        )
        for each in (each for each in operands if each.name in spec.updated):
            is_single = not (each.optional or each.variadic or parts)
            require(is_single, f"{name} updates {each.name!r}, so that must be one tensor, and not optional")
        types = {each.name: hints.get(each.name, Any) for each in attributes}
        facts = types, given, output_dtypes, parts, fidelity, sizes, rows, span, out_range, separable, infer
        register(Operation(spec, function, *facts))
        return cast(Function, OPERATIONS[name].checked)

    return mark


pointwise = partial(operation, separable=True, infer=elementwise)


def drawn_as_boxes(corners: Callable[..., Array]) -> Callable[[Function], Function]:
    """For a report to draw a registered operation's first output.

    `corners` gives rows of (left, top, right, bottom), from any of: `out`, the inputs' values, and the attributes.
    """

    def note(function: Function) -> Function:
        name = function.__name__
        OPERATIONS[name] = replace(OPERATIONS[name], corners=corners)
        return cast(Function, OPERATIONS[name].checked)

    return note
