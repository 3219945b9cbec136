"""Hypothesis strategies for valid cases of any operation, a user's own included."""

from kernelproof.datasets.generation.strategies import arrangements, cases, sizes

__all__ = ["arrangements", "cases", "sizes"]
