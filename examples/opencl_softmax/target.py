from pathlib import Path

from kernelproof import OpenCLProgram, kernel

LANES = 16
program = OpenCLProgram(Path(__file__).with_name("softmax.cl"), f"-DLANES={LANES}")


@kernel(dtypes=["float32"], strides="dense", in_place=True)
def softmax(x, *, out):
    rows = x.size // x.shape[-1]
    program.launch("row_softmax", [rows * LANES], [LANES], x.shape[-1], out, x)
