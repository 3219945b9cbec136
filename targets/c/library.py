"""Calling any C function on the harness's buffers, and building C sources on first use."""

import ctypes
import hashlib
import os
import platform
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from kernelproof.core.errors import BadInput, require
from kernelproof.targets.c.prototypes import parse
from kernelproof.targets.provenance import BUILT, USED, note_build

INCLUDE_FOLDER = Path(__file__).parent.parent  # holds kernelproof.h


def _no_flags(compiler_version: str) -> list[str]:
    return []


instrumentation: Callable[[str], list[str]] = _no_flags  # a watched process replaces it


def cache_folder() -> Path:
    return Path(os.environ.get("KERNELPROOF_CACHE") or user_cache_path("kernelproof"))


def compiler(words: Sequence[str] = ()) -> list[str]:
    words = [*words] or shlex.split(os.environ.get("CC") or "cc")
    require(
        shutil.which(words[0]),
        f"this target needs a C compiler, and {words[0]!r} is not on PATH. Install one "
        "(`apt install build-essential`, `dnf install gcc`), or set CC to yours",
    )
    return words


def _output(command: Sequence[str]) -> str:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout


def build(source: Path, flags: Sequence[str] = (), cc: Sequence[str] = (), shared: bool = True) -> Path:
    """A shared library, or a program, from a source file or a folder of them. A change to a header rebuilds it too."""
    files = sorted([*source.glob("*.c"), *source.glob("*.cpp")]) if source.is_dir() else [source]
    require(files and files[0].is_file(), f"{source}: no C source here")
    kind, suffix = (["-shared", "-fPIC"], ".so") if shared else ([], "")
    is_usual = not cc
    cc = compiler(cc)
    version = _output([*cc, "--version"]).partition("\n")[0]
    ambient = [*shlex.split(os.environ.get("CFLAGS", "")), *instrumentation(version)] if is_usual else []
    command = [*cc, "-O3", "-g", *kind, f"-I{INCLUDE_FOLDER}", *map(str, files), "-lm", *flags, *ambient]
    listing = _output([*command, "-MM"]).replace("\\\n", " ")
    read = {Path(name) for name in shlex.split(listing) if not name.endswith(":")}
    read |= {Path(word) for word in command if word.endswith((".a", ".o")) and Path(word).is_file()}
    USED.update({*files, *read} - {INCLUDE_FOLDER / "kernelproof.h", INCLUDE_FOLDER / "runner.c"})
    note_build(source, flags, f"{shlex.join([*cc, '-O3', *flags, *ambient])} ({version})")
    contents = [path.read_bytes() for path in sorted({*files, *read})]
    digest = hashlib.sha256(repr((platform.machine(), version, command, contents)).encode()).hexdigest()
    cache = cache_folder()
    library = cache / f"{source.stem}-{digest[:16]}{suffix}"
    if not library.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:  # workers may race, and must never see half a file
            partial = Path(scratch, library.name)
            done = subprocess.run(
                [*command, "-o", partial], capture_output=True, text=True, errors="replace", check=False
            )
            require(done.returncode == 0, f"{source} does not build:\n{done.stderr}")
            partial.replace(library)
    return library


def built(source: Path, flags: Sequence[str] = (), cc: Sequence[str] = (), shared: bool = True) -> Path:
    """As `build`, once in a run. What is not source is built already."""
    if source.suffix not in (".c", ".cpp") and not source.is_dir():
        return source
    key = shlex.join([str(source.resolve()), *flags, *cc])
    BUILT[key] = BUILT.get(key) or str(build(source.resolve(), flags, cc, shared))
    return Path(BUILT[key])


class CLibrary:
    """A shared library, by path or by name, or C sources to build with `flags`."""

    def __init__(self, source: str | Path, flags: Sequence[str] = ()) -> None:
        self.source, library = source, built(Path(source), flags)
        try:
            # A Path would drop the ./ that tells a file here from a name to search for.
            self.handle = ctypes.CDLL(str(source if library == Path(source) else library))
        except OSError as error:
            raise BadInput(f"cannot load {source}: {error}") from None
        if library == Path(source):  # the loader's record of it starts with its address and its path
            USED.add(Path(os.fsdecode(ctypes.cast(self.handle._handle, ctypes.POINTER(ctypes.c_char_p))[1])))

    def has(self, symbol: str) -> bool:
        return hasattr(self.handle, symbol)

    def function(self, prototype: str) -> Callable[..., Any]:
        """The function with this C prototype. An array passes as the address of its first element."""
        name, returns, parameters = parse(prototype)
        require(self.has(name), f"{self.source} does not export {name}")
        function = self.handle[name]
        function.restype, function.argtypes = returns, parameters
        return function
