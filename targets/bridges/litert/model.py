"""TFLite files, written with LiteRT's own schema and no converter."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kernelproof.targets.bridges import extra, installed_by, only
from kernelproof.targets.python import Quant

with installed_by(extra("litert")):
    import flatbuffers
    from ai_edge_litert import schema_py_generated as schema


def _with(thing: Any, **fields: Any) -> Any:
    vars(thing).update(fields)
    return thing


def tensor_type(dtype: Any) -> int:
    return int(getattr(schema.TensorType, np.dtype(dtype).name.upper()))


class Builder:
    def __init__(self) -> None:
        self.graph = _with(schema.SubGraphT(), tensors=[], operators=[])
        self.model = _with(schema.ModelT(), version=3, subgraphs=[self.graph], operatorCodes=[])
        self.model.buffers = [schema.BufferT()]

    def tensor(self, name: str, shape: Sequence[int], dtype: Any, quant: Quant | None = None, data: Any = None) -> int:
        tensor = _with(schema.TensorT(), name=name, shape=[*shape], type=tensor_type(dtype))
        if quant:
            only(not quant.block_size, "a scale is for a tensor or a channel")
            scales = np.atleast_1d(quant.scale)
            tensor.quantization = _with(
                schema.QuantizationParametersT(),
                scale=scales.tolist(),
                zeroPoint=np.broadcast_to(quant.zero_point, scales.shape).tolist(),
                quantizedDimension=quant.axis or 0,
            )
        if data is not None:
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(_with(schema.BufferT(), data=np.asarray(data, dtype).ravel().view(np.uint8)))
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def layer(self, kind: str, inputs: Sequence[int], outputs: Sequence[int], table: str = "", **options: Any) -> None:
        """`table` names the schema's table of `options`, less its ending."""
        code = getattr(schema.BuiltinOperator, kind)
        version = 2 if kind == "BROADCAST_TO" else 1  # the lowest: a kernel's versions share their code
        self.model.operatorCodes.append(
            _with(schema.OperatorCodeT(), builtinCode=code, deprecatedBuiltinCode=min(code, 127), version=version)
        )
        operator = _with(schema.OperatorT(), opcodeIndex=len(self.graph.operators), inputs=inputs, outputs=outputs)
        if table:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{table}Options")
            operator.builtinOptions = _with(getattr(schema, f"{table}OptionsT")(), **options)
        self.graph.operators.append(operator)

    def content(self) -> bytes:
        packer = flatbuffers.Builder()
        packer.Finish(self.model.Pack(packer), file_identifier=b"TFL3")
        return bytes(packer.Output())
