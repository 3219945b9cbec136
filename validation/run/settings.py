"""A run's settings: flags, over the `[tool.kernelproof]` of the nearest pyproject.toml."""

import re
import shlex
import sys
import tomllib
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs, to_builtins

from kernelproof.core import linux
from kernelproof.core.case import Tolerance
from kernelproof.core.conversion import convert
from kernelproof.core.declarations import flattened
from kernelproof.core.errors import BadInput, choose, located, nearest, require
from kernelproof.core.files import read_text
from kernelproof.datasets.cases.loader import BUNDLED, FOLDER, find_datasets
from kernelproof.datasets.cases.selection import INCLUDED
from kernelproof.datasets.generation.plan import DEEPEST
from kernelproof.datasets.profile import read_profile
from kernelproof.reference.operation import OPERATIONS
from kernelproof.reference.sources import import_operations
from kernelproof.targets.discovery import OptionValue, TargetSource, find_target, is_path
from kernelproof.targets.process.client import IsolatedClient, TargetClient
from kernelproof.targets.process.watched import WatchedClient
from kernelproof.validation.run.flags import RUN, STOPPING, VERBOSE, pairs
from kernelproof.validation.triage.waivers import Waiver, read_waivers

_Positive = Annotated[float, Meta(gt=0, le=1e9)]
_PAIRS = ("options", "declarations", "tolerance")
_RERUN_FLAGS = (
    "--dataset --profile --option --declare --launcher --runner --seed --tolerance --timeout --memory-limit --sanitizer"
)


class Settings(Struct, frozen=True):
    target: str = ""
    options: dict[str, OptionValue] = {}
    declarations: dict[str, Any] = {}
    launcher: str = ""
    runner: str = ""
    timeout: _Positive = 60
    memory_limit: _Positive | None = None  # GiB; by default, a quarter of the machine's
    in_process: bool = False
    sanitizer: Literal["", "address", "valgrind", "oclgrind", "compute-sanitizer"] = ""
    mode: str = "precommit"
    ops: list[str] = []
    dtypes: list[str] = []
    cases: list[str] = []
    operations: list[str] = []  # modules or files that register more
    datasets: list[str] = []  # besides the bundled ones
    only_datasets: list[str] = []
    seed: int = 0
    tolerance: Tolerance | None = None
    waivers: list[str] = []
    out: str = ""
    bundles: Annotated[int, Meta(ge=0)] = 10
    workers: int | str = 0
    profile: str = ""
    shard: str = ""
    resume: bool = False
    retries: Annotated[int, Meta(ge=0, le=100)] = 0
    label: str = ""
    depth: Annotated[int, Meta(ge=1, le=DEEPEST)] | None = None
    allow_untested: bool = False
    maxfail: Annotated[int, Meta(ge=0)] = 0
    coverage: bool = False
    verbose: bool = False

    @property
    def run_mode(self) -> str:
        if self.profile:
            return f"profile {read_profile(self.profile)[0].name}"
        return "nightly" if (mode := choose("mode", self.mode, INCLUDED)) == "all" else mode

    @property
    def is_precommit(self) -> bool:
        """Cases that are named by their ids belong to no mode."""
        mode = read_profile(self.profile)[0].mode if self.profile else self.run_mode
        return mode == "precommit" and not self.cases

    @property
    def shard_numbers(self) -> tuple[int, int]:
        match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", self.shard.replace(" ", "") or "1/1")
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise BadInput(f"--shard takes I/N, where I is from 1 to N, not {self.shard!r}")
        return int(match[1]), int(match[2])

    def import_operations(self) -> None:
        for source in self.operations:
            import_operations(source)

    def dataset_paths(self) -> list[Path]:
        if self.profile:
            profile, folder = read_profile(self.profile)
            return [*BUNDLED, *(folder / name for name in profile.datasets)]
        named = [path for name in self.only_datasets or self.datasets for path in find_datasets(name)]
        return named if self.only_datasets else [*BUNDLED, *named]

    def dataset_files(self) -> list[Path]:
        """All that decide the cases and their references, beyond kernelproof's code."""
        return [FOLDER / "sets.yaml", *self.dataset_paths(), *map(Path, self.operations)]

    def _source(self) -> TargetSource:
        require(self.target, "no target: give --target, such as `--target native`, or set it in [tool.kernelproof]")
        source = find_target(self.target, self.options, self.declarations)
        return structs.replace(source, launcher=self.launcher or source.launcher, runner=self.runner or source.runner)

    def waiver_files(self) -> list[Path]:
        """The target file, if there is one, comes first."""
        source = self._source()
        return [Path(each) for each in (source.file, source.known_bugs, *self.waivers) if each]

    def read_waivers(self) -> list[Waiver]:
        own = Path(self._source().file)
        return [waiver for path in self.waiver_files() for waiver in read_waivers(path, in_target_file=path == own)]

    def connect(self) -> TargetClient:
        source, specs = self._source(), [op.spec for op in OPERATIONS.values()]
        if self.in_process:
            require(not self.sanitizer, "a sanitizer watches the worker, so it cannot go with --in-process")
            return TargetClient(source, specs)
        return IsolatedClient(source, specs, self.timeout, self._memory_bytes(), self.sanitizer)

    def connect_watched(self) -> WatchedClient:
        source = self._source()
        require(not source.launcher_flags, "it runs behind a launcher")
        return WatchedClient(source, [op.spec for op in OPERATIONS.values()], self.timeout, self._memory_bytes())

    def _memory_bytes(self) -> int:
        return int(self.memory_limit * 2**30) if self.memory_limit else linux.machine_memory() // 4

    def command(self, case_id: str = "") -> str:
        """What runs a case again. Without one, `--case ID` is left to add."""
        words = ["kernelproof", "run", "--target", self.target]
        if case_id:
            words += ["--case", case_id]
        return shlex.join([*words, *self.rerun_flags(_RERUN_FLAGS.split())])

    def rerun_flags(self, flags: Iterable[str]) -> Iterator[str]:
        """Those of them whose settings are not the usual ones, with their values."""
        usual = Settings()
        for flag in flags:
            name = RUN[flag]["dest"].removeprefix("kernelproof_")
            value = flattened(self.declarations) if name == "declarations" else getattr(self, name)
            if value != getattr(usual, name):
                yield from (word for item in _spelled(value) for word in (flag, item))


def _spelled(value: Any) -> list[str]:
    """A setting as the values of its flag."""
    if isinstance(value, dict | Struct):
        return [f"{key}={item}" for key, item in to_builtins(value).items()]
    return value if isinstance(value, list) else [str(value).removesuffix(".0")]


def _own_table(text: str) -> Any:
    """A table whose name is nearly ours must not be passed over in silence."""
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"broken TOML: {error if isinstance(error, ValueError) else 'it is nested too deeply'}"
        ) from None
    tables = {f"[{key}]": value for key, value in document.items()}
    for parent, value in document.items():
        if isinstance(value, dict) and parent.lower() in ("tool", "tools"):
            tables |= {f"[{parent}.{key}]": table for key, table in value.items()}
    own = [name for name in tables if nearest(name.rpartition(".")[2].strip("[]"), ["kernelproof"], cutoff=0.85)]
    for name in own:
        is_ours = re.sub("[-_]", "", name.lower()) == "[tool.kernelproof]"
        require(is_ours, f"{name} would be ignored; did you mean [tool.kernelproof]?")
    require(len(own) < 2, f"{' and '.join(own)} are one table; join them")
    return tables[own[0]] if own else {}


def project_defaults() -> Settings:
    start = Path.cwd()
    path = next((file for folder in (start, *start.parents) if (file := folder / "pyproject.toml").is_file()), None)
    if path is None:
        return Settings()
    text = read_text(path)
    with located(path):
        table = _own_table(text)
        with located("[tool.kernelproof]"):
            settings = convert(table, Settings)

    def beside(name: str) -> str:
        return name if path.parent == start else str(path.parent / Path(name).expanduser())

    if any(not name.endswith(".py") for name in settings.operations):
        sys.path.append(str(path.parent))
    return structs.replace(
        settings,
        target=beside(settings.target) if is_path(settings.target) else settings.target,
        operations=[beside(name) if name.endswith(".py") else name for name in settings.operations],
        datasets=[beside(name) if is_path(name) else name for name in settings.datasets],
        only_datasets=[beside(name) if is_path(name) else name for name in settings.only_datasets],
        waivers=[*map(beside, settings.waivers)],
        profile=beside(settings.profile) if is_path(settings.profile) else settings.profile,
        out=settings.out and beside(settings.out),
    )


def read_settings(arguments: Namespace) -> Settings:
    """Also registers the project's own operations."""
    settings = project_defaults()
    if getattr(arguments, "kernelproof_target", None) not in (None, settings.target) and settings.target:
        # Those were its own target's.
        settings = structs.replace(settings, options={}, declarations={}, waivers=[], launcher="", runner="")
    if getattr(arguments, "kernelproof_profile", None):
        settings = structs.replace(settings, ops=[], dtypes=[], cases=[])
        chosen = (getattr(arguments, f"kernelproof_{name}", None) for name in ("mode", "only_datasets", "depth"))
        require(not any(chosen), "a profile has its own --mode, --dataset and --depth, so those cannot go with it")
    settings = with_flags(settings, arguments)
    require(settings.out or not settings.resume, "--resume needs the --out of the run to finish")
    settings.import_operations()
    return settings


def with_flags(settings: Settings, arguments: Namespace) -> Settings:
    for flag, definition in (STOPPING | VERBOSE | RUN).items():
        name = definition["dest"].removeprefix("kernelproof_")
        if (value := getattr(arguments, definition["dest"], None)) is not None:
            with located(flag):
                if name in _PAIRS:
                    value = {**(getattr(settings, name) if name != "tolerance" else {}), **pairs(value)}
                kind = next(field.type for field in structs.fields(Settings) if field.name == name)
                settings = structs.replace(settings, **{name: convert(value, kind)})
    return settings
