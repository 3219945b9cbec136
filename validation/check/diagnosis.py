"""Where wrong values come from: the memory that they depend on, or arithmetic that was not declared."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from msgspec import structs

from kernelproof.core.blocks import same_bits
from kernelproof.core.dtypes import Array
from kernelproof.validation.check.judge import Judge, Verdict
from kernelproof.validation.check.stage import MemoryPlan, poison

HINT_ELEMENTS = 1 << 20  # each hint tried costs a run of the reference

# What a failure may be consistent with, and the declaration that would allow it.
EXCUSES = (
    ("the `inference` accuracy class", "accuracy", "inference"),
    ("flushed subnormals", "subnormals", "flush"),
    ("a maximum that drops NaN", "max_drops_nan", True),
    ("intermediates in the storage dtype", "narrow_intermediates", True),
    ("constants in float32", "float32_constants", True),
    ("a Winograd or FFT convolution", "transforms", True),
    ("activations that are rounded to int8 by block", "quantized_activations", True),
    ("TF32 products", "products", "tf32"),
    ("bfloat16 products", "products", "bfloat16"),
    ("float16 arithmetic", "arithmetic", "float16"),
    ("bfloat16 arithmetic", "arithmetic", "bfloat16"),
)
HINTS = {
    "unwritten": "the wrong elements were never written",
    "accumulated": "the result is right if the output starts as zeros, so the kernel reads its output",
    "workspace": "the result is right if the workspace starts as zeros, so the kernel reads it before writing it",
    "leak": "the result changes with the memory around the tensors: the kernel reads outside them, or ignores a stride",
    "state": "the same call is right in a fresh process, so the kernel keeps something from an earlier one",
}


def same_outputs(first: Sequence[Array], second: Sequence[Array]) -> bool:
    return all(same_bits(a, b) for a, b in zip(first, second, strict=True))


def needs_zeros(call: Callable[[MemoryPlan], Sequence[Array]], plan: MemoryPlan, judge: Judge) -> bool:
    """Whether a wrong call is right with a workspace of zeros, and wrong again without."""
    from_zeros = call(plan._replace(zeroed="workspace"))
    return not judge.verdict(from_zeros).mismatch and bool(judge.verdict(call(plan)).mismatch)


def origin(
    call: Callable[[MemoryPlan], Sequence[Array]],
    plan: MemoryPlan,
    judge: Judge,
    verdict: Verdict,
    outputs: Sequence[Array],
) -> str:
    """The check that a mismatch belongs to. Calls with zeros in place of poison show what the result depends on.

    Each finding is confirmed, since a kernel may be wrong only at times.
    """
    bits = poison(judge.output_dtypes[verdict.position], True, plan.poison)

    def wrong_ones_hold(pattern: object, outputs: Sequence[Array]) -> bool:
        return bool((outputs[verdict.position].view(bits.dtype) == pattern)[verdict.wrong].all())

    from_zeros = call(plan._replace(zeroed="outputs"))
    # Arithmetic on a NaN keeps its bits, so poison that is still there may have been added to.
    if wrong_ones_hold(bits, outputs) and wrong_ones_hold(0, from_zeros):
        return "unwritten"
    if not judge.verdict(from_zeros).mismatch and judge.verdict(call(plan)).mismatch:
        return "accumulated"
    amid = plan._replace(sides=tuple("middle" for _ in plan.sides))  # canaries on both sides, even on a device
    from_poison = call(amid)
    if not same_outputs(from_poison, call(amid._replace(zeroed="canaries"))) and same_outputs(from_poison, call(amid)):
        return "leak"
    return "values"


def declaration_hint(judge: Judge, outputs: Sequence[Array]) -> str:
    """The first declaration under which wrong outputs would be right."""
    tensors = [tensor for _, tensor in judge.inputs]
    has_floats = any(each.dtype.kind == "float" for each in tensors)
    if judge.tolerance or not has_floats or sum(each.num_elements for each in tensors) > HINT_ELEMENTS:
        return ""
    for excuse, key, value in EXCUSES:
        if getattr(judge.declared, key) == value or (key == "arithmetic" and value != tensors[0].dtype.name):
            continue
        if key == "products" and tensors[0].dtype.name == "float16":  # no library narrows those further
            continue
        lenient = replace(judge, declared=structs.replace(judge.declared, **{key: value}))
        if not lenient.is_inconclusive and not lenient.verdict(outputs).mismatch:
            return f"consistent with {excuse}; if that is intended, declare {key}={str(value).lower()}"
    return ""
