"""ONNX's cases as plain arrays, and the verdict on the calls that an adapter makes of one."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases

from kernelproof import BadInput, Declarations, SimpleTensor, assert_matches
from kernelproof.core.errors import require
from kernelproof.reference.operation import find_operation
from kernelproof.validation.verdict import Judge

AGREES, DIFFERS, REFUSED = "agrees", "differs", "is refused"


def _plain(value):
    if isinstance(value, onnx.TensorProto):
        return onnx.numpy_helper.to_array(value)
    return value.decode() if isinstance(value, bytes) else np.asarray(value) if isinstance(value, np.generic) else value


def _placed(names, values):
    """With None for each that the node omits."""
    values = iter(values)
    return [_plain(next(values)) if name else None for name in names]


class Call(NamedTuple):
    """One of our operations, and what ONNX says that it returns. An output that ONNX omits is None."""

    op: str
    operands: tuple
    attributes: dict
    outputs: list


@dataclass
class Node:
    """`node[0]` is an input and `node["axis"]` an attribute, with ONNX's default. Either is None if it is absent.

    It notes what has been read, so that an adapter cannot pass over part of a case unseen.
    """

    name: str
    operator: str
    _inputs: list
    _outputs: list
    _attributes: dict
    _defaults: dict
    _read: set = field(default_factory=set)

    def __getitem__(self, key: int | str) -> Any:
        if isinstance(key, str):
            self._read.add(key)
            return self._attributes.get(key, self._defaults.get(key))
        self._read.add(f"input {key}")
        return self._inputs[key] if key < len(self._inputs) else None

    def get(self, key, default=None):
        """An attribute, or an input that is an attribute of ours, as Python's numbers."""
        value = self[key]
        return default if value is None else value.tolist() if isinstance(value, np.ndarray) else value

    def implied(self, *keys):
        """These say only what the tensors' shapes and dtypes do."""
        self._read.update(keys)

    def output(self, position=0):
        self._read.add(f"output {position}")
        return self._outputs[position] if position < len(self._outputs) else None

    @property
    def inputs(self):
        return [self[position] for position in range(len(self._inputs))]

    @property
    def outputs(self):
        return [self.output(position) for position in range(len(self._outputs))]

    @property
    def unread(self):
        stated = {name for name, value in self._attributes.items() if not _same(value, self._defaults.get(name))}
        for kind, values in (("input", self._inputs), ("output", self._outputs)):
            stated |= {f"{kind} {position}" for position, value in enumerate(values) if value is not None}
        return stated - self._read

    def with_outputs(self, change):
        return replace(self, _outputs=[change(each) for each in self._outputs], _read=set())

    def call(self, op, /, *operands, out=None, **attributes):
        """`out` is the output, or a list of them, in our arrangement. By default it is the node's first."""
        out = self.output() if out is None else out
        return Call(op, operands, attributes, out if isinstance(out, list) else [out])


def _same(value, default):
    return default is not None and np.array_equal(value, default)


def collect(operators):
    """The single-node cases of these operators, without the variants that expand a function."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # the cases overflow and divide by zero on purpose
        cases = collect_testcases()
    for case in cases:
        node, *others = case.model.graph.node
        if others or "_expanded" in case.name or node.op_type not in operators:
            continue
        ((inputs, outputs),) = case.data_sets
        version = next(each.version for each in case.model.opset_import if each.domain == node.domain)
        declared = onnx.defs.get_schema(node.op_type, version, node.domain).attributes
        defaults = {name: each.default_value for name, each in declared.items() if each.default_value.type}
        yield Node(
            case.name.removeprefix("test_"),
            node.op_type,
            _placed(node.input, inputs),
            _placed(node.output, outputs),
            {each.name: _plain(onnx.helper.get_attribute_value(each)) for each in node.attribute},
            {name: _plain(onnx.helper.get_attribute_value(each)) for name, each in defaults.items()},
        )


def _completed(call, declared):
    """The outputs, with our own value in the place of each that ONNX omits."""
    if all(each is not None for each in call.outputs):
        return call.outputs
    operation = find_operation(call.op)
    given = zip(operation.spec.operands, call.operands, strict=False)
    inputs = [(operand.name, SimpleTensor.of(each)) for operand, each in given if each is not None]
    dtypes = [operation.output_dtype(name, inputs[0][1].dtype) for name in operation.spec.outputs]
    judge = Judge(operation, inputs, {**operation.spec.defaults, **call.attributes}, dtypes, None, declared)
    return [ours.value if each is None else each for each, ours in zip(call.outputs, judge.expected, strict=True)]


def _check(call, declared):
    first = (call.operands or call.outputs)[0]
    dtype = SimpleTensor.of(first[0] if isinstance(first, list) else first).dtype.name
    require(dtype in find_operation(call.op).spec.dtypes, f"{call.op} has no {dtype}")
    outputs = tuple(_completed(call, declared))
    assert_matches(outputs, call.op, *call.operands, declarations=declared, **call.attributes)


def outcome(node, adapter, declarations, uncompared):
    """One of AGREES, DIFFERS and REFUSED, and the complaint. The bounds are `strict` but for `declarations`."""
    declared = Declarations(**{"accuracy": "strict", **declarations})
    try:
        calls = adapter(node)
        calls = [calls] if isinstance(calls, Call) else list(calls)
        unread = sorted(node.unread - set(uncompared))
        require(not unread, f"we have nothing for {', '.join(unread)}")
        for call in calls:
            _check(call, declared)
    except BadInput as error:
        return REFUSED, str(error)
    except AssertionError as error:
        return DIFFERS, str(error)
    return AGREES, ""
