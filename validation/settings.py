"""A run's settings: flags, over the `[tool.kernelproof]` of the nearest pyproject.toml."""

import os
import shlex
import sys
import tomllib
from argparse import Namespace
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs, to_builtins

from kernelproof.core.case import Case, Tolerance
from kernelproof.core.errors import BadInput, located, require
from kernelproof.core.files import convert, import_source, read_bytes
from kernelproof.datasets.loader import BUNDLED
from kernelproof.datasets.selection import select
from kernelproof.reference.operation import OPERATIONS
from kernelproof.targets.discovery import OptionValue, TargetSource, find_target, is_path
from kernelproof.targets.isolation import IsolatedLink, Link
from kernelproof.validation.flags import RUN
from kernelproof.validation.waivers import Waiver, read_waivers

_Positive = Annotated[float, Meta(gt=0, le=1e9)]
_PAIRS = ("options", "declarations", "tolerance")


class Settings(Struct, frozen=True):
    target: str = ""
    options: dict[str, OptionValue] = {}
    declarations: dict[str, Any] = {}
    launcher: str = ""
    runner: str = ""
    timeout: _Positive = 60
    memory_limit: _Positive = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") / 2**32
    in_process: bool = False
    sanitizer: Literal["", "address", "valgrind", "oclgrind"] = ""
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

    def select(self) -> list[Case]:
        files = [*map(Path, self.only_datasets)] or [*BUNDLED, *map(Path, self.datasets)]
        return select(self.mode, ops=self.ops, dtypes=self.dtypes, ids=self.cases, files=files)

    def _source(self) -> TargetSource:
        require(self.target, "no target: give --target, such as `--target native`, or set it in [tool.kernelproof]")
        source = find_target(self.target, self.options, self.declarations)
        return structs.replace(source, launcher=self.launcher or source.launcher, runner=self.runner or source.runner)

    def read_waivers(self) -> list[Waiver]:
        source = self._source()
        own = read_waivers(Path(source.file), in_target_file=True) if source.file else []
        files = filter(None, [source.known_bugs, *map(Path, self.waivers)])
        return [*own, *(waiver for path in files for waiver in read_waivers(path))]

    def connect(self) -> Link:
        source, specs = self._source(), [op.spec for op in OPERATIONS.values()]
        if self.in_process:
            require(not self.sanitizer, "a sanitizer watches the worker, so it cannot go with --in-process")
            return Link(source, specs)
        return IsolatedLink(source, specs, self.timeout, int(self.memory_limit * 2**30), self.sanitizer)

    def rerun_command(self, case_id: str) -> str:
        words = ["kernelproof", "run", "--target", self.target, "--case", case_id]
        usual = Settings()
        for flag in (
            "--dataset",
            "--option",
            "--declare",
            "--launcher",
            "--runner",
            "--seed",
            "--tolerance",
            "--timeout",
            "--memory-limit",
            "--sanitizer",
        ):
            name = RUN[flag]["dest"].removeprefix("kernelproof_")
            if (value := getattr(self, name)) != getattr(usual, name):
                words += [word for item in _spelled(value) for word in (flag, item)]
        return shlex.join(words)


def _spelled(value: Any) -> list[str]:
    """A setting as the values of its flag."""
    if isinstance(value, dict | Struct):
        return [f"{key}={item}" for key, item in to_builtins(value).items()]
    return value if isinstance(value, list) else [str(value).removesuffix(".0")]


def _project_defaults(start: Path) -> Settings:
    path = next((file for folder in (start, *start.parents) if (file := folder / "pyproject.toml").is_file()), None)
    if path is None:
        return Settings()
    content = read_bytes(path)
    with located(path):
        try:
            table = tomllib.loads(content.decode("utf-8-sig")).get("tool", {}).get("kernelproof", {})
        except ValueError as error:
            raise BadInput(f"broken TOML: {error}") from None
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
        datasets=[*map(beside, settings.datasets)],
        only_datasets=[*map(beside, settings.only_datasets)],
        waivers=[*map(beside, settings.waivers)],
        out=settings.out and beside(settings.out),
    )


def _pairs(items: list[str]) -> dict[str, str]:
    for item in items:
        require("=" in item, f"expected KEY=VALUE, got {item!r}")
    return dict(item.split("=", 1) for item in items)


def read_settings(arguments: Namespace) -> Settings:
    """Also registers the project's own operations."""
    settings = _project_defaults(Path.cwd())
    if getattr(arguments, "kernelproof_target", None) not in (None, settings.target) and settings.target:
        # Those were its own target's.
        settings = structs.replace(settings, options={}, declarations={}, waivers=[], launcher="", runner="")
    for flag, definition in RUN.items():
        name = definition["dest"].removeprefix("kernelproof_")
        if (value := getattr(arguments, definition["dest"], None)) is not None:
            with located(flag):
                if name in _PAIRS:
                    value = {**(getattr(settings, name) if name != "tolerance" else {}), **_pairs(value)}
                kind = next(field.type for field in structs.fields(Settings) if field.name == name)
                settings = structs.replace(settings, **{name: convert(value, kind)})
    for source in settings.operations:
        import_source(source)
    return settings
