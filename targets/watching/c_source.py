"""The blocks and comparisons of C sources, through SanitizerCoverage in GCC or Clang."""

import ctypes
import os
import re
import shutil
import subprocess
from collections import Counter
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from kernelproof.core.errors import require
from kernelproof.targets.c import library
from kernelproof.targets.provenance import BUILT, USED
from kernelproof.targets.watching.trace import LARGEST_NUMBER, Trace, short_name

SLOTS = 1 << 16  # as in probes.c
SECONDS_PER_PROBE = 3e-9
_LISTING = re.compile(
    r"""^(?:
        (?P<file>/.*):(?P<line>\d+)(?:\ \(discriminator\ \d+\))?
      | \ *(?P<address>[0-9a-f]+):\t(?P<instruction>.*)
      | [0-9a-f]+\ <.*>:
    )$""",
    re.MULTILINE | re.VERBOSE,
)
_JUMP = re.compile(r"(j\w+|retq?|b|br|b\.\w+|[ct]bn?z)(\s|$)")  # on x86-64 and AArch64


def _blocks(built: str) -> dict[int, list[tuple[str, int]]]:
    """The files and lines of each block, by the address that its probe returns to."""
    command = ["objdump", "--disassemble", "--line-numbers", "--no-show-raw-insn", built]
    listing = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout
    blocks: dict[int, list[tuple[str, int]]] = {}
    lines: list[tuple[str, int]] = []  # of the block in hand; after a jump, of none
    line = "", 0
    follows_probe = False
    for match in _LISTING.finditer(listing):
        if match["file"]:
            line = match["file"], int(match["line"])
        elif not match["address"]:  # a function starts
            lines = []
        elif re.search("<__sanitizer_cov_trace_pc[@>]", match["instruction"]):
            follows_probe = True
        else:
            if follows_probe:
                blocks[int(match["address"], 16)] = lines = []
                follows_probe = False
            if line not in lines:
                lines.append(line)
            if _JUMP.match(match["instruction"]):
                lines = []
    return blocks


class CSource:
    """From now on, what this process builds has probes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._libraries: set[str] = set()
        self._places: dict[int, str] = {}  # by address
        self._comparisons: dict[tuple[int, int], str] = {}
        self._starts: list[int] = []
        self._branches = Counter[str]()  # on each line
        self._records = np.empty((SLOTS, 6), np.int64)
        library.instrumentation = self._flags

    @cached_property
    def _probes(self) -> ctypes.CDLL:
        require(shutil.which("objdump"), "objdump is not on PATH; install binutils")
        built = library.build(Path(__file__).with_name("probes.c"), cc=library.compiler())
        return ctypes.CDLL(str(built), ctypes.RTLD_GLOBAL)

    def _flags(self, compiler_version: str) -> list[str]:
        """An optimizer would merge and copy branches, until they were no longer those of the source.

        objdump can name the wrong file from DWARF 5.
        """
        _ = self._probes
        return [
            "-O0",
            "-gdwarf-4",
            "-fsanitize-coverage=trace-pc,trace-cmp" + ",no-prune" * ("clang" in compiler_version),
        ]

    def _learn(self, built: str, trace: Trace) -> None:
        handle = ctypes.CDLL(built, os.RTLD_NOLOAD)._handle
        start = ctypes.c_size_t.from_address(handle).value  # the loader's record begins with it
        self._libraries.add(built)
        self._starts.append(start)
        own = {path.resolve() for path in USED}
        blocks = _blocks(built)
        files = {file: Path(file).resolve() for file in {file for lines in blocks.values() for file, _ in lines}}
        names = {file: short_name(path, self._folder) for file, path in files.items() if path in own}
        for address, lines in blocks.items():
            if named := [f"{names[file]}:{line}" for file, line in lines if file in names]:
                self._branches[named[0]] += 1
                place = self._places[start + address] = f"{named[0]}#{self._branches[named[0]]}"
                trace.known[place] = named
        for path in (path for path in files.values() if path in own):
            trace.constants += map(int, re.findall(rb"\b[1-9]\d{0,8}\b", path.read_bytes()))
        trace.signals.append("its C source")

    def _comparison(self, address: int, label: int) -> str:
        """A name that lasts when the library is loaded at another address."""
        start = max((each for each in self._starts if each <= address), default=0)
        library_number = self._starts.index(start) if start else -1
        return f"{library_number}+{address - start:x}.{label}"

    def add_to(self, trace: Trace) -> None:
        for built in sorted({*BUILT.values()} - self._libraries):
            with suppress(OSError):  # it is a program, or is not loaded yet
                self._learn(built, trace)
        if not self._libraries:
            return
        records = self._records[: self._probes.kp_take_records(ctypes.c_void_p(self._records.ctypes.data))]
        trace.seconds += int(records[:, 2].sum()) * SECONDS_PER_PROBE
        for address, label, count, least, most, constant in records.tolist():
            if address in self._places and not label:
                trace.hits[self._places[address]] = count
            elif label and max(-least, most) < LARGEST_NUMBER:
                if (address, label) not in self._comparisons:
                    self._comparisons[address, label] = self._comparison(address, label)
                    trace.constants.append(constant)
                trace.gaps[self._comparisons[address, label]] = least, most
