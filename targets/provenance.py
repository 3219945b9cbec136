"""The files that a target is made of, so that results can say exactly what was tested."""

import sys
import sysconfig
from pathlib import Path

from kernelproof.core import linux

USED: set[Path] = set()  # sources, programs and libraries that the target named while it loaded


def _is_own(name: str, path: Path) -> bool:
    if name.startswith("kernelproof."):
        return name.startswith(("kernelproof.targets.bundled.", "kernelproof.targets.bridges."))
    return not ({"site-packages", "dist-packages"} & {*path.parts} or path.is_relative_to(sysconfig.get_path("stdlib")))


class Provenance:
    """Made before a target loads, and asked after."""

    def __init__(self) -> None:
        USED.clear()
        self._modules, self._libraries = {*sys.modules}, linux.loaded_libraries()

    def files(self) -> list[str]:
        """The target's own: what it named, and the modules that it imported from outside any installed package."""
        new = {name: vars(sys.modules[name]).get("__file__") for name in sys.modules.keys() - self._modules}
        own = {Path(file) for name, file in new.items() if isinstance(file, str) and _is_own(name, Path(file))}
        return sorted({str(path.resolve()) for path in USED | own if path.is_file()})

    def libraries(self) -> set[str]:
        """Every shared library that loading it brought in."""
        return linux.loaded_libraries() - self._libraries
