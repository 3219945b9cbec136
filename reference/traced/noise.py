"""How much noise stands for the rounding of each kind of step: about 2.4 standard deviations of a real error."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch

from kernelproof.core.declarations import Declarations
from kernelproof.core.torch_example import dtype_name
from kernelproof.reference.traced.tape import Step, is_float, items_of, mapped

# Steps that move or choose values. They round only a constant, or to another dtype.
EXACT = {
    "_to_copy", "_unsafe_index", "_unsafe_view", "abs", "amax", "amin", "cat", "clamp", "clamp_max", "clamp_min",
    "clone", "constant_pad_nd", "convert_element_type", "copy", "diagonal_scatter", "embedding", "flip", "gather",
    "index", "index_select", "lift_fresh_copy", "masked_fill", "max", "max_pool2d_with_indices",
    "max_pool3d_with_indices", "maximum", "min", "minimum", "neg", "relu", "repeat", "scatter", "select_scatter",
    "sign", "slice_scatter", "sort", "topk", "where", "ceil", "floor", "round", "trunc",
}  # fmt: skip
PRODUCTS = {"mm", "bmm", "mv", "dot", "convolution", "convolution_backward"}
MEANS = {"mean"} | {
    f"{kind}avg_pool{rank}d{way}" for kind in ("", "_adaptive_") for rank in (2, 3) for way in ("", "_backward")
}
SUMS = {"sum", "cumsum", "index_put", "scatter_add", *PRODUCTS, *MEANS}
SUMS |= {f"max_pool{rank}d_with_indices_backward" for rank in (2, 3)}
# Fast versions of these have an absolute error, which is a large relative one near a zero.
ABSOLUTE = {"tanh", "sigmoid", "erf", "log", "log2", "log1p", "expm1", "sin", "cos"}
# Kernels keep these in the storage type, even where PyTorch's own formula has float32.
STATISTICS = {"sum", "mean", "exp", "log", "sqrt", "rsqrt"}
# And likewise the partial sums of these.
SPLIT = {"sum", "mean", "convolution_backward"}

FLOAT32 = torch.finfo(torch.float32)
PRODUCT_EPS = {"float32": 0, "tf32": 2.0**-10, "float16": 2.0**-10, "bfloat16": 2.0**-7}


class Noise:
    """For a kernel with these declarations, on tensors that are stored in `dtype`."""

    def __init__(self, dtype: Any, declared: Declarations) -> None:
        self._declared = declared
        self._storage_eps = torch.finfo(dtype).eps
        self.is_narrow = self._storage_eps > FLOAT32.eps
        computes_in_storage = not self.is_narrow or declared.arithmetic in ("storage", dtype_name(dtype))
        self._working_eps = self._storage_eps if computes_in_storage else FLOAT32.eps

    def of_arithmetic(self, step: Step, given: Any, values: list[Any], epsilons: list[float]) -> Iterator[Any]:
        """For each of a step's `values`, before it is stored.

        They are float64, as are the arguments and keywords that it was `given`. Those were traced with `epsilons`.
        """
        arguments = given[0]
        eps = max([self._working_eps, *(min(each, FLOAT32.eps) for each in epsilons)])
        if step.name in SUMS:
            yield from self._of_sum(step, given, values, eps, self._narrowing(epsilons))
            return
        for value in values:
            if not is_float(value) or step.name in EXACT or not epsilons:
                yield 0
            elif step.name in ("add", "sub", "rsub"):  # a kernel may scale the terms before it adds them
                yield eps / 2 * (abs(arguments[0]) + abs(arguments[1]) + value.abs())
            elif step.name == "mul":
                yield eps / 2 * value.abs()
            elif step.name in ("exp", "exp2"):  # the argument is scaled first
                yield eps * value * (2 + arguments[0].abs() / 2)
            elif step.name in ("prod", "cumprod"):
                yield eps / 2 * value.abs() * max(arguments[0].shape, default=1) ** 0.5
            else:
                yield eps * (2 * value.abs() + (step.name in ABSOLUTE and not self._declared.strict))

    def _of_sum(self, step: Step, given: Any, values: list[Any], eps: float, narrowing: float) -> Iterator[Any]:
        """Partial sums stay near the value plus the root of the terms' squares, unless the terms are sorted."""
        squares, weights = map(partial(_with_floats, step, given), (torch.square, torch.ones_like))
        for position, (value, square, weight) in enumerate(zip(values, squares, weights, strict=True)):
            if not is_float(value) or not value.numel():
                yield 0
                continue
            count = given[0][0].numel() / value.numel() if step.name in MEANS else weight.abs()
            size = value.abs()
            reach = (square * weight).abs().sqrt()  # at least the sum of the terms' sizes
            # Equal terms all round the same way, so their errors add up as in the worst case.
            sameness = (size / reach).nan_to_num(0).clamp(max=1) ** 32
            noise = eps * (reach / 2 + size * (count**0.5 / 3 + count * sameness / 32))
            if (share := _share_of_largest(step, given[0], position)) is not None:
                # So do those of each run of equal terms, as in a gradient that was broadcast.
                share = share.reshape(value.shape)
                partial_sums = size + reach * share**0.5
                noise += eps * partial_sums * (count * (count * share - 1).clamp(min=0)) ** 0.5 / 16
            if step.name in PRODUCTS:
                noise += narrowing * (square.abs().sqrt() + size / 2)
            if self.is_narrow and self._may_be_narrowed(step, SPLIT):
                noise += self._storage_eps / 4 * (square * weight / count).nan_to_num(0).abs().sqrt()
            if "convolution" in step.name and self._declared.transforms:  # which mix the terms of a whole tile
                noise += eps * reach.max()
            yield noise

    def _narrowing(self, epsilons: list[float]) -> float:
        """Of a product's factors: to the declared type or, if they are wider, to the storage type."""
        finest = min(epsilons, default=1)
        declared = PRODUCT_EPS[self._declared.products]
        stored = self._storage_eps / 2 if finest < self._storage_eps else 0
        return float(max(stored, declared if FLOAT32.eps <= finest < declared else 0))

    def of_storing(self, step: Step, value: Any, dtype: Any) -> Any:
        narrowed = self._storage_eps * self._may_be_narrowed(step, STATISTICS)
        return max(torch.finfo(dtype).eps, narrowed) / 2 * value.abs()

    def _may_be_narrowed(self, step: Step, usually: set[str]) -> bool:
        return self._declared.narrow_intermediates or (step.name in usually and not self._declared.strict)

    def of_underflow(self, value: Any, dtype: Any) -> Any:
        """float16 keeps its subnormals; the others may be flushed."""
        info = torch.finfo(dtype)
        return (value != 0) * (info.tiny * info.eps / 2 if dtype == torch.float16 else info.tiny)

    def of_operand(self, value: Any) -> Any:
        """Just enough to break a tie."""
        return value.nan_to_num(0, 0, 0) * min(self._storage_eps, FLOAT32.eps) / 2 + FLOAT32.tiny


def _with_floats(step: Step, given: Any, change: Callable[[Any], Any]) -> list[Any]:
    """The step's outputs, with each tensor of floats changed."""
    arguments, keywords = mapped(lambda each: change(each) if is_float(each) else each, given)
    return items_of(step.function(*arguments, **keywords))


def _share_of_largest(step: Step, arguments: Any, position: int) -> Any:
    """Of the terms of each sum in that output, those that tie for the largest. None unless they are plain sums."""
    terms = arguments[0]
    axes = arguments[1] if len(arguments) > 1 else None
    if (step.name, position) == ("convolution_backward", 2):  # the gradient of the bias
        axes = [0, *range(2, terms.ndim)]
    elif step.name not in ("sum", "mean") or not is_float(terms):
        return None
    sizes, axes = terms.abs(), axes or []
    return (sizes == sizes.amax(axes, keepdim=True)).mean(axes, dtype=torch.float64) if sizes.numel() else None
