"""The memory that the harness shares with a target: arenas, each between two guards that fault when touched."""

import ctypes
import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from msgspec import Struct

from kernelproof.core import linux
from kernelproof.core.dtypes import DTYPES, Array, Shape
from kernelproof.core.errors import BadInput
from kernelproof.core.quantization import Quantization

GUARD = 2 << 20  # bytes: more than a row, and a whole huge page
SMALLEST_ARENA = 16 << 20  # address space only, until it is touched

Arena = tuple[int, int]  # in the file: where its first guard starts, and the bytes between its guards


class Buffer(Struct, frozen=True, array_like=True, gc=False):
    """A tensor in an arena. Its zone holds it, its padding and the canaries around it."""

    name: str
    dtype: str
    shape: Shape
    strides: Shape  # in bytes
    arena: Arena
    zone_start: int
    zone_size: int
    offset: int  # of the first element within the zone
    quantization: Quantization | None


class SharedMemory:
    """A nameless, sparse file that each side maps.

    Arenas last for the whole run, since a change of protection costs more than a small case does.
    """

    def __init__(self, descriptor: int | None = None) -> None:
        self.descriptor = linux.nameless_file() if descriptor is None else descriptor
        self._arenas: dict[tuple[int, int], Arena] = {}
        self._mappings: dict[Arena, mmap.mmap] = {}

    def arena(self, position: int, size: int) -> Arena:
        """Room for `size` bytes of the tensor at this position in a call."""
        size = max(1 << size.bit_length(), SMALLEST_ARENA)
        if (position, size) not in self._arenas:
            start = os.fstat(self.descriptor).st_size
            try:
                os.ftruncate(self.descriptor, end := start + GUARD + size + GUARD)
            except OSError as error:
                advice = "it is a sparse file, which counts against `ulimit -f`"
                raise BadInput(f"cannot share {end >> 20} MiB with the target: {error.strerror}; {advice}") from None
            self._arenas[position, size] = start, size
        return self._arenas[position, size]

    def zone(self, buffer: Buffer) -> Array:
        if buffer.arena not in self._mappings:
            start, size = buffer.arena
            self._mappings[buffer.arena] = mmap.mmap(self.descriptor, GUARD + size + GUARD, offset=start)
            self._protect(buffer.arena, accessible=False)
        return np.frombuffer(self._mappings[buffer.arena], np.uint8, buffer.zone_size, GUARD + buffer.zone_start)

    def view(self, buffer: Buffer) -> Array:
        return np.ndarray(buffer.shape, DTYPES[buffer.dtype].storage, self.zone(buffer), buffer.offset, buffer.strides)

    def discard(self, arena: Arena) -> None:
        """Gives its pages back to the system."""
        linux.punch_hole(self.descriptor, arena[0] + GUARD, arena[1])

    def _protect(self, arena: Arena, accessible: bool) -> None:
        address = ctypes.addressof(ctypes.c_char.from_buffer(self._mappings[arena]))
        for guard in (address, address + GUARD + arena[1]):
            linux.protect(guard, GUARD, accessible)

    @contextmanager
    def unguarded(self) -> Iterator[None]:
        for arena in self._mappings:
            self._protect(arena, accessible=True)
        try:
            yield
        finally:
            for arena in self._mappings:
                self._protect(arena, accessible=False)

    def take_trespasses(self) -> dict[Arena, str]:
        """The side on which each arena's guard was touched while unguarded."""
        found = {}
        for start, size in self._arenas.values():
            for side, guard in (("before the start", start), ("past the end", start + GUARD + size)):
                if linux.was_touched(self.descriptor, guard, GUARD):
                    found[start, size] = side
                    linux.punch_hole(self.descriptor, guard, GUARD)
        return found
