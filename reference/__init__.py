"""What each operation means, and how far a right kernel may stray from it. One module for each family."""

from kernelproof.reference import activation, conversion, elementwise, matrix, reduction, shape, windows

__all__ = ["activation", "conversion", "elementwise", "matrix", "reduction", "shape", "windows"]
