"""Errors that are the user's to fix. They print without a traceback and exit with code 4."""

import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

_LIBRARIES = *map(sysconfig.get_path, ("stdlib", "purelib")), f"{Path(__file__).parents[1]}/"


class BadInput(ValueError):
    """A name, file, argument or target that cannot be used."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise BadInput(complaint)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Prefix the place, if there is one, to any complaint raised inside."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{place}: {error}" if place else str(error)) from None


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    spellings = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(name.lower(), spellings, n=1, cutoff=cutoff)
    return spellings[matches[0]] if matches else None


def choose(kind: str, name: object, known: Iterable[str]) -> str:
    """The member of `known` that `name` spells in any letter case."""
    candidates = list(known)
    if name in candidates:
        return str(name)
    for candidate in candidates:
        if candidate.lower() == str(name).lower():
            return candidate
    if suggestion := nearest(str(name), candidates):
        raise BadInput(f"unknown {kind} {name!r}; did you mean {suggestion!r}?")
    choices = f"choose from {', '.join(candidates)}" if candidates else "there are none"
    raise BadInput(f"unknown {kind} {name!r}; {choices}")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


@contextmanager
def blamed_on(what: str) -> Iterator[None]:
    """An exception from the user's own code is bad input. The place is the last that is not in a library."""
    try:
        yield
    except BadInput:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [each for each in frames if not each.filename.startswith(("<", *_LIBRARIES))]
        place = f"{own[-1].filename}:{own[-1].lineno}: " if own else ""
        raise BadInput(f"{place}{what} raises {type(error).__name__}: {first_line(error)}") from None


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]
