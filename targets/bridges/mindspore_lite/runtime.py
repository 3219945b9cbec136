"""Hands ONNX models to the child interpreter, which converts and runs them."""

import inspect
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.core.errors import require
from kernelproof.targets.bridges import installed_by, only
from kernelproof.targets.bridges._onnx import Model
from kernelproof.targets.c.library import cache_folder
from kernelproof.targets.interface import Crash, Fault
from kernelproof.targets.options import option
from kernelproof.targets.provenance import USED

OPSET = 13
SCRIPT = Path(__file__).with_name("child.py")
# The words with which MindSpore Lite's log says that it has no kernel for something, or that `Log` and `Sqrt` take no
# negative number.
REFUSALS = re.compile(r"(?i)not support|unsupported|only support|illegal input!ret: 1000[36]")


class Child:
    def __init__(self, python: Path) -> None:
        self._log = tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115
        self._process = subprocess.Popen(
            [python, "-I", SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env={**os.environ, "GLOG_v": "3"},  # errors only
        )
        self.version = self._answer().strip()
        require(self.version, f"{python} did not start MindSpore Lite: {''.join(self._logged()[-1:])}")

    def _answer(self) -> str:
        assert self._process.stdout
        return str(self._process.stdout.readline())

    def _logged(self) -> list[str]:
        self._log.seek(0)
        return self._log.read().splitlines()

    def run(self, model: Model) -> list[Array]:
        self._log.truncate(0)
        with tempfile.TemporaryDirectory(prefix="kernelproof-") as folder:
            Path(folder, "model.onnx").write_bytes(model.content(OPSET))
            arrays: dict[str, Any] = {name: np.array(x, order="C") for name, x in model.inputs.items()}
            np.savez(Path(folder, "inputs.npz"), **arrays)
            print(folder, file=self._process.stdin, flush=True)
            if (answer := self._answer()) == "\n":
                with np.load(Path(folder, "outputs.npz")) as outputs:
                    return [*outputs.values()]
        if not answer:
            if (code := self._process.wait()) < 0:
                name = signal.Signals(-code).name
                raise Crash("crash", f"MindSpore Lite was killed by {name}", name)
            raise Crash("crash", f"MindSpore Lite exited with {code}: {''.join(self._logged()[-1:])}")
        # The exception says little, and the converter logs this error for models that are right.
        errors = [line.partition("] ")[2].partition("] ")[2] for line in self._logged() if "IsConvNode" not in line]
        for error in errors:
            only(not REFUSALS.search(error), f"MindSpore Lite: {error}")
        raise Fault("exception", f"{answer.strip()}: {next(filter(None, errors), '')}")


PYTHON = Path(option("python") or cache_folder() / "mindspore-lite/bin/python").expanduser()
with installed_by("`scripts/install_mindspore_lite` in a clone of kernelproof"):
    CHILD = Child(PYTHON)
USED.add(SCRIPT)
DETAILS = {"version": CHILD.version}


def _deliver(results: Sequence[Array], outputs: Sequence[Array]) -> None:
    for result, output in zip(results, outputs, strict=True):
        if result.shape != output.shape:
            raise Fault("shape", f"returned shape {result.shape}, expected {output.shape}")
        np.copyto(output, result, casting="safe")  # its indices are int32


def as_kernel(build: Callable[..., Any]) -> Callable[..., None]:
    """From a function that returns ONNX nodes."""

    def run(*operands: Any, out: Any, **attributes: Any) -> None:
        outputs = out if isinstance(out, tuple) else (out,)
        model = Model(build(*operands, **attributes), len(outputs))
        only(all(x.size for x in (*model.inputs.values(), *outputs)), "tensors must not be empty")
        only(all(x.ndim < 8 for x in model.inputs.values()), "a tensor has at most 7 axes")
        _deliver(CHILD.run(model), outputs)

    parameters = [
        *inspect.signature(build).parameters.values(),
        inspect.Parameter("out", inspect.Parameter.KEYWORD_ONLY),
    ]
    run.__dict__["__signature__"] = inspect.Signature(sorted(parameters, key=lambda each: each.kind))
    return run
