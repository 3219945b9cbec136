"""The steps that update a model's parameters."""

from kernelproof.core.dtypes import Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra import functions
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.primitives import isfinite
from kernelproof.reference.operation import Given, operation
from kernelproof.reference.ops.serving import SERVED
from kernelproof.reference.shapes import Specs, one_shape


def _adamw_shapes(specs: Specs, step: int, beta1: float, beta2: float, epsilon: float) -> list[Shape]:
    require(step >= 1, "steps count from 1")
    require(0 <= beta1 < 1 and 0 <= beta2 < 1 and epsilon >= 0, "the betas are from 0 to below 1, and epsilon from 0")
    return [one_shape(specs)] * 3


def _moving_average(old: Ball, new: Ball, beta: float) -> Ball:
    """`1 - beta` may be taken after `beta` is rounded, and the whole may be `old + (new - old) * (1 - beta)`."""
    y = old * beta + new * (1 - old.operand(beta))
    narrow = old.arithmetic.storage if old.arithmetic.declared.narrow_intermediates else None
    rewriting = 2 * (narrow or old.arithmetic.working).eps * (old.magnitude + (1 - beta) * new.magnitude)
    fits = abs(old.value) + abs(new.value) <= old.arithmetic.working.largest  # or the two forms differ
    return y.widened(rewriting).free_where(~fits)


@operation(
    SERVED,
    sizes=lambda param: dict.fromkeys(("grad", "exp_avg", "exp_avg_sq"), param),
    given={"exp_avg_sq": Given(draw=lambda u: u * u * u * u)},
    outputs={"param": (), "exp_avg": (), "exp_avg_sq": ()},
    infer=_adamw_shapes,
)
def adamw_step(
    param: Ball,
    grad: Ball,
    exp_avg: Ball,
    exp_avg_sq: Ball,
    *,
    step: int,
    learning_rate: float = 1e-3,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
    weight_decay: float = 0.01,
) -> tuple[Ball, Ball, Ball]:
    """Step number `step` of PyTorch's AdamW, counted from 1.

    `exp_avg` becomes `beta1 * exp_avg + (1 - beta1) * grad`, and `exp_avg_sq` likewise with `beta2` and `grad ** 2`.
    With `m` and `v` for those over `1 - beta1 ** step` and `1 - beta2 ** step`, `param` becomes
    `param * (1 - learning_rate * weight_decay) - learning_rate * m / (sqrt(v) + epsilon)`. The two averages may be in
    float32 beside 16-bit parameters.

    Bound: carried through the formula, whose constants may all be computed in float32. `inference` may read the
    averages back from a 16-bit type. What comes from an infinity or a NaN is free.
    """
    first = _moving_average(exp_avg, grad, beta1)
    second = _moving_average(exp_avg_sq, (grad * grad).rounded(), beta2)
    first_share, second_share = (1 - param.operand(beta) ** float(step) for beta in (beta1, beta2))
    root = functions.root_of_squares(second.stored()) / functions.sqrt(second_share)
    change = first.stored() / (root + epsilon) * (param.operand(learning_rate) / first_share)
    decayed = param * (1 - param.operand(learning_rate) * weight_decay)
    # Kernels also add the decay to the change, and subtract once.
    y = (decayed - change).widened(2 * param.arithmetic.working.eps * (change.magnitude + param.magnitude))
    may_overflow = second.magnitude > param.arithmetic.working.largest * second_share.value
    return y.free_where(may_overflow | ~isfinite(param)), first, second
