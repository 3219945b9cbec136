"""The commands that help to start a project."""

import json
from argparse import Namespace
from importlib.metadata import distribution
from pathlib import Path

from kernelproof import targets
from kernelproof.core.errors import BadInput, require
from kernelproof.validation.run.exit_codes import ExitCode

TEMPLATES = Path(__file__).parent.with_name("templates")
_HIDDEN = {"workflow.yml": ".github/workflows/kernels.yml", "gitignore": ".gitignore"}  # a wheel would leave them out


def _requirement(kind: str) -> str:
    """This very kernelproof, from wherever it was installed."""
    installed = distribution("kernelproof")
    name = "kernelproof[opencl]" if kind == "opencl" else "kernelproof"
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f"{name} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"{name} @ {origin['url']}" if origin else f"{name}=={installed.version}"


def init(arguments: Namespace) -> int:
    kind, folder = arguments.kind, arguments.folder
    templates = [path for part in ("common", kind) for path in (TEMPLATES / part).iterdir() if path.is_file()]
    files = {_HIDDEN.get(path.name, path.name): path.read_text() for path in templates}
    files["requirements.txt"] = f"{_requirement(kind)}\n"
    taken = [name for name in sorted(files) if (folder / name).exists()]
    require(not taken, f"{folder} has {', '.join(taken)} already; name another folder")
    for name, text in files.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        except OSError as error:
            raise BadInput(f"cannot write {folder / name}: {error.strerror}") from None
    print(f"wrote {', '.join(sorted(files))} in {folder}; run `make test` there")
    if "file:" in files["requirements.txt"]:
        print("requirements.txt takes kernelproof from this machine; give it an address that your CI can reach")
    return ExitCode.OK


def include(arguments: Namespace) -> int:
    print(Path(targets.__file__).parent)
    return ExitCode.OK
