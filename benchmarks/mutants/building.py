"""Libraries from changed sources. Only the units that a change reaches are compiled, and everything is cached."""

import hashlib
import os
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from kernelproof.targets.c.library import INCLUDE_FOLDER, compiler

from .mutation import EXPORTS, functions, sources

CACHE = Path(os.environ.get("KERNELPROOF_CACHE") or user_cache_path("kernelproof")) / "mutants"
# The warnings are those that newer compilers refuse.
FLAGS = ("-pipe", "-fPIC", "-Werror=int-conversion", "-Werror=incompatible-pointer-types", f"-I{INCLUDE_FOLDER}")
OPTIMIZED = {"tensor.c"}  # nearly every call spends its time there; the rest compile four times faster at -O0


@cache
def _toolchain():
    version = subprocess.run([*compiler(), "--version"], capture_output=True, check=True).stdout
    return version, (INCLUDE_FOLDER / "kernelproof.h").read_bytes()


def _made(suffix, arguments, files):
    """The compiler's output, or None if it refuses."""
    path = CACHE / (hashlib.sha256(repr((_toolchain(), arguments, files)).encode()).hexdigest()[:24] + suffix)
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            for name, text in files.items():
                Path(folder, name).write_text(text)
            command = [*compiler(), *arguments, "-o", "out"]
            if subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode:
                return None
            Path(folder, "out").replace(path)
    return path


def _included(name, files):
    found = {name: files[name]}
    for other in re.findall(r'#include "(.*)"', files[name]):
        found |= _included(other, files) if other in files else {}
    return found


def library(files, flags=()):
    """None if it does not compile."""
    objects = []
    for unit in (name for name in files if name.endswith(".c")):
        level = "-O1" if unit in OPTIMIZED else "-O0"
        objects.append(_made(".o", [*FLAGS, *flags, level, "-c", unit], _included(unit, files)))
        if not objects[-1]:
            return None
    return _made(".so", ["-shared", *flags, *map(str, objects), "-lm"], {})


def traced_library():
    """The unchanged library, in which each function sets its byte of the array `reached`."""
    files = dict(sources())
    for index, (file, _, start, _) in reversed(list(enumerate(functions()))):
        files[file] = f"{files[file][:start]} extern char reached[]; reached[{index}] = 1;{files[file][start:]}"
    files[EXPORTS] += f"char reached[{len(functions())}];\n"
    return library(files)
