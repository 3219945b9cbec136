"""ggml's C interface: tensors over the harness's memory, and a graph that is built and computed for each call."""

import ctypes
import os
from ctypes import POINTER, Structure, c_bool, c_char_p, c_float, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any, Self

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bridges import installed_by, only
from kernelproof.targets.c.library import CLibrary, cache_folder
from kernelproof.targets.options import option

TYPES = {"float32": 0, "float16": 1, "q4_0": 2, "q8_0": 8, "q4_k": 12, "q6_k": 14, "int32": 26, "bfloat16": 30}
CONTEXT_BYTES = 1 << 18  # for the descriptions of a few tensors, and a graph

os.environ["GGML_NO_BACKTRACE"] = "1"  # or a failed assertion starts a debugger
THREADS = int(option("threads", "1"))
with installed_by("`scripts/install_ggml` in a clone of kernelproof"):
    _folder = Path(option("folder") or cache_folder() / "ggml" / "lib")
    BASE, CPU = (CLibrary(_folder / f"libggml-{name}.so").handle for name in ("base", "cpu"))


class _Tensor(Structure):
    _fields_ = (
        ("type", c_int),
        ("buffer", c_void_p),
        ("ne", c_int64 * 4),
        ("nb", c_size_t * 4),
        ("op_and_flags", c_int * 18),
        ("sources_and_view", c_void_p * 12),
        ("data", c_void_p),
    )


class _Parameters(Structure):
    _fields_ = (("size", c_size_t), ("buffer", c_void_p), ("no_alloc", c_bool))


class _Plan(Structure):
    _fields_ = (("work_size", c_size_t), ("work_data", c_void_p), ("rest", c_void_p * 16))


Tensor = Any  # a pointer to a `_Tensor`


def _call(name: str, returns: Any, *arguments: Any) -> Any:
    """A Python float passes as a C float, and an integer as an int."""
    function = CPU[f"ggml_{name}"]  # the loader also looks in the library that this one needs
    function.restype = returns
    return function(*(c_float(each) if isinstance(each, float) else each for each in arguments))


_call("cpu_init", None)
DETAILS = {"version": _call("version", c_char_p).decode()}
DETAILS["vectors"] = next((name for name in ("avx512", "avx2", "neon") if _call(f"cpu_has_{name}", c_int)), "scalar")


class Graph:
    def __enter__(self) -> Self:
        self._context = c_void_p(_call("init", c_void_p, _Parameters(CONTEXT_BYTES, None, True)))
        self._memory: list[Array] = []
        return self

    def __exit__(self, *_: object) -> None:
        _call("free", None, self._context)

    def _scratch(self, size: int) -> int:
        self._memory.append(np.empty(size + 1, np.uint8))
        return self._memory[-1].ctypes.data

    def over(self, array: Array, format: str = "") -> Tensor:
        """With a `format`, the array holds rows of bytes."""
        only(array.ndim <= 4, "ggml's tensors have at most four axes")
        only((format or array.dtype.name) in TYPES, f"ggml has no such type here: {format or array.dtype.name}")
        kind = TYPES[format or array.dtype.name]
        extents: Shape = (*array.shape[::-1], 1, 1, 1, 1)[:4]
        if format:
            blocks = extents[0] // _call("type_size", c_size_t, kind)
            extents = (blocks * _call("blck_size", c_int64, kind), *extents[1:])
        tensor = _call("new_tensor", POINTER(_Tensor), self._context, kind, 4, (c_int64 * 4)(*extents))
        own = tensor.contents
        for axis in range(1, 4):  # rows are dense, and ggml wants even an axis of one to have the stride that follows
            if extents[axis] > 1 and array.size:
                own.nb[axis] = array.strides[-1 - axis]
            elif axis > 1:
                own.nb[axis] = own.nb[axis - 1] * extents[axis - 1]
        own.data = array.ctypes.data
        self._memory.append(array)
        return tensor

    def node(self, name: str, *arguments: Any) -> Tensor:
        """The result of one of ggml's operations. An array among the arguments becomes a tensor."""
        passed = (self.over(each) if isinstance(each, np.ndarray) else each for each in arguments)
        tensor = _call(name, POINTER(_Tensor), self._context, *passed)
        if not tensor.contents.data:
            tensor.contents.data = self._scratch(_call("nbytes", c_size_t, tensor))
        return tensor

    def as_float32(self, array: Array) -> Tensor:
        return self.over(array) if array.dtype == np.float32 else self.node("cast", array, TYPES["float32"])

    def compute(self, result: Tensor, out: Array) -> None:
        """Straight into `out` if that has the result's type and order, and else through ggml's own copy."""
        if result.contents.type == TYPES[out.dtype.name] and out.flags.c_contiguous:
            result.contents.data = out.ctypes.data
        else:
            result = self.node("cpy", result, out)
        graph = c_void_p(_call("new_graph", c_void_p, self._context))
        _call("build_forward_expand", None, graph, result)
        plan = _call("graph_plan", _Plan, graph, THREADS, None)
        plan.work_data = self._scratch(plan.work_size)
        if status := _call("graph_compute", c_int, graph, ctypes.byref(plan)):
            raise RuntimeError(f"ggml_graph_compute gave the status {status}")
