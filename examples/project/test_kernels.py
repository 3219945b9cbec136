import numpy as np
from kernels import swish

from kernelproof import assert_matches, cases, product


def test_swish_on_my_own_data():
    x = np.linspace(-8, 8, 101, dtype=np.float32)
    assert_matches(swish(x), "swish", x)


def test_swish_on_my_own_cases(validate):
    for case in cases("swish", product(x=[(3,), (4, 4)], beta=[0.5, 2.0], dtype=["float32"])):
        validate(case)
