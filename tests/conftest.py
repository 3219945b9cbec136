import gc
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from textwrap import dedent

import pytest

from kernelproof import cases
from kernelproof.cli import main
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.settings import Settings

SSHD = "/usr/sbin/sshd"


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        for mark in item.iter_markers("slow_except"):
            if any(item.callspec.params[name] not in quick for name, quick in mark.kwargs.items()):
                item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """The garbage collector would go through all of PyTorch and ONNX again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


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

    def shallow(self, folder="."):
        """Keeps a project's runs to depth 1."""
        path = self.path / folder / "pyproject.toml"
        path.write_text(path.read_text().replace("[tool.kernelproof]", "[tool.kernelproof]\ndepth = 1"))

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

    @contextmanager
    def runner(self, target, **settings):
        """`run`, for several operations in one process of the target."""
        with closing(Checker(Settings(target=str(target), **settings))) as checker:

            def run(op, *rows):
                return [checker.run(case) for case in cases(op, [{"dtype": "float32", **row} for row in rows])]

            yield run

    def run(self, target, op, *rows, **settings):
        """The result of each row, in float32 unless it says otherwise."""
        with self.runner(target, **settings) as run:
            return run(op, *rows)


@pytest.fixture(scope="session", autouse=True)
def shallow_by_default(tmp_path_factory):
    """Or each run of one kernel would take as long as a mode allows. A test's own flag or project overrides it."""
    (tmp_path_factory.getbasetemp() / "pyproject.toml").write_text("[tool.kernelproof]\ndepth = 1\n")


@pytest.fixture
def here(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def command(here, monkeypatch, capsys):
    """As `here.command`, but in this process, which spares a second."""
    monkeypatch.chdir(here.path)

    def run(line, *words, code=0):
        found, printed = main([*line.split(), *map(str, words)]), "".join(capsys.readouterr())
        assert code in (found, None), printed
        return printed

    return run


@pytest.fixture(scope="session")
def needs():
    """Programs and files that pip cannot install. CI has them all, and must not skip."""

    def check(program):
        if not (shutil.which(program) or Path(program).exists()):
            (pytest.fail if os.environ.get("KERNELPROOF_NO_SKIPS") else pytest.skip)(f"{program} is not installed")

    return check


class SshHost:
    """An sshd of the test's own on loopback, with its own keys."""

    def __init__(self, folder):
        folder.mkdir()
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        options = {"ListenAddress": f"127.0.0.1:{self.port}", "HostKey": folder / "host", "PidFile": "none"}
        options |= {"AuthorizedKeysFile": folder / "user.pub", "StrictModes": "no", "PasswordAuthentication": "no"}
        (folder / "server").write_text("".join(f"{key} {value}\n" for key, value in options.items()))
        (folder / "known").write_text(f"[127.0.0.1]:{self.port} {(folder / 'host.pub').read_text()}")
        options = {"HostName": "127.0.0.1", "Port": self.port, "IdentityFile": folder / "user", "BatchMode": "yes"}
        options |= {"UserKnownHostsFile": folder / "known", "IdentitiesOnly": "yes"}
        self.config = folder / "client"
        self.config.write_text("".join(f"{key} {value}\n" for key, value in options.items()))
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        self._server = subprocess.Popen([SSHD, "-D", "-f", folder / "server"])
        while self._server.poll() is None:
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.02)
        raise RuntimeError("sshd did not start")

    def cut(self):
        """Kills the server's side of every connection."""

        def descendants(pid):
            with suppress(OSError):
                for child in map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()):
                    if Path(f"/proc/{child}/comm").read_text().startswith("sshd"):
                        yield from (*descendants(child), child)

        for pid in [*descendants(self._server.pid)]:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def lose(self):
        self.cut()
        self._server.kill()
        self._server.wait()


@pytest.fixture
def ssh_host(tmp_path, needs):
    """Starts one more host at each call."""
    needs(SSHD)
    hosts = []
    yield lambda: hosts.append(SshHost(tmp_path / f"host{len(hosts)}")) or hosts[-1]
    for host in hosts:
        host.lose()
