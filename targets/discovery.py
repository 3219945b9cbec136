"""From what a user names as a target to something that can be loaded."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from msgspec import Struct, structs

from kernelproof.core.conversion import stated_fields
from kernelproof.core.declarations import flattened
from kernelproof.core.errors import BadInput, choose, located, require
from kernelproof.core.files import read_yaml
from kernelproof.core.modules import import_source
from kernelproof.core.spec import OpSpec
from kernelproof.targets.c.abi import LibraryTarget
from kernelproof.targets.c.library import built
from kernelproof.targets.c.local import LocalLibrary
from kernelproof.targets.c.remote import RemoteLibrary
from kernelproof.targets.interface import Target
from kernelproof.targets.options import offering
from kernelproof.targets.provenance import USED
from kernelproof.targets.python import PythonTarget

ENTRY_POINTS = "kernelproof.targets"
BRIDGES = Path(__file__).parent / "bridges"
BUNDLED = {
    "numpy": "kernelproof.targets.bundled.numpy_kernels",
    "native": str(Path(__file__).parent / "bundled" / "native"),
    "opencl": "kernelproof.targets.bundled.opencl_kernels",
    **{
        module.name.replace("_", "-"): f"kernelproof.targets.bridges.{module.name}"
        for module in iter_modules([BRIDGES])
        if not module.name.startswith("_")
    },
}
_YAML = (".yaml", ".yml")

_HELD: dict[str, Target] = {}  # targets that are objects of this process

OptionValue = str | bool | int | float


class TargetSource(Struct, frozen=True):
    """`location` is an absolute path, a module's name, or `module:attribute` for a `Target` class."""

    name: str
    location: str
    options: dict[str, str] = {}
    declarations: dict[str, Any] = {}  # over the target's own
    named: str = ""  # the name that finds it on any machine, if it has one
    file: str = ""  # the target file that it came from
    launcher: str = ""  # the command that starts the runner, if a library is to run behind one
    runner: str = ""  # the runner's path, as the launcher sees it

    @property
    def launcher_flags(self) -> list[str]:
        flags = {"--launcher": self.launcher, "--runner": self.runner}
        return [word for flag, value in flags.items() if value for word in (flag, value)]

    @property
    def known_bugs(self) -> Path | None:
        """The waiver file of a bridge."""
        path = BRIDGES / f"{self.named.replace('-', '_')}.yaml"
        return path if self.named in BUNDLED and path.exists() else None


class _TargetFile(Struct):
    target: str
    name: str = ""
    options: dict[str, OptionValue] = {}
    declarations: dict[str, Any] = {}
    waivers: Any = None
    launcher: str = ""
    runner: str = ""


def named_targets() -> dict[str, str]:
    return {entry.name: entry.value for entry in entry_points(group=ENTRY_POINTS)} | BUNDLED


@contextmanager
def holding(target: Target) -> Iterator[str]:
    """A name under which a run in this process finds the target."""
    name = f"kernel-{len(_HELD) + 1}"
    _HELD[name] = target
    try:
        yield name
    finally:
        del _HELD[name]


def is_path(name: str) -> bool:
    return "/" in name or "." in name


def find_target(
    name: str, options: Mapping[str, OptionValue] = {}, declarations: Mapping[str, Any] = {}, folder: Path = Path()
) -> TargetSource:
    texts = {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in options.items()}
    with located("declarations"):
        declared = flattened(declarations)
    if name in _HELD:
        return TargetSource(name, name, texts, declared)
    if not is_path(name):
        locations = BUNDLED if name in BUNDLED else named_targets()
        name = choose("target", name, locations)
        return TargetSource(name, locations[name], texts, declared, name)
    path = folder / Path(name).expanduser()
    require(path.exists(), f"{path}: no such file")
    if path.suffix.lower() not in _YAML:
        return TargetSource(path.resolve().name, str(path.resolve()), texts, declared)
    stated = stated_fields(read_yaml(path), _TargetFile)
    with located(path):
        require("target" in stated, "`target` is missing: the name or path of what to run")
        require(Path(stated["target"]).suffix.lower() not in _YAML, "a target file cannot name another")
        file = _TargetFile(**stated)
        source = find_target(file.target, {**file.options, **texts}, file.declarations, path.parent)
    declared = {**source.declarations, **declared}
    named = structs.replace(source, name=file.name or path.stem, declarations=declared, file=str(path))
    return structs.replace(named, launcher=file.launcher, runner=file.runner)


def _library(source: TargetSource) -> Target:
    path = Path(source.location)
    if not (source.launcher or source.runner):
        return LibraryTarget(LocalLibrary(path), path)
    try:
        launcher = shlex.split(source.launcher)
    except ValueError as error:
        raise BadInput(f"the launcher {source.launcher!r}: {error}") from None
    return LibraryTarget(RemoteLibrary(built(path), launcher, source.runner), path)


def load_target(source: TargetSource, specs: Sequence[OpSpec]) -> Target:
    """Runs the target's own code, so it belongs in the worker."""
    if source.location in _HELD:
        return _HELD[source.location]
    with offering(source.options):
        USED.add(Path(source.location))
        if Path(source.location).is_absolute() and not source.location.endswith(".py"):
            return _library(source)
        require(not (source.launcher or source.runner), "a launcher runs a library that implements kernelproof.h")
        if source.location.endswith(".py") and "problem" in source.options:
            from kernelproof.targets.torch_kernel import TorchKernel  # PyTorch is optional

            return TorchKernel.of_candidate(source.location)
        if Path(source.location).is_absolute():
            return PythonTarget(import_source(source.location), specs)
        module_name, _, attribute = source.location.partition(":")
        module = import_source(module_name)
        USED.add(Path(module.__file__ or ""))
        if not attribute:
            return own if isinstance(own := getattr(module, "TARGET", None), Target) else PythonTarget(module, specs)
        factory = getattr(module, attribute, None)
        if not (isinstance(factory, type) and issubclass(factory, Target)):
            raise BadInput(f"{source.location} is not a subclass of kernelproof.Target")
        return factory()
