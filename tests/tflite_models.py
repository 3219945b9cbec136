"""A small quantized network in the manner of MobileNet, as a TFLite file."""

import numpy as np

from kernelproof.targets.bridges.litert import model
from kernelproof.targets.python import Quant


class Builder(model.Builder):
    def __init__(self):
        super().__init__()
        self.random = np.random.default_rng(0)

    def tensor(self, name, shape, dtype="int8", scales=None, zero_point=0, axis=0, data=None):
        return super().tensor(name, shape, dtype, None if scales is None else Quant(scales, zero_point, axis), data)

    def layer(self, kind, inputs, output, table="", **options):
        super().layer(kind, inputs, [output], table, **options)
        return output

    def weighted(self, name, x, shape, axis=0):
        """The input, weights with a scale for each channel, and a bias."""
        channels, terms = shape[axis], np.prod(shape) / shape[axis]
        scales = np.float32(self.random.uniform(0.5, 1.5, channels) / 64 / np.sqrt(terms))
        w = self.tensor(f"{name}/w", shape, "int8", scales, axis=axis, data=self.random.integers(-127, 128, shape))
        scales = scales * np.float32(self.graph.tensors[x].quantization.scale[0])
        return [
            x,
            w,
            self.tensor(f"{name}/b", [channels], "int32", scales, data=self.random.integers(-999, 999, channels)),
        ]


def mobile_network():
    b, relu6 = Builder(), {"fusedActivationFunction": 3}
    once, twice = ({"strideH": step, "strideW": step} for step in (1, 2))

    def activation(name, *shape, scale=0.03, zero_point=-9):
        return b.tensor(name, [1, *shape], "int8", scale, zero_point)

    def ints(name, values):
        return b.tensor(name, np.shape(values), "int32", data=values)

    image = b.tensor("image", [1, 18, 18, 3], "float32")
    x = b.layer("QUANTIZE", [image], activation("quantized", 18, 18, 3, scale=0.016))
    x = b.layer("CONV_2D", b.weighted("stem", x, [8, 3, 3, 3]), activation("stem", 9, 9, 8), "Conv2D", **twice, **relu6)
    operands, out = b.weighted("depthwise", x, [1, 3, 3, 16], 3), activation("depthwise", 9, 9, 16)
    y = b.layer("DEPTHWISE_CONV_2D", operands, out, "DepthwiseConv2D", depthMultiplier=2, **once, **relu6)
    y = b.layer("CONV_2D", b.weighted("project", y, [8, 1, 1, 16]), activation("project", 9, 9, 8), "Conv2D", **once)
    x = b.layer("ADD", [x, y], activation("residual", 9, 9, 8, scale=0.05), "Add", fusedActivationFunction=1)
    x = b.layer("PAD", [x, ints("padding", [[0, 0], [0, 1], [1, 0], [0, 0]])], activation("pad", 10, 10, 8, scale=0.05))
    window = {"filterHeight": 3, "filterWidth": 2, **twice}
    y = b.layer("MAX_POOL_2D", [x], activation("peak", 5, 5, 8, scale=0.05), "Pool2D", **window)
    x = b.layer("AVERAGE_POOL_2D", [x], activation("average", 5, 5, 8, scale=0.05), "Pool2D", **window)
    x = b.layer("CONCATENATION", [x, y], activation("both", 5, 5, 16, scale=0.05), "Concatenation", axis=3)
    x = b.layer("REVERSE_V2", [x, ints("axis", [1])], activation("mirror", 5, 5, 16, scale=0.05))
    x = b.layer("MEAN", [x, ints("axes", [1, 2])], activation("mean", 16), "Reducer")
    x = b.layer("FULLY_CONNECTED", b.weighted("logits", x, [10, 16]), activation("logits", 10), "FullyConnected")
    x = b.layer("SOFTMAX", [x], activation("softmax", 10, scale=1 / 256, zero_point=-128), "Softmax", beta=1.0)
    b.graph.inputs, b.graph.outputs = [image], [b.layer("DEQUANTIZE", [x], b.tensor("scores", [1, 10], "float32"))]
    return b
