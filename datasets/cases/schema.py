"""What the keys of a row mean for an operation, and the case that a row becomes."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from kernelproof.core.arrangements import ARRANGEMENTS, MIXED
from kernelproof.core.case import Case, TensorSpec, Tolerance
from kernelproof.core.dtypes import DTYPES, MAX_RANK, DType, as_dtype
from kernelproof.core.errors import BadInput, choose, located, require
from kernelproof.core.files import convert
from kernelproof.core.quantization import Quantization
from kernelproof.core.spec import Operand
from kernelproof.core.stored import Stored
from kernelproof.datasets.cases.combinators import Row, stable_hash
from kernelproof.datasets.data.fills import FILLS
from kernelproof.reference.operation import Given, Operation, call_with, find_operation, parameters_of

MAX_ELEMENTS = 1 << 28
MAX_PARTS = 64
LISTED_SCALES = 16  # in an id; more are given by a hash

_Shape = Annotated[tuple[Annotated[int, msgspec.Meta(ge=0)], ...], msgspec.Meta(max_length=MAX_RANK)]
_Part = Annotated[int, msgspec.Meta(ge=0, lt=1 << 32)]


class Schema:
    """The keys that an operation's rows may have, each with its type."""

    def __init__(self, operation: Operation) -> None:
        self.operation, self.spec = operation, operation.spec
        fill, arrangement = Literal[tuple(FILLS)], Literal[tuple(ARRANGEMENTS)]
        placed = {"dtype": DType, "arrangement": arrangement, "quantization": Quantization, "channel_axis": int}
        placed["block_size"] = Annotated[int, msgspec.Meta(gt=0)]
        sizes = get_type_hints(operation.sizes) if operation.sizes else {}
        named = parameters_of(operation.sizes) if operation.sizes else {}
        self.size_defaults = {name: each.default for name, each in named.items() if each.default is not each.empty}
        self.types: dict[str, Any] = {
            **{name: sizes.get(name, int) for name in named},
            **operation.attribute_types,
            **{each.name: tuple[_Shape, ...] if each.variadic else _Shape for each in self.spec.operands},
            **{
                f"{each.name}.{key}": kind
                for each in self.spec.operands
                for key, kind in {**placed, "fill": fill, "data": Stored, "part": _Part}.items()
            },
            **{f"{name}.{key}": kind for name in self.spec.outputs for key, kind in placed.items()},
            "dtype": DType,
            "fill": fill,
            "arrangement": Literal[(*ARRANGEMENTS, "mixed")],
            "tolerance": Tolerance,
            "backdrop": Stored,
            "samples": int,
            "repeat_past": Annotated[int, msgspec.Meta(gt=0, le=1 << 36)],
            "invalid": dict[str, Any],
        }
        self._converted: dict[tuple[str, str], tuple[str, Any]] = {}

    def nesting(self, key: str) -> tuple[int, Any]:
        """How many levels of list one value of `key` has, and the type at the bottom."""
        depth, kind = 0, self.types[key]
        while get_origin(bare := _bare(kind)) is tuple:
            depth, kind = depth + 1, get_args(bare)[0]
        return depth, kind

    def typed(self, key: str, value: Any) -> tuple[str, Any]:
        memo = key, repr(value)  # by text, since 1, 1.0 and True are equal
        if memo not in self._converted:
            key = choose("key", key, self.types)
            with located(key):
                self._converted[memo] = key, typed_value(value, self.types[key])
        return self._converted[memo]

    def cases(self, rows: Iterable[Row], source: str = "", quick: bool = False) -> Iterable[Case]:
        """A case for each row; a row without a dtype gets each of the operation's."""
        for row in map(self._typed_row, rows):
            changes = self._typed_row(row.pop("invalid")) if "invalid" in row else None
            for dtype in [row["dtype"]] if "dtype" in row else self.spec.dtypes:
                if dtype not in self.spec.dtypes:
                    raise BadInput(f"{self.spec.name} has no {dtype}; it has {', '.join(self.spec.dtypes)}")
                case = self._case({**row, "dtype": dtype}, source, quick)
                if changes is not None:
                    spoiled = self._case({**case.row, **changes}, source, quick)
                    stated = {**case.row, "invalid": changes}
                    case = msgspec.structs.replace(
                        spoiled, id=f"{spoiled.id}/invalid", row=stated, spoils=case, outputs=case.outputs
                    )
                yield case

    def _typed_row(self, row: Row) -> Row:
        return dict(self.typed(key, value) for key, value in row.items())

    def _shapes(self, row: Row) -> list[tuple[Operand, tuple[int, ...]]]:
        given = {each.name: row[each.name] for each in self.spec.operands if each.name in row}
        required = [each.name for each in self.spec.operands if not each.optional]
        if (sizes := self.operation.sizes) and not given.keys() >= {*required}:
            if missing := [name for name in parameters_of(sizes) if name not in row and name not in self.size_defaults]:
                raise BadInput(f"{self.spec.name} needs {', '.join(missing)}, or the shapes of {', '.join(required)}")
            given = {name: self.typed(name, shape)[1] for name, shape in call_with(sizes, row).items()} | given
        elif unused := [key for key in parameters_of(sizes) if key in row] if sizes else []:
            unused = [key for key in unused if key not in given and key not in self.spec.attributes]
            require(not unused, f"{', '.join(unused)} cannot be used together with every operand's shape")
        if missing := [name for name in (*required, *self.spec.attributes) if name not in row and name not in given]:
            raise BadInput(f"{self.spec.name} needs {', '.join(missing)}")
        present = [each for each in self.spec.operands if each.name in given]
        return [
            (each, shape) for each in present for shape in (given[each.name] if each.variadic else [given[each.name]])
        ]

    def _parts(self, shapes: list[tuple[Operand, tuple[int, ...]]], attributes: Row) -> int:
        if not self.operation.parts:
            return 0
        try:
            count: int = call_with(self.operation.parts, {**attributes, **{each.name: shape for each, shape in shapes}})
        except (ValueError, IndexError, ZeroDivisionError):  # the reference will say what is wrong
            return 1
        require(count <= MAX_PARTS, f"{count} outputs are past the limit of {MAX_PARTS}")
        return max(count, 1)

    def _pinned(self, stated: Row) -> Row:
        """An operand from a file has the file's shape, and by default the operation's layout."""
        row = dict(stated)
        for key, data in ((key, value) for key, value in stated.items() if isinstance(value, Stored)):
            if key == "backdrop":
                require(data.is_image, f"{data.file}: a backdrop is an image")
                row[key] = data.pinned(None)
                continue
            name, layout = key.removesuffix(".data"), {**self.spec.defaults, **row}.get("layout", "")
            is_list = any(each.variadic and each.name == name for each in self.spec.operands)
            require(not is_list, f"{name} is a list of tensors, which a file cannot give")
            data = msgspec.structs.replace(data, layout=data.layout or layout, shape=row.get(name, data.shape))
            row[key] = data = data.pinned(DTYPES[row.get(f"{name}.dtype", row["dtype"])])
            row[name] = data.shape
        return row

    def _case(self, stated: Row, source: str, quick: bool) -> Case:
        if any(isinstance(value, Stored) for value in stated.values()):
            stated = self._pinned(stated)
        row, dtype = {**self.spec.defaults, **stated}, DTYPES[stated["dtype"]]
        shapes = self._shapes(row)
        attributes = {name: row[name] for name in self.spec.attributes}
        fill, arrangement = row.get("fill", "random"), row.get("arrangement", "contiguous")
        changed = {key: value for key, value in attributes.items() if value != self.spec.defaults.get(key, ...)}
        details = {key: row[key] for key in sorted(row) if "." in key or key in ("tolerance", "repeat_past")}
        case_id = "/".join(
            [
                self.spec.name,
                dtype.name,
                *(f"{operand.name}={'x'.join(map(str, shape)) or 'scalar'}" for operand, shape in shapes),
                *(f"{key}={spelled(value)}" for key, value in {**changed, **details}.items()),
                *[fill] * bool(shapes),
                *[arrangement] * (arrangement != "contiguous"),
            ]
        )

        def slot(position: int, name: str, stored: str, shape: tuple[int, ...] = ()) -> TensorSpec:
            placed = row.get(f"{name}.arrangement", arrangement)
            pick, variant = (0, 0) if placed == "contiguous" else divmod(stable_hash(f"{case_id}{position}"), 251)
            if placed == "mixed":
                placed = MIXED[pick % len(MIXED)]
            elif placed == "broadcast" and (
                position < 0 or f"{name}.data" in row or self.operation.given.get(name, Given()).draw
            ):
                # An output's elements cannot share a place, and drawn ones may have to differ.
                placed = "contiguous"
            extras = row.get(f"{name}.quantization"), row.get(f"{name}.channel_axis", 0), variant
            rare = row.get(f"{name}.block_size"), row.get(f"{name}.part", 0), row.get(f"{name}.data")
            return TensorSpec(name, stored, shape, row.get(f"{name}.fill", fill), placed, *extras, *rare)

        inputs = []
        for position, (operand, shape) in enumerate(shapes):
            require(_volume(shape) <= MAX_ELEMENTS, f"shape {shape} is past the limit of {MAX_ELEMENTS:,} elements")
            # A bias is added to the int32 sums of the first two operands, unless the second is no weight.
            summed = operand.role == "bias" and self.spec.operands[1].role == "weight"
            usual = "qsymm32" if summed and dtype.kind == "quantized" else dtype.name
            own = self.operation.given.get(operand.name, Given()).dtypes
            stored = row.get(f"{operand.name}.dtype", (*own, usual)[0])
            alike = DTYPES[stored].kind == dtype.kind if position else stored == dtype.name
            if not (stored in own if own else alike):
                raise BadInput(f"{operand.name} cannot be {stored} in a {dtype} case")
            inputs.append(slot(position, operand.name, stored, shape))
        outputs = [
            slot(-1 - position, name, self.operation.output_dtype(name, dtype, row.get(f"{name}.dtype")).name)
            for position, name in enumerate(self.operation.output_names(self._parts(shapes, attributes)))
        ]
        call = case_id, self.spec.name, dtype.name, tuple(inputs), tuple(outputs), attributes
        return Case(*call, row.get("tolerance"), source, stated, quick=quick, repeat_past=row.get("repeat_past", 0))


def _volume(shape: tuple[int, ...]) -> int:
    return max(shape[0], 1) * _volume(shape[1:]) if shape else 1


def _bare(kind: Any) -> Any:
    """Without constraints, and without the None of an optional."""
    if get_origin(kind) is Annotated or (get_origin(kind) is UnionType and type(None) in get_args(kind)):
        return _bare(get_args(kind)[0])
    return kind


def typed_value(value: Any, kind: Any) -> Any:
    if kind is Stored and isinstance(value, str):
        return Stored(value)
    return as_dtype(value).name if kind is DType else convert(value, kind)


def spelled(value: Any) -> str:
    """In characters that no shell treats specially."""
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


def cases(op: str, rows: Iterable[Row]) -> list[Case]:
    """The cases that rows, such as those of a `Dataset`, describe."""
    return list(Schema(find_operation(op)).cases(rows))
