"""A library behind runner.c, which a launcher starts: under an emulator, over ssh, on a phone."""

import shlex
import struct
import subprocess
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from signal import Signals, strsignal
from typing import Any

import numpy as np

from kernelproof.core.errors import BadInput, require
from kernelproof.core.files import read_bytes
from kernelproof.targets.c.abi import EXPORTS, Library, Outcome
from kernelproof.targets.c.library import INCLUDE_FOLDER, built
from kernelproof.targets.c.structs import affine, numbers
from kernelproof.targets.interface import Argument, Call, Crash, Fault
from kernelproof.targets.views import allocation

MAGIC, VERSION = b"KPRNR", b"001"
MAX_ZONE = 1 << 30  # bytes
HELLO, LOAD, CONFIGURE, SUPPORTS, MEMORY, PREPARE, RUN, RELEASE, DECLARATIONS, DIED, WORKSPACE = range(11)
_KINDS = {"kp_workspace": WORKSPACE, "kp_prepare": PREPARE, "kp_run": RUN}
_HEADER = struct.Struct("<8sQQQ")

Field = int | str | bytes


def _checksum(content: bytes) -> int:
    words = np.frombuffer(content, "<u8")
    return int(words @ np.arange(1, 2 * len(words), 2, dtype=np.uint64))


def _packed(field: Field) -> bytes:
    if isinstance(field, int):
        return (field % 2**64).to_bytes(8, "little")
    content = field.encode() if isinstance(field, str) else field
    return _packed(len(content)) + content + bytes(8 - len(content) % 8)


class _Reply:
    def __init__(self, content: bytes) -> None:
        self._rest = memoryview(content)

    def word(self) -> int:
        value, self._rest = self._rest[:8], self._rest[8:]
        return int.from_bytes(value, "little", signed=True)

    def blob(self) -> bytes:
        size = self.word()
        value, self._rest = self._rest[:size], self._rest[size // 8 * 8 + 8 :]
        return bytes(value)

    def text(self) -> str:
        return self.blob().decode(errors="replace")


def _ints(values: Sequence[int]) -> bytes:
    return b"".join(map(_packed, values))


def _tensor(argument: Argument, zone: int, offset: int) -> list[Field]:
    name, dtype, array, quantization, *_ = argument
    fields: list[Field] = [name, dtype, zone, offset, _ints(array.shape), _ints(array.strides), bool(quantization)]
    if quantization:
        scales, zero_points, axis, block_size = affine(quantization)
        fields += [np.array(scales, "<f4").tobytes(), np.array(zero_points, "<i4").tobytes(), axis, block_size]
    return fields


def _attribute(name: str, value: Any) -> list[Field]:
    if isinstance(value, str):
        return [name, 1, value]
    ints, floats = numbers(value)
    return [name, 0, _ints(ints), np.array(floats, "<f8").tobytes()]


class RemoteLibrary(Library):
    """`runner` is the runner's path where the launcher runs it, and the library is then sent there.

    Without it, the launcher must see this machine's files, and the runner is built here with `compiler`.
    """

    def __init__(self, path: Path, launcher: Sequence[str], runner: str = "", compiler: Sequence[str] = ()) -> None:
        source, flags = INCLUDE_FOLDER / "runner.c", ["-ldl", "-pthread"]
        command = [*launcher, runner or str(built(source, flags, compiler, shared=False))]
        self._name, self._zones = shlex.join(command), list[Argument]()
        content = read_bytes(path, MAX_ZONE) if runner else b""
        try:
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise BadInput(f"cannot start the launcher {command[0]!r}: {error.strerror}") from None
        self._receive(HELLO)
        reply = self._ask(LOAD, [str(path), content])
        complaint, self.version = reply.text(), reply.word()
        require(not complaint, f"`{self._name}` cannot load {path}: {complaint}")
        self.exports = {name for name in EXPORTS if reply.word()}  # an older runner's reply ends sooner

    def _broken(self, why: str) -> Crash:
        self._process.kill()
        return Crash("link", f"the link to `{self._name}` {why}")

    def _read(self, size: int) -> bytes:
        assert self._process.stdout
        if len(content := self._process.stdout.read(size)) == size:
            return content
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        code = self._process.returncode
        raise self._broken("was cut" + (f", and it ended with code {code}" if code is not None else ""))

    def _receive(self, kind: int) -> _Reply:
        if (start := self._read(8)) != MAGIC + VERSION:
            if kind == HELLO and start.startswith(MAGIC):
                raise self._broken(f"has protocol {start[5:]!r}, not {VERSION!r}; build {INCLUDE_FOLDER}/runner.c anew")
            raise self._broken(f"gave a garbled reply, which starts {start!r}; nothing else may print on its stdout")
        header = start + self._read(_HEADER.size - 8)
        _, found, size, checksum = _HEADER.unpack(header)
        sound = self._read(8) == _packed(_checksum(header)) and found in (kind, DIED)
        if not sound or _checksum(content := self._read(size)) != checksum:
            raise self._broken("gave a garbled reply: its checksum is wrong")
        if found == DIED:
            raise self._death(_Reply(content))
        return _Reply(content)

    def _death(self, reply: _Reply) -> Crash:
        signal, zone, past = reply.text(), reply.word(), reply.word()
        if zone >= 0:
            where = f"{'past the end' if past else 'before the start'} of {self._zones[zone].name!r}"
            return Crash("out_of_bounds", f"reached {where}, and hit a guard page", signal)
        cause = f"killed by {signal} ({strsignal(Signals[signal])})" if signal else "called exit()"
        return Crash("crash", cause, signal)

    def _ask(self, kind: int, fields: Iterable[Field] = ()) -> _Reply:
        assert self._process.stdin
        content = b"".join(map(_packed, fields))
        header = _HEADER.pack(MAGIC + VERSION, kind, len(content), _checksum(content))
        with suppress(OSError):  # the reading says more of a cut link
            self._process.stdin.write(header + _packed(_checksum(header)) + content)
            self._process.stdin.flush()
        return self._receive(kind)

    def configure(self, key: str, value: str) -> int:
        return self._ask(CONFIGURE, [key, value]).word()

    def declarations(self) -> bytes:
        return self._ask(DECLARATIONS).blob()

    def supports(self, op: str, dtype: str) -> tuple[int, str]:
        reply = self._ask(SUPPORTS, [op, dtype])
        return reply.word(), reply.text()

    def memory(self, op: str, dtype: str, tensor: str) -> list[int]:
        return [*map(int, np.frombuffer(self._ask(MEMORY, [op, dtype, tensor]).blob(), "<i8"))]

    def release(self, state: int) -> None:
        self._ask(RELEASE, [state])

    def invoke(self, function: str, call: Call, state: int, visible: Container[str] | None) -> Outcome:
        zones: dict[int, tuple[Argument, Any]] = {}  # by address: in place, two tensors share one
        tensors: list[Field] = []
        for argument in (*call.inputs, *call.outputs):
            whole, offset = allocation(argument.array)
            if whole.size > MAX_ZONE:
                raise NotImplementedError("a tensor spans more than the 1 GiB that a link carries")
            zones.setdefault(whole.ctypes.data, (argument, whole))
            seen = visible is None or argument.name in visible
            tensors += _tensor(argument, [*zones].index(whole.ctypes.data) if seen else -1, offset)
        self._zones = [argument for argument, _ in zones.values()]
        fields: list[Field] = [len(zones)]
        fields += [field for argument, whole in zones.values() for field in (argument.at_start, whole.tobytes())]
        fields += [call.op, call.dtype, state, len(call.inputs), len(call.outputs), len(call.attributes), *tensors]
        fields += [field for item in call.attributes.items() for field in _attribute(*item)]

        reply = self._ask(_KINDS[function], fields)
        outcome, changed = Outcome(reply.word(), reply.text(), reply.word(), reply.word() / 1e9), reply.text()
        for _, whole in zones.values():
            if content := reply.blob():
                whole[:] = np.frombuffer(content, np.uint8)
        if changed:
            raise Fault("fp_state", f"left {changed} changed")
        return outcome._replace(workspace=reply.word()) if function == "kp_workspace" else outcome
