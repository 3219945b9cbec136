"""What was tested: the one thing that `--resume`, `merge`, `certify` and `verify` compare.

It is a mapping from "GROUP NAME" to a digest or a text. A run's first line has what loading the target brought in, and
each result has whatever was news when its case ended.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path

from kernelproof.core import linux
from kernelproof.core.provenance import digest, digest_of_package, digests, installed_in
from kernelproof.targets.process.client import TargetClient

Identity = dict[str, str]
GROUPS = ("files", "libraries", "packages", "builds", "options", "details", "setup")  # fields of a run's description
LATER = "later"  # the group of what a kernel loaded when it was called
PROCESSOR = "setup processor"
SHOWN = 5  # names in a group


def flat(groups: Mapping[str, Mapping[str, str]]) -> Identity:
    return {f"{group} {name}": value for group, values in groups.items() for name, value in values.items()}


def is_later(key: str) -> bool:
    return key.startswith(f"{LATER} ")


def in_words(differing: Mapping[str, Iterable[str]]) -> str:
    """From the values that each key has."""
    groups = defaultdict[str, list[str]](list)
    for key, values in differing.items():
        group, _, name = key.partition(" ")
        texts = " and ".join(repr(each) if each else "none" for each in values)
        groups[group].append(name if re.search("[0-9a-f]{64}", texts) else f"{name}: {texts}")
    titles = {LATER: "what its kernels load"}
    return ", ".join(f"{titles.get(group, group)} ({', '.join(names[:SHOWN])})" for group, names in groups.items())


def differences(one: Identity, other: Identity) -> str:
    """Empty if there are none. Runs on two processors may be joined, and then say so, so that is not among them."""
    pairs = {key: (one.get(key, ""), other.get(key, "")) for key in one | other if key != PROCESSOR}
    return in_words({key: pair for key, pair in pairs.items() if pair[0] != pair[1]})


class Record:
    """The identity of a run so far."""

    def __init__(self, first: Identity, reports: Iterable[Identity] = ()) -> None:
        self._first = first
        self._values = {key: [value] for key, value in first.items()}
        for report in reports:
            self.add(report)

    def news(self, report: Identity) -> Identity:
        """A process's first report is whole, and so also tells what it lacks."""
        whole = dict.fromkeys(self._first, "") | report if PROCESSOR in report else report
        return {key: value for key, value in whole.items() if value not in self._values.get(key, ())}

    def add(self, news: Identity) -> None:
        for key, value in news.items():
            values = self._values.setdefault(key, [] if is_later(key) else [""])
            values += [value] * (value not in values)

    @property
    def identity(self) -> Identity:
        return {key: values[0] for key, values in self._values.items() if values[0]}

    @property
    def mixture(self) -> str:
        """What is wrong, if the results are not all of one target on one kind of machine."""
        mixed = in_words({key: values for key, values in self._values.items() if len(values) > 1})
        return mixed and f"the results are not all of one build on one processor: they differ in {mixed}"


def _name(path: Path) -> str:
    """The same wherever the target is kept."""
    packages = [*takewhile(lambda folder: (folder / "__init__.py").exists(), path.parents)]
    return str(path.relative_to(installed_in(path) or (packages[-1] if packages else path).parent))


def _package(path: str, version: str) -> str:
    return f"{version} {digest_of_package(Path(path))}".lstrip()


def _stamp(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        return (found := os.stat(path)).st_mtime_ns, found.st_size
    return None


class Observer:
    """Works out the identity of the target in one process."""

    def __init__(self, target: TargetClient, setup: Mapping[str, str]) -> None:
        assert target.loaded.brought_in
        self._target = target
        self._setup = setup
        self._first = first = target.loaded.brought_in
        self._stamps = {path: _stamp(path) for path in (*first.files, *first.libraries, *first.packages)}
        self._later: Identity = {}
        self._keys = {path: f"files {Path(path).name}" for path in self._stamps}  # for if one changes
        self._reported: Identity = {}

    @cached_property
    def groups(self) -> dict[str, dict[str, str]]:
        """As the target was when it had loaded."""
        parts, source = self._first, self._target.source
        setup = {"processor": linux.processor(), "launcher": source.launcher, "runner": source.runner, **self._setup}
        return {
            "files": digests(parts.files),
            "libraries": digests(parts.libraries),
            "packages": {Path(path).name: _package(path, version) for path, version in sorted(parts.packages.items())},
            "builds": parts.builds,
            "options": source.options,
            "details": self._target.loaded.details,
            "setup": {key: value for key, value in setup.items() if value},
        }

    def identity(self) -> Identity:
        """With all that it has loaded since. After a crash it loads anew, from files that may have been edited."""
        for parts in self._target.brought_in:
            for path in (*parts.files, *parts.libraries, *parts.packages):
                is_package = path in parts.packages
                if (stamp := _stamp(path)) and (
                    path not in self._stamps or not (is_package or stamp == self._stamps[path])
                ):
                    self._stamps[path] = stamp
                    value = _package(path, parts.packages[path]) if is_package else digest(Path(path))
                    self._later[self._key(path)] = value
            builds = parts.builds.items() - self._first.builds.items()
            self._later |= {f"{LATER} build of {source}": how for source, how in builds}
        self._target.brought_in.clear()
        return flat(self.groups) | self._later

    def _key(self, path: str) -> str:
        """Namesakes are numbered."""
        if path not in self._keys:
            name = f"{LATER} {_name(Path(path))}"
            names = (f"{name} ({number})" if number > 1 else name for number in count(1))
            self._keys[path] = next(each for each in names if each not in self._later)
        return self._keys[path]

    def report(self) -> Identity:
        """What it has not reported yet."""
        if self._reported and not self._target.brought_in and self._later.items() <= self._reported.items():
            return {}
        news = {key: value for key, value in self.identity().items() if self._reported.get(key) != value}
        self._reported |= news
        return news
