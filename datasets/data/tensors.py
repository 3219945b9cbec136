"""A case's data: its input tensors, and scales for whatever is quantized. It depends on the id and seed alone."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from math import frexp, inf, nan, prod
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from kernelproof.core.arrangements import long_axis
from kernelproof.core.case import Case, TensorSpec
from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import DTYPES, Array, DType, Shape
from kernelproof.core.errors import located, require
from kernelproof.core.quantization import Quantization
from kernelproof.core.tensor import SimpleTensor
from kernelproof.datasets.data.chance import Random, stable_hash
from kernelproof.datasets.data.fills import FILLS, MASKS, FillContext
from kernelproof.datasets.data.packed import packed
from kernelproof.reference.algebra.expected import Expected, Unrounded
from kernelproof.reference.formats import FORMATS
from kernelproof.reference.operation import OPERATIONS, Given, call_with, parameters_of
from kernelproof.reference.shapes import InvalidArguments

BIAS_STEPS = 2**14  # as large as a typical 8-bit product
Quantize = Callable[[int, Array], Quantization]  # from an output's position and real values


def with_scales(outputs: Sequence[Expected | Unrounded], quantize: Quantize) -> list[Expected]:
    return [
        each.rounded(quantize(position, each.value)) if isinstance(each, Unrounded) else each
        for position, each in enumerate(outputs)
    ]


class _Values(Mapping[str, Array]):
    """The real values of a case's operands, for the draw of another. Each is made when it is asked for."""

    def __init__(self, names: Sequence[str], make: Callable[[int], SimpleTensor], read: set[str]) -> None:
        self._positions = {name: names.index(name) for name in names}
        self._make = make
        self._read = read

    def __getitem__(self, name: str) -> Array:
        tensor = self._make(self._positions[name])
        self._read.add(name)
        return tensor.array if tensor.dtype.kind in ("integer", "bool") else tensor.real()

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)


class CaseData:
    """Each `turn` has other values. `kept` tensors, by position, and `quantizations`, by name, are not drawn.

    `blank` data is valid, and cheap: it has ones in place of any fill.
    """

    def __init__(
        self,
        case: Case,
        seed: int,
        turn: int = 0,
        kept: Mapping[int, SimpleTensor] = {},
        quantizations: Mapping[str, Quantization] = {},
        blank: bool = False,
    ) -> None:
        self._blank = blank
        self._turn = turn
        self.case, self.operation = case, OPERATIONS[case.op]
        self.name = f"{seed}/{case.id}" + "+" * turn
        self._random = Random(stable_hash(self.name))
        self._rows: Mapping[str, int | tuple[int, ...]] = {}
        if self.operation.reduced_axes and not case.valid_twin:  # invalid attributes may name any axis
            shapes = {slot.name: slot.shape for slot in case.inputs}
            self._rows = call_with(self.operation.reduced_axes, shapes | case.attributes)
        self._roles = {operand.name: operand.role for operand in self.operation.spec.operands}
        self.quantizations = dict(quantizations)
        self._made: dict[int, SimpleTensor | None] = dict(kept)  # None while it is being drawn
        self._together: set[str] = set()
        self._packed: dict[str, Array] = {}
        self.inputs = [(slot.name, self._operand(position)) for position, slot in enumerate(case.inputs)]
        for position, (slot, (_, tensor)) in enumerate(zip(case.inputs, self.inputs, strict=True)):
            unused = self.operation.given.get(slot.name, Given()).unused
            if unused and position not in kept and not (slot.data or slot.values):
                self._poison(tensor, self._called(unused, slot).astype(bool))

    def with_partners(self, names: Collection[str]) -> set[str]:
        """These operands, and any that they were drawn together with."""
        return {*names} if self._together.isdisjoint(names) else {*names, *self._together}

    def expected(self, declared: Declarations) -> list[Expected]:
        """Raises InvalidArguments."""
        dtypes = [DTYPES[slot.dtype] for slot in self.case.outputs]
        outputs = self.operation.expect(self.inputs, self.case.attributes, dtypes, declared)
        return with_scales(outputs, self.output_quantization)

    def _operand(self, position: int) -> SimpleTensor:
        slot = self.case.inputs[position]
        if position not in self._made:
            self._made[position] = None
            self._made[position] = self._tensor(slot)
        if (tensor := self._made[position]) is None:
            raise RecursionError(f"the draw of {slot.name} in {self.case.op} needs its own values")
        return tensor

    def _poison(self, tensor: SimpleTensor, unused: Array) -> None:
        """Even a product with 0 keeps a NaN. One tensor in four stays finite, for kernels without special values."""
        dtype = tensor.dtype
        low, high = dtype.limits
        if dtype.kind != "float":
            values = np.array([high, low, high // 2, max(low, -1)], dtype.storage)
        else:
            values = dtype.round([nan, nan, inf, -inf] if self._random.below(4) else [low, high])
        tensor.array[unused] = values[self._random.below(len(values), (int(unused.sum()),))]

    def _tensor(self, slot: TensorSpec) -> SimpleTensor:
        dtype, first = DTYPES[slot.dtype], self.case.inputs[0].name
        span = self.operation.span if slot.name == first else 1
        low, high = (-span, span) if dtype.kind == "float" else dtype.limits
        quantization, zero_point = None, 0
        if dtype.kind == "quantized":
            if slot.name not in self.quantizations:  # the tensors of a variadic operand share one
                self.quantizations[slot.name] = slot.quantization or self._input_quantization(slot, dtype, span)
            quantization = self.quantizations[slot.name]
            quantization.check(dtype, slot.shape)
            middle = int(np.mean(quantization.zero_point)) if prod(slot.shape) else 0
            low, high = (-BIAS_STEPS, BIAS_STEPS) if dtype.size == 4 else (low - middle, high - middle)
            low = max(low, -high) if dtype.per_channel else low  # symmetric weights leave out -128
            zero_point = quantization.broadcast(slot.shape)[1]  # type: ignore[assignment]
        layout = self.case.attributes.get("layout", "NCHW")
        if not prod(slot.shape):
            return SimpleTensor(slot.shape, dtype, quantization=quantization, data_layout=layout)

        if slot.data:
            values = slot.data.read(dtype)
            with located(slot.data.file):
                if quantization and values.dtype != dtype.storage:  # real values, and not stored ones
                    values = dtype.round(quantization.to_steps(values.astype(np.float64)))
                return SimpleTensor(slot.shape, dtype, quantization=quantization, data_layout=layout, data=values)

        if slot.values:
            whole = dtype.kind in ("integer", "bool")  # in Python's own, since float64 cannot hold every int64
            listed = np.array([*map(int, slot.values)], dtype.storage) if whole else np.array(slot.values, np.float64)
            values = np.resize(listed, slot.shape)
            values = dtype.round(quantization.to_steps(values)) if quantization else values
            return SimpleTensor(slot.shape, dtype, quantization=quantization, data_layout=layout, data=values)

        if (own := self._from_example(slot)) is not None:
            return SimpleTensor(slot.shape, dtype, data_layout=layout, data=own)

        if names := self.operation.given.get(slot.name, Given()).packed:
            if slot.name not in self._packed:
                self._packed |= self._packed_operands(names)
            return SimpleTensor(slot.shape, dtype, data=self._packed[slot.name])

        if draw := self.operation.given.get(slot.name, Given()).draw:
            is_mask = slot.fill in MASKS and slot.fill != self.case.row.get("fill")
            real = self._mask(slot) if is_mask else self._called(draw, slot, u=self._random.uniform(0, 1, slot.shape))
            stored = dtype.round(quantization.to_steps(real) if quantization else real)
            return SimpleTensor(slot.shape, dtype, quantization=quantization, data_layout=layout, data=stored)

        given = self.operation.given.get(slot.name, Given())
        if self._blank and not quantization and not given.integers:  # a narrow kernel may be asked hundreds of times
            return SimpleTensor(slot.shape, dtype, data_layout=layout, data=np.ones(slot.shape, dtype.storage))

        try:
            inner = normalize_axis_tuple(self._rows.get(slot.name, range(len(slot.shape))), len(slot.shape))
        except ValueError as error:
            raise InvalidArguments(f"invalid arguments for {self.case.op}: {error}") from None
        order = [*(axis for axis in range(len(slot.shape)) if axis not in inner), *inner]
        length = prod(slot.shape[axis] for axis in inner)
        matrix = prod(slot.shape) // length, length
        context = FillContext(
            self._random, matrix, dtype, low, high, slot.name in self._rows, len(self._rows) > 1, slot.part
        )
        fill = FILLS[self._fill(slot)]
        values = fill.draw(context).reshape([slot.shape[axis] for axis in order]).transpose(np.argsort(order))
        if given.integers and dtype.kind != "float" and (given.in_steps or not quantization):
            values = given.integers(np.rint(values).clip(low, high))
        stored = dtype.round(values if dtype.kind == "float" else np.rint(values).clip(low, high) + zero_point)
        if dtype.kind == "integer" and dtype.size == 8:  # a float64 leaves the low bits of a large integer empty
            inside = (np.abs(values) > 2.0**53) & (low < values) & (values < high)
            stored = stored ^ np.where(inside, self._random.below(2048, slot.shape), 0).astype(dtype.storage)
        if slot.arrangement == "broadcast" and (axis := long_axis(slot.shape, slot.variant)) is not None:
            stored = stored.take([0] * slot.shape[axis], axis)
        return SimpleTensor(slot.shape, dtype, quantization=quantization, data_layout=layout, data=stored)

    def _fill(self, slot: TensorSpec) -> str:
        """The case's fill shapes only the operands within its reach."""
        if self._blank:
            return "all_1"
        first = self.case.inputs[0]
        shaped = {"all": slot.name, "first": first.name, "factor": [first.name, *self._rows][-1]}
        return "random" if slot.name != shaped[FILLS[slot.fill].reach] and slot.fill == first.fill else slot.fill

    def _packed_operands(self, names: Sequence[str]) -> dict[str, Array]:
        """The fill of the bytes acts on the weights that they stand for."""
        slots = {slot.name: slot for slot in self.case.inputs if slot.name in names}
        data, *others = slots.values()
        try:
            self.operation.infer(self.case.inputs, self.case.attributes, self.case.outputs)
        except InvalidArguments:  # `expected` will say what is wrong
            return {name: np.zeros(slot.shape) for name, slot in slots.items()}
        self._together.update(slots)
        format = FORMATS[self.case.attributes["format"]]
        fill = "exact" if data.fill == "steps" else self._fill(data)
        shape = data.shape[0], data.shape[1] // format.size * format.block
        context = FillContext(self._random, shape, DTYPES["float32"], -1, 1, reduced=True, multiplied=True)
        return dict(zip(slots, packed(format, fill, context, others), strict=True))

    def _from_example(self, slot: TensorSpec) -> Array | None:
        """Its floats serve at any size. Its integers may be valid only at its own."""
        example = self.operation.given.get(slot.name, Given()).example
        if slot.fill != "example" or not example:
            return None
        values = np.resize(example(prod(slot.shape)), slot.shape)
        if DTYPES[slot.dtype].kind == "float":
            # A later turn has the same start and the same sum, by which a kernel may think that it knows the data.
            end = values.reshape(-1)[values.size // 2 :]
            end[:] = np.roll(end, self._turn)
            return DTYPES[slot.dtype].round(values.astype(np.float64))
        sizes = zip(self.case.inputs, self.operation.example_elements, strict=False)
        return values if all(prod(each.shape) == elements for each, elements in sizes) else None

    def _mask(self, slot: TensorSpec) -> Array:
        """Along the last axis. A boolean one is false where it masks."""
        length = slot.shape[-1] if slot.shape else 1
        dtype = DTYPES["float32" if slot.dtype == "bool" else slot.dtype]
        context = FillContext(self._random, (prod(slot.shape) // length, length), dtype, -1, 1, True, False)
        values = FILLS[slot.fill].draw(context).reshape(slot.shape)
        return values >= -1 if slot.dtype == "bool" else values

    @np.errstate(all="ignore")  # the operands that it reads may hold special values
    def _called(self, function: Callable[..., Array], slot: TensorSpec, **more: Any) -> Array:
        """What one of the functions of a `Given` says of this operand."""
        named = [(each.name, each.shape) for each in self.case.inputs]
        shapes = dict(zip(self._roles, self.operation.spec.arguments(named), strict=True))
        if reads := "values" in parameters_of(function) and "values" not in shapes:
            self._together.add(slot.name)
            more["values"] = _Values([name for name, _ in named], self._operand, self._together)
        known = {"fill": slot.fill, **self.case.attributes, **shapes, **more}
        try:
            return np.broadcast_to(call_with(function, known), slot.shape)
        except (ValueError, IndexError, ZeroDivisionError) as error:
            is_stated = reads and any(each.data or each.values for each in self.case.inputs)  # and perhaps invalid
            with suppress(InvalidArguments):
                shapes_out = self.operation.infer(self.case.inputs, self.case.attributes, self.case.outputs)
                if shapes_out is not None and not is_stated:
                    raise RuntimeError(f"cannot draw the data of {self.case.id}, which is valid") from error
            return np.zeros(slot.shape)  # `expected` will say what is wrong

    def _input_quantization(self, slot: TensorSpec, dtype: DType, span: float) -> Quantization:
        if self._roles[slot.name] == "bias" and dtype.size == 4:
            (data, _), (weights, _) = (self.quantizations[each.name].flat() for each in self.case.inputs[:2])
            per_channel = self.quantizations[self.case.inputs[1].name].axis is not None
            scales = (data * weights).tolist()
            return Quantization(tuple(scales), axis=0) if per_channel else Quantization(scales[0])
        low, high = dtype.limits
        zero_point = 0 if dtype.symmetric else round(low + (high - low) * float(self._random.uniform(0.3, 0.7)))
        scale = 2 * span / (high - low) * float(self._random.uniform(0.8, 1.25))
        return self._quantization(slot, slot.shape, scale, zero_point, dyadic=slot.fill == "exact")

    def _quantization(
        self, slot: TensorSpec, shape: Shape, scale: float, zero_point: int, dyadic: bool = False
    ) -> Quantization:
        def held(scales: Array) -> Array:
            return np.ldexp(1.0, np.frexp(scales)[1]) if dyadic else scales.astype(np.float32)

        dtype = DTYPES[slot.dtype]
        if not (dtype.per_channel or slot.block_size):
            return Quantization(held(np.array(scale)).item(), zero_point)
        require(-len(shape) <= slot.channel_axis < len(shape), f"channel_axis {slot.channel_axis} is outside {shape}")
        along = slot.channel_axis % len(shape), slot.block_size
        count = (prod(Quantization((), 0, *along).grid(shape)),)
        scales = tuple(held(scale * self._random.uniform(0.6, 1.4, count)).tolist())
        if dtype.symmetric:
            return Quantization(scales, zero_point, *along)
        zero_points = (zero_point + self._random.below(33, count) - 16).clip(*dtype.limits)
        return Quantization(scales, tuple(zero_points.tolist()), *along)

    def blank_output(self, position: int, shape: Shape) -> SimpleTensor:
        dtype = DTYPES[self.case.outputs[position].dtype]
        quantization = self.output_quantization(position, np.ones(shape)) if dtype.kind == "quantized" else None
        return SimpleTensor(shape, dtype, quantization=quantization)

    def output_quantization(self, position: int, real: Array) -> Quantization:
        slot = self.case.outputs[position]
        if slot.name not in self.quantizations:
            self.quantizations[slot.name] = slot.quantization or self._calibrated(slot, real)
            self.quantizations[slot.name].check(DTYPES[slot.dtype], real.shape)
        return self.quantizations[slot.name]

    def _calibrated(self, slot: TensorSpec, real: Array) -> Quantization:
        """Most results fit, and the outermost few saturate."""
        if self.operation.fidelity != "computes":
            return self.quantizations[self.case.inputs[0].name]
        dtype = DTYPES[slot.dtype]
        low, high = dtype.limits
        if self.operation.out_range:
            least, most = self.operation.out_range
            scale = (most - least) / (high - low + 1)
        else:
            ordered = np.sort(real[np.abs(real) < 2.0**20], axis=None)
            trim = len(ordered) // 20
            least = min(_coarse(ordered[trim]), 0) if len(ordered) else 0
            most = max(_coarse(ordered[-1 - trim]), 0) if len(ordered) else 0
            width = 2 * max(most, -least) if dtype.symmetric else most - least
            scale = (width if width > 2.0**-20 else 1) / (high - low) * float(self._random.uniform(1, 1.05))
        return self._quantization(
            slot, real.shape, scale, 0 if dtype.symmetric else min(low - round(least / scale), high)
        )


def _coarse(value: float) -> float:
    """To 8 bits, so that the last bits of a float64 sum, which differ between machines, do not decide a scale."""
    fraction, exponent = frexp(value)
    return round(fraction * 256) * 2.0 ** (exponent - 8)
