"""What `acl` and `armnn` share: C++ that is built against a sysroot of arm64 packages, and runs under qemu."""

import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from kernelproof.core.errors import BadInput, choose, require
from kernelproof.targets.bridges import installed_by
from kernelproof.targets.c.abi import LibraryTarget
from kernelproof.targets.c.library import built, cache_folder
from kernelproof.targets.c.remote import RemoteLibrary
from kernelproof.targets.options import option
from kernelproof.targets.provenance import USED

CC, CXX, QEMU = "aarch64-linux-gnu-gcc", "aarch64-linux-gnu-g++", "qemu-aarch64"
# Not qemu's default, whose pointer authentication makes every function call slow.
CPU = "neoverse-n1"


def default_sysroot() -> Path:
    return cache_folder() / "arm-sysroot"


def emulator(sysroot: Path) -> list[str]:
    return [QEMU, "-cpu", CPU, "-L", str(sysroot)]


def library_file(sysroot: Path, library: str) -> Path:
    return sysroot / f"usr/lib/aarch64-linux-gnu/lib{library}.so"


def compiler_flags(sysroot: Path, library: str) -> list[str]:
    """For C++ that uses `arm_compute` or `armnn`. The time goes in the library, so the rest is built quickly."""
    includes = [f"-isystem{sysroot}/usr/include{folder}" for folder in ("", "/aarch64-linux-gnu")]
    # The sysroot's libstdc++ is newer than the compiler's, so some of the library's symbols resolve only at run time.
    link = [str(library_file(sysroot, library).resolve()), "-Wl,--allow-shlib-undefined"]
    return ["-std=c++17", "-O0", "-g0", f'-DLIBRARIES="{library_file(sysroot, library).parent}"', *includes, *link]


def _version(sysroot: Path, library: str) -> str:
    """The package's if scripts/install_arm listed it, and otherwise the library's file name."""
    listing = sysroot / "versions"
    versions = dict(map(str.split, listing.read_text().splitlines())) if listing.exists() else {}
    return versions.get(f"lib{library.replace('_', '-')}-dev", library_file(sysroot, library).resolve().name)


def cross_built(source: Path, library: str, setting: str, choices: Sequence[str]) -> LibraryTarget:
    """`setting` is the bridge's own option, which its C++ reads. The first choice is the default."""
    sysroot = Path(option("sysroot") or default_sysroot()).expanduser().resolve()
    chosen = choose(setting, option(setting, choices[0]), choices)
    try:
        launcher = shlex.split(option("launcher")) or emulator(sysroot)
    except ValueError as error:
        raise BadInput(f"the option `launcher`: {error}") from None
    with installed_by("`scripts/install_arm` in a clone of kernelproof"):
        require(library_file(sysroot, library).exists(), f"the sysroot {sysroot} has no lib{library}.so")
        for program in (CC, CXX, QEMU) if launcher[0] == QEMU else (CC, CXX):
            require(shutil.which(program), f"{program} is not on PATH")
    USED.add(library_file(sysroot, library))
    bridge = built(source, compiler_flags(sysroot, library), [CXX])
    target = LibraryTarget(RemoteLibrary(bridge, launcher, compiler=[CC]), source.name)
    device = option("launcher") or f"{QEMU} -cpu {CPU}"
    target.details = {"version": _version(sysroot, library), setting: chosen, "device": device}
    return target
