"""What a model is, whichever file it came from, and how values pass through one of its layers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from kernelproof.core.case import Case
from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import Array, DType
from kernelproof.core.errors import BadInput, require
from kernelproof.core.quantization import Quantization
from kernelproof.core.tensor import SimpleTensor
from kernelproof.datasets.cases.combinators import Row
from kernelproof.datasets.cases.schema import cases
from kernelproof.datasets.cases.variation import case_of
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference.operation import find_operation

Values = dict[str, Array]  # by the names of a model's tensors

# Kinds of layer, in either format's terms, that work nothing out from their inputs' values.
MEASURES = {"Shape", "Size", "SHAPE", "RANK"}
DRAWS = {"RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"}
VIEWS = {"Identity", "Dropout", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "RESHAPE", "SQUEEZE", "EXPAND_DIMS"}


class Step(NamedTuple):
    """A call of one of our operations. Its outputs are views of its layer's; one that the layer omits is None."""

    op: str
    operands: Sequence[Any]
    attributes: dict[str, Any]
    outputs: list[Any]


def steps_of(adapter: Callable[..., Any], *arguments: Any) -> list[Step]:
    try:
        found = adapter(*arguments)
        return [found] if isinstance(found, Step) else [*found]
    except BadInput:
        raise
    except (TypeError, AttributeError, IndexError, ZeroDivisionError, ValueError, KeyError):
        raise BadInput("it is in an old or a damaged form that we cannot map") from None


class BoundStep(NamedTuple):
    """A step as a case, with its data."""

    case: Case
    inputs: dict[int, SimpleTensor]
    quantizations: dict[str, Quantization]
    place: tuple[int, int] = (0, 0)  # steps with the same one are other ways to one result

    def reference(self) -> list[Array]:
        data = CaseData(self.case, 0, 0, self.inputs, self.quantizations)
        return [each.value.array for each in data.expected(Declarations())]


def bind(step: Step) -> BoundStep:
    operation = find_operation(step.op)
    spec, row = operation.spec, dict[str, Any]()
    inputs: list[tuple[str, SimpleTensor]] = []
    for operand, given in zip(spec.operands, step.operands, strict=False):
        if tensors := [SimpleTensor.of(each) for each in (given if operand.variadic else [given]) if each is not None]:
            require(len({(each.dtype, each.quantization) for each in tensors}) == 1, "the tensors of a list are unlike")
            inputs += [(operand.name, each) for each in tensors]
            row[operand.name] = tuple(each.shape for each in tensors) if operand.variadic else tensors[0].shape
    named = zip(operation.output_names(len(step.outputs)), step.outputs, strict=False)
    outputs = [(name, SimpleTensor.of(each)) for name, each in named if each is not None]
    tensors_by_name = dict([*inputs, *outputs])
    dtype = (inputs or outputs)[0][1].dtype
    row |= {key: value for key, value in step.attributes.items() if value is not None} | {"dtype": dtype.name}
    row |= {f"{name}.dtype": each.dtype.name for name, each in tensors_by_name.items() if each.dtype != dtype}
    quantizations = {name: each.quantization for name, each in tensors_by_name.items() if each.quantization}
    row |= {f"{name}.quantization": each for name, each in quantizations.items()}
    return BoundStep(cases(step.op, [row])[0], {at: each for at, (_, each) in enumerate(inputs)}, quantizations)


def plain_row(case: Case) -> Row:
    """Without the keys that say only what is so by default."""
    spec = find_operation(case.op).spec
    row = {key: value for key, value in case.row.items() if value != spec.defaults.get(key, ...)}
    for key in [key for key in row if key.endswith(".dtype")]:
        shorter = {name: value for name, value in row.items() if name != key}
        usual = case_of(case.op, shorter)
        row = shorter if usual and (usual.inputs, usual.outputs) == (case.inputs, case.outputs) else row
    return row


class Port(NamedTuple):
    """An input of a model. A symbolic dimension is its name."""

    shape: tuple[int | str, ...]
    dtype: DType
    quantization: Quantization | None = None
    table: int = 0  # the rows of the table that it indexes, if it does


class Layer(NamedTuple):
    name: str
    kind: str  # in the file's own terms
    inputs: Sequence[str]  # empty where one is omitted
    outputs: Sequence[str]
    source: Any


class Model(ABC):
    ports: dict[str, Port]
    constants: Values
    layers: list[Layer]
    outputs: list[str]

    def start(self, feed: Values) -> None:  # noqa: B027
        """Before each pass through the layers."""

    def computing_layers(self) -> set[int]:
        """The positions of those that work on data. The rest are views, or follow from constants and shapes alone."""
        data, found = set(self.ports), set()
        for position, layer in enumerate(self.layers):
            if layer.kind in DRAWS:
                data.update(filter(None, layer.outputs))
            elif layer.kind not in MEASURES and not data.isdisjoint(layer.inputs):
                data.update(filter(None, layer.outputs))
                if layer.kind not in VIEWS:
                    found.add(position)
        return found

    def real(self, name: str, array: Array) -> Array:
        return array.astype(np.float64)

    @abstractmethod
    def blanks(self, layer: Layer, inputs: Sequence[Any]) -> list[Any]:
        """Arrays for its outputs. This and the next two raise BadInput for what they cannot do."""

    @abstractmethod
    def steps(self, layer: Layer, inputs: Sequence[Any], outputs: Sequence[Any]) -> list[Step]:
        """Steps whose outputs overlap are other ways to one result. A step may read an earlier one's output."""

    @abstractmethod
    def evaluate(self, layer: Layer, inputs: Sequence[Any]) -> list[Any]:
        """The outputs by the format's own means, for a layer that we cannot map."""


Perform = Callable[[BoundStep], Sequence[Array] | None]


def pass_through(model: Model, layer: Layer, values: Values, perform: Perform) -> str:
    """Adds the layer's outputs to `values`. Returns why it could not be mapped, if it could not.

    `perform` gives a step's outputs, or None to leave them to another way to them or, failing that, the reference.
    """
    if any(name and name not in values for name in layer.inputs):
        return "it follows a layer that could not be evaluated"
    inputs, reason = [values[name] if name else None for name in layer.inputs], ""
    try:
        outputs, written = model.blanks(layer, inputs), list[Array]()
        for step in model.steps(layer, inputs, outputs):
            places = [each.array if isinstance(each, SimpleTensor) else each for each in step.outputs]
            continues = any(each is step.outputs[0] for each in step.operands)
            address = next((each.ctypes.data for each in places if each is not None), 0)
            results = perform(bound := bind(step)._replace(place=(address, len(written) if continues else 0)))
            is_done = places[0] is not None and any(np.shares_memory(each, places[0]) for each in written)
            if results is None and is_done and not continues:
                continue
            for place, result in zip(places, results or bound.reference(), strict=False):
                if place is not None:
                    require(place.shape == result.shape, f"we get the shape {result.shape}, and not {place.shape}")
                    place[...] = result
                    written.append(place)
    except MemoryError as error:
        raise BadInput(f"the layer {layer.name!r} is too large: {error}") from None
    except BadInput as error:
        try:
            reason, outputs = str(error), model.evaluate(layer, inputs)
        except BadInput as other:
            return f"{error}; and it cannot be evaluated: {other}"
    values.update((name, each) for name, each in zip(layer.outputs, outputs, strict=False) if name)
    return reason


def walk(model: Model, feed: Values, copies: int = 1) -> Iterator[tuple[Layer, list[Values]]]:
    """Each layer, with sets of values for the caller to pass through it. A tensor is dropped after its last use."""
    model.start(feed)
    last = {name: layer for layer in model.layers for name in layer.inputs if name not in model.outputs}
    sets = [{**model.constants, **feed} for _ in range(copies)]
    for layer in model.layers:
        yield layer, sets
        for values in sets:
            for name in (name for name in layer.inputs if last.get(name) is layer):
                values.pop(name, None)


def unmapped_lines(reasons: Mapping[tuple[str, str], Sequence[str]]) -> Iterator[str]:
    """From the names of the layers, by their kind and the reason."""
    for (kind, reason), names in reasons.items():
        yield f"{kind}, {len(names):,} layer(s) such as {names[0]!r}: {' '.join(reason.split()):.300}"
