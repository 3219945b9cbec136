"""For a call that is too large to judge whole: a smaller one that gives some rows of its output, and no others.

A row is an index of the output's second axis from the end, in every matrix or head.
"""

from collections.abc import Callable, Mapping
from typing import Any

from kernelproof.core.dtypes import Array
from kernelproof.reference.algebra.attention import keys_ahead, within_window

Arguments = dict[str, Any]  # the stored values of the operands, and the attributes


def _rows_of(array: Array, rows: Array) -> Array:
    """Of an operand that may broadcast along them."""
    return array.take(rows, -2) if array.ndim > 1 and array.shape[-2] > 1 else array


def _of_matmul(rows: Array, given: Mapping[str, Any]) -> Arguments:
    return {"a": given["a"].take(rows, -2)}


def _of_gemm(rows: Array, given: Mapping[str, Any]) -> Arguments:
    addend = {"c": _rows_of(given["c"], rows)} if "c" in given else {}
    return {"a": given["a"].take(rows, -1 if given["transpose_a"] else -2), **addend}


def _of_attention(rows: Array, given: Mapping[str, Any]) -> Arguments:
    changed: Arguments = {name: _rows_of(given[name], rows) for name in ("q", "bias", "mask") if name in given}
    if (causal := given["causal"]) != "none":
        ahead = keys_ahead(rows, (given["q"].shape[-2], given["k"].shape[-2]), causal)
        changed |= {"causal": "none", "mask": within_window(ahead, causal, -1, -1) & changed.get("mask", True)}
    return changed


# Each gives the arguments that change.
SMALLER_CALLS: dict[str, Callable[[Array, Mapping[str, Any]], Arguments]] = {
    "matmul": _of_matmul,
    "gemm": _of_gemm,
    "attention": _of_attention,
}
