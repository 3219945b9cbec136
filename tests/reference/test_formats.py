"""Each packed format agrees with an outside source on every code, and fills act on the weights that codes stand for."""

import ml_dtypes
import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper
from oracles.packed import MICROSCALED, decoded

from kernelproof import Declarations, assert_matches, cases
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference.formats import FORMATS
from kernelproof.validation.check.judge import judge_for

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

BYTES = np.arange(256, dtype=np.uint8)
GGUF = [name for name, each in FORMATS.items() if each.scale]


@pytest.mark.parametrize("name", GGUF)
def test_gguf_agrees_on_every_value_of_every_byte(name):
    size = FORMATS[name].size
    blocks = np.random.default_rng(0).integers(0, 256, (size, 256, size), np.uint8)
    blocks[np.arange(size), :, np.arange(size)] = BYTES
    data = blocks.reshape(-1, 2 * size)
    np.testing.assert_array_equal(FORMATS[name].parts(data).real().astype(np.float32), decoded(name, data))


def test_gguf_agrees_on_every_scale():
    data = np.full((2**16, 18), 0x9F, np.uint8)
    data[:, :2] = np.arange(2**16, dtype="<u2")[:, None].view(np.uint8)
    found, right = FORMATS["q4_0"].parts(data).real(), decoded("q4_0", data)
    is_finite = np.isfinite(right)
    assert np.array_equal(np.isfinite(found), is_finite)
    assert np.array_equal(found[is_finite], right[is_finite])


@pytest.mark.parametrize("name", MICROSCALED)
def test_ml_dtypes_agrees_on_every_element_with_every_scale(name):
    codes = BYTES[:128] if name == "nvfp4" else BYTES  # its scale has no sign
    data = np.tile(BYTES, (len(codes), 1))
    scales = codes[:, None].repeat(256 // FORMATS[name].size, 1)
    np.testing.assert_array_equal(FORMATS[name].parts(data, scales).real(), decoded(name, data, scales))


def onnx_runtimes_weights(data, scales, zero_points):
    """`MatMulNBits`, times the identity."""
    (n, groups), k = scales.shape, 2 * data.shape[1]
    constants = {"b": data.reshape(n, groups, -1), "scales": scales, "zero_points": zero_points}
    constants = [numpy_helper.from_array(value, name) for name, value in constants.items() if value is not None]
    sizes = {"K": k, "N": n, "bits": 4, "block_size": k // groups}
    node = helper.make_node("MatMulNBits", ["a", *(x.name for x in constants)], ["y"], domain="com.microsoft", **sizes)
    a, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "ay")
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(helper.make_graph([node], "", [a], [y], constants), opset_imports=opsets, ir_version=10)
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"a": np.eye(k, dtype=np.float32)})[0].T


@pytest.mark.parametrize("asymmetric", [False, True])
@pytest.mark.parametrize(("name", "shift"), [("uint4", 0), ("int4", 8)])
def test_onnx_runtime_agrees_on_every_code_with_every_zero_point(name, shift, asymmetric):
    """It has only unsigned codes. Adding 8 to a signed one flips its highest bit."""
    data = np.tile(BYTES, (16, 1))
    scales = np.float32(np.arange(16 * 16).reshape(16, 16) - 100.5)
    unsigned = ((np.arange(16)[:, None] + np.arange(16)) % 16).astype(np.uint8)
    packed = unsigned[:, ::2] | unsigned[:, 1::2] << 4
    right = onnx_runtimes_weights(data ^ np.uint8(0x11 * shift), scales, packed if asymmetric else None)
    found = FORMATS[name].parts(data, scales, unsigned - float(shift) if asymmetric else None).real()
    assert np.array_equal(found, right)


@pytest.mark.parametrize("name", ["float8_e4m3fnuz", "float8_e5m2fnuz"])
def test_a_product_reads_every_code_of_fnuz(name):
    exponent_bits = int(name[8])
    exponent, fraction = np.divmod(np.arange(128), 2 ** (7 - exponent_bits))
    significand = fraction / 2 ** (7 - exponent_bits) + (exponent > 0)
    sizes = significand * 2.0 ** (np.maximum(exponent, 1) - 2 ** (exponent_bits - 1))
    right = np.float32([*sizes, np.nan, *-sizes[1:]])[:, None]
    a, one = BYTES.view(getattr(ml_dtypes, name))[:, None], np.float32(1)
    assert_matches(right, "matmul_scaled", a, np.ones((1, 1), a.dtype), one, one)
    with pytest.raises(AssertionError, match="254 of 256"):  # as if it had the bias of the usual type
        assert_matches(2 * right, "matmul_scaled", a, np.ones((1, 1), a.dtype), one, one)


def drawn(name, **row):
    layout = FORMATS[name]
    row |= {"scales.dtype": "uint8"} if layout.scale_codes else {}
    blocks = 4096 // (32 if layout.has_real_scales else layout.block)
    (case,) = cases("matmul_packed", [{"m": 4, "n": 16, "blocks": blocks, "format": name, "dtype": "float32", **row}])
    data = CaseData(case, seed=0)
    return data, layout.parts(*(tensor.array for _, tensor in data.inputs[1:]))


@pytest.mark.parametrize("name", FORMATS)
def test_fills_act_on_the_weights(name):
    codes = FORMATS[name].elements.codes
    assert {*drawn(name, **{"w.fill": "every"})[1].levels.flat} == {*codes.values[codes.finite]}
    for fill, sign in (("positive", 1), ("negative", -1)):
        _, parts = drawn(name, **{"w.fill": fill})
        half_step = parts.matrix(np.abs(parts.scales)) / 2  # Q4_K's zero may lie between two codes
        assert np.mean(sign * parts.real() >= -half_step) > 0.999
        assert np.mean(sign * parts.real() > 0) > 0.8
    exact = judge_for(drawn(name, fill="exact")[0], Declarations()).expected[0]
    assert np.array_equal(exact.lower, exact.upper)


@pytest.mark.parametrize("fill", ["steps", "exact", "random", "positive"])
@pytest.mark.parametrize("name", FORMATS)
def test_a_dropped_group_shows_at_4096(name, fill):
    data, parts = drawn(name, fill=fill)
    a, w = data.inputs[0][1].real(), parts.real()
    judge = judge_for(data, Declarations(quantized_activations=fill == "steps"))
    assert not judge.verdict([np.float32(a @ w.T)]).mismatch
    assert judge.verdict([np.float32(a[:, :-32] @ w[:, :-32].T)]).mismatch


@pytest.mark.parametrize("block", [32, 256])
def test_activations_in_int8_need_their_declaration(block):
    data, parts = drawn("q4_k", fill="sparse")
    a, w = (tensor.array for _, tensor in data.inputs)
    blocks = a.reshape(len(a), -1, block)
    step = np.abs(blocks).max(2, keepdims=True) / 127

    def product(rounding):
        rounded = rounding(np.nan_to_num(blocks / step)) * step.astype(np.float16)
        return np.float32(rounded.reshape(a.shape) @ parts.real().T)

    with pytest.raises(AssertionError, match=r"rounded to int8 by block.*declare quantized_activations=true"):
        assert_matches(product(np.rint), "matmul_packed", a, w, format="q4_k")
    declared = {"quantized_activations": True}
    assert_matches(product(np.rint), "matmul_packed", a, w, format="q4_k", declarations=declared)
    far = product(lambda x: np.floor(x - 0.5))
    with pytest.raises(AssertionError, match="are wrong"):
        assert_matches(far, "matmul_packed", a, w, format="q4_k", declarations=declared)
