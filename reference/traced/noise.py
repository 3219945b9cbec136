"""How much noise stands for the rounding of each step. A size is about 2.4 standard deviations of a real error."""

from collections.abc import Callable, Iterator
from typing import Any

import torch

from kernelproof.core.declarations import Declarations
from kernelproof.reference.traced.tape import is_float, items_of, mapped

# Steps that move or choose values, and round only if they change the dtype.
EXACT = set(
    [
        "_to_copy",
        "_unsafe_index",
        "_unsafe_view",
        "abs",
        "amax",
        "amin",
        "cat",
        "clamp",
        "clamp_max",
        "clamp_min",
        "clone",
        "constant_pad_nd",
        "convert_element_type",
        "copy",
        "diagonal_scatter",
        "embedding",
        "flip",
        "gather",
        "index",
        "index_select",
        "lift_fresh_copy",
        "masked_fill",
        "max",
        "max_pool2d_with_indices",
        "max_pool3d_with_indices",
        "maximum",
        "min",
        "minimum",
        "neg",
        "relu",
        "repeat",
        "scatter",
        "select_scatter",
        "sign",
        "slice_scatter",
        "sort",
        "topk",
        "where",
    ]
)
ONE_ROUNDING = {"add", "sub", "rsub", "mul", "ceil", "floor", "round", "trunc"}
PRODUCTS = {"mm", "bmm", "mv", "dot", "convolution", "convolution_backward"}
SUMS = PRODUCTS | set(
    [
        "sum",
        "mean",
        "cumsum",
        "avg_pool2d",
        "avg_pool3d",
        "avg_pool2d_backward",
        "avg_pool3d_backward",
        "_adaptive_avg_pool2d",
        "_adaptive_avg_pool3d",
        "_adaptive_avg_pool2d_backward",
        "_adaptive_avg_pool3d_backward",
        "max_pool2d_with_indices_backward",
        "max_pool3d_with_indices_backward",
        "index_put",
        "scatter_add",
    ]
)
# Fast versions of these have an absolute error, which is a large relative one near a zero.
ABSOLUTE = {"tanh", "sigmoid", "erf", "log", "log2", "log1p", "expm1", "sin", "cos"}
# Kernels keep these in the storage type, even where PyTorch's own formula has float32.
STATISTICS = {"sum", "mean", "exp", "log", "sqrt", "rsqrt"}
FLOAT32 = torch.finfo(torch.float32)
PRODUCT_EPS = {"float32": 0, "tf32": 2.0**-10, "float16": 2.0**-10, "bfloat16": 2.0**-7}


def name_of(function: Any) -> str:
    """The same for a step that works in place."""
    return str(function.overloadpacket.__name__).removesuffix("_")


class Noise:
    """For a kernel with these declarations, on tensors that are stored in `dtype`."""

    def __init__(self, dtype: Any, declared: Declarations) -> None:
        self._declared = declared
        self.storage_eps = torch.finfo(dtype).eps
        self.working_eps = min(self.storage_eps, FLOAT32.eps)
        self.is_narrow = self.storage_eps > self.working_eps
        if self.is_narrow and declared.arithmetic in ("storage", str(dtype).removeprefix("torch.")):
            self.working_eps = self.storage_eps

    def of_arithmetic(self, function: Any, arguments: Any, keywords: Any, values: list[Any], own: Any) -> Iterator[Any]:
        """For each output, before it is stored. Arguments and values are float64; `own` arguments are as traced."""
        name = name_of(function)
        eps = max(self.working_eps, *(min(torch.finfo(x.dtype).eps, FLOAT32.eps) for x in own if is_float(x)), 0)
        if name in SUMS:
            yield from self._of_sum(
                name,
                lambda change: items_of(function(*mapped(change, arguments), **keywords)),
                arguments,
                values,
                own,
                eps,
            )
            return
        for value in values:
            if not is_float(value) or name in EXACT or not any(map(is_float, own)):
                yield 0
            elif name in ("add", "sub", "rsub"):  # a kernel may scale the terms before it adds them
                yield eps / 2 * (abs(arguments[0]) + abs(arguments[1]) + value.abs())
            elif name in ONE_ROUNDING:
                yield eps / 2 * value.abs()
            elif name in ("exp", "exp2"):  # the argument is scaled first
                yield eps * value * (2 + arguments[0].abs() / 2)
            else:
                yield eps * (2 * value.abs() + (name in ABSOLUTE and not self._declared.strict))

    def _of_sum(
        self, name: str, again: Callable[[Any], list[Any]], arguments: Any, values: list[Any], own: Any, eps: float
    ) -> Iterator[Any]:
        """Partial sums stay near the value plus the root of the terms' squares, unless the terms are sorted."""
        squares = again(lambda x: x * x if is_float(x) else x)
        weights = again(lambda x: torch.ones_like(x) if is_float(x) else x)
        for value, square, weight in zip(values, squares, weights, strict=True):
            if not is_float(value) or not value.numel():
                yield 0
                continue
            count = weight if name not in ("mean",) and "avg" not in name else arguments[0].numel() / value.numel()
            square = square.abs()
            reach = (square * weight).abs().sqrt()  # at least the sum of the terms' sizes
            size = value.abs()
            # Equal terms all round the same way, so their errors add up as in the worst case.
            sameness = (size / reach).nan_to_num(0).clamp(max=1) ** 32
            noise = eps * (reach / 2 + size * (abs(count) ** 0.5 / 3 + count * sameness / 32))
            if name in PRODUCTS:
                noise += self._narrowing(own) * (square.sqrt() + size / 2)
            if "convolution" in name and self._declared.transforms:  # which mix the terms of a whole tile
                noise += eps * reach.max()
            yield noise

    def _narrowing(self, factors: Any) -> float:
        """A factor that was computed in float32 may be narrowed to the storage type."""
        epsilons = [torch.finfo(each.dtype).eps for each in factors if is_float(each)]
        stored = self.storage_eps / 2 if min(epsilons) < self.storage_eps else 0
        declared = PRODUCT_EPS[self._declared.products]
        return float(max(stored, declared if max(epsilons) < declared and min(epsilons) >= FLOAT32.eps else 0))

    def of_storing(self, name: str, value: Any, dtype: Any) -> Any:
        declared = self._declared
        may_be_narrowed = declared.narrow_intermediates or (name in STATISTICS and not declared.strict)
        return max(torch.finfo(dtype).eps, self.storage_eps * may_be_narrowed) / 2 * value.abs()

    def of_underflow(self, value: Any, dtype: Any) -> Any:
        """Half-precision keeps its subnormals; the others may be flushed."""
        info = torch.finfo(dtype)
        return (value != 0) * (info.tiny * info.eps / 2 if dtype == torch.float16 else info.tiny)

    def of_operand(self, value: Any) -> Any:
        """Just enough to break a tie."""
        return value.nan_to_num(0, 0, 0) * min(self.storage_eps, FLOAT32.eps) / 2 + FLOAT32.tiny
