"""What an operation takes and gives, as plain data."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct


class Operand(Struct, frozen=True):
    name: str
    # Weights and biases are known when a kernel is prepared. A quantized bias is int32, at the scale of the products.
    role: Literal["data", "weight", "bias"] = "data"
    optional: bool = False
    variadic: bool = False


class OpSpec(Struct, frozen=True):
    name: str
    dtypes: tuple[str, ...]
    operands: tuple[Operand, ...]
    attributes: tuple[str, ...]
    defaults: dict[str, Any]
    outputs: tuple[str, ...]  # one with an operand's name is that operand, updated in place
    takes_dtype: bool = False  # the output's dtype is an argument
    extras: tuple[str, ...] = ()  # what a function gets only if it names it, and not through `*` or `**`
    variadic_output: bool = False  # its one output is a list

    def arguments(self, named: Sequence[tuple[str, Any]]) -> list[Any]:
        """One value for each operand, in order: a list if it is variadic, and None if it is absent."""
        groups = ([value for name, value in named if name == operand.name] for operand in self.operands)
        return [
            group if operand.variadic else next(iter(group), None)
            for operand, group in zip(self.operands, groups, strict=True)
        ]

    @property
    def updated(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.operands if each.name in self.outputs)

    @property
    def signature(self) -> str:
        operands = [f"{each.name}=None" if each.optional else each.name for each in self.operands]
        keywords = [f"{name}={self.defaults[name]!r}" if name in self.defaults else name for name in self.attributes]
        if self.takes_dtype:
            keywords.append("dtype")
        return f"({', '.join([*operands, '*', *keywords] if keywords else operands)})"


class Kernel(NamedTuple):
    op: str
    dtype: str
