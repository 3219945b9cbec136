"""The ATen steps of one call, recorded so that they can be run again in float64."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import torch
from torch._decomp import core_aten_decompositions, get_decompositions
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.weak import WeakTensorKeyDictionary

from kernelproof.core.torch_example import Tensors
from kernelproof.reference.operation import Unjudgeable

aten = torch.ops.aten
MAX_STEPS = 3000  # of one call. A loop over a long axis would take hours, and all of a device's memory.

# PyTorch's own table keeps these whole, but each rounds several times inside.
_COMPOSITES = """
    native_layer_norm native_group_norm native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_no_training
    cudnn_batch_norm _fused_rms_norm native_layer_norm_backward native_group_norm_backward native_batch_norm_backward
    cudnn_batch_norm_backward _fused_rms_norm_backward _softmax _log_softmax gelu addmm linalg_vector_norm
    logsumexp leaky_relu elu hardtanh
"""


class Slot(NamedTuple):
    """Stands for a tensor among a step's arguments."""

    number: int


class Step(NamedTuple):
    function: Any
    arguments: Sequence[Any]
    keywords: dict[str, Any]
    outputs: list[Slot | None]

    @property
    def name(self) -> str:
        """The same if it works in place."""
        return str(self.function.overloadpacket.__name__).removesuffix("_")

    @property
    def inputs(self) -> list[Slot]:
        return [each for each in items_of((self.arguments, self.keywords)) if isinstance(each, Slot)]


def is_float(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.is_floating_point()


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    """Over the items of arguments. PyTorch's `tree_map` would take longer than most steps."""
    if isinstance(value, dict):
        return {key: mapped(change, item) for key, item in value.items()}
    if isinstance(value, list | tuple) and not isinstance(value, Slot):
        return [mapped(change, item) for item in value]
    return change(value)


def items_of(value: Any) -> list[Any]:
    found: list[Any] = []
    mapped(found.append, value)
    return found


def widened(value: Any) -> Any:
    """A tensor is copied, since a step may write to it."""
    if isinstance(value, torch.Tensor):
        return value.detach().to(torch.float64 if value.is_floating_point() else value.dtype, copy=True)
    return torch.float64 if isinstance(value, torch.dtype) and value.is_floating_point else value


def _convolution_then_bias(x: Any, weight: Any, bias: Any, *rest: Any) -> Any:
    """cuDNN rounds a convolution before PyTorch adds the bias."""
    if bias is None:
        return NotImplemented
    return aten.convolution(x, weight, None, *rest) + bias.view(-1, *[1] * (x.ndim - 2))


def _variance_and_mean(x: Any, dim: Any = None, *, correction: Any = None, keepdim: bool = False) -> Any:
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    dim = dim or None
    mean = wide.mean(dim, keepdim=True)
    squares = (wide - mean) * (wide - mean)
    count = max(x.numel() // max(mean.numel(), 1) - (1 if correction is None else correction), 0)
    variance = squares.sum(dim, keepdim=keepdim) / count
    return variance.to(x.dtype), mean.view(variance.shape).to(x.dtype)


def _softmax_backward(incoming: Any, weights: Any, dim: int, dtype: Any) -> Any:
    """Fused attention gets the sum from its output, not from `incoming`. A copy has rounding errors of its own."""
    wide = torch.promote_types(dtype, torch.float32)
    incoming, again, weights = (each.to(wide) for each in (incoming, incoming.clone(), weights))
    return (weights * (incoming - (again * weights).sum(dim, keepdim=True))).to(dtype)


@cache
def _decompositions() -> dict[Any, Callable[..., Any]]:
    composites = [getattr(aten, name) for name in _COMPOSITES.split() if hasattr(aten, name)]
    table = {**core_aten_decompositions(), **get_decompositions(composites)}
    kept = {function: parts for function, parts in table.items() if not function.is_view}
    # Within a decomposition a cast arrives whole, and would pass for a view.
    casts = {each: each.decompose for each in (aten.to.dtype, aten.to.dtype_layout, aten.to.device, aten.to.other)}
    return kept | {
        **casts,
        aten.convolution.default: _convolution_then_bias,
        aten._softmax_backward_data.default: _softmax_backward,
        aten.var_mean.correction: _variance_and_mean,
        aten.var.correction: lambda *given, **named: _variance_and_mean(*given, **named)[0],
    }


class _Traceable(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(self, function: Any, types: Any, arguments: Any = (), keywords: Any = None) -> Any:
        if function in (torch.Tensor.numpy, torch.Tensor.__array__, torch.Tensor.tolist) and is_float(arguments[0]):
            raise Unjudgeable(
                f"the step `{function.__name__}` takes values out of PyTorch, where they cannot be traced"
            )
        if function in (torch.lstm, torch.gru, torch.rnn_tanh, torch.rnn_relu):  # a library would make it one step
            with torch.backends.cudnn.flags(enabled=False), torch.backends.mkldnn.flags(enabled=False):
                return function(*arguments, **(keywords or {}))
        return function(*arguments, **(keywords or {}))


class Tape(TorchDispatchMode):  # type: ignore[misc]
    """`watch` gets each step, with its real arguments and keywords, and a function that runs it."""

    def __init__(self, watch: Callable[[Step, Any, Callable[[], Any]], Any]) -> None:
        super().__init__()
        self.steps: list[Step] = []
        self.given: dict[Slot, Any] = {}  # operands and constants, as they were before any step
        self._watch = watch
        self._slots = WeakTensorKeyDictionary()
        self._count = 0
        self._from_floats: set[Slot] = set()

    def record(self, call: Callable[[Tensors], Tensors], operands: Tensors) -> "Replay":
        for tensor in operands.values():
            self.slot(tensor)
        with sdpa_kernel(SDPBackend.MATH), _Traceable(), self:
            results = call(operands)
        return Replay(self, {name: self.slot(each) for name, each in results.items()})

    def slot(self, value: Any) -> Any:
        if not isinstance(value, torch.Tensor):
            return value
        if value not in self._slots:
            self.given[self._new_slot(value, is_float(value))] = value.detach().clone()
        return self._slots[value]

    def _new_slot(self, tensor: Any, from_floats: bool) -> Slot:
        self._slots[tensor] = slot = Slot(self._count)
        self._count += 1
        if from_floats:
            self._from_floats.add(slot)
        return slot

    def __torch_dispatch__(self, function: Any, types: Any, arguments: Any = (), keywords: Any = None) -> Any:
        keywords = keywords or {}
        if function in _decompositions() and torch.Tag.nondeterministic_seeded not in function.tags:
            with self:
                result = _decompositions()[function](*arguments, **keywords)
            if result is not NotImplemented:
                return result
        step = Step(function, mapped(self.slot, arguments), mapped(self.slot, keywords), [])
        from_floats = not self._from_floats.isdisjoint(step.inputs)
        self._require_traceable(step, arguments, from_floats)

        def run() -> Any:
            result = function(*arguments, **keywords)
            for each in items_of(result):
                step.outputs.append(self._new_slot(each, from_floats) if isinstance(each, torch.Tensor) else None)
            return result

        result = self._watch(step, (arguments, keywords), run)
        self.steps.append(step)
        return result

    def _require_traceable(self, step: Step, arguments: Any, from_floats: bool) -> None:
        function, name = step.function, step.name
        if len(self.steps) >= MAX_STEPS:
            raise Unjudgeable(f"at the step `{name}`, the call is past the limit of {MAX_STEPS:,} steps")
        if torch.Tag.nondeterministic_seeded in function.tags:
            raise Unjudgeable(f"the step `{name}` is random; if it is dropout, put the module in eval mode")
        if any(torch.is_tensor(each) and each.is_complex() for each in items_of(arguments)):
            raise Unjudgeable(f"the step `{name}` is on complex numbers, whose rounding is not modelled")
        if function is aten.index.Tensor:  # only a mask makes its shape depend on the data
            masks = [x for x in arguments[1] if x is not None and x.dtype == torch.bool]
            from_floats = not self._from_floats.isdisjoint(map(self.slot, masks))
        if from_floats and {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & {*function.tags}:
            name = "item" if name == "_local_scalar_dense" else name
            raise Unjudgeable(f"the step `{name}` makes control flow or a shape depend on the data")


def _in_float64(step: Step) -> Callable[[Mapping[Any, Any]], list[Any]]:
    """The step's outputs, as a function of the slots' values."""
    arguments, keywords = mapped(widened, (step.arguments, step.keywords))
    is_flat = len(step.inputs) == sum(isinstance(each, Slot) for each in arguments)

    def run(values: Mapping[Any, Any]) -> list[Any]:
        if is_flat:  # as nearly all are, and this is far quicker
            given, named = [values[each] if type(each) is Slot else each for each in arguments], keywords
        else:
            given, named = mapped(lambda each: values[each] if type(each) is Slot else each, (arguments, keywords))
        result = step.function(*given, **named)
        return [result] if isinstance(result, torch.Tensor) else items_of(result)

    return run


class Replay:
    """A recorded call, run again in float64. `disturb` may change each tensor in place as it is made."""

    def __init__(self, tape: Tape, outputs: Mapping[str, Slot]) -> None:
        self._given = tape.given
        self._outputs = outputs
        self._steps = [(_in_float64(step), step.outputs, list[Slot | None]()) for step in tape.steps]
        last_uses = {slot: at for at, step in enumerate(tape.steps) for slot in (*step.outputs, *step.inputs)}
        for slot, at in last_uses.items():
            if slot not in outputs.values():
                self._steps[at][2].append(slot)

    def __call__(self, disturb: Callable[[Any, Any], None] = lambda slot, tensor: None) -> Tensors:
        values: dict[Slot | None, Any] = {slot: widened(tensor) for slot, tensor in self._given.items()}
        for slot, tensor in values.items():
            disturb(slot, tensor)
        for run, slots, finished_with in self._steps:
            for slot, tensor in zip(slots, run(values), strict=True):
                values[slot] = tensor
                disturb(slot, tensor)
            for slot in finished_with:
                del values[slot]
        return {name: values[slot] for name, slot in self._outputs.items()}
