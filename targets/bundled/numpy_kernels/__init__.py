"""Every operation in NumPy, in the precision that a real kernel works in: float32, float64 or integers."""

from importlib import import_module
from pkgutil import iter_modules

DECLARATIONS = {"validates": True, "large_offsets": True}

# A kernel such as `abs_` drops its underscore here, where it can hide no built-in from the code that needs it.
_KERNELS = {
    name.rstrip("_"): function
    for family in iter_modules(__path__)
    if family.name not in ("common", "flash", "fused", "window")
    for name, function in vars(import_module(f"{__name__}.{family.name}")).items()
    if getattr(function, "__module__", "") == f"{__name__}.{family.name}" and not name.startswith("_")
}
__all__ = list(_KERNELS)
globals().update(_KERNELS)
