"""Judging tensors that came from elsewhere, a piece at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import prod, sqrt
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from kernelproof.core import linux
from kernelproof.core.blocks import BLOCK
from kernelproof.core.case import Tolerance
from kernelproof.core.dtypes import DTYPES, Array
from kernelproof.core.errors import require
from kernelproof.core.tensor_files import CALIBRATION, READERS, Form, Tensors, forget, read_tensors
from kernelproof.validation.check.mismatch import locate

SLAB = 1 << 22  # elements that are read at once
USUAL_BIAS = 0.5  # percent


class Limits(NamedTuple):
    """Each one that is given must hold."""

    tolerance: Tolerance | None = None
    cosine: float | None = None
    mean_bias: float | None = None


@dataclass
class Distance:
    """How far one tensor is from another. The largest errors are among the elements that are finite in both."""

    absolute: float = 0
    relative: float = 0
    ulp: float = 0
    unlike: int = 0  # elements of which one is not finite, and the other is not the same
    not_finite: int = 0  # in the second
    worst: tuple[float, int] = (-1, 0)  # of the wrong elements: the error, and the position
    products: Any = 0  # of the two, and of each with itself
    bias: Any = 0
    biased: int = 0

    @property
    def cosine(self) -> float:
        both, first, second = self.products + np.zeros(3)
        return float(both / sqrt(first) / sqrt(second) if first and second else first == second)

    @property
    def mean_bias(self) -> float:
        return 100 * float(np.float32(self.bias) / np.float32(max(self.biased, 1)))

    def add_bias(self, expected: Array, actual: Array) -> None:
        """MindSpore Lite's rule. It works in float32 and adds in order, so its figure is the same only if we do."""
        expected, actual = (each.astype(np.float32, copy=False) for each in (expected, actual))
        error, size = np.abs(actual - expected), np.abs(expected)
        off = error > np.float32(1e-8) + np.float32(1e-5) * size
        if not off.any():
            return
        small = size < np.finfo(np.float32).eps
        terms = np.where(small, error, error / size)[off & (~small | (error > 1e-5))]
        self.bias, self.biased = np.append(np.float32(self.bias), terms).cumsum()[-1], self.biased + len(terms)

    def _set_aside_special(self, wanted: Array, got: Array) -> Array:
        """Puts 0 in both where either is not finite, and returns where they differed there."""
        finite = np.isfinite(wanted) & np.isfinite(got)
        unlike = ~finite & (wanted != got) & ~(np.isnan(wanted) & np.isnan(got))
        self.unlike += int(unlike.sum())
        self.not_finite += int((~np.isfinite(got)).sum())
        wanted[~finite] = got[~finite] = 0
        return np.asarray(unlike)

    def add(self, expected: Array, actual: Array, tolerance: Tolerance, start: int) -> Array | None:
        """Returns which elements are wrong, unless none can be."""
        wanted, got = expected.astype(np.float64), actual.astype(np.float64)
        unlike = None
        if not np.isfinite(products := _products(wanted, got)).all():
            unlike = self._set_aside_special(wanted, got)
            products = _products(wanted, got)
        self.products += products
        self.add_bias(expected, actual)
        error = np.abs(got - wanted)
        if expected.dtype.kind in "iu" and actual.dtype.kind in "iu":  # float64 cannot tell large ones apart
            error = np.maximum(error, expected != actual)
        size = np.abs(wanted)
        relative, ulps = error / size, error / DTYPES[actual.dtype.name].spacing(wanted)
        most_error, most_relative, most_ulps = error.max(), np.fmax.reduce(relative), ulps.max()
        self.absolute, self.ulp = max(self.absolute, most_error), max(self.ulp, most_ulps)
        of_numbers = most_relative if most_relative < np.inf else relative.max(initial=0, where=size > 0)
        self.relative = max(self.relative, of_numbers)
        is_within = (
            most_error <= tolerance.absolute or most_relative <= tolerance.relative or most_ulps <= tolerance.ulp
        )
        if is_within and unlike is None:
            return None
        wrong = (error > tolerance.absolute) & (relative > tolerance.relative) & (ulps > tolerance.ulp)
        if unlike is not None:
            wrong, error = wrong | unlike, np.where(unlike, np.inf, error)
        if error.max() > self.worst[0]:
            ranks = np.where(wrong, error, -1)
            self.worst = max(self.worst, (ranks.max(), start + int(ranks.argmax())), key=lambda each: each[0])
        return np.asarray(wrong)


def _products(a: Array, b: Array) -> Array:
    return np.array([a @ b, a @ a, b @ b])


def _pieces(array: Array) -> Iterator[Array]:
    """Its elements in row-major order. The pieces depend only on its shape."""
    row = prod(array.shape[1:])
    if row > SLAB:
        for each in array:
            yield from _pieces(each)
        return
    array = np.atleast_1d(array)
    for start in range(0, len(array), rows := SLAB // row):
        slab = array[start : start + rows]
        flat = (slab if slab.flags.c_contiguous else _in_row_major_order(slab)).reshape(-1)
        yield from (flat[at : at + BLOCK] for at in range(0, len(flat), BLOCK))
        if array.flags.c_contiguous:  # otherwise the next slab lies in the same pages
            forget(array)


def _in_row_major_order(slab: Array) -> Array:
    """A block at a time, since NumPy's own transposition would miss the cache at every element."""
    ordered = np.empty(slab.shape, slab.dtype)
    step = max(1, BLOCK * slab.shape[-1] // slab.size)
    for start in range(0, slab.shape[-1], step):
        ordered[..., start : start + step] = slab[..., start : start + step].copy("K")
    return ordered


@np.errstate(all="ignore")
def measure(expected: Array, actual: Array, tolerance: Tolerance) -> tuple[Distance, Array]:
    """With the mask of the wrong elements, which is all the memory that it takes beyond a few pieces."""
    distance, wrong = Distance(), np.zeros(expected.size, bool)
    start = 0
    for wanted, got in zip(_pieces(expected), _pieces(actual), strict=True) if expected.size else ():
        found = distance.add(wanted, got, tolerance, start)
        if found is not None and found.any():
            wrong[start : start + len(found)] = found
        start += len(wanted)
    return distance, wrong.reshape(expected.shape)


def _complaints(expected: Array, actual: Array, distance: Distance, wrong: Array, limits: Limits) -> Iterator[str]:
    count = np.count_nonzero(wrong)
    if limits.tolerance and count > limits.tolerance.mismatches * wrong.size:
        index = tuple(map(int, np.unravel_index(distance.worst[1], wrong.shape)))
        yield f"{count:,} of {wrong.size:,} elements are wrong: {locate(wrong)}"
        yield f"worst at {list(index)}: got {actual[index]!s}, expected {expected[index]!s}"
    elif distance.unlike and not limits.tolerance:
        yield f"{distance.unlike:,} element(s) are NaN or infinite in only one"
    if limits.cosine is not None and not distance.cosine >= limits.cosine:
        yield f"the cosine similarity is under {limits.cosine}"
    if limits.mean_bias is not None and distance.not_finite:
        yield "NaN or infinity fails the mean-bias rule"


def _files(place: Path) -> dict[str, Path]:
    if not place.is_dir():
        return {"": place}
    found: dict[str, Path] = {}
    for path in sorted(path for path in place.rglob("[!.]*") if path.suffix.lower() in READERS):
        name = str(path.relative_to(place).with_suffix(""))
        require(found.setdefault(name, path) == path, f"{path} and {found[name]} have one name")
    require(found, f"{place}: no file here ends in one of {', '.join(READERS)}")
    return found


def _key(name: str) -> str:
    """Tools make file names of tensors' names in different ways."""
    return re.sub(r"\W", "_", name)


def _read(place: Path, form: Form, others: Tensors) -> Tensors:
    """A raw file is like its counterpart among `others`, but for what `form` says."""
    found: Tensors = {}
    for stem, path in (files := _files(place)).items():
        like = next(iter(others.values())) if len(others) == len(files) == 1 else others.get(_key(stem))
        shape = like.shape if form.shape is None and like is not None else form.shape
        dtype = form.dtype or (None if like is None else DTYPES[like.dtype.name])
        tensors = read_tensors(path, Form(shape, dtype, alpha=True))
        for name, array in tensors.items():
            key = _key(name if not stem else stem if len(tensors) == 1 else f"{stem}/{name}")
            require(found.setdefault(key, array) is array, f"{path}: two tensors are named {key}")
    return found


def compare(expected_place: Path, actual_place: Path, form: Form, limits: Limits) -> int:
    linux.keep_freed_memory()
    if limits == Limits():
        calibrated = expected_place.suffix.lower() in CALIBRATION
        limits = Limits(mean_bias=USUAL_BIAS) if calibrated else Limits(Tolerance())
    if expected_place.suffix.lower() == ".bin" != actual_place.suffix.lower():
        expecteds = _read(expected_place, form, actuals := _read(actual_place, form, {}))
    else:
        actuals = _read(actual_place, form, expecteds := _read(expected_place, form, {}))
    if len(expecteds) == len(actuals) == 1:
        actuals = dict(zip(expecteds, actuals.values(), strict=True))
    failed, biases = 0, []
    for name, expected in expecteds.items():
        actual, lines = actuals.get(name), []
        if actual is None or actual.shape != expected.shape:
            complaints = [f"{actual_place} lacks it" if actual is None else f"got the shape {actual.shape}"]
        else:
            with threadpool_limits(1):  # more would only wait for each other
                distance, wrong = measure(expected, actual, limits.tolerance or Tolerance())
            complaints = [*_complaints(expected, actual, distance, wrong, limits)]
            biases.append(distance.mean_bias)
            lines = [
                f"largest error: absolute {distance.absolute:.6g}, relative {distance.relative:.6g}, "
                f"{distance.ulp:.6g} ULP of {actual.dtype.name}",
                f"cosine similarity {distance.cosine:.9g}, mean bias {distance.mean_bias:.6g}%",
            ]
        failed += bool(complaints)
        title = (
            f"{'FAILED' if complaints else 'ok'} {name or expected_place.name}: {expected.dtype.name} {expected.shape}"
        )
        print(title, *(f"  {line}" for line in (*complaints, *lines)), sep="\n")
    for name in sorted(actuals.keys() - expecteds.keys()):
        print(f"note: nothing is expected of {name}")
    too_biased = False
    if limits.mean_bias is not None and biases:
        too_biased = not (overall := sum(biases) / len(biases)) <= limits.mean_bias
        verdict = "FAILED" if too_biased else "ok"
        print(f"{verdict} mean bias of all tensors: {overall:.6g}%, against a threshold of {limits.mean_bias:g}%")
    is_exact = limits == Limits(Tolerance())
    advice = "; with no --tolerance, --cosine or --mean-bias, they must be equal" if is_exact else ""
    print(f"\nmismatch{advice}" if failed or too_biased else f"\n{len(expecteds):,} tensor(s) match")
    return int(bool(failed or too_biased))
