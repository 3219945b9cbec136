"""What a target is made of, so that results can say exactly what was tested."""

import re
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from kernelproof.core import linux
from kernelproof.core.provenance import installed_in

USED: set[Path] = set()  # sources, programs and libraries that the target has named
BUILDS: dict[str, str] = {}  # the compiler and all flags, by the name of the source
BUILT: dict[str, str] = {}  # by source and flags; a worker that replaces a crashed one loads the very same files

# What PoCL, Triton and Inductor compile as they go. It follows from their sources, and differs from run to run.
_GENERATED = re.compile(r"/[A-P]{2}/[A-P]{30,}/|/\.triton/|/__triton_launcher|/torchinductor_")
_STANDARD = sysconfig.get_path("stdlib")


class Parts(Struct, frozen=True):
    files: list[str]  # the target's own: what it named, and the modules that it imported from outside any package
    libraries: list[str]
    packages: dict[str, str]  # the version, by the folder or file of an installed package
    builds: dict[str, str]


def note_build(source: Path, flags: Sequence[str], how: str) -> None:
    """`flags` are the target's own, by which one source may be built in several ways. No folder is recorded."""
    name, how = (each.replace(str(source.parent), ".") for each in (" ".join([source.name, *flags]), how))
    BUILDS[name] = how


def is_foreign(path: str) -> bool:
    return bool(_GENERATED.search(path)) or (Path(path).is_relative_to(_STANDARD) and not installed_in(Path(path)))


def _attribute(module: str, name: str) -> str:
    """Without asking the module, which may answer by importing more."""
    try:
        value = object.__getattribute__(sys.modules[module], "__dict__").get(name)
    except (KeyError, AttributeError):
        return ""
    return str(value) if isinstance(value, str) else ""


class Provenance:
    """Made before a target loads, and asked after each thing that it does."""

    def __init__(self) -> None:
        USED.clear()
        BUILDS.clear()
        self._code_size = linux.code_size_gauge()
        self._sizes: tuple[int, ...] = ()
        self._modules = {*sys.modules}
        # Python has libm already, but kernels compute with it.
        self._paths = {path for path in linux.loaded_libraries() if not re.search("/libm[.-]", path)}

    def include(self, module: str) -> None:
        """Though the harness imported it first."""
        self._modules.discard(module)

    def news(self) -> Parts | None:
        """What has come into the process since it was last asked. Most often nothing has, which is quick to tell."""
        sizes = len(sys.modules), len(USED), len(BUILDS), self._code_size()
        if sizes == self._sizes:
            return None
        self._sizes = sizes
        files, packages = {*USED}, {}
        for name in (new := {*sys.modules} - self._modules):
            path = Path(_attribute(name, "__file__"))
            if name.startswith("kernelproof."):
                if name.startswith(("kernelproof.targets.bundled.", "kernelproof.targets.bridges.")):
                    files.add(path)
            elif folder := installed_in(path):
                top = path.relative_to(folder).parts[0]
                packages[str(folder / top)] = _attribute(top.partition(".")[0], "__version__")
            elif path.is_absolute() and not is_foreign(str(path)):
                files.add(path)
        own = {str(path.resolve()) for path in files if path.is_file()} - self._paths
        libraries = linux.loaded_libraries() - self._paths - {*BUILT.values()}
        self._modules |= new
        self._paths |= own | libraries
        return Parts(sorted(own), sorted(each for each in libraries if not is_foreign(each)), packages, dict(BUILDS))
