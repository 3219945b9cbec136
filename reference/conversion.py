"""Between real and quantized values. The tensors carry the scales, so the real value is all there is to say."""

from kernelproof.core.dtypes import QUANTIZED, DType
from kernelproof.reference.ball import Ball
from kernelproof.reference.operation import operation

_REAL = ("float32", "float16", "bfloat16")
_STORED = (*QUANTIZED, "qsymm8", "qsymm8_per_channel", "qasymm16", "qsymm16")


@operation(_REAL, outputs={"out": _STORED}, span=4)
def quantize(x: Ball, *, dtype: DType) -> Ball:
    """`x / scale + zero_point`, rounded to nearest and saturated."""
    return x


@operation(_STORED, outputs={"out": _REAL})
def dequantize(x: Ball, *, dtype: DType) -> Ball:
    """`(x - zero_point) * scale`."""
    return x
