"""What a kernel cannot take, by its signature, its needs and its target's declarations."""

from collections.abc import Iterator
from functools import cache

from kernelproof.core.arrangements import ACCEPTED
from kernelproof.core.case import Case
from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import DTYPES
from kernelproof.core.errors import BadInput, located
from kernelproof.datasets.cases.conditions import Condition, condition, facts
from kernelproof.reference.operation import OPERATIONS
from kernelproof.targets.interface import Support
from kernelproof.validation.check.stage import NO_NEEDS

NOT_TAKEN = "the kernel does not take "


def _parameters_used(case: Case) -> Iterator[str]:
    operation = OPERATIONS[case.op]
    spec = operation.spec
    present = {each.name for each in case.inputs}
    yield from (name for name, default in spec.defaults.items() if case.attributes[name] != default)
    yield from (each.name for each in spec.operands if each.optional and each.name in present)
    if any(DTYPES[each.dtype].kind == "quantized" for each in (*case.inputs, *case.outputs)):
        yield "quant"
    usual = operation.output_dtype(spec.outputs[0], DTYPES[case.dtype]).name
    if case.outputs[0].dtype != usual and spec.outputs[0] not in spec.updated:
        yield "dtype"


@cache
def _compiled(op: str, domain: str) -> Condition:
    spec = OPERATIONS[op].spec
    with located(f"the domain of {op}"):
        return condition(domain, [*(each.name for each in spec.operands), *spec.attributes])


def _is_within(case: Case, domain: str) -> bool:
    holds = _compiled(case.op, domain)
    try:
        return bool(holds(facts(case.valid_twin or case)))
    except BadInput:  # `x[3] % 8 == 0` is not true of a matrix
        return False


def obstacle(case: Case, support: Support, declared: Declarations, domain: str) -> str:
    """Why a kernel that has the operation and the dtype still cannot take the case."""
    if case.valid_twin and not declared.validates:
        return "the target does not declare `validates`"
    for name in _parameters_used(case):
        if name not in support.parameters:
            return f"{NOT_TAKEN}`{name}`"
    for tensor in (*case.inputs, *case.outputs):
        if tensor.arrangement not in ACCEPTED[support.needs.get(tensor.name, NO_NEEDS).strides]:
            return f"{NOT_TAKEN}{tensor.arrangement} tensors"
        if tensor.arrangement == "far" and not declared.large_offsets:
            return "the target does not declare `large_offsets`"
    if domain and not _is_within(case, domain):
        return f"outside the kernel's domain, `{domain}`"
    return ""
