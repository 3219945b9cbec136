"""Libraries that people ship, as targets. Each public module is one, and the YAML file beside it has its waivers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.core.errors import BadInput


@contextmanager
def installed_by(advice: str) -> Iterator[None]:
    """Around the imports and loads of a bridge's library."""
    try:
        yield
    except (ImportError, OSError, BadInput) as error:
        raise BadInput(f"{error}. Install it with {advice}") from None


def extra(name: str) -> str:
    return f"the `{name}` extra: `pip install '.[{name}]'` in a clone of kernelproof"


def processor_details() -> dict[str, str]:
    """For waivers to tell by: x86 without VNNI multiplies bytes with an instruction that saturates."""
    flags = Path("/proc/cpuinfo").read_text()
    return {"processor": "no VNNI"} if "ssse3" in flags and "vnni" not in flags else {}


def only(condition: object, reason: str) -> None:
    """The case is unsupported unless the condition holds."""
    if not condition:
        raise NotImplementedError(reason)


def range_arguments(start: float, limit: float, delta: float, out: Array) -> list[Array]:
    """For a library that takes them in the output's type, where they may describe a range of another length."""
    held = [np.array(each).astype(out.dtype) for each in (start, limit, delta)]
    first, last, step = (each.item() for each in held)
    only(step and np.ceil((last - first) / step).clip(0) == len(out), "the arguments do not fit the output's type")
    return held
