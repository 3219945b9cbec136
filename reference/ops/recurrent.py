"""Recurrent layers, in ONNX's layout.

`x` is (steps, batch, inputs). Every other operand has a leading axis of directions: 2 if `bidirectional`, else 1.
`w` and `r` have a block of rows for each gate, and `bias` holds the biases of `w` and then those of `r`. `out` is
(steps, directions, batch, features). One step is a sequence of length 1.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra import functions
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.functions import maximum, minimum
from kernelproof.reference.algebra.primitives import concatenate
from kernelproof.reference.operation import Given, Rule, operation
from kernelproof.reference.ops.activation import relu, sigmoid, tanh
from kernelproof.reference.ops.normalization import layer_norm
from kernelproof.reference.shapes import Specs

Direction = Literal["forward", "reverse", "bidirectional"]
Operands = dict[str, Ball]  # those of one direction that are present
State = tuple[Ball, ...]

_BACKWARDS = {"forward": [False], "reverse": [True], "bidirectional": [False, True]}
NORM_EPSILON = 1e-8  # LiteRT's


def _shapes(gates: int, batch: int, inputs: int, units: int, features: int) -> dict[str, Shape]:
    """Of one direction. With a projection, the hidden state has other `features` than the cell has `units`."""
    return {
        "w": (gates * units, inputs),
        "r": (gates * units, features),
        "bias": (2 * gates * units,),
        "h": (batch, features),
        "c": (batch, units),
        "peephole": (3 * units,),
        "norm": (gates * units,),
        "projection": (features, units),
        "projection_bias": (features,),
    }


def _sizes(gates: int) -> Callable[..., dict[str, Shape]]:
    def sizes(
        steps: int, batch: int, inputs: int, units: int, direction: Direction, features: int = 0, extras: str = ""
    ) -> dict[str, Shape]:
        """`extras` names the optional operands that are present, joined by `+`."""
        shapes = _shapes(gates, batch, inputs, units, features or units)
        present = {"w", "r", *filter(None, extras.split("+"))}
        if features:
            present.add("projection")
        require(present <= shapes.keys(), f"extras are among {', '.join(shapes)}")
        directions = len(_BACKWARDS[direction])
        return {"x": (steps, batch, inputs)} | {name: (directions, *shapes[name]) for name in present}

    return sizes


def _rule(gates: int, states: str) -> Rule:
    def rule(
        x: Shape,
        r: Shape,
        direction: Direction,
        specs: Specs,
        gate_clip: float,
        cell_clip: float = 0,
        projection_clip: float = 0,
    ) -> list[Shape]:
        require(len(x) == len(r) == 3 and x[0], "x and r have rank 3, and there is at least one step")
        steps, batch, inputs = x
        units, projected = r[1] // gates, "projection" in specs
        shapes = _shapes(gates, batch, inputs, units, r[2] if projected else units)
        directions = len(_BACKWARDS[direction])
        for name, shape in shapes.items():
            shape = (directions, *shape)
            require(name not in specs or specs[name].shape == shape, f"{name} must be {shape}")
        require(projected or "projection_bias" not in specs, "projection_bias needs a projection")
        require(units or "norm" not in specs, "there is nothing to normalize")
        require(
            gate_clip >= 0 and cell_clip >= 0 and (projection_clip >= 0 or not projected), "a clip cannot be negative"
        )
        return [(steps, directions, *shapes["h"]), *((directions, *shapes[name]) for name in states)]

    return rule


def _damped(u: Array) -> Array:
    """Rows that sum to about 1 in magnitude: with larger ones, a worst-case bound grows at every step."""
    return np.asarray((4 * u - 2) / u.shape[-1])


_recurrent = partial(operation, rows=lambda: {"x": -1, "w": -1}, weight="w", bias="bias")
_DAMPED = {"r": Given(draw=_damped), "projection": Given(draw=_damped)}


def _unrolled(
    step: Callable[[Ball, Operands, State], State], gates: int, x: Ball, direction: Direction, **given: Ball | None
) -> tuple[Ball, ...]:
    """Every step's hidden state, and the last of each state. `inference` kernels may store them in a 16-bit type."""
    operands = {name: each for name, each in given.items() if each}
    steps, batch, _ = x.shape
    _, rows, features = operands["r"].shape
    zeros = {"h": x.exactly(np.zeros((batch, features))), "c": x.exactly(np.zeros((batch, rows // gates)))}
    sequences, lasts = [], []
    for index, backward in enumerate(_BACKWARDS[direction]):
        own = {name: operand[index] for name, operand in operands.items()}
        state = tuple(own.get(name, zeros[name]) for name in zeros if name in given)
        hidden = {}
        for time in reversed(range(steps)) if backward else range(steps):
            state = step(x[time], own, tuple(each.stored() for each in state))
            hidden[time] = state[0]
        sequences.append(concatenate([hidden[time][None, None] for time in range(steps)]))
        lasts.append(state)
    finals = (concatenate([each[None] for each in kind]) for kind in zip(*lasts, strict=True))
    return concatenate(sequences, 1), *finals


def _blocks(x: Ball, count: int) -> list[Ball]:
    size = x.shape[-1] // count
    return [x[..., block * size : (block + 1) * size] for block in range(count)]


def _added(a: Ball, b: Ball) -> Ball:
    """Terms of a gate, which an unfused kernel may group in another way, such as each product with its own bias."""
    storage = a.arithmetic.storage if a.arithmetic.declared.narrow_intermediates else None
    return (a + b).widened(storage.eps * (a.magnitude + b.magnitude)) if storage else a + b


def _biased(x: Ball, own: Operands, *blocks: int, of: int) -> Ball:
    for block in blocks if "bias" in own else ():
        x = _added(x, _blocks(own["bias"], of)[block])
    return x


def _clipped(x: Ball, limit: float) -> Ball:
    return minimum(maximum(x.rounded(), -limit), limit) if limit else x


@_recurrent(sizes=_sizes(1), given=_DAMPED, outputs={"out": (), "hidden": ()}, infer=_rule(1, "h"))
def rnn(
    x: Ball,
    w: Ball,
    r: Ball,
    bias: Ball | None = None,
    h: Ball | None = None,
    *,
    direction: Direction = "forward",
    activation: Literal["tanh", "relu", "sigmoid"] = "tanh",
    gate_clip: float = 0.0,
) -> tuple[Ball, ...]:
    """`h = activation(x @ w.T + h @ r.T + biases)` at each step. A clip of 0 is none.

    Bound: carried through the steps.
    Known as: NERNNLayer | - | RNN
    """

    def step(x: Ball, own: Operands, state: State) -> State:
        total = _biased(_added(x @ own["w"].T, state[0] @ own["r"].T), own, 0, 1, of=2)
        return ({"tanh": tanh, "relu": relu, "sigmoid": sigmoid}[activation](_clipped(total, gate_clip)),)

    return _unrolled(step, 1, x, direction, w=w, r=r, bias=bias, h=h)


@_recurrent(sizes=_sizes(3), given=_DAMPED, outputs={"out": (), "hidden": ()}, infer=_rule(3, "h"))
def gru(
    x: Ball,
    w: Ball,
    r: Ball,
    bias: Ball | None = None,
    h: Ball | None = None,
    *,
    direction: Direction = "forward",
    linear_before_reset: bool = False,
    gate_clip: float = 0.0,
) -> tuple[Ball, ...]:
    """A gated recurrent unit, with the update, reset and candidate gates in that order.

    With `linear_before_reset` (PyTorch, cuDNN), the reset gate scales `h @ r.T` and its bias; without, it scales `h`.

    Bound: carried through the steps. The last blend may also be `n + z * (h - n)`.
    Known as: - | - | GRU
    """

    def step(x: Ball, own: Operands, state: State) -> State:
        (h,) = state
        inputs, weights = _blocks(x @ own["w"].T, 3), _blocks(own["r"].T, 3)
        update, reset = (
            sigmoid(_clipped(_biased(_added(inputs[gate], h @ weights[gate]), own, gate, 3 + gate, of=6), gate_clip))
            for gate in (0, 1)
        )
        if linear_before_reset:
            total = _biased(inputs[2], own, 2, of=6) + reset * _biased(h @ weights[2], own, 5, of=6)
        else:
            total = _biased(_added(inputs[2], (reset * h) @ weights[2]), own, 2, 5, of=6)
        candidate = tanh(_clipped(total, gate_clip))
        storage = x.arithmetic.storage if x.arithmetic.declared.narrow_intermediates else None
        rewritten = 2 * (storage or x.arithmetic.working).eps * (h.magnitude + candidate.magnitude)
        return (((1 - update) * candidate + update * h).widened(rewritten),)

    return _unrolled(step, 3, x, direction, w=w, r=r, bias=bias, h=h)


@_recurrent(sizes=_sizes(4), given=_DAMPED, outputs={"out": (), "hidden": (), "cell": ()}, infer=_rule(4, "hc"))
def lstm(
    x: Ball,
    w: Ball,
    r: Ball,
    bias: Ball | None = None,
    h: Ball | None = None,
    c: Ball | None = None,
    peephole: Ball | None = None,
    norm: Ball | None = None,
    projection: Ball | None = None,
    projection_bias: Ball | None = None,
    *,
    direction: Direction = "forward",
    coupled: Literal["none", "input", "forget"] = "none",
    gate_clip: float = 0.0,
    cell_clip: float = 0.0,
    projection_clip: float = 0.0,
) -> tuple[Ball, ...]:
    """Long short-term memory, with the input, output, forget and cell gates in that order. A clip of 0 is none.

    With `norm`, each gate is layer-normalized and scaled by it before its biases are added. A `coupled` gate is 1 less
    the other: `input` is LiteRT's and Compute Library's CIFG, and `forget` is ONNX's `input_forget`. `gate_clip` is
    ONNX's `clip`; the other two are LiteRT's.

    Bound: carried through the steps.
    Known as: NELSTMLayer | Lstm, UnidirectionalSequenceLstm | LSTM
    """

    def step(x: Ball, own: Operands, state: State) -> State:
        h, c = state
        totals = _blocks(_added(x @ own["w"].T, h @ own["r"].T), 4)

        def gate(index: int, cell: Ball | None) -> Ball:
            total = totals[index]
            if cell and peephole:
                total = total + cell * _blocks(own["peephole"], 3)[index]
            if norm:
                scale = _blocks(own["norm"], 4)[index]
                total = layer_norm(total.rounded(), scale, 0 * scale, epsilon=NORM_EPSILON)
            return (sigmoid if cell else tanh)(_clipped(_biased(total, own, index, 4 + index, of=8), gate_clip))

        keep = 1 - gate(0, c) if coupled == "forget" else gate(2, c)
        admit = 1 - keep if coupled == "input" else gate(0, c)
        c = _clipped(keep * c + admit * gate(3, None), cell_clip)
        h = gate(1, c) * tanh(c)
        if projection:
            h = h.stored() @ own["projection"].T
            h = _clipped(h + own["projection_bias"] if projection_bias else h, projection_clip)
        return h, c

    extras = {"peephole": peephole, "norm": norm, "projection": projection, "projection_bias": projection_bias}
    return _unrolled(step, 4, x, direction, w=w, r=r, bias=bias, h=h, c=c, **extras)


def _quantized_sizes(batch: int, inputs: int, units: int) -> dict[str, Shape]:
    return {"x": (batch, inputs + units), "w": (4 * units, inputs + units), "bias": (4 * units,), "c": (batch, units)}


def _quantized_shapes(x: Shape, w: Shape, bias: Shape, c: Shape) -> list[Shape]:
    require(len(x) == len(c) == 2 and x[0] == c[0], "x and c are matrices with a row for each batch")
    require(w == (4 * c[1], x[1]) and bias == w[:1], "w and bias must fit x and c")
    return [c, c]


@operation(
    ["qasymm8"],
    sizes=_quantized_sizes,
    weight="w",
    bias="bias",
    given={"c": Given(("qsymm16",))},
    outputs={"out": (), "cell": ("qsymm16",)},
    infer=_quantized_shapes,
)
def quantized_lstm(x: Ball, w: Ball, bias: Ball, c: Ball) -> tuple[Ball, Ball]:
    """One step of the 8-bit LSTM with a 16-bit cell. `x` is the input followed by the last output, which share a scale.

    The gates are in `lstm`'s order, and saturate at 8 before their activations.

    Bound: 16-bit fixed point. Gates have 12 fractional bits, the cell has 11, and each activation is within 16 steps
    of 2^-15.
    Known as: NELSTMLayerQuantized | QuantizedLstm | -
    """

    def fixed(value: Ball, fraction_bits: int, steps: float = 0.76) -> Ball:
        return value.rounded().widened(steps * 2.0**-fraction_bits)

    *gates, candidate = _blocks(fixed(_clipped(x @ w.T + bias, 8), 12, steps=1), 4)
    admit, show, keep = (fixed(functions.sigmoid(gate), 15, steps=16) for gate in gates)
    cell = _clipped(fixed(keep * c, 11) + fixed(admit * fixed(functions.tanh(candidate), 15, steps=16), 11), 16)
    return fixed(show * fixed(functions.tanh(cell), 15, steps=16), 15), cell
