"""A PyTorch function or module as a target, for the operations that are made from an example of its specification."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

import numpy as np

from kernelproof.core.errors import BadInput, first_line, require
from kernelproof.core.modules import import_source
from kernelproof.core.spec import OpSpec
from kernelproof.core.torch_example import (
    GRADIENT,
    LOSSY_DEFAULTS,
    UPDATED,
    Example,
    Tensors,
    as_bits,
    built,
    stored_tensors,
    torch,
    usable_device,
)
from kernelproof.targets.interface import Call, Fault, Needs, Support, Target
from kernelproof.targets.options import option
from kernelproof.targets.python import deliver
from kernelproof.targets.torch_tensors import TorchDevice

ALIGNMENT = 16  # of a vector load; PyTorch's own allocations have more
PAUSE_CYCLES = 4_000_000  # about 2 ms
KEPT_ELEMENTS = 1 << 24


def _matched(example: Example, module: Any) -> dict[str, str]:
    """The module's path for each stored tensor of the specification: by name, or else by shape and order."""
    own = {path: tuple(x.shape) for path, x in stored_tensors(module).items()}
    wanted = {name: (path, tuple(example.tensors[name].shape)) for name, path in example.state.items()}
    matched: dict[str, str] = {}
    for parts in (slice(None), slice(-2, None), slice(-1, None), slice(0)):  # of a path that must be equal
        for name, (path, shape) in wanted.items():
            alike = (each for each in own if own[each] == shape and each.split(".")[parts] == path.split(".")[parts])
            if name not in matched and (found := next(alike, None)):
                matched[name] = found
                del own[found]
    missing = [f"{path} {shape}" for name, (path, shape) in wanted.items() if name not in matched]
    # One that only lacks some is judged without them.
    if missing and (spare := [f"{path} {shape}" for path, shape in own.items()]):
        raise BadInput(
            f"the kernel cannot be given the specification's {', '.join(missing)}; it has {', '.join(spare)}"
        )
    return matched


@contextmanager
def _holding(module: Any, state: Tensors) -> Iterator[None]:
    """The tensors themselves stay, since a compiled or scripted kernel, or a closure, may have kept them."""
    own = dict(module.named_parameters()) | dict(module.named_buffers()) if state else {}
    before = {path: own[path].data for path in state}
    try:
        for path, tensor in state.items():
            own[path].data = tensor
            torch.autograd.graph.increment_version(own[path])
        yield
    finally:
        for path, tensor in before.items():
            own[path].data = tensor
            torch.autograd.graph.increment_version(own[path])


def _deliver_late(tensors: list[Any]) -> None:
    """On a GPU, the operands get their values after a pause on the current stream, which other streams must await."""
    late = [(x, x.clone()) for x in tensors if x.is_cuda and 0 not in x.stride()]
    if late:
        for tensor, _ in late:
            tensor.zero_()
        torch.cuda._sleep(PAUSE_CYCLES)
        for tensor, values in late:
            tensor.copy_(values)


class TorchKernel(Target):
    """An exception is a refusal, unless the call is like the example."""

    def __init__(self, kernel: Any, example: Example, ops: Collection[str], may_modify: Collection[str] = ()) -> None:
        self._kernel = kernel
        self._example = example
        self._ops = ops
        self._may_modify = may_modify
        self._objects: Tensors = {}  # that the last call was given
        self._returned: list[tuple[Any, Any]] = []  # by the last call, each with a copy
        self._device = TorchDevice(example.device)
        # A plain function can only be using the specification's own parameters.
        self._module = kernel if isinstance(kernel, torch.nn.Module) else example.like
        self._paths = _matched(example, self._module)
        on_gpu = example.device.type == "cuda"
        self.declarations = {"deterministic": False, "transforms": on_gpu}
        self.details = {
            "torch": torch.__version__,
            "device": torch.cuda.get_device_name() if on_gpu else example.device,
        }

    @classmethod
    def of_candidate(cls, path: str) -> Self:
        """From a file in KernelBench's form. The options name its problem, and the device."""
        device = usable_device(option("device"))
        problem = import_source(option("problem"))
        example = Example.of_problem(problem, device)
        for backend, switch in LOSSY_DEFAULTS:  # before the candidate, which may ask for them
            setattr(backend, switch, False)
        candidate = import_source(path)
        require(hasattr(candidate, "ModelNew"), f"{path}: there is no `class ModelNew`")
        kernel = built(candidate.ModelNew, problem, device)
        return cls(kernel, example, ("model", "model_backward"))

    def support(self, spec: OpSpec, dtype: str) -> Support:
        if spec.name not in self._ops:
            raise NotImplementedError("no kernel for the operation")
        names = [each.name for each in spec.operands]
        modified = self._modified(spec.outputs)
        needs = {name: Needs(alignment=ALIGNMENT, may_modify=name in modified) for name in names}
        return Support(frozenset(names), needs)

    def _modified(self, outputs: Collection[str]) -> set[str]:
        """What the kernel may destroy, and what the specification itself changes."""
        return {*self._may_modify, *(name.removeprefix(UPDATED) for name in outputs if name.startswith(UPDATED))}

    def run(self, call: Call, prepared: None) -> None:
        wanted = [each.name for each in call.outputs]
        operands = {each.name: each.array for each in call.inputs}
        try:
            returned = self._device.adapt(partial(self._outputs, wanted, getattr(torch, call.dtype)))(**operands)
        except (Fault, NotImplementedError):
            raise
        except Exception as error:
            if self._is_like_example(operands):
                raise
            raise NotImplementedError(f"{type(error).__name__}: {first_line(error)}") from None
        deliver(returned, [each.array for each in call.outputs], several=True)

    def _is_like_example(self, operands: Mapping[str, np.ndarray[Any, Any]]) -> bool:
        has_shapes = all(operands[name].shape == x.shape for name, x in self._example.tensors.items())
        return has_shapes and all(each.flags.c_contiguous for each in operands.values())

    def _outputs(self, wanted: list[str], dtype: Any, /, **operands: Any) -> list[Any]:
        example = self._example
        backward = any(name.startswith(GRADIENT) for name in wanted)
        modified = self._modified(wanted) & operands.keys()
        tensors = operands | {name: self._as_last_object(name, operands[name]) for name in example.data}
        layouts = {name: (tensors[name].shape, tensors[name].stride()) for name in example.data}
        if all(tensors[name].shape == example.tensors[name].shape for name in example.data):
            _deliver_late([tensors[name] for name in example.data])
        state = example.whole_state(self._module, {path: tensors[name] for name, path in self._paths.items()}, dtype)
        with _holding(self._module, state):
            parameters = dict(self._module.named_parameters()) if state else {}
            held = {name: parameters[path] for name, path in self._paths.items() if path in parameters}
            results = example.results(partial(self._invoke, wanted), tensors | held, backward, modified)
            # Copied at once, on the current stream: work that was left on another one then shows.
            outputs = [self._taken(results, name, tensors) for name in wanted]
        for name, layout in layouts.items():
            if name not in modified and layout != (tensors[name].shape, tensors[name].stride()):
                raise Fault("input_modified", f"changed the shape or strides of the input {name!r}")
        self._keep(wanted, results, outputs, tensors)
        return outputs

    def _as_last_object(self, name: str, tensor: Any) -> Any:
        """A caller may put new values in the tensor that it gave last time."""
        last = self._objects.get(name)
        if last is not None and (last.shape, last.dtype) == (tensor.shape, tensor.dtype):
            last.data = tensor
            torch.autograd.graph.increment_version(last)
            return last
        self._objects[name] = tensor
        return tensor

    def _keep(self, wanted: list[str], results: Tensors, copies: list[Any], operands: Tensors) -> None:
        """A caller may hold on to a result. Those that are views of an operand change with it."""
        earlier, self._returned = self._returned, []
        if any(not torch.equal(*map(as_bits, pair)) for pair in earlier):
            raise Fault("state", "overwrote a tensor that an earlier call had returned")
        given = {each.untyped_storage().data_ptr() for each in operands.values()}
        for name, copy in zip(wanted, copies, strict=True):
            if name.startswith("out") and results[name].untyped_storage().data_ptr() not in given:
                self._returned += [(results[name].detach(), copy)] * (copy.numel() <= KEPT_ELEMENTS)

    def _invoke(self, wanted: list[str], tensors: Tensors) -> Any:
        returned = self._example.call(self._kernel, tensors)
        count = sum(map(torch.is_tensor, torch.utils._pytree.tree_leaves(returned)))
        expected = sum(name.startswith("out") for name in wanted)
        if count != expected and expected:
            raise Fault("shape", f"returned {count} tensor(s), expected {expected}")
        return returned

    def _taken(self, results: Tensors, name: str, operands: Tensors) -> Any:
        if name not in results:
            raise Fault("values", "gave no gradient: no output has a `grad_fn`")
        if results[name] is None:  # to autograd, that is zeros
            return torch.zeros_like(operands[name.removeprefix(GRADIENT)])
        return results[name].detach().clone()
