"""Runs in MindSpore Lite's own interpreter, Python 3.7, and so imports nothing of kernelproof.

Each line of input names a folder with model.onnx and inputs.npz. The answer is an empty line, once outputs.npz is
there too, or an error.
"""

import os
import sys
from pathlib import Path
from typing import Any

import mindspore_lite as lite
import numpy as np


def build(folder: Path) -> Any:
    converter, context, model = lite.Converter(), lite.Context(), lite.Model()
    converter.save_type = lite.ModelType.MINDIR
    converter.convert(lite.FmkType.ONNX, str(folder / "model.onnx"), str(folder / "model"))
    context.target = ["cpu"]
    context.cpu.thread_num = 1
    model.build_from_file(str(folder / "model.mindir"), lite.ModelType.MINDIR, context)
    return model


def predict(model: Any, folder: Path) -> None:
    inputs = model.get_inputs()
    with np.load(folder / "inputs.npz") as arrays:
        for tensor in inputs:
            tensor.set_data_from_numpy(arrays[tensor.name])
    np.savez(folder / "outputs.npz", *(tensor.get_data_to_numpy() for tensor in model.predict(inputs)))


def serve() -> None:
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # the converter prints
    print(lite.__version__, file=answers)
    built, model = b"", None
    for line in sys.stdin:
        folder = Path(line.rstrip("\n"))
        try:
            content = (folder / "model.onnx").read_bytes()
            if content != built:
                built, model = content, build(folder)
            predict(model, folder)
            print(file=answers)
        except RuntimeError as error:
            built = b""
            print(repr(error).replace(f"{folder}/", ""), file=answers)


if __name__ == "__main__":
    serve()
