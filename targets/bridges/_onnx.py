"""Small ONNX models, written as expressions, for the bridges whose libraries read them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bridges import installed_by

with installed_by("the extra that bears the target's name, or `pip install onnx`"):
    from onnx import helper, numpy_helper

MICROSOFT = "com.microsoft"


class Fixed(NamedTuple):
    """An initializer, which a kernel may pack when the session starts. Other arrays are inputs."""

    array: Array


class Value:
    """A node, and its first output. An input that is a list or a tuple is an int64 initializer."""

    def __init__(self, domain: str, kind: str, *inputs: Any, **attributes: Any) -> None:
        self.domain, self.kind, self.inputs = domain, kind, inputs
        self.attributes = {name: value for name, value in attributes.items() if value not in (None, (), [])}


class Domain:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, kind: str) -> Callable[..., Value]:
        return partial(Value, self._name, kind)


op, ms = Domain(""), Domain(MICROSOFT)


def fixed(array: Any, dtype: Any = None) -> Fixed | None:
    return None if array is None else Fixed(np.asarray(array).astype(dtype or array.dtype))


def element_type(dtype: Any) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def as_attribute(array: Array) -> Any:
    return numpy_helper.from_array(array)


def pads(padding: Shape) -> Shape:
    return (*padding[::2], *padding[1::2])


def in_layout(layout: str, x: Array, build: Callable[[Any], Value]) -> Value:
    """ONNX has its channels first. Converters put transposes around a node, and the optimizer may remove them."""
    if layout == "NCHW":
        return build(x)
    y = build(op.Transpose(x, perm=(0, x.ndim - 1, *range(1, x.ndim - 1))))
    return op.Transpose(y, perm=(0, *range(2, x.ndim), 1))


class Model:
    def __init__(self, results: Value | Sequence[Value], count: int) -> None:
        """The outputs are `count` of one node, or one of each of several."""
        self._model = helper.make_model(helper.make_graph([], "case", [], []))
        self.inputs: dict[str, Array] = {}
        self._names: dict[int, list[str]] = {}
        self.outputs = self._add(results, count) if isinstance(results, Value) else [self._add(x)[0] for x in results]
        self._model.graph.output.extend(map(helper.make_empty_tensor_value_info, self.outputs))

    def _add(self, item: Any, count: int = 1) -> list[str]:
        if item is None:
            return [""]
        if id(item) in self._names:
            return self._names[id(item)]
        names = self._names[id(item)] = [f"t{len(self._names)}_{index}" for index in range(count)]
        graph = self._model.graph
        if isinstance(item, Value):
            inputs = [self._add(each)[0] for each in item.inputs]
            while not inputs[-1]:
                inputs.pop()
            graph.node.append(helper.make_node(item.kind, inputs, names, domain=item.domain, **item.attributes))
        elif isinstance(item, np.ndarray):
            self.inputs[names[0]] = item
            graph.input.append(helper.make_tensor_value_info(names[0], element_type(item.dtype), item.shape))
        else:
            array = item.array if isinstance(item, Fixed) else np.array(item, np.int64)
            graph.initializer.append(numpy_helper.from_array(array, names[0]))
        return names

    def content(self, opset: int) -> bytes:
        model = self._model
        del model.opset_import[:]
        model.opset_import.extend([helper.make_opsetid("", opset), helper.make_opsetid(MICROSOFT, 1)])
        model.ir_version = helper.find_min_ir_version_for(model.opset_import[:1])
        return bytes(model.SerializeToString())
