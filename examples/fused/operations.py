from kernelproof.formulas import Ball, gelu, operation


@operation(
    sizes=lambda m, n, k: {"x": (m, k), "w": (k, n), "bias": (n,)},
    rows=lambda: {"x": -1, "w": -2},
    weight="w",
    bias="bias",
)
def dense_gelu(x: Ball, w: Ball, bias: Ball) -> Ball:
    """`gelu(x @ w + bias)`, fused."""
    return gelu(x @ w + bias)
