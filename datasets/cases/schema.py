"""What the keys of a row mean for an operation, and the case that a row becomes."""

from collections.abc import Iterable
from functools import cache
from math import prod
from types import UnionType
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from kernelproof.core.arrangements import ARRANGEMENTS, MIXED
from kernelproof.core.case import Case, TensorSpec, Tolerance
from kernelproof.core.conversion import convert
from kernelproof.core.dtypes import DTYPES, MAX_ELEMENTS, MAX_RANK, DType, Shape, as_dtype
from kernelproof.core.errors import BadInput, choose, located, require
from kernelproof.core.quantization import Quantization
from kernelproof.core.spec import Operand
from kernelproof.core.stored import Stored
from kernelproof.datasets.cases.combinators import Row
from kernelproof.datasets.cases.ids import case_id, read_shape, read_value
from kernelproof.datasets.data.chance import stable_hash
from kernelproof.datasets.data.fills import FILLS
from kernelproof.reference.operation import SAME, Given, Operation, call_with, find_operation, parameters_of
from kernelproof.reference.shapes import require_held

MAX_PARTS = 64
MAX_VALUES = 256  # of one operand, since its id holds them all

_Shape = Annotated[tuple[Annotated[int, msgspec.Meta(ge=0)], ...], msgspec.Meta(max_length=MAX_RANK)]
_Part = Annotated[int, msgspec.Meta(ge=0, lt=1 << 32)]
_Values = Annotated[tuple[int | float, ...], msgspec.Meta(min_length=1, max_length=MAX_VALUES)]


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
                for key, kind in {**placed, "fill": fill, "data": Stored, "values": _Values, "part": _Part}.items()
            },
            **{f"{name}.{key}": kind for name in self.spec.outputs for key, kind in placed.items()},
            "dtype": DType,
            "fill": fill,
            "arrangement": Literal[(*ARRANGEMENTS, "mixed")],
            "tolerance": Tolerance,
            "backdrop": Stored,
            "samples": int,
            "repeat_past": Annotated[int, msgspec.Meta(gt=0, le=1 << 36)],
            "judged_rows": Annotated[int, msgspec.Meta(gt=0, le=4096)],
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

    def cases(self, rows: Iterable[Row], source: str = "") -> Iterable[Case]:
        """A case for each row; a row without a dtype gets each of the operation's."""
        for row in map(self._typed_row, rows):
            changes = self._typed_row(row.pop("invalid")) if "invalid" in row else None
            for dtype in [row["dtype"]] if "dtype" in row else self.spec.dtypes:
                if dtype not in self.spec.dtypes:
                    raise BadInput(f"{self.spec.name} has no {dtype}; it has {', '.join(self.spec.dtypes)}")
                case = self._case({**row, "dtype": dtype}, source)
                if changes is not None:
                    invalid = self._case({**case.row, **changes}, source)
                    stated = {**case.row, "invalid": changes}
                    case = msgspec.structs.replace(
                        invalid, id=f"{invalid.id}/invalid", row=stated, spoils=case, outputs=case.outputs
                    )
                yield case

    def _typed_row(self, row: Row) -> Row:
        return dict(self.typed(key, value) for key, value in row.items())

    def _shapes(self, row: Row) -> list[tuple[Operand, tuple[int, ...]]]:
        given = {each.name: row[each.name] for each in self.spec.operands if each.name in row}
        listed = {each.name: row[key] for each in self.spec.operands if (key := f"{each.name}.values") in row}
        required = [each.name for each in self.spec.operands if not each.optional]
        sizes = self.operation.sizes
        missing = [name for name in parameters_of(sizes) if name not in {*row, *self.size_defaults}] if sizes else []
        known = {*given, *listed} if missing else {*given}
        if sizes and not known >= {*required}:
            if missing:
                raise BadInput(f"{self.spec.name} needs {', '.join(missing)}, or the shapes of {', '.join(required)}")
            given = {name: self.typed(name, shape)[1] for name, shape in call_with(sizes, row).items()} | given
        elif unused := [key for key in parameters_of(sizes) if key in row] if sizes else []:
            unused = [key for key in unused if key not in given and key not in self.spec.attributes]
            require(not unused, f"{', '.join(unused)} cannot be used together with every operand's shape")
        given = {name: (len(values),) for name, values in listed.items()} | given  # by default, a vector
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

    def _case(self, stated: Row, source: str) -> Case:
        if any(isinstance(value, Stored) for value in stated.values()):
            stated = self._pinned(stated)
        row = {**self.spec.defaults, **stated}
        dtype = DTYPES[row["dtype"]]
        shapes = self._shapes(row)
        attributes = {name: row[name] for name in self.spec.attributes}
        id = case_id(self.spec, row, shapes)
        inputs = []
        for position, (operand, shape) in enumerate(shapes):
            require(_volume(shape) <= MAX_ELEMENTS, f"shape {shape} is past the limit of {MAX_ELEMENTS:,} elements")
            stored = self._input_dtype(row, position, operand)
            inputs.append(self._tensor(row, id, position, operand.name, stored, shape))
            if inputs[-1].values:
                with located(f"{operand.name}.values"):
                    _check_values(inputs[-1], operand)
        outputs = []
        updated = {each.name: each for each in inputs if each.name in self.spec.outputs}
        for position, name in enumerate(self.operation.output_names(self._parts(shapes, attributes))):
            if own := updated.get(name):
                outputs.append(msgspec.structs.replace(own, shape=(), data=None, values=None))
                continue
            stored = self.operation.output_dtype(name, dtype, row.get(f"{name}.dtype")).name
            outputs.append(self._tensor(row, id, -1 - position, name, stored))
        return Case(
            id=id,
            op=self.spec.name,
            dtype=dtype.name,
            inputs=tuple(inputs),
            outputs=tuple(outputs),
            attributes=attributes,
            tolerance=row.get("tolerance"),
            source=source,
            row=stated,
            repeat_past=row.get("repeat_past", 0),
        )

    def _input_dtype(self, row: Row, position: int, operand: Operand) -> str:
        dtype = DTYPES[row["dtype"]]
        # A bias is added to the int32 sums of the first two operands, unless the second is no weight.
        summed = operand.role == "bias" and self.spec.operands[1].role == "weight"
        usual = "qsymm32" if summed and dtype.kind == "quantized" else dtype.name
        own = [dtype.name if each == SAME else each for each in self.operation.given.get(operand.name, Given()).dtypes]
        stored: str = row.get(f"{operand.name}.dtype", own[0] if own else usual)
        alike = DTYPES[stored].kind == dtype.kind if position else stored == dtype.name
        if not (stored in own if own else alike):
            raise BadInput(f"{operand.name} cannot be {stored} in a {dtype} case")
        return stored

    def _tensor(self, row: Row, id: str, position: int, name: str, dtype: str, shape: Shape = ()) -> TensorSpec:
        """Outputs have negative positions."""
        arrangement = row.get(f"{name}.arrangement") or row.get("arrangement", "contiguous")
        arrangement = "contiguous" if self.operation.given.get(name, Given()).dense else arrangement
        pick, variant = (0, 0) if arrangement == "contiguous" else divmod(stable_hash(f"{id}{position}"), 251)
        if arrangement == "mixed":
            arrangement = MIXED[pick % len(MIXED)]
        elif arrangement == "broadcast":
            # An output's elements cannot share a place, and given ones may have to differ.
            given = self.operation.given.get(name, Given())
            is_given = f"{name}.data" in row or f"{name}.values" in row or given.has_own_values or given.unused
            arrangement = "contiguous" if name in self.spec.outputs or is_given else arrangement
        return TensorSpec(
            name,
            dtype,
            shape,
            fill=row.get(f"{name}.fill") or row.get("fill", "random"),
            arrangement=arrangement,
            quantization=row.get(f"{name}.quantization"),
            channel_axis=row.get(f"{name}.channel_axis", 0),
            variant=variant,
            block_size=row.get(f"{name}.block_size"),
            part=row.get(f"{name}.part", 0),
            data=row.get(f"{name}.data"),
            values=row.get(f"{name}.values"),
        )


def _check_values(tensor: TensorSpec, operand: Operand) -> None:
    assert tensor.values
    require(not operand.variadic, f"{tensor.name} is a list of tensors, which values cannot give")
    require(not tensor.data, f"{tensor.name} has its data from a file already")
    count = len(tensor.values)
    require(prod(tensor.shape) % count == 0, f"{count} values do not fill the shape {tensor.shape}, even if repeated")
    for value in tensor.values:
        require_held(value, DTYPES[tensor.dtype])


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


@cache
def schema_of(operation: Operation) -> Schema:
    return Schema(operation)


def case_named(id: str) -> Case:
    """The case that has this id, whether or not a dataset lists it."""
    op, _, rest = id.partition("/")
    schema = schema_of(find_operation(op))
    dtype, *parts = rest.split("/")
    require("invalid" not in parts, "an invalid case must be in a dataset")
    row: Row = {"dtype": dtype}
    lists = {each.name for each in schema.spec.operands if each.variadic}
    for part in parts:
        key, has_value, text = part.partition("=")
        if not has_value:
            word = choose("fill or arrangement", part, (*FILLS, *ARRANGEMENTS, "mixed"))
            row["fill" if word in FILLS else "arrangement"] = word
            continue
        key = choose("key", key, schema.types)
        require(schema.types[key] is not Stored, "a case with data from a file must be in a dataset")
        if key in lists:
            row[key] = (*row.get(key, ()), read_shape(text))
        elif any(key == each.name for each in schema.spec.operands):
            row[key] = read_shape(text)
        else:
            row[key] = read_value(text, is_list=schema.nesting(key)[0] > 0)
    return next(iter(schema.cases([row])))


def cases(op: str, rows: Iterable[Row]) -> list[Case]:
    """The cases that rows, such as those of a `Dataset`, describe."""
    return list(Schema(find_operation(op)).cases(rows))
