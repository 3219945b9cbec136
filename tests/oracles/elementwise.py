import operator

import torch

from oracles.common import each_element, in_torch

ORACLES = {
    "add": each_element(operator.add),
    "mul": each_element(operator.mul),
    "exp": in_torch(torch.exp),
}
