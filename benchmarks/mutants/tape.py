"""The calls that cases make to the unchanged library, replayed on mutants at no cost in references or messages.

A replay catches nothing. It only skips the cases in which a mutant leaves the same bytes, against the same guards.
"""

import ctypes
import faulthandler
import mmap
import os
import resource
import signal
from time import perf_counter
from typing import NamedTuple

from kernelproof.datasets.cases.loader import is_bundled
from kernelproof.reference.operation import OPERATIONS
from kernelproof.targets.c.local import LocalLibrary
from kernelproof.targets.discovery import find_target
from kernelproof.targets.interface import Argument, Call
from kernelproof.targets.process.client import TargetClient
from kernelproof.validation.check.fixture import Fixture

from .building import traced_library
from .mutation import functions

SPARSE = 1 << 31  # bytes: of a zone this large, only the elements are watched
SUSPECTS = 8  # that one replay collects
WAITING, DIFFERENT, SAME = range(3)


class Track(NamedTuple):
    case: object
    result: object
    reached: bytes  # by function
    seconds: float
    calls: list  # of the kp_call, and of each tensor's memory with its contents before and after

    def reaches(self, mutant):
        return mutant.function is None or self.reached[mutant.function]


class _Packer(LocalLibrary):
    """Packs a call as the library would get it."""

    def pack(self, call):
        packed = []
        self._api["kp_run"] = lambda pointer: packed.append(pointer) or 0
        self.invoke("kp_run", call, 0, None)
        return packed[0]


class Recorder(TargetClient):
    def __init__(self):
        path, specs = traced_library(), [each.spec for each in OPERATIONS.values()]
        super().__init__(find_target(str(path)), specs)
        self._packer, self._calls, self._seconds = _Packer(path), [], 0
        self._reached = (ctypes.c_char * len(functions())).in_dll(ctypes.CDLL(path), "reached")

    def run(self, request):
        memory, split = self.memory, -len(OPERATIONS[request.op].spec.outputs)
        tensors = [Argument(each.name, each.dtype, memory.view(each), each.quantization) for each in request.buffers]
        packed = self._packer.pack(
            Call(request.op, request.dtype, request.attributes, tensors[:split], tensors[split:])
        )
        zones = [memory.zone(each) if each.zone_size < SPARSE else memory.view(each) for each in request.buffers]
        before, start = [zone.copy() for zone in zones], perf_counter()
        reply = super().run(request)
        self._seconds += perf_counter() - start
        self._calls.append((packed, [(zone, old, zone.tobytes()) for zone, old in zip(zones, before, strict=True)]))
        return reply

    def record(self, case):
        self._calls, self._seconds, self._reached.raw = [], 0, bytes(len(self._reached))
        result = Fixture(case, self).run(follow_ups="sampled" if is_bundled(case) else "all")
        return Track(case, result, self._reached.raw, self._seconds, self._calls)


def _is_same(kp_run, track):
    signal.setitimer(signal.ITIMER_PROF, 0.2 + 10 * track.seconds)  # its signal ends a hang
    for packed, zones in track.calls:
        for zone, before, _ in zones:
            zone[...] = before
        if kp_run(packed) or any(zone.tobytes() != after for zone, _, after in zones):
            return False
    return True


def _replay(library, tracks, marks):
    """In a child, whose death leaves the track that it was on marked as different."""
    try:
        faulthandler.disable()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        kp_run, found = ctypes.CDLL(library).kp_run, 0
        for index, track in enumerate(tracks):
            marks[index] = DIFFERENT
            if _is_same(kp_run, track):
                marks[index] = SAME
            elif (found := found + 1) == SUSPECTS:
                break
    finally:
        os._exit(0)


def suspects(library, tracks):
    """The tracks on which the library does anything other than what was recorded."""
    while tracks:
        marks = mmap.mmap(-1, len(tracks))
        if (child := os.fork()) == 0:
            _replay(library, tracks, marks)
        os.waitpid(child, 0)
        if marks[0] == WAITING:
            raise RuntimeError(f"{library} does not load")
        marked = list(zip(tracks, marks[:], strict=True))
        yield from (track for track, mark in marked if mark == DIFFERENT)
        tracks = [track for track, mark in marked if mark == WAITING]
