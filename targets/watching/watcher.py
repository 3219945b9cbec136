"""Every signal that can be had from one target, in its own process."""

from pathlib import Path

from kernelproof.core.provenance import installed_in
from kernelproof.targets.discovery import TargetSource
from kernelproof.targets.provenance import is_foreign
from kernelproof.targets.watching.c_source import CSource
from kernelproof.targets.watching.libraries import Libraries
from kernelproof.targets.watching.python_source import PythonSource
from kernelproof.targets.watching.trace import Trace


class Watcher:
    """Made before the target loads."""

    def __init__(self, source: TargetSource) -> None:
        self._package = source.location.partition(":")[0].partition(".")[0]
        # A bridge's code is not the library's, and its paths would only mislead.
        is_bridge = source.location.startswith("kernelproof.targets.bridges.")
        self.libraries = Libraries(profiles_cpu=is_bridge)
        folder = Path(source.location).parent
        self._sources = () if is_bridge else (CSource(folder), PythonSource(folder, self._is_own))

    def _is_own(self, module: str, path: Path) -> bool:
        package = module.partition(".")[0]
        if package == "kernelproof":
            return module.startswith("kernelproof.targets.bundled.")
        return package == self._package or not (installed_in(path) or is_foreign(str(path)))

    def take(self) -> Trace:
        """What has happened since it was last asked."""
        trace = Trace()
        for each in (*self._sources, self.libraries):
            each.add_to(trace)
        return trace
