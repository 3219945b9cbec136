import math
import operator

import numpy as np
import torch

from oracles.common import each_element, in_torch, to_whole

IN_TORCH = "rsqrt", "reciprocal", "exp", "expm1", "log", "log1p", "sin", "cos", "tan", "erf", "floor", "ceil"

ORACLES = {
    **{name: in_torch(getattr(torch, name)) for name in IN_TORCH},
    "sqrt": lambda x: np.sqrt(x.astype(float)),  # PyTorch's is not correctly rounded on every processor
    "abs": each_element(abs),
    "neg": each_element(operator.neg),
    "sign": in_torch(torch.sign),
    "square": each_element(lambda x: x * x),
    "round": lambda x, rounding: each_element(lambda x: to_whole(x, rounding) if math.isfinite(x) else x)(x),
}
