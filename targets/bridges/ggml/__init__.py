"""ggml's CPU backend, which llama.cpp runs on. Options: `folder`, of its libraries, and `threads`.

Its products and its attention give only float32, and attention takes only float32 queries. In a 16-bit case, ggml's own
casts come before and after.
"""

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bridges import only
from kernelproof.targets.bridges.ggml.graph import DETAILS as DETAILS
from kernelproof.targets.bridges.ggml.graph import Graph
from kernelproof.targets.python import kernel

DTYPES = ["float32"]
DECLARATIONS = {"matmul_packed": {"quantized_activations": True}}
_WITH_HALF = ["float32", "float16"]
_WITH_BOTH = ["float32", "float16", "bfloat16"]
_NEOX = 2  # the mode of rope that pairs features from each half


def _has_terms(a: Array) -> None:
    only(a.shape[-1], "ggml asserts that a product has terms")


def _indices(x: Array) -> Array:
    """ggml has only a dense vector of int32."""
    return np.ascontiguousarray(x, np.int32).reshape(-1)


def _rows(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "rows")


def _dense(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "dense")


@kernel(strides=_rows("a", "w") | _dense("out"), domain="format in ('q4_0', 'q8_0', 'q4_k', 'q6_k')")
def matmul_packed(a: Array, w: Array, *, format: str, out: Array) -> None:
    _has_terms(a)
    with Graph() as graph:
        graph.compute(graph.node("mul_mat", graph.over(w, format), a), out)


@kernel(dtypes=_WITH_BOTH, strides=_rows("x", "w") | _dense("out"))
def fully_connected(x: Array, w: Array, *, out: Array) -> None:
    _has_terms(x)
    with Graph() as graph:
        graph.compute(graph.node("mul_mat", w, graph.as_float32(x)), out)


@kernel(dtypes=_WITH_BOTH, strides=_rows("a", "w") | _dense("out"))
def matmul_grouped(a: Array, w: Array, offsets: Array, *, out: Array) -> None:
    _has_terms(a)
    experts = np.arange(len(w), dtype=np.int32).repeat(np.diff(offsets))
    with Graph() as graph:
        graph.compute(graph.node("mul_mat_id", w, graph.as_float32(a[:, None]), experts[:, None]), out[:, None])


def _added_mask(
    shape: tuple[int, ...], bias: Array | None, mask: Array | None, causal: str, dtype: type
) -> Array | None:
    """ggml has one mask, which is added to the scores, and has a row for each query."""
    if bias is None and mask is None and causal == "none":
        return None
    only(bias is None or bias.dtype == dtype, f"the mask is {dtype.__name__}")
    queries, keys = shape[-2:]
    reach = {"none": keys, "top_left": 0, "bottom_right": keys - queries}[causal]
    seen = np.tri(queries, keys, reach, bool) & (True if mask is None else mask)
    return np.ascontiguousarray(np.where(seen, 0 if bias is None else bias, -np.inf), dtype)


@kernel(dtypes=_WITH_BOTH, strides=_rows("q", "k", "v") | _dense("out"))
def attention(
    q: Array,
    k: Array,
    v: Array,
    bias: Array | None,
    mask: Array | None,
    *,
    scale: float | None,
    causal: str,
    softcap: float,
    out: Array,
) -> None:
    added = _added_mask((q.shape[2], k.shape[2]), bias, mask, causal, np.float16)
    factor = q.shape[3] ** -0.5 if scale is None else float(scale)
    with Graph() as graph:
        y = graph.node("flash_attn_ext", graph.as_float32(q), k, v, added, factor, 0.0, float(softcap))
        graph.compute(y, out.swapaxes(1, 2))


@kernel(strides="dense")
def masked_softmax(x: Array, bias: Array | None, mask: Array | None, *, scale: float, causal: str, out: Array) -> None:
    added = _added_mask(x.shape, bias, mask, causal, np.float32)
    with Graph() as graph:
        graph.compute(graph.node("soft_max_ext", x, added, float(scale), 0.0), out)


@kernel(strides=_rows("x") | _dense("scale", "out"))
def rms_norm(x: Array, scale: Array, *, epsilon: float, out: Array) -> None:
    with Graph() as graph:
        graph.compute(graph.node("mul", graph.node("rms_norm", x, float(epsilon)), scale), out)


@kernel(strides=_rows("x") | _dense("scale", "bias", "out"))
def layer_norm(x: Array, scale: Array, bias: Array, *, epsilon: float, out: Array) -> None:
    with Graph() as graph:
        graph.compute(graph.node("add", graph.node("mul", graph.node("norm", x, float(epsilon)), scale), bias), out)


def _turned(
    name: str, x: Array, positions: Array, base: float, pairs: int | None, interleaved: bool, scale: float, out: Array
) -> None:
    """All sequences of a call share their positions, so each has a call of its own."""
    features = x.shape[3] // 2 * 2 if pairs is None else 2 * pairs
    only(x.shape[3] % 2 == 0, "the features go in pairs")
    for rows, places, result in zip(x, positions, out, strict=True):
        with Graph() as graph:
            how = features, 0 if interleaved else _NEOX, 0, float(base), float(scale), 0.0, 1.0, 0.0, 0.0
            y = graph.node(name, rows.swapaxes(0, 1), _indices(places), None, *how)
            graph.compute(y, result.swapaxes(0, 1))


@kernel(dtypes=_WITH_HALF, strides=_rows("x") | _dense("out"))
def rope(
    x: Array, positions: Array, *, base: float, pairs: int | None, interleaved: bool, position_scale: float, out: Array
) -> None:
    _turned("rope_ext", x, positions, base, pairs, interleaved, position_scale, out)


@kernel(dtypes=_WITH_HALF, strides=_rows("grad_out") | _dense("grad_x"))
def rope_backward(
    grad_out: Array,
    positions: Array,
    *,
    base: float,
    pairs: int | None,
    interleaved: bool,
    position_scale: float,
    out: Array,
) -> None:
    _turned("rope_ext_back", grad_out, positions, base, pairs, interleaved, position_scale, out)


@kernel(dtypes=_WITH_HALF, strides="dense")
def swiglu(gate: Array, up: Array, *, out: Array) -> None:
    with Graph() as graph:
        graph.compute(graph.node("swiglu_split", gate, up), out)


@kernel(dtypes=_WITH_HALF, strides="dense")
def geglu(gate: Array, up: Array, *, approximate: str, out: Array) -> None:
    with Graph() as graph:
        graph.compute(graph.node("geglu_split" if approximate == "tanh" else "geglu_erf_split", gate, up), out)


@kernel(dtypes=_WITH_BOTH, strides=_rows("table") | _dense("ids", "out"))
def embedding(table: Array, ids: Array, *, out: Array) -> None:
    with Graph() as graph:
        graph.compute(graph.node("get_rows", table, _indices(ids)), out)


@kernel(strides="dense")
def embedding_backward(grad_out: Array, ids: Array, *, vocabulary: int, out: Array) -> None:
    with Graph() as graph:
        rows = grad_out.reshape(ids.size, out.shape[1])
        graph.compute(graph.node("get_rows_back", rows, _indices(ids), out), out)
