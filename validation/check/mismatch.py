"""Saying how an output is wrong: where, by how much, and in a small picture."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec import Struct

from kernelproof.core.blocks import blockwise
from kernelproof.core.dtypes import Array
from kernelproof.reference.algebra.expected import Expected, as_judged

PICTURE_CELLS = (16, 32)
TYPICAL_SAMPLE = 4096  # elements


class Mismatch(Struct, frozen=True):
    """An output's wrong elements, and the worst of them. Values are text, since JSON has no NaN."""

    output: str
    wrong: int
    total: int
    where: str
    index: tuple[int, ...]
    got: str
    expected: str
    allowed: str
    shape: tuple[int, ...] = ()
    picture: tuple[str, ...] = ()

    def __str__(self) -> str:
        return (
            f"{self.wrong} of {self.total} elements of {self.output!r} are wrong: {self.where}\n"
            f"worst at {list(self.index)}: got {self.got}, expected {self.expected}, allowed {self.allowed}"
        )


@np.errstate(all="ignore")
def _shares(got: Array, value: Array, lower: Array, upper: Array, unspecified: Array) -> Array:
    """Each element's error over the room that it had on that side; NaN where that means nothing."""
    value = value.astype(np.float64)
    error = got.astype(np.float64) - value
    room = np.where(error > 0, upper, lower).astype(np.float64) - value
    return np.where(unspecified, np.nan, np.abs(error / room)).astype(np.float32)


def _limits(expected: Expected) -> tuple[Array, ...]:
    return expected.value.array, expected.lower, expected.upper, expected.unspecified


def _error_shares(expected: Expected, output: Array) -> Array:
    if expected.accepts:
        return np.full(output.shape, np.nan)
    return np.asarray(blockwise(lambda *blocks: [_shares(*blocks)], output, *_limits(expected))[0])


def largest_share(expected: Expected, output: Array) -> float:
    """Of the room that a right element had, the most that one used."""
    largest = 0.0

    def note(*blocks: Array) -> list[Array]:
        nonlocal largest
        shares = _shares(*blocks)
        largest = float(shares.max(initial=largest, where=shares <= 1))
        return []

    if not expected.accepts:
        blockwise(note, output, *_limits(expected))
    return largest


@np.errstate(all="ignore")
def relative_error(expected: Expected, output: Array, wrong: Array) -> float:
    """The worst of the wrong elements. Those near 0 are measured against the typical one, since sums cancel."""
    stored, quantization = expected.value.array, expected.value.quantization
    zero = np.mean(quantization.zero_point) if quantization else 0
    sizes = np.abs(stored.flat[:: stored.size // TYPICAL_SAMPLE | 1].astype(np.float64) - zero)
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    typical = np.sort(sizes)[len(sizes) // 2] if len(sizes) else 0
    right, got = stored[wrong].astype(np.float64), output[wrong].astype(np.float64)
    errors = np.abs(got - right) / np.maximum(np.abs(right - zero), typical)
    return float(np.where(got == right, 0, errors).max(initial=0))  # equal, but for the sign of zero


def _text(value: Any) -> str:
    return f"{float(value):.6g}" if value.dtype.type.__module__ == "ml_dtypes" else str(value)


def describe(name: str, expected: Expected, output: Array, wrong: Array, layout: str = "") -> Mismatch:
    with np.errstate(all="ignore"):
        distance = np.nan_to_num(
            np.abs(output.astype(np.float64) - expected.value.array.astype(np.float64)), nan=np.inf
        )
        shares = np.nan_to_num(_error_shares(expected, output), nan=np.inf, posinf=np.inf)
    worst = wrong & (shares == shares.max(initial=0, where=wrong))
    index = tuple(map(int, np.unravel_index(np.where(worst, distance, -1).argmax(), output.shape)))
    got, value, lower, upper = (
        _text(each[index]) for each in (output, expected.value.array, expected.lower, expected.upper)
    )
    if output.dtype == bool and (byte := as_judged(output)[index]) > 1:
        got = f"the byte {byte:#04x}"
    allowed = (
        "any equally right answer" if expected.accepts else f"only {value}" if lower == upper else f"{lower} to {upper}"
    )
    if np.broadcast_to(expected.kept, output.shape)[index]:
        allowed = "only the bits that it had, since the call does not update it"
    return Mismatch(
        name,
        int(wrong.sum()),
        wrong.size,
        locate(wrong, layout),
        index,
        got,
        value,
        allowed,
        wrong.shape,
        picture(wrong),
    )


def picture(wrong: Array) -> tuple[str, ...]:
    """The last two axes as rows of digits: in ninths, rounded up, how much of what falls in each cell is wrong."""
    plane = np.atleast_2d(wrong)
    shares = plane.reshape(-1, *plane.shape[-2:]).mean(0, dtype=np.float32)
    for axis, cells in enumerate(PICTURE_CELLS):
        starts = np.unique(np.arange(cells) * shares.shape[axis] // cells)
        widths = np.expand_dims(np.diff(starts, append=shares.shape[axis]), 1 - axis)
        shares = np.add.reduceat(shares, starts, axis) / widths
    return tuple("".join(map(str, row)) for row in np.ceil(9 * shares).clip(0, 9).astype(int))


def _pattern(hit: Any, one: str, many: str) -> Iterator[str]:
    """It makes no array, since `hit` may take a gigabyte."""
    first, count = int(hit.argmax()), np.count_nonzero(hit)
    block = next(start for start in range(len(hit) - 1 & -4096, -1, -4096) if hit[start : start + 4096].any())
    last = block + int(np.flatnonzero(hit[block : block + 4096])[-1])
    if count == len(hit):
        return
    if last - first + 1 == count:
        end = "last" if last == len(hit) - 1 else "first" if first == 0 else None
        if end:
            yield f"the {end} {one}" if count == 1 else f"the {end} {count} {many}"
        else:
            yield f"{one} {first}" if count == 1 else f"{many} {first} to {last}"
    elif (
        count > 2 and (last - first) % (count - 1) == 0 and hit[first : last + 1 : (last - first) // (count - 1)].all()
    ):
        yield f"one {one} in {(last - first) // (count - 1)}, from {first} to {last}"


def _along(wrong: Array, axis: int) -> Any:
    others = tuple(other for other in range(wrong.ndim) if other != axis)
    return wrong.reshape(-1) if wrong.size == wrong.shape[axis] else wrong.any(others)


def locate(wrong: Array, layout: str = "") -> str:
    """Where the wrong elements lie, in words."""
    if wrong.all():
        return "everywhere"
    last = ["row", "column"] if wrong.ndim > 1 else ["element"]
    if layout == "NHWC" and wrong.ndim > 1:
        last = ["row", "column", "channel"][-(wrong.ndim - 1) :]
    nouns = [(f"index of axis {axis}", f"indices of axis {axis}") for axis in range(wrong.ndim - len(last))]
    nouns += [(noun, f"{noun}s") for noun in last]
    findings = [
        finding for axis, noun in reversed(list(enumerate(nouns))) for finding in _pattern(_along(wrong, axis), *noun)
    ]
    findings = findings or list(_pattern(wrong.reshape(-1), "element", "elements"))
    return f"only {' and '.join(findings)}" if findings else "scattered"
