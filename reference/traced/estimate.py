"""A call's value in float64, and how far noise of the size of each rounding moves it."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import chain
from math import inf
from random import Random
from typing import Any, NamedTuple

import torch

from kernelproof.core.declarations import Declarations
from kernelproof.core.torch_example import LOSSY_DEFAULTS, TF32_PRODUCTS, Tensors, switched_off
from kernelproof.reference.traced.noise import Noise
from kernelproof.reference.traced.roundings import Roundings, noise_dtype
from kernelproof.reference.traced.tape import Replay, Slot, Tape, is_float

Shake = Callable[[Slot, Any], None]  # adds noise to the tensor in a slot


class Sampling(NamedTuple):
    """With either choice below, a normal error passes the bound in about one element of 10^10."""

    gain: float  # of the noise
    runs: int


WIDE = Sampling(gain=6, runs=8)
NARROW = Sampling(gain=2, runs=16)  # 16-bit types have less room to spare
MARGIN = 2  # over the largest deviation: two choices in doubt may both go the other way
SHARED = 0.5  # of a step's noise, for errors that all its elements have in common, as from a rounded constant
CANCELLED = 1e-7  # of its bound: a value this small is 0, but for the rounding of float64


class Estimate(NamedTuple):
    values: Tensors
    errors: Tensors  # infinite where any answer goes
    worse: list[str]  # the steps and outputs that PyTorch itself rounds worse than their noise


def _shakers(sampling: Sampling, roundings: Roundings, device: Any) -> Iterator[Shake]:
    """Where the code chooses, each has a twin with the opposite noise: a choice in doubt then goes both ways."""
    sizes = roundings.sizes
    largest = max((each.numel() for each in sizes.values()), default=0)
    # Drawing would take longer than the steps do, so each takes a stretch of one draw.
    room = max(largest, 1 << 14)
    dice = torch.Generator(device).manual_seed(0)
    pool = torch.randn(largest + room, generator=dice, device=device, dtype=noise_dtype(largest))

    def shake(chance: Random, gain: float, slot: Slot, tensor: Any) -> None:
        if slot in sizes:
            start = chance.randrange(room)
            draws = pool[start : start + tensor.numel()].view(tensor.shape).to(tensor.device)
            tensor.addcmul_(draws, sizes[slot], value=gain).add_(sizes[slot], alpha=gain * chance.gauss(0, SHARED))

    for seed in range(sampling.runs if sizes else 0):
        for sign in (1, -1) if roundings.has_choices else (1,):
            yield partial(shake, Random(seed), sign * sampling.gain)


def _vanishing(replay: Replay, sums: Collection[Slot | None], shake: Shake) -> set[Slot]:
    """The sums that are 0 but for rounding, as is the gradient of a maximum that softmax subtracts.

    Such a sum cancels the errors of its terms, but a kernel may leave it out.
    """
    true: dict[Slot, Any] = {}
    found = set()

    def keep(slot: Slot, tensor: Any) -> None:
        if slot in sums and is_float(tensor):
            true[slot] = tensor.abs()

    def compare(slot: Slot, tensor: Any) -> None:
        shake(slot, tensor)
        if slot in true and true[slot].sum() < 100 * CANCELLED * tensor.abs().sum():
            found.add(slot)

    replay(keep)
    replay(compare)
    return found


def _leaving_out(slots: Collection[Slot], shake: Shake, slot: Slot, tensor: Any) -> None:
    if slot in slots:
        tensor.zero_()
    else:
        shake(slot, tensor)


def _spreads(replay: Replay, values: Tensors, shakers: Iterator[Shake]) -> Tensors:
    """How far each element moves at most. An integer that changes at all is free."""
    spreads = {
        name: torch.zeros(value.shape, dtype=torch.float64, device=value.device) for name, value in values.items()
    }
    for shake in shakers:
        for name, moved in replay(shake).items():
            value = values[name]
            distance = (moved - value).abs_().nan_to_num_(inf, inf) if is_float(value) else inf
            torch.maximum(spreads[name], torch.where(moved == value, 0, distance), out=spreads[name])
    return spreads


def _bound(value: Any, spread: Any, as_written: Any) -> tuple[Any, bool]:
    """And whether it had to be widened: a fused step may round in ways that its parts do not show."""
    info, as_written = torch.finfo(as_written.dtype), as_written.double()
    error = MARGIN * spread + info.eps * value.abs().nan_to_num_(0, 0)
    shown = (as_written - value).abs_().nan_to_num_(0, 0)
    is_worse = bool((shown > error + info.tiny).any())
    if is_worse:
        error += MARGIN * shown.max()
    overflows = ~as_written.isfinite() & (as_written != value)
    return error.masked_fill_(overflows, inf), is_worse


def estimate(
    call: Callable[[Tensors], Tensors], operands: Tensors, dtype: Any, declared: Declarations, backward: bool
) -> Estimate:
    noise = Noise(dtype if dtype.is_floating_point else torch.float32, declared)
    device = next((x.device for x in operands.values()), None)
    roundings = Roundings(noise)
    tape = Tape(roundings.watch)
    with switched_off(*LOSSY_DEFAULTS, TF32_PRODUCTS), torch.no_grad():
        as_written = call({name: x.clone() for name, x in operands.items()})
        for tensor in filter(is_float, operands.values() if backward else ()):  # at a kink, either gradient is right
            roundings.sizes[tape.slot(tensor)] = noise.of_operand(tensor.double()).to(noise_dtype(tensor.numel()))
        replay = tape.record(call, operands)
        roundings.spare_the_last(tape.steps)
        values = replay()
        shakers = partial(_shakers, NARROW if noise.is_narrow else WIDE, roundings, device)
        sums = {step.outputs[0] for step in tape.steps if step.name == "sum" and backward}
        vanishing = _vanishing(replay, sums, next(shakers())) if sums else set()
        without = (partial(_leaving_out, vanishing, each) for each in (shakers() if vanishing else ()))
        errors = _spreads(replay, values, chain(shakers(), without))
        worse = [f"the step `{name}`" for name in roundings.worse_steps()]
        for name in filter(lambda name: is_float(values[name]), as_written):
            value, spread = values[name], errors[name]
            values[name] = value.masked_fill((value.abs() < CANCELLED * spread) & spread.isfinite(), 0)
            errors[name], is_worse = _bound(value, spread, as_written[name])
            worse += [f"the output `{name}`"] * is_worse
    return Estimate(values, errors, worse)
