"""Between typed values and the lists, mappings and scalars of users' files."""

import math
from collections.abc import Callable, Mapping
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec

from kernelproof.core.errors import BadInput, choose, located, require

T = TypeVar("T")


def plain(value: Any, non_finite: Callable[[float], Any] = str) -> Any:
    """As lists, mappings and scalars. JSON has no NaN, so by default that becomes text, which `convert` reads back."""
    if isinstance(value, msgspec.Struct):
        value = {key: item for key, item in msgspec.to_builtins(value).items() if item is not None}
    if isinstance(value, Mapping):
        return {key: plain(item, non_finite) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item, non_finite) for item in value]
    return non_finite(value) if isinstance(value, float) and not math.isfinite(value) else value


@cache
def _field_types(kind: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(kind)}


def stated_fields(given: Any, kind: type[msgspec.Struct]) -> dict[str, Any]:
    """The fields of `kind` that a mapping states, by their true names and with their true types."""
    require(isinstance(given, Mapping), f"expected keys and values, got {given!r:.80}")
    types, stated = _field_types(kind), {}
    for key, item in given.items():
        with located(getattr(given, "places", {}).get(key)):
            name = choose("key", str(key).replace("-", "_"), types)
            if item is not None:
                with located(name):
                    stated[name] = convert(item, types[name])
    return stated


def convert(value: Any, kind: type[T]) -> T:
    """`value` as the type `kind`. Field names and choices match in any letter case, and near misses are named."""
    if get_origin(kind) is Literal:
        value = choose("value", value, get_args(kind))
    elif get_origin(kind) is list and not isinstance(value, list | tuple):
        value = [value]
    elif isinstance(value, Mapping):
        for member in get_args(kind) if get_origin(kind) is UnionType else [kind]:
            if isinstance(member, type) and issubclass(member, msgspec.Struct):
                value = stated_fields(value, member)
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        complaint = str(error).replace("RFC3339 encoded date", "date; write YYYY-MM-DD")
        raise BadInput(f"{complaint}, in {value!r:.80}") from None
