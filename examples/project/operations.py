from kernelproof.formulas import Ball, operation, sigmoid


@operation(span=5)
def swish(x: Ball, *, beta: float = 1.0) -> Ball:
    """`x * sigmoid(beta * x)`. The bound follows from the steps."""
    return x * sigmoid(beta * x)
