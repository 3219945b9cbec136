"""Each function bears the name of an operation, and launches its kernel. `--option device=gpu` picks a device."""

from pathlib import Path

from kernelproof import OpenCLProgram, kernel

GROUP = 16
program = OpenCLProgram(Path(__file__).with_name("kernels.cl"))
DETAILS = {"device": program.device_name}


@kernel(dtypes=["float32"], strides="dense")
def softmax(x, *, out):
    rows = x.size // x.shape[-1]
    program.launch("softmax", [rows + -rows % GROUP], [GROUP], rows, x.shape[-1], x, out)
