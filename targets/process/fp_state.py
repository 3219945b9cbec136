"""The floating-point controls of this thread, which a kernel must leave as it found them."""

import ctypes
import platform

from kernelproof.core import linux

# The bits of each control in a little-endian fenv_t. Exception flags are not among them: any arithmetic sets those.
_CONTROLS = {
    "x86_64": {
        "the rounding mode": 0x0C00 | 0x6000 << 224,
        "flush-to-zero": 0x8040 << 224,
        "the exception masks": 0x003F | 0x1F80 << 224,
        "the x87 precision": 0x0300,
        "the x87 stack": 0xFFFF << 64,
    },
    "aarch64": {"the rounding mode": 3 << 22, "flush-to-zero": 1 << 24 | 1 << 19, "the exception masks": 0x9F00},
}.get(platform.machine(), {})
_EVERY_CONTROL = sum(_CONTROLS.values())


def _read() -> bytes:
    state = ctypes.create_string_buffer(64)
    linux.libc().fegetenv(state)
    return state.raw


class FpState:
    def __init__(self) -> None:
        self._saved = _read()

    def restore(self) -> str:
        """Returns the controls that had changed, in words."""
        changed = int.from_bytes(_read(), "little") ^ int.from_bytes(self._saved, "little")
        if not changed & _EVERY_CONTROL:
            return ""
        linux.libc().fesetenv(self._saved)
        return " and ".join(name for name, bits in _CONTROLS.items() if changed & bits)
