"""The arithmetic that a right kernel may use, given its dtype and its target's declarations."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import DTYPES, Array, DType

FLOAT32, FLOAT64 = DTYPES["float32"], DTYPES["float64"]

DIVISION_ULPS = 3  # OpenCL's 2.5, or a reciprocal and a product
STRICT_ULPS = {
    # OpenCL's full profile.
    "exp": 3,
    "expm1": 3,
    "log": 3,
    "log1p": 2,
    "pow": 16,
    "sqrt": 3,
    "rsqrt": 2,
    "sin": 4,
    "cos": 4,
    "tan": 5,
    "tanh": 5,
    "erf": 16,
    # An exponential, a sum, and a division or a logarithm, each error up to twice as many ULPs of the result.
    "sigmoid": 10,
    "softplus": 10,
}
# Where OpenCL asks more of a type than of float. Only `strict` is held to these.
_OWN_ULPS = {
    "float64": {"sqrt": 0},
    "float16": {"sqrt": 1, "rsqrt": 1, "pow": 4, "erf": 4}
    | dict.fromkeys(("exp", "expm1", "log", "sin", "cos", "tan", "tanh"), 2),
}
REFERENCE_ULPS = 4  # of float64: what NumPy's and SciPy's own functions may be off by


@dataclass(frozen=True)
class Format:
    """What one rounding can do to a value."""

    eps: float  # the relative error
    tiny: float  # the absolute error, on underflow
    largest: float
    dtype: DType | None  # a type whose values come through unchanged

    @classmethod
    def computing_in(cls, dtype: DType, flush: bool) -> "Format":
        # A whole spacing, since tensor cores truncate, and half of one in float64 for the reference's own rounding.
        tiny = dtype.smallest_normal * (1 if flush else dtype.eps)
        return cls(dtype.eps + FLOAT64.eps / 2, tiny, dtype.limits[1], None if dtype is FLOAT64 else dtype)

    @classmethod
    def stored_as(cls, dtype: DType) -> "Format":
        return cls(dtype.eps / 2, dtype.smallest_normal * dtype.eps, dtype.limits[1], dtype)

    def widen(self, magnitude: Array, error: Array | float) -> Array:
        """The bound `error` after one more rounding; infinite where that may overflow."""
        reach = magnitude + error
        slack = self.eps * reach + np.minimum(reach, self.tiny)
        if self.dtype and not np.all(error):
            unchanged = (error == 0) & (magnitude >= self.tiny) & (self.dtype.round(magnitude) == magnitude)
            slack = np.where(unchanged, 0, slack)
        return np.where(reach > self.largest, np.inf, error + slack)


@dataclass(frozen=True)
class Arithmetic:
    declared: Declarations
    dtype: DType  # of the registers
    working: Format
    products: Format | None  # factors are narrowed to this before a sum of products
    storage: Format | None  # the tensors' own type, if narrower than the registers
    constants: Format | None  # the type of scalars, if narrower than the registers

    def ulps(self, function: str) -> int:
        own = _OWN_ULPS.get(self.dtype.name, {}) if self.declared.strict else {}
        return own.get(function, STRICT_ULPS[function])

    def flushed(self, values: Array) -> Array:
        """As a kernel reads them if it takes subnormals for 0, where it may."""
        if values.dtype.kind != "f" or not self.declared.may_flush:
            return values
        dtype = (self.storage and self.storage.dtype) or self.dtype
        return np.where(np.abs(values) < dtype.smallest_normal, 0, values)


@cache
def arithmetic_for(dtype: DType, declared: Declarations) -> Arithmetic:
    """Quantized kernels may compute in float32; integer and fixed-point arithmetic is no less accurate."""
    narrowable = dtype.kind == "float" and dtype is not FLOAT64
    # A target with 16-bit arithmetic uses it for tensors of that type.
    own = narrowable and dtype.size == 2 and declared.arithmetic in (dtype.name, "storage")
    registers = dtype if dtype is FLOAT64 or own else FLOAT32
    products = None
    if narrowable and declared.products == "tf32":
        products = Format(DTYPES["float16"].eps, FLOAT32.smallest_normal, FLOAT32.limits[1], DTYPES["float16"])
    elif narrowable and declared.products != "float32":
        products = Format.computing_in(DTYPES[declared.products], declared.may_flush)
    storage = Format.stored_as(dtype) if narrowable and dtype.size < registers.size else None
    constants = Format.stored_as(FLOAT32) if dtype is FLOAT64 and declared.float32_constants else None
    working = Format.computing_in(registers, declared.may_flush)
    return Arithmetic(declared, registers, working, products, storage, constants)
