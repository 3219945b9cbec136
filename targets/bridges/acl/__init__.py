"""Arm Compute Library's Neon functions, built for aarch64. functions.cpp has the table.

The option `convolution` names the function behind `conv2d`. With `auto`, `NEConvolutionLayer` chooses.
"""

from pathlib import Path

from kernelproof.targets.bridges._arm import cross_built

TARGET = cross_built(Path(__file__).parent, "arm_compute", "convolution", ["gemm", "direct", "indirect", "auto"])
