"""The `kernelproof` command."""

from kernelproof.cli.parser import main

__all__ = ["main"]
