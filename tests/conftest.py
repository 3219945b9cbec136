import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from textwrap import dedent

import pytest

from kernelproof import cases
from kernelproof.validation.runner import Runner
from kernelproof.validation.settings import Settings


class Workspace:
    """A user's folder, with the command and the harness at hand."""

    def __init__(self, path):
        self.path = path

    def write(self, name, content):
        (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(dedent(content).encode() if isinstance(content, str) else content)
        return path

    def target(self, source, name="target.py", dtypes=("float32",)):
        header = f"import ctypes, os, sys, time\nimport numpy as np\nfrom kernelproof import *\nDTYPES = {dtypes}\n"
        return self.write(name, header + dedent(source))

    def shell(self, *words, code=0, cwd=None, **environment):
        """What it printed. `code` is the exit code that it must have."""
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
        done = subprocess.run(
            [*map(str, words)],
            cwd=cwd or self.path,
            env={**inherited, "PATH": path, "TMPDIR": str(self.path), **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert done.returncode == code, done.stdout
        return done.stdout

    def command(self, line, *words, **how):
        return self.shell("kernelproof", *line.split(), *words, **how)

    def results(self, folder="out"):
        lines = map(json.loads, (self.path / folder / "results.jsonl").read_text().splitlines())
        return {line["id"]: line for line in lines if "id" in line}

    def run(self, target, op, *rows, **settings):
        """The result of each row, in float32 unless it says otherwise."""
        with closing(Runner(Settings(target=str(target), **settings))) as runner:
            return [runner.run(case) for case in cases(op, [{"dtype": "float32", **row} for row in rows])]


@pytest.fixture
def here(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def needs():
    """Programs that pip cannot install. CI has them all, and must not skip."""

    def check(program):
        if not shutil.which(program):
            (pytest.fail if os.environ.get("KERNELPROOF_NO_SKIPS") else pytest.skip)(f"{program} is not installed")

    return check
