"""Small ONNX graphs, run on the harness's own memory."""

import inspect
import os
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from kernelproof.core.dtypes import Array
from kernelproof.core.errors import choose, require
from kernelproof.targets.bridges import extra, installed_by, processor_details
from kernelproof.targets.bridges._onnx import Model, Value, element_type
from kernelproof.targets.options import option
from kernelproof.targets.python import kernel

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
with installed_by(extra("onnxruntime")):
    import onnxruntime

CPU = "CPUExecutionProvider"
SUFFIX = "ExecutionProvider"
PROVIDERS = [name.removesuffix(SUFFIX) for name in onnxruntime.get_available_providers()]
PROVIDER = choose("provider", option("provider", "cpu").removesuffix(SUFFIX), PROVIDERS) + SUFFIX
THREADS = int(option("threads", "1"))
# Kernels lag behind the newest versions of some operators, so a graph takes the first of these that has them all.
OPSETS = [int(each) for each in option("opsets", "28,25,21").split(",")]
DETAILS = {"version": onnxruntime.__version__, "provider": PROVIDER, "opsets": ",".join(map(str, OPSETS))}
DETAILS |= processor_details()

# The words with which ONNX Runtime says that it has no kernel for something.
REFUSALS = re.compile(
    "|".join(
        (
            r"Could not find an implementation for \w+",
            r"Failed to find kernel for \w+",
            r"No Op registered for \w+",
            r"Type 'tensor\(\w+\)' of input parameter",
            r"Unrecognized attribute: mode",  # in an older opset
            r"fallback to CPU EP has been explicitly disabled",
            r"operator does not support double yet",
            r"data type is not supported with ScatterND",
            r"Unsupported value attribute datatype",
            r"Only power-of-two block sizes >= 16 are supported",
            r"2-bit MatMulNBits block_size must not exceed 256",
            r"Only N can be zero|'image_shape' values must be positive|dim\[1\] \(0\) must be a positive multiple",
            r"output_padding \(\d+\) may be too large for stride",
            r"B zero point is not valid",  # for a batch, it has the rank of `b`
            r"Cannot slice scalars",
            r"output_shape is smaller than minimum required",
            r"Updating cos_cache and sin_cache in RotaryEmbedding is not currently supported",
            r"not defined for empty set with bool type",
            r"Pad reflect: \w+-pad \(\d+\) exceeds maximum allowed|Pad reflect requires axis length >= 2",
        )
    )
)


class Graph(Model):
    def __init__(self, results: Value | Sequence[Value], count: int) -> None:
        super().__init__(results, count)
        self.session = _first_session(self)

    def write(self, outputs: Sequence[Array]) -> None:
        binding = self.session.io_binding()
        for bind, names, arrays in (
            (binding.bind_input, self.inputs, self.inputs.values()),
            (binding.bind_output, self.outputs, outputs),
        ):
            for name, array in zip(names, arrays, strict=True):
                bind(name, "cpu", 0, element_type(array.dtype), array.shape, array.ctypes.data)
        self.session.run_with_iobinding(binding)
        binding.synchronize_outputs()

    def evaluate(self) -> Any:
        """For an output whose shape depends on the data."""
        return self.session.run(self.outputs, self.inputs)[0]


def _first_session(model: Model) -> Any:
    refusals = []
    for opset in OPSETS:
        try:
            return _session(model.content(opset))
        except Exception as error:
            if not REFUSALS.search(str(error)):
                raise
            refusals.append(error)
    raise refusals[0]


@lru_cache(4)
def _session(model: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level, options.enable_cpu_mem_arena = THREADS, 4, False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.disable_cpu_ep_fallback", str(int(PROVIDER != CPU)))
    # Constants are folded by the CPU's kernels, whatever the provider.
    session = onnxruntime.InferenceSession(
        model, options, [PROVIDER], enable_fallback=False, disabled_optimizers=["ConstantFolding"]
    )
    require(session.get_providers()[0] == PROVIDER, f"{PROVIDER} did not start")
    return session


def as_kernel(build: Callable[..., Any], on_stored: bool) -> Callable[..., None]:
    """From a function that returns nodes, or writes `out`. `on_stored`: it takes quantized tensors as they are."""
    parameters = dict(inspect.signature(build).parameters)
    takes_out = "out" in parameters

    @kernel(strides="dense")
    def run(*operands: Any, out: Any, **attributes: Any) -> None:
        if on_stored and len({*attributes.pop("quant").values()}) > 1:
            raise NotImplementedError("the operator does not requantize")
        outputs = out if isinstance(out, tuple) else (out,)
        try:
            if results := build(*operands, **attributes, **({"out": out} if takes_out else {})):
                Graph(results, len(outputs)).write(outputs)
        except Exception as error:
            if refusal := REFUSALS.search(str(error)):
                raise NotImplementedError(f"ONNX Runtime: {refusal[0]}") from None
            raise

    for name in ("out", "quant") if on_stored else ("out",):
        parameters[name] = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY)
    run.__dict__["__signature__"] = inspect.Signature(sorted(parameters.values(), key=lambda each: each.kind))
    return run
