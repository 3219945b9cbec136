"""What PyTorch code takes and gives: its outputs, and the shapes and dtypes that it allows."""

import logging
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property, partial
from itertools import combinations
from typing import Any, NamedTuple, Self

import torch
from torch._subclasses import FakeTensorMode
from torch.nn.attention import SDPBackend, sdpa_kernel

from kernelproof.core.dtypes import Shape
from kernelproof.core.errors import blamed_on, first_line, require
from kernelproof.core.torch_example import GRADIENT, UPDATED, Example, Tensors, dtype_name
from kernelproof.reference.shapes import InvalidArguments

Axis = tuple[str, int]  # of an operand

MAX_TIED = 7  # axes of one extent, past which not every way to part them is tried
FLOATS = torch.float32, torch.float16, torch.bfloat16, torch.float64

# It would print a traceback for each shape that the code refuses.
logging.getLogger("torch._subclasses.fake_tensor").setLevel(logging.CRITICAL)


class Form(NamedTuple):
    shape: Shape
    dtype: Any


def _forms(tensors: Tensors) -> dict[str, Form]:
    return {name: Form(tuple(x.shape), x.dtype) for name, x in tensors.items()}


class Specification:
    def __init__(self, example: Example, attributes: Mapping[str, Any]) -> None:
        self.example = example
        self.attributes = attributes  # their defaults
        self.backward = False
        self.updated: list[str] = []
        self._fake = FakeTensorMode(allow_non_fake_inputs=True)
        self._known: dict[str, dict[str, Form] | str] = {}
        self.updated = self._find_updated()
        self._describe()

    def with_backward(self) -> Self:
        """Each output's gradient is an operand too, and each operand's gradient an output."""
        both = copy(self)
        both.backward = True
        both._describe()
        require(both.incoming, "no output of the specification has a gradient")
        return both

    def _describe(self) -> None:
        tensors = self.example.tensors
        results = self._on_example(
            {name: x.detach().clone() if name in self.updated else x.detach() for name, x in tensors.items()}
        )
        self.outputs = _forms({name: x for name, x in results.items() if x is not None})
        require(self.outputs, "the specification returns no tensor, and changes none")
        self.incoming = [name for name in self.outputs if self.backward and results[name].requires_grad]
        self.operands = _forms(tensors) | {GRADIENT + name: self.outputs[name] for name in self.incoming}

    def _on_example(self, tensors: Tensors) -> Tensors:
        with blamed_on("on its example, the specification"):
            return self._results(tensors, self.example.dtype, self.attributes, self.backward)

    def _find_updated(self) -> list[str]:
        before = self.example.tensors
        copies = {name: x.detach().clone() for name, x in before.items()}
        self._on_example(copies)
        # A batch norm changes its buffers without counting a version.
        return [
            name
            for name, x in copies.items()
            if x._version or (name in self.example.state and not x.equal(before[name]))
        ]

    def _invoke(self, dtype: Any, attributes: Mapping[str, Any], tensors: Tensors) -> Any:
        example, like = self.example, self.example.like
        if not isinstance(like, torch.nn.Module):
            return example.call(like, tensors, **attributes)
        state = example.whole_state(like, {path: tensors[name] for name, path in example.state.items()}, dtype)
        return example.call(lambda *given, **named: torch.func.functional_call(like, state, given, named), tensors)

    def _results(self, tensors: Tensors, dtype: Any, attributes: Mapping[str, Any], backward: bool) -> Tensors:
        return self.example.results(partial(self._invoke, dtype, attributes), tensors, backward, self.updated)

    def run(self, dtype: Any, attributes: Mapping[str, Any], tensors: Tensors) -> Tensors:
        results = self._results(tensors, dtype, attributes, self.backward)
        return {name: results[name] for name in self.outputs}

    def forward(self, shapes: Mapping[str, Shape], dtype: Any, attributes: Mapping[str, Any]) -> dict[str, Form]:
        """What the forward pass gives for operands of these shapes, without data. Raises InvalidArguments."""
        example = self.example
        forms = {
            name: Form(shapes[name], dtype if x.dtype == example.dtype else x.dtype)
            for name, x in example.tensors.items()
        }
        if forms == _forms(example.tensors) and attributes == self.attributes:
            return {name: form for name, form in self.outputs.items() if not name.startswith(GRADIENT)}
        key = repr((forms, attributes))
        if key not in self._known:
            try:
                # The other backends of attention check less.
                with self._fake, sdpa_kernel(SDPBackend.MATH), warnings.catch_warnings(action="ignore"):
                    tensors = {
                        name: torch.empty(shape, dtype=each, device=example.device)
                        for name, (shape, each) in forms.items()
                    }
                    self._known[key] = _forms(self._results(tensors, dtype, attributes, backward=False))
            except Exception as error:
                self._known[key] = first_line(error)
        known = self._known[key]
        if isinstance(known, str):
            raise InvalidArguments(known)
        if known.keys() != {name for name in self.outputs if not name.startswith(GRADIENT)}:
            raise InvalidArguments("it returns other tensors than for the example")
        return known

    def _allows(self, shapes: Mapping[str, Shape]) -> bool:
        with suppress(InvalidArguments):
            return bool(self.forward(shapes, self.example.dtype, self.attributes))
        return False

    @cached_property
    def dtypes(self) -> dict[str, dict[str, Form]]:
        """Each that it runs in, the example's first, with what the forward pass then gives."""
        example, found = self.example, {}
        for dtype in (example.dtype, *(FLOATS if example.dtype in FLOATS else ())):
            with suppress(InvalidArguments):
                found[dtype_name(dtype)] = self.forward(self.shapes_with({}), dtype, self.attributes)
        return found

    def shapes_with(self, extents: Mapping[Axis, int]) -> dict[str, Shape]:
        """The example's, but for these."""
        return {
            name: tuple(extents.get((name, axis), extent) for axis, extent in enumerate(x.shape))
            for name, x in self.example.tensors.items()
        }

    @cached_property
    def free_sizes(self) -> list[list[Axis]]:
        """Each smallest set of the arguments' axes that can change together. It is found by trying."""
        example = self.example
        by_extent = defaultdict(list)
        for name in example.data:
            for axis, extent in enumerate(example.tensors[name].shape):
                by_extent[extent].append((name, axis))
        found: list[list[Axis]] = []
        for extent, axes in by_extent.items():
            taken: set[Axis] = set()
            for chosen in self._subsets(axes) if extent > 1 else ():
                if taken.isdisjoint(chosen) and self._allows(self.shapes_with(dict.fromkeys(chosen, 2 * extent))):
                    taken.update(chosen)
                    found.append([*chosen])
        return sorted(found, key=lambda axes: (example.data.index(axes[0][0]), axes[0][1]))

    def _subsets(self, axes: Sequence[Axis]) -> Iterator[Sequence[Axis]]:
        if len(axes) <= MAX_TIED:
            for count in range(1, len(axes) + 1):
                yield from combinations(axes, count)
            return
        aligned = defaultdict(list)  # as in broadcasting
        for name, axis in axes:
            aligned[self.example.tensors[name].ndim - axis].append((name, axis))
        yield from (*aligned.values(), axes)

    def own_dtype(self, tensor: str) -> tuple[str, ...]:
        """Of an operand or an output; none if it follows the case's."""
        name = tensor.removeprefix(GRADIENT).removeprefix(UPDATED)
        if name in self.example.tensors:
            dtype = self.example.tensors[name].dtype
            return () if dtype == self.example.dtype else (dtype_name(dtype),)
        follows = all(dtype_name(outputs[name].dtype) == each for each, outputs in self.dtypes.items())
        return () if follows else (dtype_name(self.outputs[name].dtype),)
