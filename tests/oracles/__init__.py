"""For each operation, a function that shares no code with its reference. One module for each family.

An oracle gets arrays of float64 or of Python's integers, and the attributes. It returns the unrounded result.
"""

from importlib import import_module
from pkgutil import iter_modules

ORACLES = {
    op: oracle
    for family in iter_modules(__path__)
    for op, oracle in getattr(import_module(f"{__name__}.{family.name}"), "ORACLES", {}).items()
}
