"""CLBlast, on any OpenCL device. Options: `device`, and `library`."""

import ctypes
from functools import cache, partial
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bridges import installed_by, only
from kernelproof.targets.bridges._blas import C_TYPES, products
from kernelproof.targets.c.library import CLibrary
from kernelproof.targets.opencl import OnDevice, device_name, device_queue, read_back
from kernelproof.targets.options import option
from kernelproof.targets.python import kernel

__all__ = ["conv2d", "gemm", "im2col", "matmul"]

with installed_by("`apt install libclblast1`, or give `--option library=PATH`"):
    LIBRARY = CLibrary(option("library", "libclblast.so.1"))
QUEUE = device_queue(option("device"))
DETAILS = {"device": device_name(QUEUE.device)}
DTYPES = [*C_TYPES]
CROSS_CORRELATION = 151
# The parameters before the queue: i for an enum, n for a size, r for a real, and b for a buffer with its offset.
PARAMETERS = {"gemm": "iiinnnrbnbnrbn", "convgemm": "i" + "n" * 13 + "bbb", "im2col": "i" + "n" * 11 + "bb"}


@cache
def _routine(name: str, dtype: str) -> Any:
    letter, real = C_TYPES[dtype]
    types = {"i": "int", "n": "size_t", "r": real, "b": "void *, size_t"}
    listed = ", ".join(types[each] for each in PARAMETERS[name])
    return LIBRARY.function(f"int CLBlast{letter.upper()}{name}({listed}, void *queue, void *event)")


def _call(name: str, dtype: str, *arguments: Any) -> None:
    arrays = [each for each in arguments if isinstance(each, np.ndarray)]
    only(all(each.size for each in arrays), "CLBlast takes no empty matrix")
    mirrors = {id(each): OnDevice(QUEUE, each) for each in arrays}
    words = [
        word
        for each in arguments
        for word in ((mirrors[id(each)].argument.int_ptr, 0) if id(each) in mirrors else [each])
    ]
    if status := _routine(name, dtype)(*words, ctypes.byref(ctypes.c_void_p(QUEUE.int_ptr)), None):
        raise RuntimeError(f"CLBlast's {name} returned {status}")
    read_back(QUEUE, mirrors.values())


def _geometry(x: Array, window: Any, stride: Any, padding: Any, dilation: Any) -> tuple[int, ...]:
    only(padding[::2] == padding[1::2], "CLBlast pads both sides alike")
    return CROSS_CORRELATION, *x.shape[1:], *window, *padding[::2], *stride, *dilation


gemm, matmul = products(partial(_call, "gemm"))


@kernel(strides="dense")
def conv2d(x: Array, w: Array, *, stride: Any, padding: Any, dilation: Any, out: Array) -> None:
    _call("convgemm", x.dtype.name, *_geometry(x, w.shape[2:], stride, padding, dilation), len(w), len(x), x, w, out)


@kernel(strides="dense")
def im2col(x: Array, *, kernel: Any, stride: Any, padding: Any, dilation: Any, out: Array) -> None:
    for image, columns in zip(x, out, strict=True):
        _call("im2col", x.dtype.name, *_geometry(x, kernel, stride, padding, dilation), image, columns)
