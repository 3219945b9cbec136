"""Runs one operator as a model of its own."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.core.errors import choose
from kernelproof.targets.bridges import extra, installed_by, only
from kernelproof.targets.bridges.litert.model import Builder
from kernelproof.targets.interface import Fault
from kernelproof.targets.options import option
from kernelproof.targets.python import Quant

with installed_by(extra("litert")):
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

# As in an application, what XNNPACK declines falls to the built-in kernels.
RESOLVERS = {
    "xnnpack": OpResolverType.BUILTIN,
    "builtin": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    "reference": OpResolverType.BUILTIN_REF,
}
KERNELS = choose("kernels", option("kernels", "xnnpack"), RESOLVERS)
DETAILS = {"version": version("ai-edge-litert"), "kernels": KERNELS}

# The words with which LiteRT says that it has no kernel for something.
REFUSALS = re.compile(
    "|".join(
        (
            r"not (currently |yet )?supported|unsupported|(does not|doesn't) support|only support|supports? only",
            r"supported currently|only currently supports|are supported",
            r"Unknown (index )?output data type|Output type is \d+, requires float",
            r"type(\)| ==| !=) kTfLite|is_supported_type",
            r"is only defined for|Division by 0",  # data outside a kernel's domain
            r"HaveSameShapes\(input, output\)",  # only PRELU's slope broadcasts
            r"(dims->data\[\d\]|input_channel|NumElements\(input\)|SizeOfDimension\(\w+, \d\)) > 0",  # empty tensors
            r"start >= limit && delta < 0|PadKernelMaxDimensionCount|NumDimensions\(\w+\) <= \d",
            r"output_multiplier_exponent <= 0",  # HARD_SWISH, with an output that is much finer than its input
        )
    ),
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Tensor:
    array: Array
    quant: Quant | None = None
    fixed: bool = False  # a constant of the model, which a kernel may pack

    @property
    def shape(self) -> Shape:
        return self.array.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.array.dtype

    def transposed(self, *perm: int) -> "Tensor":
        quant = self.quant
        if quant and quant.axis is not None:
            quant = quant._replace(axis=perm.index(quant.axis))
        return replace(self, array=self.array.transpose(perm), quant=quant)


def fixed(x: Tensor) -> Tensor:
    return replace(x, fixed=True)


def constant(values: Any, dtype: Any = np.int32, quant: Quant | None = None) -> Tensor:
    return Tensor(np.asarray(values).astype(dtype), quant, fixed=True)


def run(kind: str, out: Any, *inputs: Any, **options: Any) -> None:
    """`kind` is an operator, then perhaps `:` and its table of options. Plain numbers are int32 constants."""
    name, _, table = kind.partition(":")
    builder, outputs = Builder(), out if isinstance(out, tuple) else (out,)
    operands = [x if x is None or isinstance(x, Tensor) else constant(x) for x in inputs]

    def add(x: Tensor) -> int:
        only("float8" not in x.dtype.name, "the Python interface has no such type")
        return builder.tensor("", x.shape, x.dtype, x.quant, x.array if x.fixed else None)

    places = [add(x) if x else -1 for x in operands]
    # An empty constant has no data in the file, and is listed with the inputs.
    fed = {place: x for place, x in zip(places, operands, strict=True) if x and not (x.fixed and x.array.size)}
    results = {add(y): y for y in outputs}
    builder.graph.inputs, builder.graph.outputs = [*fed], [*results]
    builder.layer(name, places, [*results], table, **options)
    try:
        interpreter = Interpreter(
            model_content=builder.content(), num_threads=1, experimental_op_resolver_type=RESOLVERS[KERNELS]
        )
        interpreter.allocate_tensors()
        # The outputs' poison goes in too, so that an unwritten element shows, unless they are known by now.
        for place, x in (results | fed if fed and name not in ("SHAPE", "RANK") else fed).items():
            if x.array.size and tuple(interpreter._get_tensor_details(place, 0)["shape"]) == x.shape:
                interpreter.set_tensor(place, x.array)
        interpreter.invoke()
    except (RuntimeError, ValueError) as error:
        only(not REFUSALS.search(str(error)), f"LiteRT: {str(error).partition('Node number')[0]}")
        raise
    for place, y in results.items():
        details = interpreter._get_tensor_details(place, 0)
        if (shape := tuple(details["shape"].tolist())) != y.shape:
            raise Fault("shape", f"returned shape {shape}, expected {y.shape}")
        if y.array.size:
            result = interpreter.get_tensor(place)
            if result.dtype != y.dtype:
                raise Fault("dtype", f"returned dtype {result.dtype}, expected {y.dtype}")
            y.array[...] = result


def as_kernel(mapping: Callable[..., Any], moves: bool) -> Callable[..., None]:
    """From a function of the output and the operands, as `Tensor`s. `moves`: it cannot change a scale."""
    _, *parameters = inspect.signature(mapping).parameters.values()

    def wrapped(x: Any, quant: Quant | None) -> Any:
        if isinstance(x, tuple | list):
            return tuple(wrapped(each, quant) for each in x)
        return None if x is None else Tensor(x, quant)

    def call(*operands: Any, out: Any, quant: dict[str, Quant], **attributes: Any) -> None:
        only(not moves or len({*quant.values()}) < 2, "the operator does not requantize")
        tensors = (wrapped(x, quant.get(each.name)) for x, each in zip(operands, parameters, strict=False))
        mapping(wrapped(out, quant.get("out")), *tensors, **attributes)

    added = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in ("out", "quant")]
    call.__dict__["__signature__"] = inspect.Signature(sorted([*parameters, *added], key=lambda each: each.kind))
    return call
