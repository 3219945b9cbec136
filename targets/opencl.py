"""Launching any OpenCL kernel on the harness's buffers."""

import os
import re
import warnings
from collections.abc import Collection, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

import lazy_loader
import numpy as np

from kernelproof.core import linux
from kernelproof.core.dtypes import Array
from kernelproof.core.errors import BadInput, require
from kernelproof.core.files import read_bytes
from kernelproof.targets.options import option
from kernelproof.targets.provenance import USED, note_build
from kernelproof.targets.views import Mirror, allocation
from kernelproof.targets.watching.trace import DEVICE_KERNELS, LAUNCHED

_INSTALL = "`pip install pyopencl pocl-binary-distribution` (the `opencl` extra) gives one that runs on the CPU"

cl: Any = lazy_loader.load("pyopencl")  # so that `from kernelproof import *` does without it
_LAUNCHING = Lock()  # a kernel holds its arguments, whichever thread set them


def device_name(device: Any) -> str:
    kind = "GPU" if device.type & cl.device_type.GPU else "CPU" if device.type & cl.device_type.CPU else "accelerator"
    return f"{device.name.strip()} ({kind}, {device.platform.name}, driver {device.driver_version})"


def _choose_device(wanted: str) -> Any:
    require(find_spec("pyopencl"), f"OpenCL targets need pyopencl and a runtime; {_INSTALL}")
    try:
        devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    except cl.Error:
        devices = []
    require(devices, f"no OpenCL device. Install your device's driver, or a runtime: {_INSTALL}")
    if not wanted:  # the newest PoCL, since an old one may not know the processor
        own = [device for device in devices if device.platform.name == "Portable Computing Language"] or devices[:1]
        return max(own, key=lambda device: [*map(int, re.findall(r"\d+", device.driver_version))])
    for index, device in enumerate(devices):
        if wanted == str(index) if wanted.isdigit() else wanted.lower() in device_name(device).lower():
            return device
    listing = "".join(f"\n  {index}: {device_name(device)}" for index, device in enumerate(devices))
    raise BadInput(f"no OpenCL device matches {wanted!r}; give a number or part of a name:{listing}")


@cache
def device_queue(wanted: str) -> Any:
    device = _choose_device(wanted)
    queue = cl.CommandQueue(cl.Context([device]))
    # Without a system linker, PoCL can report success and run nothing.
    answer = np.zeros(1, np.int32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=answer)
    try:
        program = cl.Program(queue.context, "kernel void probe(global int *x) { *x = 42; }").build()
    except cl.Error as error:
        advice = "A PoCL that does not know the processor needs replacing, as by `apt install pocl-opencl-icd`"
        raise BadInput(f"{device_name(device)} cannot build a trivial kernel. {advice}.\n{error}") from None
    program.probe(queue, (1,), (1,), buffer)
    cl.enqueue_copy(queue, answer, buffer)
    require(answer[0] == 42, f"{device_name(device)} does not run a trivial kernel; PoCL needs `ld`, from binutils")
    return queue


class OnDevice(Mirror):
    """An array's whole allocation in `buffer`, where its first element is `start` bytes in."""

    def __init__(self, queue: Any, array: Array) -> None:
        (whole, first), alignment = allocation(array), max(queue.device.mem_base_addr_align // 8, 1024)
        if whole.size > queue.device.max_mem_alloc_size:
            raise NotImplementedError("a tensor is larger than the device's largest buffer")
        # A kernel's pointer must be a sub-buffer's start, which the device wants aligned.
        super().__init__(whole, alignment + -first % alignment, alignment)
        self.buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=self.sent)
        self.start = self.lead + first
        self.argument = self.buffer[self.start :]


def read_back(queue: Any, mirrors: Collection[OnDevice]) -> None:
    received = [np.empty_like(each.sent) for each in mirrors]
    pairs = [*zip(mirrors, received, strict=True)]
    reads = [cl.enqueue_copy(queue, content, mirror.buffer, is_blocking=False) for mirror, content in pairs]
    queue.finish()
    del reads  # each would block when dropped
    for mirror, content in pairs:
        mirror.write_back(content)


def _sources(path: Path, folders: Sequence[Path]) -> set[Path]:
    """It, and every header that it may include."""
    found = [path]
    for each in found:
        names = re.findall(rb'#\s*include\s*["<]([^">\n\0]+)', each.read_bytes())
        headers = {(folder / os.fsdecode(name)).resolve() for name in names for folder in (each.parent, *folders)}
        found += filter(Path.is_file, headers - {*found})
    return {*found}


class OpenCLProgram:
    """A .cl file, built once with `options` for the device that `--option device=...` chooses."""

    def __init__(self, path: str | Path, options: str | Sequence[str] = ()) -> None:
        self.path, self.queue = Path(path).resolve(), device_queue(option("device"))
        self.device = self.queue.device
        self.device_name = device_name(self.device)
        program = cl.Program(self.queue.context, read_bytes(self.path).decode("utf-8-sig", "replace"))
        folder = linux.without_spaces(self.path.parent)  # runtimes split their options at spaces, quoted or not
        given = options.split() if isinstance(options, str) else [*options]
        flags = [*given, "-I", folder]
        stated = " ".join([*given, *os.environ.get("PYOPENCL_BUILD_OPTIONS", "").split()])
        USED.update(_sources(self.path, [self.path.parent, *map(Path, re.findall(r"-I ?(\S+)", stated))]))
        note_build(self.path, given, stated or "no options")
        try:
            with warnings.catch_warnings(action="ignore", category=cl.CompilerWarning):
                self._kernels = {kernel.function_name: kernel for kernel in program.build(flags).all_kernels()}
        except cl.Error as error:
            raise BadInput(f"{path} does not build:\n{error}") from None
        DEVICE_KERNELS.update(self._kernels)

    def launch(self, name: str, global_size: Sequence[int], local_size: Sequence[int] | None, *arguments: Any) -> None:
        """Run a kernel and wait for it. An array passes as a pointer to its first element, and comes back as left.

        A Python int passes as `int` and a float as `float`; use NumPy scalars for other types.
        """
        require(name in self._kernels, f"{self.path} has no kernel {name!r}; it has {', '.join(self._kernels)}")
        if 0 in global_size:
            return
        LAUNCHED.add(name)
        mirrors: dict[int, OnDevice] = {}  # by address, so that an array passed twice is one buffer
        passed = []
        for value in arguments:
            if isinstance(value, np.ndarray):
                if value.ctypes.data not in mirrors:
                    mirrors[value.ctypes.data] = OnDevice(self.queue, value)
                value = mirrors[value.ctypes.data].argument
            passed.append({int: np.int32, bool: np.int32, float: np.float32}.get(type(value), lambda same: same)(value))
        kernel = self._kernels[name]
        with _LAUNCHING:
            kernel.set_args(*passed)
            cl.enqueue_nd_range_kernel(self.queue, kernel, tuple(global_size), local_size and tuple(local_size))
        read_back(self.queue, mirrors.values())
