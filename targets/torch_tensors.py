"""Kernels that take PyTorch tensors, on any device, with the harness's strides, poison and canaries."""

import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.core.torch_example import to_numpy, torch, usable_device
from kernelproof.targets.interface import Crash
from kernelproof.targets.views import Mirror, allocation, element_strides

_ALIGNMENT = 256  # of a device's allocations, so an address keeps its low bits there
_MARGIN = 16 << 10


def _torch_dtype(dtype: np.dtype[Any]) -> Any:
    if not isinstance(found := getattr(torch, dtype.name, None), torch.dtype):
        raise NotImplementedError(f"PyTorch has no {dtype.name}")
    return found


def _to_numpy(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return tuple(map(_to_numpy, value))
    return to_numpy(value) if isinstance(value, torch.Tensor) else value


class TorchDevice:
    def __init__(self, name: Any) -> None:
        self._device = usable_device(name)

    def _tensor(self, array: Array, copies: dict[int, tuple[Mirror, Any]]) -> Any:
        if min(array.strides, default=0) < 0:
            raise NotImplementedError("PyTorch has no negative strides")
        whole, first = allocation(array)
        if self._device.type == "cpu":
            memory = torch.from_numpy(whole)
        else:
            if (address := whole.ctypes.data) not in copies:  # in place, two tensors are one memory
                mirror = Mirror(whole, _MARGIN + address % _ALIGNMENT, _MARGIN)
                copies[address] = mirror, torch.from_numpy(mirror.sent).to(self._device, copy=True)
            mirror, memory = copies[address]
            first += mirror.lead
        blank = torch.empty(0, dtype=_torch_dtype(array.dtype), device=self._device)
        return blank.set_(memory.untyped_storage(), first // array.itemsize, array.shape, element_strides(array))

    def adapt(self, function: Callable[..., Any], keeps_result: bool = False) -> Callable[..., Any]:
        """The same function over NumPy arrays."""

        @wraps(function)
        def adapted(*operands: Any, **keywords: Any) -> Any:
            copies: dict[int, tuple[Mirror, Any]] = {}

            def moved(value: Any) -> Any:
                if isinstance(value, tuple | list):
                    return type(value)(map(moved, value))
                if isinstance(value, np.ndarray):
                    return self._tensor(value, copies)
                return _torch_dtype(value) if isinstance(value, np.dtype) else value

            operands, keywords = moved(operands), {name: moved(value) for name, value in keywords.items()}
            try:
                with warnings.catch_warnings(action="ignore"):
                    result = function(*operands, **keywords)
            finally:
                try:
                    torch.get_device_module(self._device).synchronize(self._device)
                except RuntimeError as error:  # such an error sticks to the process, and would fail every later case
                    raise Crash("crash", f"the device failed: {str(error).splitlines()[0]}") from None
                while copies:  # `moved` is in a cycle, which would keep them until the next collection
                    mirror, memory = copies.popitem()[1]
                    mirror.write_back(memory.cpu().numpy())
            return result if keeps_result else _to_numpy(result)

        return adapted
