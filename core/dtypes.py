"""Element types, and the one correct way to round into each."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernelproof.core.errors import choose

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]

_BLOCK = 1 << 15  # elements that stay in the cache
_EXPONENT_BITS = 0x7FF << 52  # of a float64
MAX_RANK = 8
MAX_ELEMENTS = 1 << 28  # of one tensor of a case


@dataclass(frozen=True, eq=False)
class DType:
    name: str
    storage: np.dtype[Any]
    kind: Literal["float", "integer", "quantized", "bool"]

    def __repr__(self) -> str:
        return self.name

    @property
    def size(self) -> int:
        return self.storage.itemsize

    @property
    def symmetric(self) -> bool:
        return self.name.startswith("qsymm")

    @property
    def per_channel(self) -> bool:
        return self.name.endswith("_per_channel")

    @cached_property
    def limits(self) -> tuple[Any, Any]:
        """The lowest and highest finite stored values."""
        if self.kind == "bool":
            return 0, 1
        if self.kind == "float":
            return -float(self._finfo.max), float(self._finfo.max)
        return np.iinfo(self.storage).min, np.iinfo(self.storage).max

    @cached_property
    def eps(self) -> float:
        """The spacing of floats at 1."""
        return float(self._finfo.eps)

    @cached_property
    def smallest_normal(self) -> float:
        return float(self._finfo.smallest_normal)

    @cached_property
    def _finfo(self) -> Any:
        return ml_dtypes.finfo(self.storage)  # type: ignore[no-untyped-call]

    def spacing(self, values: Array) -> Array:
        """The unit in the last place of this type at each float64 value."""
        if self.kind != "float":
            return np.ones(np.shape(values))
        power = (np.asarray(values, np.float64).view(np.int64) & _EXPONENT_BITS).view(np.float64)
        if not power.max(initial=0) < np.inf:
            power = np.where(power < np.inf, power, 0.5)
        return np.asarray(np.maximum(power, self.smallest_normal) * self.eps)

    def round(self, values: ArrayLike) -> Array:
        """Stored values nearest to `values`, ties to even. Integer types saturate, and take NaN to 0."""
        values = np.asarray(values)
        if values.size > 2 * _BLOCK and self.storage.itemsize < 4:  # which takes several passes
            stored, flat = np.empty(values.size, self.storage), values.reshape(-1)
            for start in range(0, values.size, _BLOCK):
                stored[start : start + _BLOCK] = self.round(flat[start : start + _BLOCK])
            return stored.reshape(values.shape)
        with np.errstate(all="ignore"):
            if self.kind in ("integer", "quantized"):
                return self._saturate(values)
            if self.storage.type.__module__ == "ml_dtypes":
                # ml_dtypes goes through float32, which would round twice.
                if values.dtype.kind in "iu" and values.itemsize == 8:  # as would float64: round to odd first
                    odd = (values >> 11 | (values & 2047 != 0)) << 11
                    values = np.where(np.abs(values) > 2**53, odd, values)
                values = values.astype(np.float64, copy=False)
                step = self.spacing(values)
                values = np.asarray(np.rint(values / step) * step)
            return values.astype(self.storage)

    def _saturate(self, values: Array) -> Array:
        low, high = self.limits
        if values.dtype.kind in "iu":
            source = np.iinfo(values.dtype)
            return np.asarray(values.clip(max(low, source.min), min(high, source.max))).astype(self.storage)
        whole = np.rint(values.astype(np.float64, copy=False))
        if self.size < 8:
            return np.where(whole == whole, np.minimum(np.maximum(whole, low), high), 0).astype(self.storage)
        # The highest 64-bit integer is no float64, so it cannot be reached by clipping.
        inside = np.where(np.isnan(whole) | (whole >= high), 0, np.maximum(whole, low)).astype(self.storage)
        return np.where(whole >= high, self.storage.type(high), inside)


FLOAT8 = ("float8_e4m3fn", "float8_e5m2")
FLOAT8_FNUZ = ("float8_e4m3fnuz", "float8_e5m2fnuz")  # AMD's: no infinity, and NaN in the place of -0
_FLOATS = ["float64", "float32", "float16", "bfloat16", *FLOAT8, *FLOAT8_FNUZ]
_INTEGERS = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
_QUANTIZED = {
    "qasymm8": "uint8",
    "qasymm8_signed": "int8",
    "qasymm16": "uint16",
    "qsymm8": "int8",
    "qsymm8_per_channel": "int8",
    "qsymm16": "int16",
    "qsymm32": "int32",
}
DTYPES = {
    **{name: DType(name, np.dtype(name), "float") for name in _FLOATS},
    **{name: DType(name, np.dtype(name), "integer") for name in _INTEGERS},
    **{name: DType(name, np.dtype(storage), "quantized") for name, storage in _QUANTIZED.items()},
    "bool": DType("bool", np.dtype(bool), "bool"),
}
# The spellings of Arm Compute Library, C and others. `float` is left out, since NumPy and PyTorch disagree on it.
_ALIASES = {
    **{f"{short}{bits}": f"float{bits}" for short in ("f", "fp") for bits in (16, 32, 64)},
    **{f"{short}{bits}": f"{long}{bits}" for short, long in (("s", "int"), ("u", "uint")) for bits in (8, 16, 32, 64)},
    "bf16": "bfloat16",
    "half": "float16",
    "single": "float32",
    "double": "float64",
}

FLOAT = ("float32", "float16", "bfloat16", "float64")
INTEGER = tuple(_INTEGERS)
QUANTIZED = ("qasymm8", "qasymm8_signed")
EVERY_DTYPE = (*FLOAT, *FLOAT8, *INTEGER, "bool", *QUANTIZED, "qsymm16")


def as_dtype(name: Any) -> DType:
    """The dtype that a name, a NumPy dtype or a scalar type stands for."""
    if isinstance(name, DType):
        return name
    if isinstance(name, type | np.dtype):
        name = np.dtype(name).name
    if isinstance(name, str) and name in DTYPES:
        return DTYPES[name]
    bare = re.sub(r"^(np|numpy|jnp|torch|tf|ml_dtypes)\.", "", str(name).strip(), flags=re.IGNORECASE)
    spelling = choose("dtype", bare, [*DTYPES, *_ALIASES])
    return DTYPES[_ALIASES.get(spelling, spelling)]
