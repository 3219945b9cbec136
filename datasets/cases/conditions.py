"""The conditions of `filter:`. They look like Python, but only this table of forms is interpreted."""

import ast
import operator
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Any

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput, choose, require
from kernelproof.reference.operation import OPERATIONS

MAX_LENGTH = 300

Condition = Callable[[Mapping[str, Any]], Any]


def _on_numbers(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    # Unary plus refuses text and tuples, whose repetition could exhaust memory.
    return lambda a, b: function(+a, +b)


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: _on_numbers(operator.add),
    ast.Sub: _on_numbers(operator.sub),
    ast.Mult: _on_numbers(operator.mul),
    ast.Div: _on_numbers(operator.truediv),
    ast.FloorDiv: _on_numbers(operator.floordiv),
    ast.Mod: _on_numbers(operator.mod),
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


def _repeat(items: tuple[Any, ...], count: int) -> tuple[Any, ...]:
    """A list of `count` items, which are these in turn."""
    require(count <= MAX_LENGTH, f"repeat is limited to {MAX_LENGTH} items")
    return tuple(items[at % len(items)] for at in range(count))


_FUNCTIONS: dict[str, Callable[..., Any]] = {"len": len, "prod": prod, "min": min, "max": max, "sum": sum, "abs": abs}
_FUNCTIONS["repeat"] = _repeat


def _applied(function: Callable[..., Any], nodes: list[ast.expr], names: Collection[str]) -> Condition:
    arguments = [_compiled(node, names) for node in nodes]
    return lambda row: function(*(argument(row) for argument in arguments))


def _compiled(node: ast.expr, names: Collection[str]) -> Condition:
    match node:
        case ast.Constant(value):
            return lambda row: value
        case ast.Name(name) if name.lower() in ("true", "false"):
            return lambda row: name.lower() == "true"
        case ast.Name(name):
            return operator.itemgetter(choose("name", name, names))
        case ast.Tuple(items) | ast.List(items):
            return _applied(lambda *values: values, items, names)
        case ast.Subscript(sequence, index):
            return _applied(operator.getitem, [sequence, index], names)
        case ast.Slice(start, stop, None):
            return _applied(slice, [start or ast.Constant(None), stop or ast.Constant(None)], names)
        case ast.IfExp(test, then, otherwise):
            holds, first, second = (_compiled(each, names) for each in (test, then, otherwise))
            return lambda row: first(row) if holds(row) else second(row)
        case ast.Call(ast.Name(name), arguments, []):
            return _applied(_FUNCTIONS[choose("function", name, _FUNCTIONS)], arguments, names)
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _applied(_OPERATORS[type(op)], [operand], names)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _applied(_OPERATORS[type(op)], [left, right], names)
        case ast.Compare(left, ops, rights) if all(type(op) in _OPERATORS for op in ops):
            pairs = zip(ops, [left, *rights], rights, strict=False)
            links = [_applied(_OPERATORS[type(op)], [a, b], names) for op, a, b in pairs]
            return lambda row: all(link(row) for link in links)
        case ast.BoolOp(op, values):
            parts, combine = [_compiled(value, names) for value in values], all if isinstance(op, ast.And) else any
            return lambda row: combine(part(row) for part in parts)
    raise BadInput(f"`{ast.unparse(node)}` is not allowed in a filter")


def condition(text: str, names: Collection[str]) -> Condition:
    require(len(text) <= MAX_LENGTH, f"a filter is limited to {MAX_LENGTH} characters")
    try:
        test = _compiled(ast.parse(text.strip(), mode="eval").body, names)
    except SyntaxError as error:
        raise BadInput(f"broken filter `{text}`: {error.msg}") from None

    def checked(row: Mapping[str, Any]) -> Any:
        try:
            return test(row)
        except KeyError as error:
            raise BadInput(f"the filter `{text}` uses {error}, which this entry does not set") from None
        except (TypeError, ValueError, IndexError, ArithmeticError) as error:
            raise BadInput(f"the filter `{text}` fails: {error}") from None

    return checked


@dataclass(frozen=True)
class Formula:
    """In a space: a number that follows from the sizes."""

    text: str
    evaluate: Condition = field(repr=False, compare=False)

    @property
    def names(self) -> set[str]:
        return names_in(self.text)


def names_in(text: str) -> set[str]:
    return {*re.findall(r"\b[a-z_]\w*", text.lower())}


def facts(case: Case) -> dict[str, Any]:
    """What a filter on cases may name: each operand's shape, or None if it is absent, and the attributes."""
    spec = OPERATIONS[case.op].spec
    shapes = spec.arguments([(each.name, each.shape) for each in case.inputs])
    return {operand.name: shape for operand, shape in zip(spec.operands, shapes, strict=True)} | case.attributes
