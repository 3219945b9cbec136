from .core.case import Case, Tolerance
from .core.declarations import Declarations
from .core.errors import BadInput
from .core.quantization import Quantization
from .core.tensor import SimpleTensor
from .core.tensor_info import Padding, SubTensorInfo, TensorInfo, ValidRegion
from .datasets.cases.combinators import AnyOf, Dataset, chain, product, zipped
from .datasets.cases.schema import cases
from .targets.c.library import INCLUDE_FOLDER, CLibrary
from .targets.interface import Call, Needs, Support, Target
from .targets.opencl import OpenCLProgram
from .targets.options import option
from .targets.python import Quant, kernel
from .targets.views import allocation, element_strides
from .validation.check.assertion import assert_matches
from .validation.run.torch_check import Inconclusive, Verdict
from .validation.torch_assertion import check

__all__ = [
    "INCLUDE_FOLDER",
    "AnyOf",
    "BadInput",
    "CLibrary",
    "Call",
    "Case",
    "Dataset",
    "Declarations",
    "Inconclusive",
    "Needs",
    "OpenCLProgram",
    "Padding",
    "Quant",
    "Quantization",
    "SimpleTensor",
    "SubTensorInfo",
    "Support",
    "Target",
    "TensorInfo",
    "Tolerance",
    "ValidRegion",
    "Verdict",
    "allocation",
    "assert_matches",
    "cases",
    "chain",
    "check",
    "element_strides",
    "kernel",
    "option",
    "product",
    "zipped",
]
