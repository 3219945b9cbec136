"""Text that came from a kernel, a file or a user, on its way to people."""

import re

# Controls but for tab and newline; lone surrogates; and the marks that reorder or break a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
# What CI systems take for a command in a job's output. GitHub's may be indented.
_COMMAND = re.compile(r"^([^\S\n]*:)(?=:)|(##(?:vso)?)(?=\[)", re.MULTILINE)
_FRAME = r'^[ \t]*(?:(?:frame )?#\d+|\d+:|at |File "|\S+\(\S*\+0x).*\n'  # of a backtrace
_FRAMES = re.compile(f"((?:{_FRAME}){{8}})(?:{_FRAME})+", re.MULTILINE)


def printable(text: str) -> str:
    """With escapes for whatever a terminal or a CI system would act on."""
    shown = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    return _COMMAND.sub(lambda found: f"{found[0]}\\", shown)


def one_line(text: str) -> str:
    return " ".join(text.split())


def abridged(log: str, size: int) -> str:
    """Both ends, without the depths of a backtrace: a cause may come before that, or after."""
    if len(log) > size:
        log = _FRAMES.sub(r"\1...\n", log)
    return log if len(log) <= size else f"{log[: size // 2]}\n...\n{log[5 - size // 2 :]}"
