"""JAX's settings, and a function as a compiled kernel."""

import inspect
import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from kernelproof.core.errors import BadInput
from kernelproof.targets.bridges import extra, installed_by
from kernelproof.targets.options import option
from kernelproof.targets.python import kernel

DEVICE = option("device", "cpu")
os.environ["PJRT_NPROC"] = option("threads", "1")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
# Compilation is the cost. A GPU can skip the timing of candidate kernels; what saves time on a CPU changes its code.
os.environ.setdefault("XLA_FLAGS", "--xla_gpu_autotune_level=0")
with installed_by(extra("jax")):
    import jax

Tensor = Any
Function = Callable[..., Any]

jax.config.update("jax_platforms", "cuda" if DEVICE == "gpu" else DEVICE)
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")  # a GPU's default is TF32
jax.config.update("jax_cpu_enable_async_dispatch", False)
try:
    DETAILS = {"version": jax.__version__, "device": DEVICE, "hardware": jax.devices()[0].device_kind}
except (RuntimeError, AssertionError) as error:
    raise BadInput(f"JAX cannot use the device {DEVICE!r}; a GPU needs `pip install 'jax[cuda13]'`. {error}") from None

REFUSALS = re.compile(r"does not accept dtype \w+|The precision '\w+' is not supported by dot_general on CPU")
KEPT = 256  # executables, each of which holds memory and mappings

_compiled: dict[str, Function] = {}


def _jitted(name: str, function: Function, operands: Any, attributes: dict[str, Any]) -> Function:
    key = repr((name, attributes, jax.tree.map(lambda x: (x.shape, x.dtype.name), operands)))
    if key not in _compiled:
        if len(_compiled) >= KEPT:
            _compiled.clear()
            jax.clear_caches()
        _compiled[key] = jax.jit(partial(function, **attributes))
    return _compiled[key]


def as_kernel(name: str, function: Function) -> Function:
    @kernel(strides="dense")  # JAX has no strides: it would copy
    def run(*operands: Any, **attributes: Any) -> Any:
        try:
            return jax.device_get(_jitted(name, function, operands, attributes)(*operands))
        except (TypeError, ValueError) as error:
            if refusal := REFUSALS.search(str(error)):
                raise NotImplementedError(f"JAX: {refusal[0]}") from None
            raise

    run.__dict__["__signature__"] = inspect.signature(function)
    return run
