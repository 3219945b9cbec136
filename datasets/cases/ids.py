"""A case's id: everything that decides the call, in characters that no shell treats specially."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from kernelproof.core.dtypes import Shape
from kernelproof.core.errors import require
from kernelproof.core.quantization import Quantization
from kernelproof.core.spec import Operand, OpSpec
from kernelproof.core.stored import Stored
from kernelproof.datasets.cases.combinators import Row
from kernelproof.datasets.data.chance import stable_hash

LISTED_SCALES = 16  # in an id; more are given by a hash
_WORDS = {"None": None, "true": True, "false": False, "-0": -0.0}


def spelled(value: Any) -> str:
    if isinstance(value, Stored):  # by its content, since a path differs between machines
        how = msgspec.json.encode(msgspec.structs.replace(value, file="")).decode()
        return f"{re.sub(r'[^A-Za-z0-9.]', '_', Path(value.file).name)}:{stable_hash(how) % 2**32:08x}"
    if isinstance(value, Quantization) and isinstance(value.scale, tuple) and len(value.scale) > LISTED_SCALES:
        return f"{len(value.scale)}_scales:{stable_hash(msgspec.json.encode(value).decode()) % 2**32:08x}"
    if isinstance(value, msgspec.Struct):
        value = msgspec.to_builtins(value)
    if isinstance(value, Mapping):
        return ",".join(f"{key}:{spelled(item)}" for key, item in value.items() if item is not None)
    if isinstance(value, tuple | list):
        return ",".join(map(spelled, value)) or "none"
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace("+", "")
    return str(value).lower() if isinstance(value, bool) else str(value)


def case_id(spec: OpSpec, row: Row, shapes: Sequence[tuple[Operand, Shape]]) -> str:
    """`row` has every attribute."""
    parts = [spec.name, row["dtype"]]
    parts += [f"{operand.name}={'x'.join(map(str, shape)) or 'scalar'}" for operand, shape in shapes]
    changed = [name for name in spec.attributes if row[name] != spec.defaults.get(name, ...)]
    details = sorted(key for key in row if "." in key or key in ("tolerance", "repeat_past", "judged_rows"))
    parts += [f"{key}={spelled(row[key])}" for key in (*changed, *details)]
    if shapes:
        parts.append(row.get("fill", "random"))
    if row.get("arrangement", "contiguous") != "contiguous":
        parts.append(row["arrangement"])
    return "/".join(parts)


def read_shape(text: str) -> Shape:
    require(re.fullmatch(r"scalar|\d{1,18}(x\d{1,18})*", text), f"{text!r} is not a shape, such as 4x9 or scalar")
    return () if text == "scalar" else tuple(map(int, text.split("x")))


def read_value(text: str, is_list: bool = False) -> Any:
    """The opposite of `spelled`."""
    if ":" in text:
        fields = (each.partition(":") for each in re.split(r",(?=\w+:)", text))
        return {key: read_value(items, is_list="," in items) for key, _, items in fields}
    if text in _WORDS:
        return _WORDS[text]
    if is_list:
        return () if text == "none" else tuple(map(read_value, text.split(",")))
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text
