"""What records say of when, where and from which files they were made."""

import hashlib
import platform
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from kernelproof.core.errors import BadInput


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def environment() -> dict[str, str]:
    packages = {name: version(name) for name in ("kernelproof", "numpy")}
    return {**packages, "python": platform.python_version(), "platform": platform.platform()}


def digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None


def digests(paths: Iterable[str | Path]) -> dict[str, str]:
    """By name alone, so that they are the same wherever the files are kept. Namesakes are numbered."""
    found, seen = {}, Counter[str]()
    for name, value in sorted({(path.name, digest(path)) for path in map(Path, paths) if path.is_file()}):
        seen[name] += 1
        found[name if seen[name] == 1 else f"{name} ({seen[name]})"] = value
    return found


def installed_in(path: Path) -> Path | None:
    """The folder of packages that holds it, if one does."""
    return next((each for each in path.parents if each.name in ("site-packages", "dist-packages")), None)


def digest_of_package(path: Path) -> str:
    """Of all its Python code, however much of that has been imported."""
    whole = hashlib.sha256()
    for file in sorted(path.rglob("*.py")) if path.is_dir() else [path]:
        whole.update(f"{file.relative_to(path.parent)} {digest(file)}\n".encode(errors="replace"))
    return whole.hexdigest()


def digest_of_ids(ids: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(ids)).encode()).hexdigest()
