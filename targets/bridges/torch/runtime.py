"""PyTorch's switches, its refusals, and its quantized tensors."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from kernelproof.core.errors import choose, require
from kernelproof.targets.bridges import extra, installed_by, only, processor_details
from kernelproof.targets.interface import Fault
from kernelproof.targets.options import option
from kernelproof.targets.python import Quant, kernel

with installed_by(extra("torch")):
    import torch
    from torch.nn.attention import SDPBackend

Tensor = Any
Function = Callable[..., Any]

DEVICE = option("device", "cpu")
TF32 = choose("tf32 setting", option("tf32", "false"), ("false", "true")) == "true"
DETAILS = {"version": torch.__version__, "device": DEVICE.partition(":")[0], "tf32": str(TF32).lower()}
if DETAILS["device"] == "cuda" and torch.cuda.is_available():
    DETAILS["hardware"] = torch.cuda.get_device_name(DEVICE)
elif DETAILS["device"] == "cpu":
    DETAILS["hardware"] = torch.backends.cpu.get_cpu_capability()
    DETAILS |= processor_details()

_BACKENDS = {
    "flash": SDPBackend.FLASH_ATTENTION,
    "cudnn": SDPBackend.CUDNN_ATTENTION,
    "efficient": SDPBackend.EFFICIENT_ATTENTION,
    "math": SDPBackend.MATH,
}
_chosen = choose("attention backend", option("attention", "any"), ("any", *_BACKENDS))
ATTENTION = _BACKENDS.get(_chosen)  # None leaves the choice to PyTorch
if ATTENTION is not None:
    require(_chosen in ("flash", "math") or DETAILS["device"] == "cuda", f"attention={_chosen} needs device=cuda")
    DETAILS["attention"] = _chosen
# These two crash on most tensors that are less aligned, and each crash costs a new process.
ATTENTION_NEEDS = {"alignment": 16, "row_alignment": 16} if _chosen in ("cudnn", "efficient") else {}

torch.set_grad_enabled(False)
torch.set_num_threads(int(option("threads", "1")))
torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = TF32
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False

# PyTorch mostly raises NotImplementedError where it has no kernel. These are its other ways to say so.
REFUSALS = re.compile(
    "|".join(
        (
            r"not implemented for '\w+'",
            r"Unsupported dtype \w+",
            r"MKL FFT doesn't support tensors of type: \w+",
            r"cuFFT only supports dimensions whose sizes are powers of two",
            r"cutlassF: no kernel found to launch|CUBLAS_STATUS_NOT_SUPPORTED",
            r"No available kernel|No viable backend for scaled_dot_product_attention|No (valid )?execution plans",
            r"is not correctly aligned|must have same dtype, device, and layout",
            r"smaller than kernel size|channel_shuffle expects input with > 2 dims",
            r"Only zero batch or zero channel inputs are supported|Expected output spatial size to be positive",
            r"expected input to have non-empty spatial dimensions|possibly 0 batch size and other non-zero dimensions",
            r"invalid output_size .* must be between",
            r"`zero_point` must be between `quant_min` and `quant_max`",
            r"upper bound and lower bound inconsistent with step sign",
            r"per channel quantization is supported only for axis = 0 or 1",
            r"inputs to Matmul must have the same quantization scheme|MatMul operands should have same data type",
        )
    )
)


def to_quantized(x: Tensor, quant: Quant) -> Tensor:
    only(x.dtype in (torch.uint8, torch.int8, torch.int32) and not quant.block_size, "no such quantized type")
    if quant.axis is None:
        return torch._make_per_tensor_quantized_tensor(x, quant.scale, quant.zero_point)
    return torch._make_per_channel_quantized_tensor(x, *channel_parameters(quant, x), quant.axis)


def channel_parameters(quant: Quant, like: Tensor) -> tuple[Tensor, Tensor]:
    scale, zero_point = (torch.tensor(each, device=like.device) for each in (quant.scale, quant.zero_point))
    return scale.double(), zero_point.long()


def as_kernel(function: Function, quantized: Function | None = None, **needs: Any) -> Function:
    """`quantized` serves quantized cases: it gets quantized tensors, and the output's scale and zero point as `to`."""
    parameters = dict(inspect.signature(function).parameters)

    def on_quantized(operands: Any, quant: dict[str, Quant], out: Tensor = None, **attributes: Any) -> Tensor:
        only(DETAILS["device"] == "cpu", "the quantized kernels are for the CPU")
        assert quantized
        tensors = [
            to_quantized(x, quant[name]) if name in quant else x for name, x in zip(parameters, operands, strict=False)
        ]
        to = quant["out"].scale, quant["out"].zero_point
        y = quantized(*tensors, to=to, **attributes)
        only((y.q_scale(), y.q_zero_point()) == to, "the kernel chooses its output's scale")
        return y.int_repr() if out is None else out.copy_(y.int_repr())

    @kernel(**needs)
    def run(*operands: Any, **attributes: Any) -> Any:
        try:
            if quantized and (quant := attributes.pop("quant")):
                return on_quantized(operands, quant, **attributes)
            return function(*operands, **attributes)
        except (RuntimeError, ValueError) as error:
            if refusal := REFUSALS.search(str(error)):
                raise NotImplementedError(f"PyTorch: {refusal[0]}") from None
            raise
        finally:
            if not torch.backends.mkldnn.enabled:  # left so, every later case would test other kernels
                torch.backends.mkldnn.enabled = True
                raise Fault("state", "the call switched oneDNN off for the whole process")

    if quantized:
        parameters["quant"] = inspect.Parameter("quant", inspect.Parameter.KEYWORD_ONLY)
    run.__dict__["__signature__"] = inspect.Signature(sorted(parameters.values(), key=lambda each: each.kind))
    return run
