"""The `--option KEY=VALUE` pairs of the target that is being loaded."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from kernelproof.core.errors import choose

# Outside a run, as in a bundle's script, they come from the environment.
_given: dict[str, str] = json.loads(os.environ.get("KERNELPROOF_OPTIONS", "{}"))
_asked: set[str] = set()


def option(name: str, default: str = "") -> str:
    """An option's value. Ask while the target loads: an option that nothing asked for by then is an error."""
    _asked.add(name)
    return _given.get(name, default)


def given_options() -> Mapping[str, str]:
    """All of them, for a target that checks their names itself."""
    _asked.update(_given)
    return _given


@contextmanager
def offering(options: Mapping[str, str]) -> Iterator[None]:
    _given.clear()
    _asked.clear()
    _given.update(options)
    yield
    for name in options:
        choose("option", name, sorted(_asked))
