"""The operations of a CNN and a transformer on an OpenCL device. This side checks arguments and arranges views."""

from kernelproof.targets.bundled.opencl_kernels import elements, images, movement, products, rows
from kernelproof.targets.bundled.opencl_kernels.launching import PROGRAMS, on_tensors

DECLARATIONS = {"validates": True}
DETAILS = {"device": PROGRAMS["float"].device_name}

_KERNELS = {
    name.rstrip("_"): on_tensors(getattr(family, name))
    for family in (elements, images, movement, products, rows)
    for name in family.__all__
}
__all__ = list(_KERNELS)
globals().update(_KERNELS)
