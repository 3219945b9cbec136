"""Arm Compute Library's Neon functions, built for aarch64. functions.cpp has the table.

The option `convolution` names the function behind `conv2d`. `NEConvolutionLayer` is not among them, since it picks
Winograd's algorithm even without `enable_fast_math`.
"""

from pathlib import Path

from kernelproof.targets.bridges._arm import cross_built

TARGET = cross_built(Path(__file__).parent, "arm_compute", "convolution", ["gemm", "direct", "indirect"])
