"""New values for the operands that a fill must not decide: a module's own tensors, masks and integers."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.core.torch_example import is_mask, to_numpy, torch
from kernelproof.reference.traced.specification import Axis, Specification
from kernelproof.reference.traced.tape import is_float


def taking(names: Iterable[str], function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, which takes any keywords, with a signature that has just these."""

    def named(**keywords: Any) -> Any:
        return function(**keywords)

    parameters = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in names]
    vars(named)["__signature__"] = inspect.Signature(parameters)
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
    """An operand that may hold indices, labels or lengths. New ones are like the example's, and as valid."""

    def __init__(self, tensor: Any, extents: Mapping[Axis, int]) -> None:
        """`extents` are the example's, on the axes that may change."""
        self._values = values = to_numpy(tensor).astype(np.int64)
        self._most = int(values.max(initial=0))
        self._least = int(values.min(initial=min(self._most, 1), where=values >= 0))  # a negative one means "ignore"
        self._indexed = {axis: extent for axis, extent in extents.items() if extent >= self._most}
        is_distinct = values.min() >= 0 and len(np.unique(values)) == values.size
        self._is_distinct = is_distinct and 1 < values.size <= self._room(self._indexed.values())

    def _room(self, extents: Iterable[int]) -> int:
        """How many values are valid."""
        return min([self._most + 1, *extents]) - self._least

    def _room_in(self, shapes: Mapping[str, Shape]) -> int:
        return self._room(shapes[name][axis] for name, axis in self._indexed)

    def fit(self, shape: Shape, shapes: Mapping[str, Shape]) -> bool:
        return self._room_in(shapes) >= (prod(shape) if self._is_distinct else 1)

    def draw(self, u: Array, **shapes: Shape) -> Array:
        room = self._room_in(shapes)
        if self._is_distinct:
            ranks = u.argsort(axis=None).reshape(u.shape)
            return np.asarray(self._least + (ranks * room + int(u.flat[0] * room)) // u.size)
        picked = among(self._values, u)
        return np.where(picked < 0, picked, self._least + (picked - self._least) % room)


def _is_rising(tensor: Any) -> bool:
    """As offsets are, which must fit the other tensors exactly."""
    return tensor.numel() > 2 and bool((tensor.flatten().diff() > 0).all())


class Drawing:
    def __init__(self, specification: Specification) -> None:
        self._example = example = specification.example
        tensors = {name: example.tensors[name] for name in example.data if example.tensors[name].numel()}
        self._masks = {name for name, x in tensors.items() if x.dtype == torch.bool or (is_float(x) and is_mask(x))}
        integers = {name: x for name, x in tensors.items() if not is_float(x) and name not in self._masks}
        self._kept = {name for name, x in integers.items() if _is_rising(x)}
        self.sizes: Sequence[list[Axis]] = [] if self._kept else specification.free_sizes
        self.extents = {(name, axis): int(tensors[name].shape[axis]) for (name, axis), *_ in self.sizes}
        self._integers = {name: Integers(x, self.extents) for name, x in integers.items()}

    def fits(self, shapes: Mapping[str, Shape]) -> bool:
        return all(each.fit(shapes[name], shapes) for name, each in self._integers.items())

    def draw(self, name: str) -> Callable[..., Array] | None:
        tensor = self._example.tensors[name]
        if name in self._example.state:
            return like_stored(tensor, tensor.requires_grad)
        if name in self._masks:
            values = to_numpy(tensor).astype(np.float64)
            return lambda u: among(values, u)
        if name in self._kept:
            return lambda: to_numpy(tensor)
        if name in self._integers:
            return taking(["u", *self._example.data], self._integers[name].draw)
        return None
