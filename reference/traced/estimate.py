"""A call's value in float64, and how far noise of the size of each rounding moves it."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from math import inf
from random import Random
from typing import Any, NamedTuple

import torch

from kernelproof.core.declarations import Declarations
from kernelproof.core.torch_example import Tensors, without_tf32
from kernelproof.reference.operation import Unjudgeable
from kernelproof.reference.traced.noise import EXACT, PRODUCTS, Noise, name_of
from kernelproof.reference.traced.tape import Slot, Step, Tape, is_float, items_of, mapped, slots_read, widened

Shake = Callable[[Any, Any], None]  # adds noise of a size to a tensor


class Sampling(NamedTuple):
    """A normal error passes the bound about once in 10^10 elements, with either choice below."""

    gain: float  # of the noise
    runs: int


WIDE = Sampling(gain=6, runs=8)
NARROW = Sampling(gain=2, runs=16)  # 16-bit types have less room to spare
MARGIN = 2  # over the largest deviation: two choices in doubt may both go the other way
SHARED = 0.5  # of a step's noise, for errors that all its elements have in common, as from a rounded constant
CALIBRATION = 4  # noises, past which a step is taken to work in some other way
CANCELLED = 1e-7  # of its bound: a value this small is 0, but for the rounding of float64
_JUMPS = {"ceil", "floor", "round", "trunc", "sign", "remainder", "fmod"}
_RESHAPES = {"view", "_unsafe_view", "clone"}
_UNWRITTEN = {"empty", "empty_like", "empty_strided", "empty_permuted", "new_empty", "new_empty_strided"}


class Estimate(NamedTuple):
    values: Tensors
    errors: Tensors  # infinite where any answer goes
    worse: list[str]  # the steps and outputs that PyTorch itself rounds worse than their noise


class _Traced:
    """One call, recorded in its own dtype."""

    def __init__(self, call: Callable[[Tensors], Tensors], operands: Tensors, noise: Noise) -> None:
        self._noise = noise
        self.sizes: dict[Any, Any] = {}  # of the noise, signed as the values are
        self._last_sizes: dict[Slot, Any] = {}  # the same without storing, in case no step reads it
        self._calibrated: list[tuple[str, Any]] = []
        self.has_choices = False
        self._products: dict[Any, Slot] = {}  # the slot of the product that each one is a reshaping of
        self.tape = Tape(self._watch)
        self.operands = [self.tape.slot(each) for each in operands.values()]
        with self.tape.recording():
            results = call(operands)
        self.outputs = {name: self.tape.slot(each) for name, each in results.items()}
        self._steps = [_prepared(step) for step in self.tape.steps]
        self._dead_after: list[list[Slot]] = [[] for _ in self._steps]
        last_use = {slot: at for at, step in enumerate(self.tape.steps) for slot in (*step.outputs, *slots_read(step))}
        for slot, at in last_use.items():
            if slot and slot not in self.outputs.values():
                self._dead_after[at].append(slot)
        self._spare_last_roundings()

    @property
    def worse_steps(self) -> list[str]:
        return sorted({f"the step `{name}`" for name, is_worse in self._calibrated if is_worse})

    def _watch(self, step: Step, arguments: Any, keywords: Any, run: Callable[[], Any]) -> Any:
        function, name = step.function, name_of(step.function)
        if name in _RESHAPES and (product := self._products.get(step.arguments[0])):
            result = run()
            self._products[step.outputs[0]] = product
            if name == "clone":  # it stands for the product computed anew
                self.sizes[step.outputs[0]] = self.sizes[product].reshape(result.shape)
            return result
        if function.is_view or name in _UNWRITTEN:
            return run()
        own = items_of((arguments, keywords))
        floats = [each for each in own if is_float(each)]
        if (
            name in EXACT
            and floats
            and not any(isinstance(each, float | torch.dtype) for each in own)
            and len({each.dtype for each in floats}) == 1
        ):
            result = run()  # it has nothing to round
            self.has_choices |= not all(map(is_float, items_of(result)))
            return result
        wide, wide_keywords = mapped(widened, (arguments, keywords))
        result = run()
        try:
            spare = mapped(widened, wide) if function._schema.is_mutable else wide
            values = items_of(function(*spare, **wide_keywords))
        except torch.OutOfMemoryError:
            raise
        except Exception as error:
            raise Unjudgeable(f"the step `{name}` does not run in float64: {str(error).splitlines()[0]}") from None
        noises = self._noise.of_arithmetic(function, wide, wide_keywords, values, own)
        for slot, got, value, noise in zip(step.outputs, items_of(result), values, noises, strict=True):
            if slot and is_float(got):
                self._size(name, slot, got, value, noise, own)
                self._products |= {slot: slot} if name in PRODUCTS else {}
            self.has_choices |= name in _JUMPS or (slot is not None and not is_float(got) and any(map(is_float, own)))
        return result

    def _size(self, name: str, slot: Slot, got: Any, value: Any, noise: Any, arguments: list[Any]) -> None:
        floats = [each for each in arguments if is_float(each)]
        only_moves = name in EXACT or not floats
        if only_moves and all(each.element_size() <= got.element_size() for each in floats) and (got == value).all():
            return
        noise = noise + self._noise.of_underflow(value, got.dtype)
        storing = self._noise.of_storing(name, value, got.dtype)
        error = (got - value).abs().nan_to_num(0, 0)
        if error.numel():
            is_worse = (error > CALIBRATION * noise + 2 * storing).any()  # not read yet, which would wait for a GPU
            self._calibrated.append((name, is_worse))
            noise = noise + is_worse * error.max() / 2
        for sizes, size in ((self._last_sizes, noise), (self.sizes, torch.maximum(noise, storing))):
            sizes[slot] = size.nan_to_num(0, 0).copysign(value).to(_held_as(value.numel()))

    def _spare_last_roundings(self) -> None:
        """Nothing can magnify those, so they need no noise: the bound gets a step of the dtype instead."""
        roots: dict[Slot | None, Slot] = {}
        read = set()
        for step in self.tape.steps:
            sources = [roots.get(slot, slot) for slot in slots_read(step)]
            if step.function.is_view or name_of(step.function) == "_unsafe_view":
                roots |= dict.fromkeys(step.outputs, sources[0])
            else:
                read.update(sources)
        self.sizes |= {slot: size for slot, size in self._last_sizes.items() if slot not in read}
        self._last_sizes.clear()

    def again(self, shake: Shake | None = None, operands_too: bool = False) -> Tensors:
        """In float64."""
        values = {slot: widened(tensor) for slot, tensor in self.tape.given.items()}
        for tensor in filter(is_float, (values[slot] for slot in self.operands if operands_too)):
            assert shake
            shake(tensor, self._noise.of_operand(tensor))
        for run, step, dead in zip(self._steps, self.tape.steps, self._dead_after, strict=True):
            result = run(values)
            for slot, tensor in zip(
                step.outputs, [result] if torch.is_tensor(result) else items_of(result), strict=True
            ):
                values[slot] = tensor
                if shake and slot in self.sizes:
                    shake(tensor, self.sizes[slot])
            for slot in dead:
                del values[slot]
        return {name: values[slot] for name, slot in self.outputs.items()}


def _prepared(step: Step) -> Callable[[Mapping[Any, Any]], Any]:
    """The step in float64, as a function of the slots' values."""
    arguments, keywords = mapped(widened, (step.arguments, step.keywords))
    is_flat = len(slots_read(step)) == sum(isinstance(each, Slot) for each in arguments)

    def run(values: Mapping[Any, Any]) -> Any:
        if is_flat:  # as nearly all are, and this is far quicker
            return step.function(*[values[each] if type(each) is Slot else each for each in arguments], **keywords)
        given, named = mapped(lambda each: values[each] if type(each) is Slot else each, (arguments, keywords))
        return step.function(*given, **named)

    return run


def _shakers(sampling: Sampling, twins: bool, largest: int, device: Any) -> Iterator[Shake]:
    """A twin has the opposite noise, so that a choice in doubt goes the other way in one of the two."""
    # Drawing would take longer than the steps do, so each takes a stretch of one draw.
    room = max(largest, 1 << 14)
    dice = torch.Generator(device).manual_seed(0)
    pool = torch.randn(largest + room, generator=dice, device=device, dtype=_held_as(largest))

    def shake(chance: Random, gain: float, tensor: Any, size: Any) -> None:
        start = chance.randrange(room)
        draws = pool[start : start + tensor.numel()].view(tensor.shape).to(tensor.device)
        tensor.addcmul_(draws, size, value=gain).add_(size, alpha=gain * chance.gauss(0, SHARED))

    for seed in range(sampling.runs):
        for sign in (1, -1) if twins else (1,):
            yield partial(shake, Random(seed), sign * sampling.gain)


def _held_as(elements: int) -> Any:
    """Noise needs no precision, but a small step is quicker without a conversion."""
    return torch.float64 if elements < 1 << 22 else torch.bfloat16


def _spreads(traced: _Traced, values: Tensors, shakers: Iterator[Shake], operands_too: bool) -> Tensors:
    """How far each element moves at most. An integer that changes at all is free."""
    spreads = {name: torch.zeros_like(value, dtype=torch.float64) for name, value in values.items()}
    for shake in shakers:
        for name, moved in traced.again(shake, operands_too).items():
            value = values[name]
            distance = (moved - value).abs_().nan_to_num_(inf, inf) if is_float(value) else inf
            torch.maximum(spreads[name], torch.where(moved == value, 0, distance), out=spreads[name])
    return spreads


def estimate(
    call: Callable[[Tensors], Tensors], operands: Tensors, dtype: Any, declared: Declarations, backward: bool
) -> Estimate:
    """With `backward` the operands are shaken too, so that either gradient is right at a kink or a tie."""
    noise = Noise(dtype if dtype.is_floating_point else torch.float32, declared)
    device = next(iter(operands.values())).device
    with without_tf32(torch.backends.cudnn, torch.backends.cuda.matmul), torch.no_grad():
        as_written = call({name: x.clone() for name, x in operands.items()})
        traced = _Traced(call, operands, noise)
        values = traced.again()
        largest = max(each.numel() for each in (*operands.values(), *traced.sizes.values()))
        shakers = _shakers(NARROW if noise.is_narrow else WIDE, traced.has_choices, largest, device)
        errors = _spreads(traced, values, shakers, operands_too=backward)
        worse = traced.worse_steps
        for name, own in as_written.items():
            if not is_float(own) or not own.numel():
                continue
            value, error = values[name], errors[name]
            values[name] = value.masked_fill((value.abs() < CANCELLED * error) & error.isfinite(), 0)
            error.mul_(MARGIN)
            last_step = torch.finfo(own.dtype).eps * value.abs().nan_to_num_(0, 0)
            # A fused step may round in ways that its parts do not show. The code as written is right by definition.
            shown = (own - value).abs().nan_to_num_(0, 0)
            if (shown > error + last_step + torch.finfo(own.dtype).tiny).any():
                worse.append(f"the output `{name}`")
                error.add_(MARGIN * shown.max())
            error.add_(last_step).masked_fill_(~own.isfinite() & (own != value), inf)  # it overflows
    return Estimate(values, errors, worse)
