"""oneDNN 3's C interface: creating a primitive, and running it once."""

import ctypes
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from ctypes import byref, c_float, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.core.errors import require
from kernelproof.targets.bridges import extra, installed_by, only
from kernelproof.targets.c.library import CLibrary
from kernelproof.targets.options import option
from kernelproof.targets.views import element_strides

TYPES = {"float16": 1, "bfloat16": 2, "float32": 3}
SRC, SRC_1, DST, WEIGHTS, BIAS, MEAN, VARIANCE, SCALE, SHIFT = 0x1, 0x2, 0x11, 0x21, 0x29, 0x31, 0x32, 0x33, 0x34
CPU, IN_ORDER, ANY_FORMAT, ARGUMENT_DESC = 1, 1, 1, 0xFF
INVALID, UNIMPLEMENTED = 2, 3

os.environ["OMP_NUM_THREADS"] = option("threads", "1")
_wheel = Path(sys.prefix, "lib", "libdnnl.so.3")
with installed_by(f"{extra('onednn')}, or give `--option library=PATH`"):
    _dnnl = CLibrary(option("library") or (_wheel if _wheel.exists() else _wheel.name)).handle
_dnnl.dnnl_version.restype, _dnnl.dnnl_primitive_desc_query_md.restype = ctypes.POINTER(c_int), c_void_p
VERSION = ".".join(map(str, _dnnl.dnnl_version()[:3]))
require(VERSION.startswith("3."), f"this is oneDNN {VERSION}, and the bridge is for version 3")


def _plain(value: Any) -> Any:
    return c_float(value) if isinstance(value, float) else (c_int64 * 12)(*value) if isinstance(value, tuple) else value


def _call(name: str, *arguments: Any) -> None:
    status = getattr(_dnnl, f"dnnl_{name}")(*map(_plain, arguments))
    # It reports both a missing kernel and a shape or stride that it does not take while it makes a descriptor.
    only(status not in (INVALID, UNIMPLEMENTED) or "desc_create" not in name, f"oneDNN refuses {name}")
    if status:
        raise RuntimeError(f"dnnl_{name} returned {status}")


_call("engine_create", byref(ENGINE := c_void_p()), CPU, ctypes.c_size_t(0))
_call("stream_create", byref(STREAM := c_void_p()), ENGINE, IN_ORDER)


class _Scope(ExitStack):
    """Objects that last for one call."""

    def create(self, kind: str, function: str, *arguments: Any) -> c_void_p:
        _call(function, byref(made := c_void_p()), *arguments)
        self.callback(_call, f"{kind}_destroy", made)
        return made

    def describe(self, array: Array, any_format: bool = False) -> c_void_p:
        array = np.atleast_1d(array)
        only(array.dtype.name in TYPES, "the bridge has no such dtype")
        only(not array.size or min(array.strides) > 0, "oneDNN takes only positive strides")
        how = ("tag", ANY_FORMAT) if any_format else ("strides", element_strides(array))
        return self.create(
            "memory_desc", f"memory_desc_create_with_{how[0]}", array.ndim, array.shape, TYPES[array.dtype.name], how[1]
        )

    def memory(self, desc: c_void_p, address: int) -> c_void_p:
        return self.create("memory", "memory_create", desc, ENGINE, c_void_p(address))

    def execute(self, desc: c_void_p, memories: Mapping[int, c_void_p]) -> None:
        arguments = [word for role, memory in memories.items() for word in (role, memory.value or 0)]
        primitive = self.create("primitive", "primitive_create", desc)
        _call("primitive_execute", primitive, STREAM, len(memories), (c_int64 * len(arguments))(*arguments))
        _call("stream_wait", STREAM)

    def reorder(self, source: tuple[c_void_p, c_void_p], destination: tuple[c_void_p, c_void_p]) -> None:
        arguments = source[0], ENGINE, destination[0], ENGINE, None
        desc = self.create("primitive_desc", "reorder_primitive_desc_create", *arguments)
        self.execute(desc, {SRC: source[1], DST: destination[1]})


def reorder(x: Array, out: Array) -> None:
    with _Scope() as scope:
        ends = [(desc := scope.describe(each), scope.memory(desc, each.ctypes.data)) for each in (x, out)]
        scope.reorder(ends[0], ends[1])


def run(name: str, arguments: Sequence[Any], tensors: Mapping[int, Array | None], blocked: Sequence[int] = ()) -> None:
    """Each of `tensors` among the `arguments` passes as its descriptor.

    oneDNN picks the layout of those in `blocked`, which is what selects its fast kernels, and reorders them.
    """
    given = {role: each for role, each in tensors.items() if each is not None}
    with _Scope() as scope:
        descs = {id(each): scope.describe(each, role in blocked) for role, each in given.items()}
        words = [descs.get(id(each), each) for each in arguments]
        primitive = scope.create("primitive_desc", f"{name}_primitive_desc_create", ENGINE, *words, None)
        own = {
            role: (desc := scope.describe(each), scope.memory(desc, each.ctypes.data)) for role, each in given.items()
        }
        chosen = {
            role: c_void_p(_dnnl.dnnl_primitive_desc_query_md(primitive, ARGUMENT_DESC, role)) for role in blocked
        }
        used = own | {role: (desc, scope.memory(desc, -1)) for role, desc in chosen.items()}  # -1: it allocates
        for role in {*blocked} - {DST}:
            scope.reorder(own[role], used[role])
        scope.execute(primitive, {role: memory for role, (_, memory) in used.items()})
        if DST in blocked:
            scope.reorder(used[DST], own[DST])
