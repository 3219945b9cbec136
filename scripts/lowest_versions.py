"""Prints the lowest version that pyproject.toml allows of each dependency. With --check, fails on any other."""

import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

PROJECT = Path(__file__).parent.parent / "pyproject.toml"


def lowest_versions():
    for text in tomllib.loads(PROJECT.read_text())["project"]["dependencies"]:
        requirement = Requirement(text)
        limits = [each.version for each in requirement.specifier if each.operator == ">="]
        if len(limits) != 1:
            sys.exit(f"{text}: give one lower limit, with >=")
        yield requirement.name, limits[0]


if __name__ == "__main__":
    for name, lowest in lowest_versions():
        if "--check" in sys.argv and Version(version(name)) != Version(lowest):
            sys.exit(f"{name} is at {version(name)}, and not at its lowest version, {lowest}")
        print(f"{name}=={lowest}")
