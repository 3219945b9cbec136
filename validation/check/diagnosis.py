"""Where wrong values come from. Calls with zeros in place of poison show what the result depends on."""

from collections.abc import Callable, Sequence

from kernelproof.core.dtypes import Array
from kernelproof.validation.check.judge import Judge, Verdict
from kernelproof.validation.check.stage import MemoryPlan, poison

HINTS = {
    "unwritten": "the wrong elements were never written",
    "accumulated": "the result is right if the output starts as zeros, so the kernel reads its output",
    "leak": "the result changes with the memory around the tensors: the kernel reads outside them, or ignores a stride",
    "state": "the same call is right in a fresh process, so the kernel keeps something from an earlier one",
}


def same_bits(first: Sequence[Array], second: Sequence[Array]) -> bool:
    return all(a.tobytes() == b.tobytes() for a, b in zip(first, second, strict=True))


def origin(
    call: Callable[[MemoryPlan], Sequence[Array]],
    plan: MemoryPlan,
    judge: Judge,
    verdict: Verdict,
    outputs: Sequence[Array],
) -> str:
    """The check that a mismatch belongs to. Each finding is confirmed, since a kernel may be wrong only at times."""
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
    if not same_bits(from_poison, call(amid._replace(zeroed="canaries"))) and same_bits(from_poison, call(amid)):
        return "leak"
    return "values"
