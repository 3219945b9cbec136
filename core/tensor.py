"""SimpleTensor: a dense tensor that knows its dtype, quantization and layout."""

import ctypes
from collections.abc import Iterable, Sequence
from math import prod
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from kernelproof.core.dtypes import Array, DType, Shape, as_dtype
from kernelproof.core.errors import BadInput, choose, require
from kernelproof.core.quantization import Quantization
from kernelproof.core.tensor_files import Form, read_tensor, write_tensors
from kernelproof.core.tensor_info import Padding

LAYOUTS = ("NCHW", "NHWC")
# Image format: the dtype and number of its interleaved channels.
FORMATS = {
    **{name: (name, 1) for name in ("U8", "S16", "U16", "S32", "U32", "S64", "U64", "BFLOAT16", "F16", "F32")},
    **dict.fromkeys(("UV88", "YUYV422", "UYVY422"), ("uint8", 2)),
    "RGB888": ("uint8", 3),
    "RGBA8888": ("uint8", 4),
}
# DLDataTypeCode of the types that NumPy cannot export itself.
_DLPACK_CODES = {"bfloat16": 4, "float8_e4m3fn": 10, "float8_e4m3fnuz": 11, "float8_e5m2": 12, "float8_e5m2fnuz": 13}
_DLPACK_UNSIGNED = 1


def _type_code(capsule: Any) -> ctypes.c_uint8:
    """DLTensor.dtype.code, in place."""
    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    tensor = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name)
    pointer = ctypes.sizeof(ctypes.c_void_p)
    if name == b"dltensor_versioned":
        tensor += 16 + 2 * pointer  # past version, context, deleter and flags
    return ctypes.c_uint8.from_address(tensor + pointer + 12)  # past data, device and ndim


class _AsBits:
    """A DLPack source whose types that NumPy cannot import pass as unsigned integers. `dtype` is then the real one."""

    def __init__(self, source: Any) -> None:
        self.source = source
        self.dtype: str | None = None

    def __dlpack__(self, **request: Any) -> Any:
        capsule = self.source.__dlpack__(**request)
        code = _type_code(capsule)
        self.dtype = next((name for name, known in _DLPACK_CODES.items() if known == code.value), None)
        if self.dtype:
            code.value = _DLPACK_UNSIGNED
        return capsule


def _stored(data: Any, dtype: DType) -> Array:
    """Floats are rounded once. Integers must fit, since a cast would wrap or truncate them unseen."""
    given = np.asarray(data)
    if given.dtype == dtype.storage:
        return given
    if dtype.kind == "float":
        return dtype.round(given)
    exact = np.array(data, object) if isinstance(data, Sequence) else given  # NumPy makes floats of [1, 2**63]
    low, high = dtype.limits
    with np.errstate(all="ignore"):
        fits = exact.dtype == bool or np.all((low <= exact) & (exact < high + 1))
    if not (fits and np.all((stored := exact.astype(dtype.storage)) == exact)):
        raise BadInput(f"{dtype} stores whole numbers from {low} to {high}; `astype` rounds and saturates")
    return stored


class SimpleTensor:
    """A dense tensor over `array`, which has one more axis, the last, if there are several channels."""

    padding = Padding()

    def __init__(
        self,
        shape: Sequence[int],
        dtype: Any = None,
        *,
        format: str | None = None,
        num_channels: int = 1,
        quantization: Quantization | None = None,
        data_layout: str = "NCHW",
        data: ArrayLike | None = None,
    ) -> None:
        """Zeros, or the stored values in `data`. Give a dtype or an image format."""
        require((dtype is None) != (format is None), "a tensor needs either a dtype or an image format")
        self.format = format and choose("image format", format, FORMATS)
        if self.format:
            dtype, num_channels = FORMATS[self.format]
        self.shape: Shape = tuple(shape)
        self.dtype = as_dtype(dtype)
        self.num_channels = num_channels
        self.quantization = quantization
        self.data_layout = choose("layout", data_layout, LAYOUTS)
        require(min(self.shape, default=0) >= 0 and num_channels > 0, "sizes cannot be negative, nor channels zero")
        if quantization:
            quantization.check(self.dtype, self.shape)
        elif self.dtype.kind == "quantized":
            raise BadInput(f"a {self.dtype} tensor needs a quantization")
        extents = self.shape if num_channels == 1 else (*self.shape, num_channels)
        stored = np.zeros(extents, self.dtype.storage) if data is None else _stored(data, self.dtype)
        if stored.size != prod(extents):
            raise BadInput(f"{stored.size} values do not fill shape {extents}")
        self.array: Array = np.asarray(stored, order="C").reshape(extents)

    @classmethod
    def load(cls, path: str | Path, dtype: Any = None, shape: Shape | None = None, name: str = "") -> Self:
        """From any file that `kernelproof compare` reads. `name` picks one of several tensors."""
        return cls.of(np.array(read_tensor(Path(path), Form(shape, dtype and as_dtype(dtype)), name)), dtype)

    def save(self, path: str | Path, name: str = "tensor") -> None:
        """The stored values, in the format that the end of `path` names."""
        write_tensors(Path(path), {name: self.array})

    @classmethod
    def of(cls, data: Any, dtype: Any = None, quantization: Quantization | None = None) -> Self:
        """The stored values of an array, shared where it is dense and already of that type."""
        if isinstance(data, cls) and dtype is None and quantization is None:
            return data
        if hasattr(data, "detach"):  # PyTorch's, which may be in a graph or on a device
            data = data.detach().cpu().resolve_neg()
        try:
            array = np.asarray(data)
        except TypeError:  # PyTorch hands over bfloat16 and float8 through DLPack alone
            if not hasattr(data, "__dlpack__"):
                raise
            data = array = cls.from_dlpack(data).array
        if dtype is None:
            dtype = data.dtype if isinstance(data, cls) else array.dtype
        return cls(array.shape, dtype, quantization=quantization, data=data if isinstance(data, list) else array)

    @classmethod
    def from_dlpack(cls, source: Any) -> Self:
        """Shares the source's memory where it is dense."""
        array = np.from_dlpack(bits := _AsBits(source))
        return cls.of(array.view(bits.dtype) if bits.dtype else array)

    @property
    def num_elements(self) -> int:
        return prod(self.shape)

    @property
    def element_size(self) -> int:
        """Bytes in one element, with all its channels."""
        return self.dtype.size * self.num_channels

    @property
    def size(self) -> int:
        """Bytes in the tensor."""
        return self.array.nbytes

    @property
    def data(self) -> memoryview:
        """The raw bytes, writable."""
        return self.array.reshape(-1).view(np.uint8).data

    def real(self) -> Array:
        """The values that the stored ones stand for, in float64."""
        return self.quantization.to_real(self.array) if self.quantization else self.array.astype(np.float64)

    def astype(self, dtype: Any, quantization: Quantization | None = None) -> "SimpleTensor":
        """A copy holding the nearest values in another dtype."""
        target: DType = as_dtype(dtype)
        values = self.real() if self.quantization else self.array
        if quantization:
            quantization.check(target, self.shape)
            values = quantization.to_steps(self.real())
        return SimpleTensor(
            self.shape,
            target,
            num_channels=self.num_channels,
            quantization=quantization,
            data_layout=self.data_layout,
            data=target.round(values),
        )

    def _coordinates(self, index: int | Sequence[int]) -> tuple[Any, ...]:
        if isinstance(index, Iterable):
            return tuple(index)
        return np.unravel_index(range(self.num_elements)[index], self.shape)

    def __getitem__(self, index: int | Sequence[int]) -> Any:
        """The element at a flat index, or at coordinates."""
        return self.array[self._coordinates(index)]

    def __setitem__(self, index: int | Sequence[int], value: Any) -> None:
        self.array[self._coordinates(index)] = _stored(value, self.dtype)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.array, dtype, copy=copy)

    def __dlpack__(self, **request: Any) -> Any:
        if self.dtype.name not in _DLPACK_CODES:
            return self.array.__dlpack__(**request)
        capsule = self.array.view(f"u{self.dtype.size}").__dlpack__(**request)
        _type_code(capsule).value = _DLPACK_CODES[self.dtype.name]
        return capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.array.__dlpack_device__()

    def __repr__(self) -> str:
        return f"SimpleTensor({self.shape}, {self.format or self.dtype})"
