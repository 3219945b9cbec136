"""The noise for each tensor of one call. It is sized, and calibrated, while the call is recorded in its own dtype."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from kernelproof.core.errors import first_line
from kernelproof.reference.operation import Unjudgeable
from kernelproof.reference.traced.noise import EXACT, PRODUCTS, Noise
from kernelproof.reference.traced.tape import Slot, Step, is_float, items_of, mapped, widened

CALIBRATION = 4  # noises, past which a step is taken to work in some other way
_JUMPS = {"ceil", "floor", "round", "trunc", "sign", "remainder", "fmod"}
_RESHAPES = {"view", "_unsafe_view", "clone"}
_UNWRITTEN = {"empty", "empty_like", "empty_strided", "empty_permuted", "new_empty", "new_empty_strided"}


def noise_dtype(elements: int) -> Any:
    """Noise needs no precision, but a small step is quicker without a conversion."""
    return torch.float64 if elements < 1 << 22 else torch.bfloat16


def _has_nothing_to_round(step: Step, arguments: list[Any]) -> bool:
    dtypes = {each.dtype for each in arguments if is_float(each)}
    has_constant = any(isinstance(each, float | torch.dtype) for each in arguments)
    return step.name in EXACT and len(dtypes) == 1 and not has_constant


class Roundings:
    def __init__(self, noise: Noise) -> None:
        self._noise = noise
        self.sizes: dict[Any, Any] = {}  # by slot, and signed as the values are
        self.has_choices = False
        self._unstored: dict[Slot, Any] = {}  # the sizes without the last rounding
        self._products: dict[Any, Slot] = {}  # the product that each slot is a reshaping of
        self._calibrated: list[tuple[str, Any]] = []

    def watch(self, step: Step, given: Any, run: Callable[[], Any]) -> Any:
        """Runs the step, which was `given` these arguments and keywords."""
        if step.name in _RESHAPES and (product := self._products.get(step.arguments[0])):
            result = run()
            self._products[step.outputs[0]] = product
            if step.name == "clone":  # it stands for the product computed anew
                self.sizes[step.outputs[0]] = self.sizes[product].reshape(result.shape)
            return result
        if step.function.is_view or step.name in _UNWRITTEN:
            return run()
        arguments = items_of(given)
        epsilons = [torch.finfo(each.dtype).eps for each in arguments if is_float(each)]
        wide = None if _has_nothing_to_round(step, arguments) else mapped(widened, given)
        result = run()
        outputs = items_of(result)
        decides = bool(epsilons) and any(torch.is_tensor(each) and not is_float(each) for each in outputs)
        self.has_choices |= decides or step.name in _JUMPS
        if wide:
            values = _in_float64(step, wide)
            noises = self._noise.of_arithmetic(step, wide, values, epsilons)
            for slot, got, value, noise in zip(step.outputs, outputs, values, noises, strict=True):
                if slot and is_float(got) and got.numel():
                    self._size(step, slot, got, value, noise, epsilons)
        return result

    def _size(self, step: Step, slot: Slot, got: Any, value: Any, noise: Any, epsilons: list[float]) -> None:
        dtype, got = got.dtype, got.double()
        only_moves = step.name in EXACT or not epsilons
        if only_moves and min(epsilons, default=1) >= torch.finfo(dtype).eps and (got == value).all():
            return
        noise = noise + self._noise.of_underflow(value, dtype)
        storing = self._noise.of_storing(step, value, dtype)
        error = (got - value).abs().nan_to_num(0, 0)
        is_worse = (error > CALIBRATION * noise + 2 * storing).any()  # not read yet, which would wait for a GPU
        self._calibrated.append((step.name, is_worse))
        noise = noise + is_worse * error.max() / 2
        for sizes, size in ((self._unstored, noise), (self.sizes, torch.maximum(noise, storing))):
            sizes[slot] = size.nan_to_num(0, 0).copysign(value).to(noise_dtype(value.numel()))
        if step.name in PRODUCTS:
            self._products[slot] = slot

    def spare_the_last(self, steps: Sequence[Step]) -> None:
        """Nothing can magnify the rounding of an output, so it needs no noise: the bound gets a step of the dtype."""
        viewed: dict[Slot | None, Slot] = {}
        read = set()
        for step in steps:
            sources = [viewed.get(slot, slot) for slot in step.inputs]
            if step.function.is_view or step.name == "_unsafe_view":
                viewed |= dict.fromkeys(step.outputs, sources[0])
            else:
                read.update(sources)
        self.sizes |= {slot: size for slot, size in self._unstored.items() if slot not in read}
        self._unstored.clear()

    def worse_steps(self) -> list[str]:
        """Those that erred beyond their noise, and got the error that they showed."""
        return sorted({name for name, is_worse in self._calibrated if is_worse})


def _in_float64(step: Step, wide: Any) -> list[Any]:
    arguments, keywords = mapped(widened, wide) if step.function._schema.is_mutable else wide
    try:
        return items_of(step.function(*arguments, **keywords))
    except torch.OutOfMemoryError:
        raise
    except Exception as error:
        raise Unjudgeable(f"the step `{step.name}` does not run in float64: {first_line(error)}") from None
