"""The path of one case: fill, reference, placement, target, checks."""

from typing import Any

import numpy as np

from kernelproof.core.case import Case, Tolerance
from kernelproof.core.dtypes import DTYPES
from kernelproof.core.errors import located
from kernelproof.datasets.combinators import stable_hash
from kernelproof.datasets.data import CaseData
from kernelproof.reference.operation import OPERATIONS
from kernelproof.targets.host import Stopped
from kernelproof.targets.interface import Call, Fault, Support
from kernelproof.targets.isolation import Link
from kernelproof.validation.memory import ACCEPTED, NO_NEEDS, Stage
from kernelproof.validation.results import Result, Status
from kernelproof.validation.verdict import Judge


def _obstacle(case: Case, support: Support) -> str:
    """Why a kernel that has the operation and the dtype still cannot take the case."""
    operation = OPERATIONS[case.op]
    spec, slots = operation.spec, (*case.inputs, *case.outputs)
    used = [name for name, default in spec.defaults.items() if case.attributes[name] != default]
    used += [
        each.name for each in spec.operands if each.optional and any(slot.name == each.name for slot in case.inputs)
    ]
    used += ["quant"] * any(DTYPES[slot.dtype].kind == "quantized" for slot in slots)
    used += ["dtype"] * (case.outputs[0].dtype != operation.output_dtype(0, DTYPES[case.dtype]).name)
    for name in used:
        if name not in support.parameters:
            return f"the kernel does not take `{name}`"
    for slot in slots:
        if slot.arrangement not in ACCEPTED[support.needs.get(slot.name, NO_NEEDS).strides]:
            return f"the kernel does not take {slot.arrangement} tensors"
    return ""


def judge_for(data: CaseData, declared: Any, tolerance: Tolerance | None = None) -> Judge:
    dtypes = [DTYPES[slot.dtype] for slot in data.case.outputs]
    return Judge(
        data.operation, data.inputs, data.case.attributes, dtypes, data.output_quantization, declared, tolerance
    )


def run_case(case: Case, target: Link, seed: int = 0, tolerance: Tolerance | None = None) -> Result:
    """Raises BadInput if the case's arguments are invalid, or the target cannot be used."""
    tolerance = case.tolerance or tolerance
    known: dict[str, Any] = {"tolerance": tolerance}

    def result(status: Status, check: str = "", message: str = "", **more: Any) -> Result:
        return Result(case.id, case.op, case.dtype, status, check, message, **known, **more)

    def stopped(reply: Stopped) -> Result:
        return result(reply.status, reply.check, reply.message, stderr=reply.stderr, signal=reply.signal)

    support, declared = target.support(case.op, case.dtype), target.loaded.declarations
    if isinstance(support, Stopped):
        return stopped(support)
    if obstacle := _obstacle(case, support):
        return result("unsupported", message=obstacle)

    with located(f"{case.source}: {case.id}" if case.source else case.id):
        data = CaseData(case, seed)
        judge = judge_for(data, declared, tolerance)
        blanks = [each.value for each in judge.expected]
    tensors = [tensor for _, tensor in data.inputs]
    if not declared.special_values and not all(np.isfinite(each.real()).all() for each in (*tensors, *blanks)):
        return result("unsupported", message="the target declares no special values")
    known["elements"] = sum(tensor.num_elements for tensor in (*tensors, *blanks))

    inputs, outputs = list(zip(case.inputs, tensors, strict=True)), list(zip(case.outputs, blanks, strict=True))
    stage = Stage(target.memory, inputs, outputs, support.needs, stable_hash(case.id))
    reply = target.run(Call(case.op, case.dtype, dict(case.attributes), stage.inputs, stage.outputs))
    if isinstance(reply, Stopped):
        return stopped(reply)
    known["seconds"] = round(reply.seconds, 7)
    try:
        got = stage.collect()
    except Fault as fault:
        return result("fail", fault.check, str(fault))

    usage, mismatch, position, wrong = judge.verdict(got)
    if mismatch:
        if stage.unwritten(position, got[position])[wrong].all():
            return result("fail", "unwritten", str(mismatch), mismatch=mismatch)
        return result("fail", "values", str(mismatch), mismatch=mismatch, hint=judge.hint(got))
    if judge.is_blind:
        return result("inconclusive", message="the bound is wider than the values")
    return result("pass", usage=round(usage, 4))
