"""Operations from users' files, and from PyTorch code. PyTorch is imported only where it is needed."""

from collections.abc import Sequence
from typing import Any

from kernelproof.core.errors import BadInput
from kernelproof.core.modules import import_source
from kernelproof.reference.operation import Function


def import_operations(source: str) -> None:
    """A problem in KernelBench's form gives `model` and `model_backward`."""
    module = import_source(source)
    if hasattr(module, "Model") and hasattr(module, "get_inputs"):
        from kernelproof.reference.traced.registering import register_problem

        try:
            register_problem(module, backward=True)
        except BadInput:  # it may have no gradient
            register_problem(module, backward=False)


def from_torch(
    function: Function, *, example: Sequence[Any] | None = None, name: str = "", backward: bool = False
) -> Function:
    """Register a PyTorch function or module as an operation with an estimated bound. It can be a decorator.

    Its tensors are operands, and a function's keyword-only parameters attributes.
    example: arguments of one call, which give the ranks, dtypes and device. Without it, shapes are guessed.
    backward: also register NAME_backward, which takes `grad_out` too, and gives `out` and each operand's gradient.
    """
    from kernelproof.reference.traced.registering import register_function

    register_function(function, example, name, backward)
    return function
