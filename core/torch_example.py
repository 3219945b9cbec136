"""One call of a PyTorch function or module, with a name for each tensor. A specification and a kernel both take it."""

import inspect
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self

import numpy as np

from kernelproof.core.dtypes import DTYPES, Array
from kernelproof.core.errors import BadInput, blamed_on, first_line, require

try:
    import torch as torch  # for others to import, with this message
    from torch.utils._pytree import tree_leaves, tree_map
except ImportError:
    raise BadInput("this needs PyTorch: `pip install torch` (the `torch` extra)") from None

Tensors = dict[str, Any]

GRADIENT = "grad_"  # before an output's name, an operand; before an operand's name, an output
UPDATED = "new_"  # before an operand's name: its value after the call
# PyTorch loses precision in these ways unless it is told not to, and in the last only if it is told to.
LOSSY_DEFAULTS = (
    (torch.backends.cudnn, "allow_tf32"),
    (torch.backends.cuda.matmul, "allow_fp16_reduced_precision_reduction"),
    (torch.backends.cuda.matmul, "allow_bf16_reduced_precision_reduction"),
)
TF32_PRODUCTS = torch.backends.cuda.matmul, "allow_tf32"
# Names that mean something else in a dataset's row.
_RESERVED = r"(grad|new)_.*|.*_axis_\d+|out(_\d+)?|dtype|fill|arrangement|tolerance|backdrop|samples|invalid|quant"


def dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def as_bits(tensor: Any) -> Any:
    return tensor.view(getattr(torch, f"int{8 * tensor.element_size()}"))


def to_numpy(tensor: Any) -> Array:
    # By way of integers, since NumPy alone has no bfloat16.
    return np.asarray(as_bits(tensor.detach().resolve_neg().cpu()).numpy().view(dtype_name(tensor.dtype)))


def from_numpy(array: Array, device: Any) -> Any:
    """A dense copy."""
    bits = torch.from_numpy(np.array(array, order="C").view(f"i{array.itemsize}"))
    return bits.view(getattr(torch, array.dtype.name)).to(device)


def usable_device(name: Any = None) -> Any:
    """By default a GPU, if there is one."""
    try:
        return torch.zeros(1, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise BadInput(f"PyTorch cannot use the device {name!r}: {first_line(error)}") from None


@contextmanager
def switched_off(*switches: tuple[Any, str]) -> Iterator[None]:
    before = [getattr(*each) for each in switches]
    for each in switches:
        setattr(*each, False)
    try:
        yield
    finally:
        for each, value in zip(switches, before, strict=True):
            setattr(*each, value)


def numbered(stem: str, position: int) -> str:
    return f"{stem}_{position}" if position else stem


def parameter_names(function: Any) -> list[str]:
    """Of its leading positional parameters, as far as it says."""
    if schema := getattr(getattr(function, "_opoverload", getattr(function, "default", function)), "_schema", None):
        return [each.name for each in schema.arguments if not each.kwarg_only]
    with suppress(TypeError, ValueError):
        parameters = inspect.signature(getattr(function, "forward", function)).parameters.values()
        return [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    return []


def is_mask(tensor: Any) -> bool:
    """It has just two values, or some that are not finite."""
    if tensor.numel() <= 2:
        return False
    least, most = tensor.aminmax()
    if not (least.isfinite() and most.isfinite()):
        return True
    return bool(least < most and ((tensor == least) | (tensor == most)).all())


@dataclass(frozen=True)
class _Slot:
    """Stands for a tensor among the arguments."""

    name: str


class Example:
    """Its operands are the tensors among the arguments, and then a module's parameters and buffers.

    A buffer that is a mask, holds integers, or is not saved with the module is a constant instead.
    """

    def __init__(self, like: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> None:
        self.like = like
        self.tensors: Tensors = {}
        self.operands_of: dict[str | int, list[str]] = {}  # by an argument's name, and by its position
        known = parameter_names(like)
        labels = [known[at] if at < len(known) else numbered("x", at) for at in range(len(arguments))]
        self._arguments = [self._slots(label, value) for label, value in zip(labels, arguments, strict=True)]
        self._keywords = {label: self._slots(label, value) for label, value in keywords.items()}
        self.operands_of |= {at: self.operands_of[label] for at, label in enumerate(labels)}
        self.data = [*self.tensors]
        self.state = {self._add(path, tensor): path for path, tensor in stored_tensors(like).items()}
        require(self.tensors, "the example has no tensor")
        floats = [name for name in self.data if self.tensors[name].is_floating_point()]
        self.differentiable = [name for name in floats if self.tensors[name].requires_grad] or floats
        self.differentiable += [name for name in self.state if self.tensors[name].requires_grad]
        first = next(iter((*floats, *self.state, *self.data)))
        self.dtype = self.tensors[first].dtype
        self.device = next((x.device for x in self.tensors.values() if x.ndim), self.tensors[first].device)

    @classmethod
    def of_problem(cls, problem: ModuleType, device: Any) -> Self:
        """From a file in KernelBench's form."""
        for name in ("Model", "get_inputs", "get_init_inputs"):
            needs = "a problem has `class Model`, `get_inputs()` and `get_init_inputs()`"
            require(callable(getattr(problem, name, None)), f"{problem.__file__}: there is no `{name}`; {needs}")
        model = built(problem.Model, problem, device)
        with blamed_on("`get_inputs()`"), _seeded(1, device):
            inputs = problem.get_inputs()
        require(isinstance(inputs, list | tuple), f"{problem.__file__}: get_inputs() must return a list of arguments")
        return cls(model, tree_map(lambda x: x.to(device) if torch.is_tensor(x) else x, inputs), {})

    def _slots(self, label: str, value: Any) -> Any:
        before = len(self.tensors)
        slots = tree_map(lambda x: _Slot(self._add(label, x)) if torch.is_tensor(x) else x, value)
        self.operands_of[label] = [*self.tensors][before:]
        return slots

    def _add(self, label: str, tensor: Any) -> str:
        stem = re.sub(r"\W", "_", label.lower(), flags=re.ASCII)
        stem = f"arg_{stem}" if re.fullmatch(_RESERVED, stem) or not stem.isidentifier() else stem
        name = next(each for at in range(len(self.tensors) + 1) if (each := numbered(stem, at)) not in self.tensors)
        is_plain = dtype_name(tensor.dtype) in DTYPES and tensor.layout == torch.strided and not tensor.is_meta
        require(is_plain, f"{label!r} is a tensor that is not taken: {tensor.dtype}, {tensor.layout}, {tensor.device}")
        self.tensors[name] = tensor
        return name

    def call(self, function: Callable[..., Any], tensors: Tensors, **attributes: Any) -> Any:
        def filled(value: Any) -> Any:
            return tensors[value.name] if isinstance(value, _Slot) else value

        arguments, keywords = tree_map(filled, (self._arguments, self._keywords))
        return function(*arguments, **keywords, **attributes)

    def whole_state(self, module: Any, given: Tensors, dtype: Any) -> Tensors:
        """The parameters and buffers that are `given` by their paths, and a copy of each other buffer."""
        buffers = module.named_buffers() if isinstance(module, torch.nn.Module) else ()
        copies = {path: x.to(dtype if x.dtype == self.dtype else x.dtype, copy=True) for path, x in buffers}
        return copies | given

    def results(
        self, invoke: Callable[[Tensors], Any], tensors: Tensors, backward: bool, modified: Collection[str]
    ) -> Tensors:
        """Everything that a call gives, by name. A gradient may be None; an incoming one that is not given is ones."""
        sources = {name: tensors[name] for name in self.differentiable if backward}
        sources = {name: x if x.requires_grad else x.detach().requires_grad_() for name, x in sources.items()}
        with torch.set_grad_enabled(backward):
            # Autograd lets nothing write to a leaf.
            given = tensors | {name: x.clone() if name in modified else x for name, x in sources.items()}
            returned = [each for each in tree_leaves(invoke(given)) if torch.is_tensor(each)]
            outputs = {numbered("out", at): each for at, each in enumerate(returned)}
            outputs |= {UPDATED + name: given[name] for name in modified}
            return _with_gradients(outputs, sources, tensors) if backward else outputs


def _with_gradients(outputs: Tensors, sources: Tensors, operands: Tensors) -> Tensors:
    incoming = {name: operands[GRADIENT + name] for name in outputs if GRADIENT + name in operands}
    incoming = incoming or {name: torch.ones_like(x) for name, x in outputs.items()}
    roots = [name for name in incoming if outputs[name].requires_grad]
    if not roots:
        return outputs
    copies = {name: outputs[name].clone() for name in roots}  # a backward pass may reuse their memory
    ends, weights = ([side[name] for name in roots] for side in (outputs, incoming))
    found = torch.autograd.grad(ends, [*sources.values()], weights, allow_unused=True)
    return outputs | copies | {GRADIENT + name: each for name, each in zip(sources, found, strict=True)}


def stored_tensors(module: Any) -> Tensors:
    """The parameters, and the buffers that are not constants, by their paths."""
    if not isinstance(module, torch.nn.Module):
        return {}
    saved = {id(each) for each in module.state_dict(keep_vars=True).values()}
    buffers = {path: x for path, x in module.named_buffers() if id(x) in saved}
    tensors = dict(module.named_parameters()) | {path: x for path, x in buffers.items() if not is_mask(x)}
    return {path: x for path, x in tensors.items() if x.is_floating_point()}


@contextmanager
def _seeded(seed: int, device: Any) -> Iterator[None]:
    torch.manual_seed(seed)
    with torch.device(device):
        yield


def built(model_class: Any, problem: ModuleType, device: Any) -> Any:
    with blamed_on(f"`{model_class.__name__}(*get_init_inputs())`"), _seeded(0, device):
        return model_class(*problem.get_init_inputs()).to(device)
