"""A model in a TFLite file: its first subgraph."""

import struct
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cached_property
from math import prod
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import interpreter, schema_py_generated

from kernelproof.core.dtypes import DTYPES, MAX_ELEMENTS, Array, DType, Shape
from kernelproof.core.errors import BadInput, require
from kernelproof.core.quantization import Quantization
from kernelproof.core.tensor import SimpleTensor
from kernelproof.models.network import Layer, Model, Port, Step, Values, steps_of
from kernelproof.models.tflite_adapters import ADAPTERS

schema: Any = schema_py_generated
_KINDS, _TYPES = (
    {code: name for name, code in vars(each).items() if name.isupper()}
    for each in (schema.BuiltinOperator, schema.TensorType)
)
_QUANTIZED = {"uint8": "qasymm8", "int8": "qasymm8_signed", "int16": "qsymm16", "int32": "qsymm32"}


def _listed(vector: Any) -> list[Any]:
    return [] if vector is None else np.asarray(vector).tolist()


def _interpret(content: bytes, feed: dict[int, Array], wanted: list[int]) -> dict[int, Array]:
    kernels = interpreter.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    runner = interpreter.Interpreter(
        model_content=content, experimental_op_resolver_type=kernels, experimental_preserve_all_tensors=True
    )
    for index, array in feed.items():
        runner.resize_tensor_input(index, array.shape)
    runner.allocate_tensors()
    for index, array in feed.items():
        runner.set_tensor(index, array)
    runner.invoke()
    return {index: runner.get_tensor(index) for index in wanted}


class _Tensor:
    def __init__(self, source: Any, name: str) -> None:
        self.name, self.shape = name, tuple(_listed(source.shape))
        require(
            min(self.shape, default=0) >= 0 and prod(self.shape) <= MAX_ELEMENTS,
            f"the tensor {name!r} claims the shape {self.shape}",
        )
        self.dtype: DType | None = None if source.sparsity else DTYPES.get(_TYPES.get(source.type, "").lower())
        self.quantization, given = None, source.quantization
        # The bias of 16-bit data has more bits than any quantized dtype of ours, so it is taken as real numbers.
        self._wide_scales = _listed(given.scale) if given and self.dtype is DTYPES["int64"] else []
        if self.dtype and self.dtype.name in _QUANTIZED and given and (scales := _listed(given.scale)):
            zero_points, self.dtype = _listed(given.zeroPoint) or [0], DTYPES[_QUANTIZED[self.dtype.name]]
            self.quantization = Quantization(scales[0], zero_points[0])
            if len(scales) > 1:
                axis = given.quantizedDimension if len(self.shape) > 1 else 0
                self.quantization = Quantization(tuple(scales), tuple(zero_points) if any(zero_points) else 0, axis)
                self.dtype = (
                    DTYPES["qsymm8_per_channel"] if self.dtype.size == 1 and not any(zero_points) else self.dtype
                )

    def holding(self, array: Array, is_constant: bool) -> SimpleTensor:
        require(self.dtype, f"the tensor {self.name!r} is sparse, or of a type that we lack")
        if self._wide_scales and is_constant:
            return SimpleTensor.of(array * np.array(self._wide_scales), "float32")
        return SimpleTensor.of(array, self.dtype, self.quantization)


class TfliteModel(Model):
    def __init__(self, path: Path) -> None:
        self._content = path.read_bytes()
        require(self._content[4:8] == b"TFL3", "it is not a TFLite model")
        try:
            self._parse(schema.ModelT.InitFromPackedBuf(self._content))
        except BadInput:
            raise
        except (struct.error, IndexError, ValueError, TypeError, AttributeError, OverflowError):
            raise BadInput("it is cut short, or damaged") from None

    def _parse(self, model: Any) -> None:
        graph = model.subgraphs[0]
        labels = [(each.name or b"").decode(errors="replace") for each in graph.tensors]
        names = [label if label and labels.count(label) == 1 else f"{label}#{at}" for at, label in enumerate(labels)]
        self._tensors = {name: _Tensor(each, name) for name, each in zip(names, graph.tensors, strict=True)}
        self._indices = {name: at for at, name in enumerate(names)}
        self.outputs, self.layers, self.ports, self.constants = [names[at] for at in graph.outputs], [], {}, {}
        for operator in graph.operators:
            code = model.operatorCodes[operator.opcodeIndex]
            kind = (code.customCode or b"").decode(errors="replace") or _KINDS.get(
                max(code.builtinCode, code.deprecatedBuiltinCode), "?"
            )
            inputs, outputs = (
                [names[at] if at >= 0 else "" for at in _listed(side)] for side in (operator.inputs, operator.outputs)
            )
            self.layers.append(Layer(next(iter(outputs), kind), kind, inputs, outputs, operator.builtinOptions))
        for at in _listed(graph.inputs):
            tensor, signature = self._tensors[names[at]], _listed(graph.tensors[at].shapeSignature)
            if tensor.dtype is None:
                raise BadInput(f"the input {tensor.name!r} is of a type that we lack")
            shape = tuple(
                size if size >= 0 else f"{tensor.name}.{axis}" for axis, size in enumerate(signature or tensor.shape)
            )
            self.ports[tensor.name] = Port(shape, tensor.dtype, tensor.quantization)
        computed = {"", *self.ports, *(name for layer in self.layers for name in layer.outputs)}
        for name in {name for layer in self.layers for name in layer.inputs} - computed:
            source = graph.tensors[self._indices[name]]
            self.constants[name] = self._constant(self._tensors[name], model.buffers[source.buffer], source.isVariable)

    def _constant(self, tensor: _Tensor, buffer: Any, is_variable: bool) -> Array:
        outside = self._content[buffer.offset : buffer.offset + buffer.size] if buffer.offset > 1 else b""
        data = np.frombuffer(outside, np.uint8) if buffer.data is None else buffer.data
        if tensor.dtype is None or (is_variable and not data.size):
            return np.zeros(tensor.shape, tensor.dtype.storage if tensor.dtype else np.uint8)
        wanted = prod(tensor.shape) * tensor.dtype.size
        found = f"has {data.size:,}" if data.size else "is empty or missing"
        require(
            data.size == wanted,
            f"the tensor {tensor.name!r}, of shape {tensor.shape}, takes {wanted:,} bytes, but its buffer {found}",
        )
        return np.array(data.view(tensor.dtype.storage).reshape(tensor.shape))

    def start(self, feed: Values) -> None:
        self._feed = feed
        self.__dict__.pop("_whole_run", None)

    @cached_property
    def _whole_run(self) -> dict[int, Array] | str:
        """Each layer's outputs, or why there are none. It has a process of its own, since a model can crash LiteRT."""
        feed = {self._indices[name]: array for name, array in self._feed.items()}
        wanted = [self._indices[name] for layer in self.layers for name in layer.outputs if self._tensors[name].dtype]
        try:
            with ProcessPoolExecutor(1, get_context("fork")) as child:
                return child.submit(_interpret, self._content, feed, wanted).result()
        except (RuntimeError, ValueError) as error:
            return "it crashed" if isinstance(error, BrokenExecutor) else str(error)

    def _interpreted(self, name: str) -> Array:
        if isinstance(found := self._whole_run, str):
            raise BadInput(f"LiteRT cannot run the model: {found}")
        return found.get(self._indices[name], np.zeros(0, np.uint8))  # a handle to a variable has no values

    def _shape(self, name: str) -> Shape:
        if all(array.shape == self._tensors[each].shape for each, array in self._feed.items()):
            return self._tensors[name].shape
        return self._interpreted(name).shape

    def real(self, name: str, array: Array) -> Array:
        quantization = self._tensors[name].quantization
        return quantization.to_real(array) if quantization else super().real(name, array)

    def blanks(self, layer: Layer, inputs: Sequence[Any]) -> list[Any]:
        dtypes = (self._tensors[name].dtype or DTYPES["uint8"] for name in layer.outputs)
        return [np.zeros(self._shape(name), dtype.storage) for name, dtype in zip(layer.outputs, dtypes, strict=True)]

    def steps(self, layer: Layer, inputs: Sequence[Any], outputs: Sequence[Any]) -> list[Step]:
        require(layer.kind in ADAPTERS and len(outputs) == 1, "kernelproof has no such operation")
        named = zip((*layer.outputs, *layer.inputs), (*outputs, *inputs), strict=True)
        tensors = [self._tensors[name].holding(each, name in self.constants) if name else None for name, each in named]
        return steps_of(ADAPTERS[layer.kind], layer.source, *tensors)

    def evaluate(self, layer: Layer, inputs: Sequence[Any]) -> list[Any]:
        """LiteRT cannot run one layer, so these are of a whole run of its own."""
        return [self._interpreted(name) for name in layer.outputs]
