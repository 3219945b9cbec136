"""Datasets: rows of named values, and the ways to combine them."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from kernelproof.core.errors import require
from kernelproof.datasets.data.chance import stable_hash

MAX_ROWS = 500_000

Row = dict[str, Any]

# A row's shapes and attributes stay the same across these, so that every shape meets every fill listed for it.
_PRESENTATION = ("fill", "arrangement")


@dataclass(frozen=True)
class AnyOf:
    """One of `values`, picked by a hash of the rest of the row. It varies a factor without multiplying the rows."""

    values: Sequence[Any]


def check_size(rows: int) -> None:
    require(rows <= MAX_ROWS, f"expands to at least {rows:,} cases; the limit is {MAX_ROWS:,}")


class Dataset:
    def __init__(self, rows: Iterable[Row]) -> None:
        self._rows = list(itertools.islice(rows, MAX_ROWS + 1))
        check_size(len(self._rows))

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Row]:
        return map(_settled, self._rows)

    def filter(self, keep: Callable[[Row], object]) -> "Dataset":
        return Dataset(row for row in self if keep(row))


def _picked(value: Any, salt: str) -> Any:
    if isinstance(value, AnyOf):
        return _picked(value.values[stable_hash(salt) % len(value.values)], salt + "!")
    if isinstance(value, tuple | list):
        return tuple(_picked(item, f"{salt},{index}") for index, item in enumerate(value))
    return value


def _settled(row: Row) -> Row:
    fixed = repr(sorted((key, value) for key, value in row.items() if key not in _PRESENTATION))
    salt, fill = stable_hash(fixed), row.get("fill")
    return {key: _picked(value, f"{salt}{key}{fill if key in _PRESENTATION else ''}") for key, value in row.items()}


def _parts(datasets: Sequence[Dataset], columns: dict[str, Iterable[Any]]) -> list[list[Row]]:
    named = (Dataset({key: value} for value in values) for key, values in columns.items())
    return [dataset._rows for dataset in (*datasets, *named)]


def _merged(parts: Sequence[Row]) -> Row:
    row = {key: value for part in parts for key, value in part.items()}
    if len(row) != sum(map(len, parts)):
        keys = [key for part in parts for key in part]
        require(False, f"{next(key for key in keys if keys.count(key) > 1)!r} is given twice")
    return row


def product(*datasets: Dataset, **columns: Iterable[Any]) -> Dataset:
    """Every combination of a row from each dataset and a value from each column."""
    parts = _parts(datasets, columns)
    check_size(prod(map(len, parts)))
    return Dataset(map(_merged, itertools.product(*parts)))


def zipped(*datasets: Dataset, **columns: Iterable[Any]) -> Dataset:
    """The first rows together, then the second. Unequal lengths are refused: cutting them would hide cases."""
    parts = _parts(datasets, columns)
    lengths = ", ".join(f"{'/'.join(part[0]) if part else 'one'} has {len(part)}" for part in parts)
    require(len(set(map(len, parts))) <= 1, f"zip needs equal lengths, but {lengths}")
    return Dataset(map(_merged, zip(*parts, strict=True)))


def chain(*datasets: Dataset) -> Dataset:
    """The rows of each dataset in turn."""
    return Dataset(row for dataset in datasets for row in dataset._rows)
