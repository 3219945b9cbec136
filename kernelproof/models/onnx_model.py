"""A model in an ONNX file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

from kernelproof.core.dtypes import DTYPES, MAX_ELEMENTS, as_dtype
from kernelproof.core.errors import BadInput, require
from kernelproof.core.tensor_files import from_proto
from kernelproof.models.network import DRAWS, Layer, Model, Port, Step, steps_of
from kernelproof.models.onnx_adapters import ADAPTERS
from kernelproof.models.onnx_node import Node
from kernelproof.models.onnx_stand_ins import STAND_INS

SHAPE_LIKE = 64  # elements: an input that is no larger may decide an output's shape

_ADAPTERS = ADAPTERS | STAND_INS
# Until opset 22, ONNX inferred one window too many for `ceil_mode`, though runtimes drop it.
_POOLS = dict.fromkeys(("MaxPool", "AveragePool", "LpPool"), 22)


def _reads(node: Any) -> list[str]:
    """Beyond its inputs, what its subgraphs take from outside."""
    found = []
    for graph in (each.g for each in node.attribute if each.HasField("g")):
        own = {*(each.name for each in (*graph.input, *graph.initializer)), *(x for n in graph.node for x in n.output)}
        found += [name for each in graph.node for name in (*each.input, *_reads(each)) if name and name not in own]
    return found


class OnnxModel(Model):
    def __init__(self, path: Path) -> None:
        try:
            proto = onnx.load_model_from_string(path.read_bytes())
        except DecodeError:
            raise BadInput("it is not an ONNX model, or is cut short") from None
        graph, imports = proto.graph, proto.opset_import
        self._opsets = {"" if each.domain == "ai.onnx" else each.domain: each.version for each in imports}
        require(graph.node and self._opsets, "it holds no graph, or is cut short")
        self._functions = [*proto.functions]
        self.constants = {each.name: from_proto(each, path.parent) for each in graph.initializer}
        self.outputs, self.layers = [each.name for each in graph.output], []
        for number, original in enumerate(graph.node, 1):
            (node := onnx.NodeProto()).CopyFrom(original)  # or it would keep the whole file alive
            if node.op_type == "Constant" and [each.name for each in node.attribute] == ["value"]:
                self.constants[node.output[0]] = from_proto(node.attribute[0].t, path.parent)
                continue
            if node.op_type in DRAWS and all(each.name != "seed" for each in node.attribute):
                node.attribute.append(helper.make_attribute("seed", float(number)))  # the same at each evaluation
            layer = Layer(
                node.name or f"{node.op_type} {number}",
                node.op_type,
                [*node.input, *_reads(node)],
                [*node.output],
                node,
            )
            if node.op_type == "Constant":
                self.constants[node.output[0]] = self.evaluate(layer, [])[0]
            else:
                self.layers.append(layer)
        self.ports = {each.name: self._port(each) for each in graph.input if each.name not in self.constants}
        known = {"", *self.constants, *self.ports}
        for layer in self.layers:
            missing = ", ".join(map(repr, {*layer.inputs} - known))
            require(not missing, f"the layer {layer.name!r} reads {missing}, which nothing before it gives")
            known.update(layer.outputs)

    def _port(self, value: Any) -> Port:
        tensor = value.type.tensor_type
        require(tensor.elem_type in helper.get_all_tensor_dtypes(), f"the input {value.name!r} is not a tensor")
        dims = enumerate(tensor.shape.dim)
        shape = tuple(
            dim.dim_value if dim.dim_value > 0 else dim.dim_param or f"{value.name}.{axis}" for axis, dim in dims
        )
        views, table = {value.name}, 0
        for kind, inputs, outputs in (layer[1:4] for layer in self.layers if layer.inputs):
            if kind in ("Reshape", "Cast", "Identity") and inputs[0] in views:
                views.update(outputs)
            elif kind == "Gather" and inputs[-1] in views and inputs[0] in self.constants:
                table = min(np.shape(self.constants[inputs[0]])[:1], default=0)
        return Port(shape, as_dtype(helper.tensor_dtype_to_np_dtype(tensor.elem_type).name), table=table)

    def blanks(self, layer: Layer, inputs: Sequence[Any]) -> list[Any]:
        node = layer.source
        require(node.op_type in _ADAPTERS and not node.domain, "kernelproof has no such operation")
        given = {name: each for name, each in zip(layer.inputs, inputs, strict=True) if name}
        require(
            all(isinstance(each, np.ndarray) and each.dtype.name in DTYPES for each in given.values()),
            "it takes what is no tensor of ours",
        )
        types = {
            name: helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(each.dtype), each.shape)
            for name, each in given.items()
        }
        data = {name: numpy_helper.from_array(each) for name, each in given.items() if each.size <= SHAPE_LIKE}
        try:
            schema = onnx.defs.get_schema(node.op_type, max(self._opsets.get("", 0), _POOLS.get(node.op_type, 0)))
            opsets = [helper.make_opsetid(*each) for each in self._opsets.items()]
            found = onnx.shape_inference.infer_node_outputs(schema, node, types, data, opset_imports=opsets)
        except (onnx.defs.SchemaError, onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            raise BadInput(str(error)) from None
        tensors = {name: found.get(name, onnx.TypeProto()).tensor_type for name in layer.outputs if name}
        if not all(
            each.HasField("shape") and all(dim.HasField("dim_value") for dim in each.shape.dim)
            for each in tensors.values()
        ):
            return [np.array(each) if isinstance(each, np.ndarray) else each for each in self.evaluate(layer, inputs)]
        blanks = {}
        for name, each in tensors.items():
            shape = [dim.dim_value for dim in each.shape.dim]
            require(min(shape, default=0) >= 0, f"its output would have the shape {shape}")
            if np.prod(shape, dtype=float) > MAX_ELEMENTS:
                raise MemoryError(f"the shape {shape} is past the limit of {MAX_ELEMENTS:,} elements")
            blanks[name] = np.zeros(shape, helper.tensor_dtype_to_np_dtype(each.elem_type))
        return [blanks.get(name) for name in layer.outputs]

    def steps(self, layer: Layer, inputs: Sequence[Any], outputs: Sequence[Any]) -> list[Step]:
        node = Node.of(layer.name, layer.source, self._opsets[""], inputs, outputs)
        steps = steps_of(_ADAPTERS[layer.kind], node)
        require(not node.unread, f"we have nothing for {', '.join(sorted(node.unread))}")
        require(all(isinstance(each, np.ndarray | None) for each in outputs), "it gives what is no tensor")
        return steps

    def evaluate(self, layer: Layer, inputs: Sequence[Any]) -> list[Any]:
        from onnx.reference import ReferenceEvaluator

        given = {name: each for name, each in zip(layer.inputs, inputs, strict=True) if name}
        ends = ([helper.make_empty_tensor_value_info(name) for name in side if name] for side in (given, layer.outputs))
        try:
            graph = helper.make_graph([layer.source], "layer", next(ends), next(ends))
            evaluator = ReferenceEvaluator(graph, self._opsets, [*self._functions])
            with np.errstate(all="ignore"):
                results = iter(evaluator.run(None, given))
        except Exception as error:  # it raises every kind
            raise BadInput(f"{type(error).__name__}: {error}") from None
        found = [next(results) if name else None for name in layer.outputs]
        return [np.asarray(each) if isinstance(each, np.generic) else each for each in found]
