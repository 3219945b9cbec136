"""A module of plain functions, each named after an operation, as a target."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from kernelproof.core.conversion import convert
from kernelproof.core.declarations import DOMAIN, flattened
from kernelproof.core.dtypes import DTYPES, Array, Shape, as_dtype
from kernelproof.core.errors import BadInput, choose, located, nearest, require
from kernelproof.core.quantization import Quantization
from kernelproof.core.spec import OpSpec
from kernelproof.targets.interface import WORKSPACE, Call, Fault, Needs, Support, Target

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Settings:
    dtypes: Iterable[Any] | None = None
    prepare: Mapping[str, Callable[[Array], Any]] = field(default_factory=dict)
    needs: Mapping[str, Any] = field(default_factory=dict)
    declarations: Mapping[str, Any] = field(default_factory=dict)
    workspace: Callable[..., int] | None = None


def kernel(
    *,
    dtypes: Iterable[Any] | None = None,
    prepare: Mapping[str, Callable[[Array], Any]] | None = None,
    domain: str = "",
    declarations: Mapping[str, Any] | None = None,
    workspace: Callable[..., int] | None = None,
    **needs: Any,
) -> Callable[[Function], Function]:
    """Say more about one function of a Python target.

    dtypes: in place of the file's DTYPES.
    prepare: by operand, a function, such as packing, whose result the kernel gets in place of the operand.
    domain: a filter over the operands' shapes and the attributes. The kernel gets only the cases that pass it.
    declarations: over the file's DECLARATIONS.
    workspace: the bytes of scratch memory that the kernel gets as its `workspace` keyword, from any of the operands,
    as NumPy arrays, and the attributes.
    needs: the fields of `Needs`, each for every tensor or as a mapping by name. A switch may be a list of names.
    """

    def mark(function: Function) -> Function:
        declared = {**(declarations or {}), DOMAIN: domain} if domain else declarations
        function.__dict__["kernelproof"] = _Settings(dtypes, prepare or {}, needs, declared or {}, workspace)
        return function

    return mark


class Quant(NamedTuple):
    """Per channel, `scale` and `zero_point` are vectors along `axis`; per block, they have the tensor's rank."""

    scale: Any
    zero_point: Any
    axis: int | None
    block_size: int | None = None

    @classmethod
    def of(cls, quantization: Quantization, shape: Shape = ()) -> "Quant":
        scales, zero_points = quantization.flat()
        if quantization.axis is None:
            return cls(scales.item(), zero_points.item(), None)
        grid = quantization.grid(shape) if quantization.block_size else scales.shape
        return cls(scales.reshape(grid), zero_points.reshape(grid), quantization.axis, quantization.block_size)


class _Kernel:
    def __init__(self, function: Callable[..., Any], spec: OpSpec, dtypes: Any, device: Any) -> None:
        self.function, self.spec = device.adapt(function) if device else function, spec
        settings = getattr(function, "kernelproof", _Settings())
        self.declarations = flattened({spec.name: settings.declarations})
        names = dtypes if settings.dtypes is None else settings.dtypes
        self.dtypes = {
            as_dtype(name).name
            for name in (names if isinstance(names, Iterable) and not isinstance(names, str) else [names])
        }
        operands = [operand.name for operand in spec.operands]
        self.prepare = {
            choose("operand", name, operands): device.adapt(pack, keeps_result=True) if device else pack
            for name, pack in settings.prepare.items()
        }
        self._sizer = settings.workspace
        scratch = [WORKSPACE] if self._sizer is not None else []
        self.needs = _needs_by_tensor(settings.needs, [*operands, *spec.outputs, *scratch])

        parameters = inspect.signature(function).parameters
        if self._sizer is not None:
            require(callable(self._sizer), "`workspace` is a function that gives the number of bytes")
            require(WORKSPACE in parameters, "it asks for a workspace, but has no `workspace` keyword")
            unknown = inspect.signature(self._sizer).parameters.keys() - {*operands, *spec.attributes}
            require(not unknown, f"`workspace` takes {', '.join(sorted(unknown))}, which {spec.name} does not have")
        offered = [*spec.attributes, "dtype"] if spec.takes_dtype else spec.attributes
        kinds = {parameter.kind for parameter in parameters.values()}
        implied = {*offered} - {*spec.extras} if inspect.Parameter.VAR_KEYWORD in kinds else ()
        special = ["quant", *scratch] if spec.outputs == spec.updated else ["out", "quant", *scratch]
        self.keywords = [name for name in (*offered, *special) if name in parameters or name in implied]
        positional = [name for name, each in parameters.items() if each.kind <= each.POSITIONAL_OR_KEYWORD]
        leading = next((index for index, name in enumerate(positional) if name in self.keywords), len(positional))
        unnamed = len({*operands} - {*spec.extras}) if inspect.Parameter.VAR_POSITIONAL in kinds else 0
        self.arity = max(unnamed, min(leading, len(operands)))

        missing = [operand.name for operand in spec.operands[self.arity :] if not operand.optional]
        missing += [name for name in spec.attributes if name not in spec.defaults and name not in self.keywords]
        try:
            require(not missing, f"it does not take {', '.join(missing)}")
            inspect.signature(function).bind(*operands[: self.arity], **dict.fromkeys(self.keywords))
        except (TypeError, BadInput) as error:
            raise BadInput(f"{error}; the signature is {spec.name}{spec.signature}") from None
        taken = frozenset((*operands[: self.arity], *self.keywords))
        self.support = Support(taken, self.needs, frozenset(self.prepare) or None, bool(scratch))

    def workspace(self, call: Call) -> int:
        assert self._sizer
        arrays = self.spec.arguments([(each.name, each.array) for each in call.inputs])
        known = {each.name: array for each, array in zip(self.spec.operands, arrays, strict=True)} | call.attributes
        size = self._sizer(**{name: known[name] for name in inspect.signature(self._sizer).parameters})
        require(isinstance(size, int | np.integer), f"the workspace of {call.op} is {size!r:.40}, not a count of bytes")
        return int(size)

    def run(self, call: Call, packed: Mapping[str, Any]) -> None:
        inputs = [(each.name, packed.get(each.name, each.array)) for each in call.inputs]
        updated = self.spec.updated
        outputs = [each.array for each in call.outputs if each.name not in updated]
        several = len(outputs) > 1 or self.spec.variadic_output
        offered = {
            **call.attributes,
            "dtype": call.outputs[0].array.dtype,
            "out": outputs[0] if len(outputs) == 1 and not several else tuple(outputs),
            WORKSPACE: call.workspace and call.workspace.array,
            "quant": {
                each.name: Quant.of(each.quantization, each.array.shape)
                for each in (*call.inputs, *call.outputs)
                if each.quantization
            },
        }
        returned = self.function(
            *self.spec.arguments(inputs)[: self.arity], **{name: offered[name] for name in self.keywords}
        )
        if "out" in self.keywords:
            return
        if updated and _count(returned) == len(call.outputs):
            _deliver_new_values(returned, call, updated)
        elif outputs or returned is not None:
            deliver(returned, outputs, several)


def _count(returned: Any) -> int:
    return 0 if returned is None else len(returned) if isinstance(returned, tuple | list) else 1


def _deliver_new_values(returned: Any, call: Call, updated: Collection[str]) -> None:
    """Of a kernel that returns its updated operands too. A result may be a view of one, so all are copied first."""
    results = returned if isinstance(returned, tuple | list) else [returned]
    pairs = [
        pair for pair in zip(results, call.outputs, strict=True) if pair[0] is not None or pair[1].name not in updated
    ]
    deliver([np.array(result) for result, _ in pairs], [output.array for _, output in pairs], several=True)


def _needs_by_tensor(needs: Mapping[str, Any], tensors: Sequence[str]) -> dict[str, Needs]:
    fields: dict[str, dict[str, Any]] = {name: {} for name in tensors}
    for key, value in needs.items():
        if key in ("in_place", "may_modify") and isinstance(value, str | list | tuple):
            value = dict.fromkeys([value] if isinstance(value, str) else value, True)
        for name, item in (value if isinstance(value, Mapping) else dict.fromkeys(tensors, value)).items():
            fields[choose("tensor", name, tensors)][key] = item
    return {name: convert(given, Needs) for name, given in fields.items()}


def deliver(returned: Any, outputs: Sequence[Array], several: bool) -> None:
    if returned is None:
        raise Fault("shape", "returned None; return the output, or take an `out` keyword and write into it")
    results = returned if several or isinstance(returned, tuple) else [returned]
    if not isinstance(results, tuple | list) or len(results) != len(outputs):
        raise Fault("shape", f"did not return exactly {len(outputs)} output(s)")
    for result, output in zip(map(np.asarray, results), outputs, strict=True):
        if result.shape != output.shape:
            raise Fault("shape", f"returned shape {result.shape}, expected {output.shape}")
        if result.dtype != output.dtype:
            raise Fault("dtype", f"returned dtype {result.dtype}, expected {output.dtype}")
        output[...] = result


class PythonTarget(Target):
    def __init__(self, module: ModuleType, specs: Sequence[OpSpec]) -> None:
        known = {spec.name: spec for spec in specs}
        own = [
            name
            for name, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module.__name__ and not name.startswith("_")
        ]
        names = getattr(module, "__all__", own)
        self.warnings = [
            f"{module.__file__}: {name!r} is not an operation; did you mean {meant!r}?"
            for name in names
            if name not in known and (meant := nearest(name, known.keys() - {*names}, cutoff=0.75))
        ]
        self.details = getattr(module, "DETAILS", None)
        with located(f"{module.__file__}: declarations"):
            self.declarations = flattened(getattr(module, "DECLARATIONS", None) or {})
        self._kernels, dtypes, device = {}, getattr(module, "DTYPES", DTYPES), None
        if hasattr(module, "TORCH_DEVICE"):
            with located(module.__file__):
                device = import_module("kernelproof.targets.torch_tensors").TorchDevice(module.TORCH_DEVICE)
        for name in (name for name in names if name in known):
            with located(f"{module.__file__}: {name}"):
                require(callable(getattr(module, name, None)), "it is in __all__, but is not a function")
                self._kernels[name] = _Kernel(getattr(module, name), known[name], dtypes, device)
                self.declarations |= self._kernels[name].declarations
        advice = "name a function after an operation (see `kernelproof list ops`), or list imported ones in __all__"
        require(self._kernels, "\n".join([f"{module.__file__}: no kernel in this file; {advice}", *self.warnings]))

    def support(self, spec: OpSpec, dtype: str) -> Support:
        if spec.name not in self._kernels:
            raise NotImplementedError("no kernel for the operation")
        if dtype not in self._kernels[spec.name].dtypes:
            raise NotImplementedError("no kernel for the dtype")
        return self._kernels[spec.name].support

    def workspace(self, call: Call) -> int:
        return self._kernels[call.op].workspace(call)

    @np.errstate(all="ignore")  # the special values are there on purpose
    def prepare(self, call: Call) -> dict[str, Any]:
        packers = self._kernels[call.op].prepare
        return {each.name: packers[each.name](each.array) for each in call.inputs if each.name in packers}

    @np.errstate(all="ignore")
    def run(self, call: Call, prepared: dict[str, Any] | None) -> None:
        self._kernels[call.op].run(call, prepared or {})
