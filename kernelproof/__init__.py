"""Validation and conformance tests for tensor kernels.

The public API is `__all__` here, in `formulas` and in `strategies`; every other module is internal. __init__.pyi lists
the names. They load on first use, so that the command starts quickly and a target's process never loads the reference.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
