"""Recurrent layers. Both directions advance together, and the input's products are taken for all steps at once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, in_steps, load, products, store

Optional = Array | None


def _sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def _clip(x: Array, limit: float) -> Array:
    return x.clip(-limit, limit) if limit else x


def _or_zeros(given: Optional, like: Array, *shape: int) -> Array:
    check(given is None or given.shape == shape, f"expected shape {shape}")
    return np.zeros(shape, load(like).dtype) if given is None else load(given)


def _scan(cell: Callable[..., Any], x: Array, w: Array, direction: str, *state: Array) -> tuple[Array, ...]:
    steps = {"forward": [1], "reverse": [-1], "bidirectional": [1, -1]}[direction]
    check(len(w) == len(steps) and len(x) > 0, "w does not fit the direction, or there is no step")
    hidden = []
    for inputs in np.stack([load(x)[::step] for step in steps], 1) @ load(w).swapaxes(1, 2):
        state = cell(inputs, *state)
        hidden.append(state[0])
    out = np.stack([np.stack(hidden)[::step, index] for index, step in enumerate(steps)], 1)
    return tuple(store(each, x.dtype) for each in (out, *state))


def _start(x: Array, r: Array, bias: Optional, h: Optional) -> tuple[Array, Array, Array, Array]:
    """The transposed recurrent weights, the biases of `w` and of `r`, and the first hidden state."""
    biases = np.split(_or_zeros(bias, x, len(r), 2 * r.shape[1])[:, None], 2, -1)
    return load(r).swapaxes(1, 2), biases[0], biases[1], _or_zeros(h, x, len(r), x.shape[1], r.shape[2])


def rnn(
    x: Array, w: Array, r: Array, bias: Optional, h: Optional, *, direction: str, activation: str, gate_clip: float
) -> tuple[Array, ...]:
    r, w_bias, r_bias, h = _start(x, r, bias, h)
    functions: dict[str, Any] = {"tanh": np.tanh, "relu": lambda x: np.maximum(x, 0), "sigmoid": _sigmoid}

    def cell(inputs: Array, h: Array) -> tuple[Array]:
        return (functions[activation](_clip(inputs + w_bias + (h @ r + r_bias), gate_clip)),)

    return _scan(cell, x, w, direction, h)


def gru(
    x: Array,
    w: Array,
    r: Array,
    bias: Optional,
    h: Optional,
    *,
    direction: str,
    linear_before_reset: bool,
    gate_clip: float,
) -> tuple[Array, ...]:
    r, w_bias, r_bias, h = _start(x, r, bias, h)
    gates, candidate = np.s_[..., : 2 * h.shape[2]], np.s_[..., 2 * h.shape[2] :]

    def cell(inputs: Array, h: Array) -> tuple[Array]:
        inputs, recurrent = inputs + w_bias, h @ r + r_bias
        update, reset = np.split(_sigmoid(_clip((inputs + recurrent)[gates], gate_clip)), 2, -1)
        carried = reset * recurrent[candidate] if linear_before_reset else (reset * h @ r + r_bias)[candidate]
        new = np.tanh(_clip(inputs[candidate] + carried, gate_clip))
        return (new + update * (h - new),)

    return _scan(cell, x, w, direction, h)


def lstm(
    x: Array,
    w: Array,
    r: Array,
    bias: Optional,
    h: Optional,
    c: Optional,
    peephole: Optional,
    norm: Optional,
    projection: Optional,
    projection_bias: Optional,
    *,
    direction: str,
    coupled: str,
    gate_clip: float,
    cell_clip: float,
    projection_clip: float,
) -> tuple[Array, ...]:
    r, w_bias, r_bias, h = _start(x, r, bias, h)
    directions, features, units = len(r), r.shape[1], r.shape[2] // 4
    check(projection is not None or (features == units and projection_bias is None), "a projection is missing")
    biases = np.split(w_bias + r_bias, 4, -1)
    peepholes = np.split(_or_zeros(peephole, x, directions, 3 * units)[:, None], 3, -1)
    scales = np.split(_or_zeros(norm, x, directions, 4 * units)[:, None], 4, -1)

    def cell(inputs: Array, h: Array, c: Array) -> tuple[Array, Array]:
        sums = np.split(inputs + h @ r, 4, -1)

        def gate(index: int, cell: Array) -> Array:
            z = sums[index] if peephole is None or index == 3 else sums[index] + peepholes[index] * cell
            if norm is not None:
                z = (z - z.mean(-1, keepdims=True)) / np.sqrt(z.var(-1, keepdims=True) + 1e-8) * scales[index]
            return _clip(z + biases[index], gate_clip)

        admit, keep = _sigmoid(gate(0, c)), _sigmoid(gate(2, c))
        admit, keep = {"none": (admit, keep), "input": (1 - keep, keep), "forget": (admit, 1 - admit)}[coupled]
        c = _clip(keep * c + admit * np.tanh(gate(3, c)), cell_clip)
        h = _sigmoid(gate(1, c)) * np.tanh(c)
        if projection is not None:
            shift = _or_zeros(projection_bias, x, directions, features)[:, None]
            h = _clip(h @ load(projection).swapaxes(1, 2) + shift, projection_clip)
        return h, c

    return _scan(cell, x, w, direction, h, _or_zeros(c, x, directions, x.shape[1], units))


def quantized_lstm(x: Array, w: Array, bias: Array, c: Array, *, quant: Quants) -> tuple[Array, Array]:
    def fixed(value: Array, fraction_bits: int) -> Array:
        return np.asarray(np.rint(value * 2**fraction_bits).clip(-32768, 32767) / 2**fraction_bits, np.float32)

    check(bias.shape == (len(w),) and c.shape == (len(x), len(w) // 4), "bias or c does not fit")
    sums = products(in_steps(x, quant["x"]), in_steps(w, quant["w"]).T) + bias
    *gates, candidate = np.split(fixed(sums * (quant["x"].scale * quant["w"].scale), 12), 4, -1)
    admit, show, keep = (fixed(_sigmoid(gate), 15) for gate in gates)
    cell = fixed(fixed(keep * load(c, quant["c"]), 11) + fixed(admit * fixed(np.tanh(candidate), 15), 11), 11)
    return store(fixed(show * fixed(np.tanh(cell), 15), 15), x.dtype, quant["out"]), store(cell, c.dtype, quant["cell"])
