"""Running the Python files and modules that users name."""

import importlib.util
import sys
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from kernelproof.core.errors import BadInput, require


class _Uncached(SourceFileLoader):
    """Cached bytecode would hide an edit that kept the size, within the same second."""

    def path_stats(self, path: str) -> NoReturn:
        raise OSError


def import_source(source: str) -> ModuleType:
    """Run a Python file, or a module given by name, afresh."""
    try:
        if source.endswith(".py"):
            path = Path(source).resolve()
            require(path.is_file(), "no such file")
            sys.path.append(str(path.parent))  # last, so that a file named torch.py can import torch
            name = f"kernelproof_user_{path.stem}"
            spec = importlib.util.spec_from_file_location(name, path, loader=_Uncached(name, str(path)))
        else:
            spec = importlib.util.find_spec(source)
        if spec is None or spec.loader is None:
            raise BadInput(f"no module named {source!r}")
        sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    except BadInput as error:
        raise BadInput(f"{source}: {error}" if source.endswith(".py") else str(error)) from None
    except SyntaxError as error:
        raise BadInput(f"{error.filename}:{error.lineno}: {error.msg}") from None
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        place = f"{frames[0].filename}:{frames[0].lineno}" if frames else source
        raise BadInput(f"{place}: {type(error).__name__}: {error}") from None
    return module
