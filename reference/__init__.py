"""What each operation means, and how far a right kernel may stray from it."""

from kernelproof.reference import ops  # noqa: F401  (which registers them)
