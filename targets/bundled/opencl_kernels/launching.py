"""Tensors as the kernels see them, and the programs that hold the kernels."""

import inspect
from collections.abc import Callable, Mapping
from math import prod
from pathlib import Path
from struct import pack
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from kernelproof.core.dtypes import MAX_RANK, Array, Shape
from kernelproof.targets.opencl import OpenCLProgram
from kernelproof.targets.python import Quant
from kernelproof.targets.views import allocation, element_strides

GROUP, TILE = 32, 8  # fixed, since PoCL compiles again for each work-group size
TYPES = ["float32", "float64", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"]
TYPES += [*(f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")), "bool"]
TYPE_CODES = {np.dtype(name): code for code, name in enumerate(TYPES)}
AFFINE = np.dtype([("scale", np.float32), ("zero_point", np.int32)])


def _build(work: str) -> OpenCLProgram:
    flags = f"-DT={work} -DGROUP={GROUP} -DTILE={TILE}"
    if work == "long":
        flags += " -DINTEGER"
    return OpenCLProgram(Path(__file__).with_name("kernels.cl"), flags)


PROGRAMS = {work: _build(work) for work in ("float", "long")}
if PROGRAMS["float"].device.double_fp_config:
    PROGRAMS["double"] = _build("double")


def check(condition: object, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


class Tensor(NamedTuple):
    array: Array
    affine: Array | None = None  # if quantized, each element's scale and zero point: mostly with strides of 0

    @classmethod
    def of(cls, array: Array, quant: Quant | None) -> "Tensor":
        if not quant:
            return cls(array)
        affine = np.empty(np.shape(quant.scale), AFFINE)
        affine["scale"], affine["zero_point"] = quant.scale, quant.zero_point
        if quant.axis is not None and quant.block_size:
            affine = affine.take(np.arange(array.shape[quant.axis]) // quant.block_size, quant.axis)
        elif quant.axis is not None:
            affine = affine.reshape(len(affine), *(1,) * (array.ndim - quant.axis - 1))
        return cls(array, np.broadcast_to(affine, array.shape))

    @property
    def shape(self) -> Shape:
        return self.array.shape

    @property
    def size(self) -> int:
        return self.array.size

    @property
    def is_integer(self) -> bool:
        return self.array.dtype.kind in "iub" and self.affine is None

    def view(self, change: Callable[[Array], Array]) -> "Tensor":
        return Tensor(change(self.array), None if self.affine is None else change(self.affine))

    def spread(self, shape: Shape) -> "Tensor":
        return self.view(lambda array: np.broadcast_to(array, shape))

    def last(self, *axes: int) -> "Tensor":
        """With `axes` after the others."""
        return self.view(lambda array: np.moveaxis(array, axes, range(-len(axes), 0)))

    def part(self, slices: Mapping[int, slice]) -> "Tensor":
        index: Any = (*(slices.get(axis, slice(None)) for axis in range(len(self.shape))), ...)
        return self.view(lambda array: array[index])

    def nchw(self, layout: str) -> "Tensor":
        check(len(self.shape) == 4, "images and filters have rank 4")
        return self.last(1, 2) if layout == "NHWC" else self

    def axes(self, *axes: int) -> Shape:
        """From 0. They must differ, and lie within the shape."""
        return normalize_axis_tuple(axes, len(self.shape))

    def extent(self, *axes: int) -> int:
        return prod(self.shape[axis] for axis in self.axes(*axes))

    def expect(self, *shape: int) -> None:
        check(self.shape == shape, f"a tensor has the shape {self.shape}, and not {shape}")

    def scalar(self, value: float) -> float | np.uint64:
        """As an argument of a kernel that works on this tensor."""
        if not self.is_integer:
            return float(value)
        low, high = self.limits
        check(low <= value <= high and value == int(value), f"{self.array.dtype} cannot hold {value}")
        return np.uint64(int(value) % 2**64)

    @property
    def limits(self) -> tuple[float, float]:
        if not self.is_integer:
            return -np.inf, np.inf
        return (0, 1) if self.array.dtype == bool else (np.iinfo(self.array.dtype).min, np.iinfo(self.array.dtype).max)


def constant(value: float) -> Tensor:
    """In the place of an absent operand."""
    return Tensor(np.array(value, np.float32))


def on_tensors(function: Callable[..., None]) -> Callable[..., None]:
    """A kernel of a Python target, from a function that takes a `Tensor` for each operand and output."""
    signature = inspect.signature(function)

    def wrapped(value: Any, quant: Quant | None) -> Any:
        return [wrapped(each, quant) for each in value] if isinstance(value, list | tuple) else Tensor.of(value, quant)

    def kernel(*operands: Any, out: Any, quant: Mapping[str, Quant], **attributes: Any) -> None:
        named = zip(signature.parameters, operands, strict=False)
        tensors = [None if value is None else wrapped(value, quant.get(name)) for name, value in named]
        outputs = [wrapped(out[0], quant.get("out")), Tensor(out[1])] if isinstance(out, tuple) else None
        function(*tensors, out=outputs or wrapped(out, quant.get("out")), **attributes)

    parameters = *signature.parameters.values(), inspect.Parameter("quant", inspect.Parameter.KEYWORD_ONLY)
    kernel.__dict__["__signature__"] = signature.replace(parameters=parameters)
    return kernel


def _arguments(tensor: Tensor) -> tuple[Array, Array]:
    """A TENSOR of storage.cl."""
    array, affine = tensor
    steps: Shape = (0,) * array.ndim
    if affine is None or not affine.size:
        affine = np.array((1, 0), AFFINE)
    else:
        affine = affine[(*(slice(None if stride else 1) for stride in affine.strides), ...)].copy()
        steps = element_strides(np.broadcast_to(affine, array.shape))
    memory, first = allocation(array)
    lists = (each for sizes in (array.shape, array.strides, steps) for each in (*sizes, *[0] * MAX_RANK)[:MAX_RANK])
    fields = pack(f"{3 + 3 * MAX_RANK}q", TYPE_CODES[array.dtype], array.ndim, first, *lists)
    return memory, np.frombuffer(fields + affine.tobytes(), np.uint8)


def launch(name: str, items: Shape, group: Shape, *arguments: Any, real: bool = False) -> None:
    """Covers `items` with whole groups. If the first tensor holds integers, so does the kernel, unless it is `real`."""
    tensors = [each for each in arguments if isinstance(each, Tensor)]
    wide = any(each.array.dtype == np.float64 for each in tensors)
    work = "long" if tensors[0].is_integer and not real else "double" if wide else "float"
    if work not in PROGRAMS:
        raise NotImplementedError("the device has no float64")
    flat: list[Any] = []
    for each in arguments:
        flat += (
            _arguments(each)
            if isinstance(each, Tensor)
            else [np.float64(each) if wide and type(each) is float else each]
        )
    PROGRAMS[work].launch(name, [size + -size % step for size, step in zip(items, group, strict=True)], group, *flat)


def each_element(name: str, count: int, *arguments: Any, real: bool = False) -> None:
    launch(name, (count,), (GROUP,), np.int64(count), *arguments, real=real)


def each_row(name: str, rows: int, *arguments: Any) -> None:
    launch(name, (rows * GROUP,), (GROUP,), *arguments)


def vector(values: Shape) -> np.void:
    return np.void(pack(f"{len(values)}i", *values))
