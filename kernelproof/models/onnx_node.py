"""An ONNX node, as an adapter reads it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import onnx

from kernelproof.models.network import Step


def plain(value: Any) -> Any:
    if isinstance(value, onnx.TensorProto):
        return onnx.numpy_helper.to_array(value)
    return value.decode() if isinstance(value, bytes) else np.asarray(value) if isinstance(value, np.generic) else value


@dataclass
class Node:
    """`node[0]` is an input and `node["axis"]` an attribute, with ONNX's default. Either is None if it is absent.

    It notes what has been read, so that an adapter cannot pass over part of a node unseen.
    """

    name: str
    operator: str
    version: int
    given: Sequence[Any]
    results: Sequence[Any]
    _attributes: dict[str, Any]
    _defaults: dict[str, Any]
    _read: set[str] = field(default_factory=set, init=False)

    @classmethod
    def of(cls, name: str, node: Any, version: int, inputs: Sequence[Any], outputs: Sequence[Any]) -> Self:
        declared = onnx.defs.get_schema(node.op_type, version, node.domain).attributes
        defaults = {key: each.default_value for key, each in declared.items() if each.default_value.type}
        stated, usual = (
            {key: plain(onnx.helper.get_attribute_value(each)) for key, each in protos.items()}
            for protos in ({each.name: each for each in node.attribute}, defaults)
        )
        return cls(name, node.op_type, version, inputs, outputs, stated, usual)

    def __getitem__(self, key: int | str) -> Any:
        if isinstance(key, str):
            self._read.add(key)
            return self._attributes.get(key, self._defaults.get(key))
        self._read.add(f"input {key}")
        return self.given[key] if key < len(self.given) else None

    def get(self, key: int | str, default: Any = None) -> Any:
        """An attribute, or an input that is an attribute of ours, as Python's numbers."""
        value = self[key]
        return default if value is None else value.tolist() if isinstance(value, np.ndarray) else value

    def implied(self, *keys: str) -> None:
        """These say only what the tensors' shapes and dtypes do, or matter only in training."""
        self._read.update(keys)

    def output(self, position: int = 0) -> Any:
        self._read.add(f"output {position}")
        return self.results[position] if position < len(self.results) else None

    @property
    def inputs(self) -> list[Any]:
        return [self[position] for position in range(len(self.given))]

    @property
    def outputs(self) -> list[Any]:
        return [self.output(position) for position in range(len(self.results))]

    @property
    def unread(self) -> set[str]:
        stated = {
            name for name, value in self._attributes.items() if not np.array_equal(value, self._defaults.get(name, ...))
        }
        for kind, values in (("input", self.given), ("output", self.results)):
            stated |= {f"{kind} {position}" for position, value in enumerate(values) if value is not None}
        return stated - self._read

    def call(self, op: str, /, *operands: Any, out: Any = None, **attributes: Any) -> Step:
        """`out` is the output, or a list of them, in our arrangement. By default it is the node's first."""
        out = self.output() if out is None else out
        return Step(op, operands, attributes, out if isinstance(out, list) else [out])
