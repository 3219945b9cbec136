"""Validation and conformance tests for tensor kernels.

The public API is `__all__` here, in `formulas` and in `strategies`; every other module is internal. Names load on first
use, so that the command starts quickly and a target's process never imports the reference.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "core.case": "Case Tolerance",
    "core.declarations": "Declarations",
    "core.errors": "BadInput",
    "core.quantization": "Quantization",
    "core.tensor": "SimpleTensor",
    "core.tensor_info": "Padding SubTensorInfo TensorInfo ValidRegion",
    "datasets.cases.combinators": "AnyOf Dataset chain product zipped",
    "datasets.cases.schema": "cases",
    "targets.c.library": "CLibrary INCLUDE_FOLDER",
    "targets.interface": "Call Needs Support Target",
    "targets.opencl": "OpenCLProgram",
    "targets.options": "option",
    "targets.python": "Quant kernel",
    "targets.views": "allocation element_strides",
    "validation.check.assertion": "assert_matches",
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
