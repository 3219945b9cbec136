"""ONNX's cases as plain arrays, and the verdict on the calls that an adapter makes of one."""

import warnings

import numpy as np
from onnx.backend.test.case.node import collect_testcases

from kernelproof import BadInput, Declarations, SimpleTensor, assert_matches
from kernelproof.core.errors import require
from kernelproof.models.network import steps_of
from kernelproof.models.onnx_node import Node, plain
from kernelproof.reference.operation import find_operation
from kernelproof.validation.check.judge import Judge

AGREES, DIFFERS, REFUSED = "agrees", "differs", "is refused"


def _placed(names, values):
    """With None for each that the node omits."""
    values = iter(values)
    return [plain(next(values)) if name else None for name in names]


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
        name = case.name.removeprefix("test_")
        yield Node.of(name, node, version, _placed(node.input, inputs), _placed(node.output, outputs))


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
        calls = steps_of(adapter, node)
        unread = sorted(node.unread - set(uncompared))
        require(not unread, f"we have nothing for {', '.join(unread)}")
        for call in calls:
            _check(call, declared)
    except BadInput as error:
        return REFUSED, str(error)
    except AssertionError as error:
        return DIFFERS, str(error)
    return AGREES, ""
