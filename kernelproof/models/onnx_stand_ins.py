"""ONNX nodes that are no one operation of ours, as a chain of them, or as another that does the same."""

from collections.abc import Iterator

import numpy as np

from kernelproof.core.errors import require
from kernelproof.models.network import Step
from kernelproof.models.onnx_adapters import Adapter
from kernelproof.models.onnx_node import Node


def as_reshape(n: Node) -> Step:
    n.implied("axes", "input 1")
    return n.call("reshape", n[0], shape=n.output().shape, allow_zero=0 in n.output().shape)


def folded(op: str) -> Adapter:
    """Over any number of inputs, two at a time."""

    def adapter(n: Node) -> Iterator[Step]:
        so_far, *others = n.inputs
        if not others:
            yield n.call("copy", so_far)
        for at, other in enumerate(others, 1):
            shape = np.broadcast_shapes(so_far.shape, other.shape)
            out = n.output() if at == len(others) else np.zeros(shape, so_far.dtype)
            yield n.call(op, so_far, other, out=out)
            so_far = out

    return adapter


def dropout(n: Node) -> Iterator[Step]:
    require(not n.get(2), "it is in training mode")
    n.implied("ratio", "seed", "is_test", "input 1")
    yield n.call("copy", n[0])
    if n.output(1) is not None:
        yield n.call("fill", shape=n[0].shape, value=1, out=n.output(1))


def triangle(n: Node) -> Step:
    rows, columns = n[0].shape[-2:]
    above = np.arange(columns) - np.arange(rows)[:, None] - np.ravel(n.get(1, 0))[0]
    return n.call("select", n[0], np.zeros((), n[0].dtype), above >= 0 if n["upper"] else above <= 0)


STAND_INS: dict[str, Adapter] = {
    "Dropout": dropout,
    "IsNaN": lambda n: n.call("not_equal", n[0], n[0]),
    "Max": folded("maximum"),
    "Min": folded("minimum"),
    "Squeeze": as_reshape,
    "Sum": folded("add"),
    "Trilu": triangle,
    "Unsqueeze": as_reshape,
}
