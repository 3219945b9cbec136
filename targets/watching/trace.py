"""What a target was seen to do.

A place is a line, `FILE:LINE`; a branch, `FILE:LINE#N`; a device kernel of the target's own, `kernel NAME`; or
something that a library chose to run, `path NAME`.
"""

from pathlib import Path

from msgspec import Struct

KERNEL = "kernel "
PATH = "path "
LARGEST_NUMBER = 1 << 40  # beyond it, a number is an address or a hash

# Any process adds to these, and a watched one reports them.
DEVICE_KERNELS: set[str] = set()
LAUNCHED: set[str] = set()


class Trace(Struct):
    """Of one request. `known`, `constants` and `signals` hold only what is new."""

    hits: dict[str, int] = {}  # how often each place was reached
    gaps: dict[str, tuple[float, float]] = {}  # for each comparison, the least and the most of left minus right
    seconds: float = 0  # that the watching took, reckoned from counts so that a search can be repeated
    known: dict[str, list[str]] = {}  # places that exist, each with the lines that it stands for
    constants: list[int] = []  # in the target's code
    signals: list[str] = []  # what is being watched, in words


def short_name(file: Path, folder: Path) -> str:
    """The same on every machine. `folder` holds the target."""
    return str(file.relative_to(folder) if file.is_relative_to(folder) else Path(*file.parts[-2:]))
