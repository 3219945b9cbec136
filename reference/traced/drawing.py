"""New values for the operands that a fill must not decide: a module's own tensors, masks and integers."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.core.torch_example import is_mask, to_numpy
from kernelproof.reference.traced.specification import Axis, Specification


def taking(names: Iterable[str], function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, which takes any keywords, with a signature that has just these."""

    def named(**keywords: Any) -> Any:
        return function(**keywords)

    vars(named)["__signature__"] = inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in names]
    )
    return named


def like_stored(tensor: Any, is_parameter: bool) -> Callable[[Array], Array]:
    """On the scale of its present values. A buffer that is positive, such as a variance, stays so."""
    largest = float(tensor.detach().abs().max()) if tensor.numel() else 0
    if not is_parameter and largest and bool((tensor > 0).all()):
        return lambda u: (0.25 + u) * largest
    return lambda u: (2 * u - 1) * (largest or 0.5)


def among(values: Array, u: Array) -> Array:
    return np.asarray(values.reshape(-1)[(u * values.size).astype(int)])


class Integers:
    """An operand that may hold indices, labels or lengths. New ones are among the example's, and as valid."""

    def __init__(self, tensor: Any) -> None:
        self.values = to_numpy(tensor).astype(np.int64)
        self._counts = self.values[self.values >= 0]  # a negative one means something else, such as "ignore"
        self._least = min(self._counts.min(initial=1), 1)
        self._most = self._counts.max(initial=0)
        self.limiting: list[Axis] = []  # those that it may index

    @property
    def is_sorted(self) -> bool:
        """As offsets are, which then must fit the other tensors exactly."""
        return self.values.size > 2 and bool((np.diff(self.values.ravel()) > 0).all())

    @cached_property
    def _is_distinct(self) -> bool:
        return 1 < len(np.unique(self._counts)) == len(self._counts)

    def may_index(self, extent: int) -> bool:
        return bool(extent >= self._most)

    def _room(self, shapes: Mapping[str, Shape]) -> int:
        return int(min([self._most + 1, *(shapes[name][axis] for name, axis in self.limiting)]) - self._least)

    def fit(self, shape: Shape, shapes: Mapping[str, Shape]) -> bool:
        return self._room(shapes) >= (prod(shape) if self._is_distinct else 1) or (
            shape == self.values.shape and self._is_roomy(shapes)
        )

    def _is_roomy(self, shapes: Mapping[str, Shape]) -> bool:
        return all(shapes[name][axis] >= self._most for name, axis in self.limiting)

    def draw(self, u: Array, **shapes: Shape) -> Array:
        room = self._room(shapes)
        if self.is_sorted or room < (u.size if self._is_distinct else 1):
            return self.values
        picked = among(self.values, u)
        if self._is_distinct:
            steps = (u.argsort(axis=None).reshape(u.shape) * room + int(u.flat[0] * room)) // u.size
        else:
            steps = (picked - self._least) % room
        return np.where(picked < 0, picked, self._least + steps)


class Drawing:
    def __init__(self, specification: Specification) -> None:
        self._example = example = specification.example
        tensors = {name: example.tensors[name] for name in example.data}
        self._integers = {name: Integers(x) for name, x in tensors.items() if not x.is_floating_point() and x.numel()}
        is_fixed = any(each.is_sorted for each in self._integers.values())
        self.sizes: Sequence[list[Axis]] = [] if is_fixed else specification.free_sizes
        for each in self._integers.values():
            each.limiting = [axes[0] for axes in self.sizes if each.may_index(self.extent(axes))]

    def extent(self, axes: Sequence[Axis]) -> int:
        name, axis = axes[0]
        return int(self._example.tensors[name].shape[axis])

    def fits(self, shapes: Mapping[str, Shape]) -> bool:
        return all(each.fit(shapes[name], shapes) for name, each in self._integers.items())

    def draw(self, name: str) -> Callable[..., Array] | None:
        tensor = self._example.tensors[name]
        if name in self._example.state:
            return like_stored(tensor, tensor.requires_grad)
        if tensor.numel() and (
            tensor.dtype.__repr__() == "torch.bool" or (tensor.is_floating_point() and is_mask(tensor))
        ):
            values = to_numpy(tensor).astype(np.float64)
            return lambda u: among(values, u)
        if name in self._integers:
            return taking(["u", *self._example.data], self._integers[name].draw)
        return None
