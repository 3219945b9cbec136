"""Each gated fault shows on its witness, and only with its switch."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from kernelproof import assert_matches
from kernelproof.targets.options import offering

KERNELS = Path(__file__).parents[2] / "benchmarks" / "guidance" / "kernels"


def load(op, faults):
    with offering({"faults": faults}):
        return runpy.run_path(str(KERNELS / f"{op}.py"))


@pytest.mark.slow
@pytest.mark.parametrize("op", ["avg_pool2d", "conv2d", "gemm", "layer_norm", "reduce_sum", "softmax"])
def test_a_witness_fails_only_with_its_switch(op):
    right = load(op, "")
    assert len(right["FAULTS"]) == 5
    assert right["WITNESSES"].keys() == right["FAULTS"].keys()
    for fault, (shapes, attributes) in right["WITNESSES"].items():
        rng = np.random.default_rng(0)
        operands = [rng.standard_normal(shape, np.float32) for shape in shapes]
        assert_matches(right[op](*operands, **attributes), op, *operands, **attributes)

        others = load(op, ",".join(name for name in right["FAULTS"] if name != fault))
        assert_matches(others[op](*operands, **attributes), op, *operands, **attributes)

        wrong = load(op, fault)[op](*operands, **attributes)
        with pytest.raises(AssertionError):
            assert_matches(wrong, op, *operands, **attributes)
