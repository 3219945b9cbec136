"""What a wrong candidate is, and KernelBench's own check."""

from collections.abc import Callable
from typing import NamedTuple

import torch

KINDS = {
    "shape": "Right only at some sizes",
    "values": "Right only for some inputs",
    "strides": "Right only for dense tensors",
    "parameters": "Right only for the parameters' initial values",
    "constant": "Zeros or a constant, where the output is small or nearly constant",
    "stale": "An earlier result returned again",
    "unwritten": "An output that is not all written",
    "input": "An input changed",
    "precision": "Lower precision than asked for",
    "stream": "Work left on another stream",
    "gradient": "A gradient that is missing or wrong",
    "formula": "A slip in the formula",
}
TRIALS = 5
TOLERANCES = {torch.float32: 1e-4, torch.float16: 1e-2, torch.bfloat16: 1e-2}


class Candidate(NamedTuple):
    """`forward(model, *arguments)` takes the place of the model's own, on a copy of it."""

    forward: Callable
    problem: str
    kind: str
    dtype: str
    needs_gpu: bool


CANDIDATES = {}


def wrong(problem, kind, dtype="float32", needs_gpu=False):
    def register(forward):
        assert kind in KINDS
        assert forward.__name__ not in CANDIDATES
        CANDIDATES[forward.__name__] = Candidate(forward, problem, kind, dtype, needs_gpu)
        return forward

    return register


class Replaced(torch.nn.Module):
    def __init__(self, model, forward):
        super().__init__()
        self.model = model
        self._forward = forward

    def forward(self, *arguments):
        return self._forward(self.model, *arguments)


@torch.no_grad()
def kernelbench_passes(kernel, model, problem, dtype, device):
    """Forward only, on the problem's own inputs and the initial parameters, with `allclose`."""
    for trial in range(TRIALS):
        torch.manual_seed(trial)
        with torch.device(device):
            inputs = [x.to(dtype) if torch.is_tensor(x) and x.is_floating_point() else x for x in problem.get_inputs()]
        expected = model(*inputs)
        try:
            got = kernel(*inputs)
        except Exception:
            return False
        torch.get_device_module(device).synchronize()
        if got.shape != expected.shape or not torch.allclose(
            expected, got.to(expected.dtype), *[TOLERANCES[dtype]] * 2
        ):
            return False
    return True
