"""Judging tensors that came from elsewhere, a piece at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kernelproof.core.case import Tolerance
from kernelproof.core.dtypes import DTYPES, Array
from kernelproof.core.errors import require
from kernelproof.core.tensor_files import CALIBRATION, READERS, Form, Tensors, forget, read_tensors
from kernelproof.validation.check.mismatch import locate

PIECE = 1 << 16  # elements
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
        expected, actual = expected.astype(np.float32), actual.astype(np.float32)
        error, size = np.abs(actual - expected), np.abs(expected)
        small = size < np.finfo(np.float32).eps
        off = (error > np.float32(1e-8) + np.float32(1e-5) * size) & (~small | (error > 1e-5))
        terms = np.where(small, error, error / size)[off]
        self.bias, self.biased = np.append(np.float32(self.bias), terms).cumsum()[-1], self.biased + len(terms)

    def add(self, expected: Array, actual: Array, tolerance: Tolerance, start: int) -> Array:
        """Returns which elements are wrong."""
        wanted, got = expected.astype(np.float64), actual.astype(np.float64)
        finite = np.isfinite(wanted) & np.isfinite(got)
        unlike = ~finite & (wanted != got) & ~(np.isnan(wanted) & np.isnan(got))
        self.unlike, self.not_finite = self.unlike + unlike.sum(), self.not_finite + (~np.isfinite(got)).sum()
        wanted[~finite] = got[~finite] = 0
        error, size = np.abs(got - wanted), np.abs(wanted)
        if expected.dtype.kind in "iu" and actual.dtype.kind in "iu":  # float64 cannot tell large ones apart
            error = np.maximum(error, expected != actual)
        relative, ulps = error / size, error / DTYPES[actual.dtype.name].spacing(wanted)
        self.absolute, self.ulp = max(self.absolute, error.max()), max(self.ulp, ulps.max())
        self.relative = max(self.relative, relative.max(initial=0, where=size > 0))
        self.products += np.array([wanted @ got, wanted @ wanted, got @ got])
        self.add_bias(expected, actual)
        wrong = unlike | ((error > tolerance.absolute) & (relative > tolerance.relative) & (ulps > tolerance.ulp))
        ranks = np.where(unlike, np.inf, np.where(wrong, error, -1))
        self.worst = max(self.worst, (ranks.max(), start + int(ranks.argmax())), key=lambda each: each[0])
        return np.asarray(wrong)


@np.errstate(all="ignore")
def measure(expected: Array, actual: Array, tolerance: Tolerance) -> tuple[Distance, Array]:
    """With the mask of the wrong elements, which is all the memory that it takes beyond a few pieces."""
    distance, wrong = Distance(), np.zeros(expected.size, bool)
    flat = [each.reshape(-1) if each.flags.c_contiguous else each.flat for each in (expected, actual)]
    for start in range(0, expected.size, PIECE):
        found = distance.add(flat[0][start : start + PIECE], flat[1][start : start + PIECE], tolerance, start)
        if found.any():
            wrong[start : start + PIECE] = found
        for each in (expected, actual) if start % (64 * PIECE) == 0 else ():
            forget(each)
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
