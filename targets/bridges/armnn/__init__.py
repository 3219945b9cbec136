"""Arm NN, built for aarch64: each case is a network of one layer, on one backend. layers.cpp has the table."""

from pathlib import Path

from kernelproof.targets.bridges._arm import cross_built

TARGET = cross_built(Path(__file__).parent, "armnn", "backend", ["CpuRef", "CpuAcc"])
