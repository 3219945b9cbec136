"""Formulas that users compose are sound: float32 evaluation stays inside the bound that they carry."""

import itertools
import operator

import numpy as np
import pytest
import scipy.special

from kernelproof import Declarations, Quantization, SimpleTensor, formulas
from kernelproof.core.dtypes import DTYPES
from kernelproof.formulas import Ball, total
from kernelproof.reference.algebra.arithmetic import arithmetic_for
from kernelproof.reference.algebra.expected import expect

SIZE = 6
EPS = 2.0**-23

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def ball(values, accuracy="strict", dtype="float32", quantization=None):
    tensor = SimpleTensor.of(values, dtype, quantization)
    return Ball.of(tensor, arithmetic_for(tensor.dtype, Declarations(accuracy=accuracy)))


def allowed(result, dtype="float32"):
    return expect(result, DTYPES[dtype], None, "computes")


def accepts(result, output, dtype="float32"):
    return not allowed(result, dtype).rejects(np.asarray(output, dtype)).any()


def in_order(*terms):
    """A float32 sum from first to last."""
    return np.cumsum(np.hstack(terms), dtype=np.float32)[-1]


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def layer_norm(x, scale, bias):
    centred = x - x.mean(-1, keepdims=True)
    return centred / np.sqrt((centred * centred).mean(-1, keepdims=True) + 1e-5) * scale[0] + bias[0]


def either_type(arity, function):
    return arity, function, function


# A step's number of operands, its formula, and the same in float32. Every step keeps a square matrix square.
STEPS = {
    **{each.__name__: either_type(2, each) for each in (operator.add, operator.sub, operator.mul, operator.truediv)},
    "negate": either_type(1, operator.neg),
    "scale": either_type(1, lambda x: 0.3 * x),
    "shift": either_type(1, lambda x: 1.1 - x),
    "divide": either_type(1, lambda x: x / 7),
    "reciprocal": either_type(1, lambda x: 1 / x),
    "transpose": either_type(1, lambda x: x.transpose(1, 0)),
    "below_peak": either_type(2, lambda x, y: x - y.max(1, keepdims=True)),
    "maximum": (2, formulas.maximum, np.maximum),
    "minimum": (2, formulas.minimum, np.minimum),
    "relu": (1, formulas.relu, lambda x: np.maximum(x, 0)),
    "exp": (1, formulas.exp, np.exp),
    "tanh": (1, formulas.tanh, np.tanh),
    "erf": (1, formulas.erf, scipy.special.erf),
    "sigmoid": (1, formulas.sigmoid, lambda x: 1 / (1 + np.exp(-x))),
    "gelu": (1, formulas.gelu, lambda x: 0.5 * x * (1 + scipy.special.erf(x * 0.5**0.5))),
    "hypot": (2, lambda x, y: formulas.sqrt(x * x + y * y), lambda x, y: np.sqrt(x * x + y * y)),
    "matmul": (2, formulas.matmul, np.matmul),
    "plus_total": (2, lambda x, y: x + total(y, 0, keepdims=True), lambda x, y: x + y.sum(0, keepdims=True)),
    "less_mean": (2, lambda x, y: x - formulas.mean(y, 1), lambda x, y: x - y.mean(1, keepdims=True)),
    "softmax": (1, formulas.softmax, softmax),
    "layer_norm": (3, lambda x, scale, bias: formulas.layer_norm(x, scale[0], bias[0]), layer_norm),
    "sort": (1, lambda x: formulas.top_k(x, k=SIZE, largest=False)[0], np.sort),
}
SPECIAL = [0, -0.0, np.inf, -np.inf, np.nan, 3e38, 1e-45, 88.7, -100]
INPUTS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "integers": lambda random, shape: random.integers(-3, 4, shape),
    "close": lambda random, shape: 1 + EPS * random.integers(-4, 5, shape),
    "special": lambda random, shape: random.choice([-2, -1, 1, 2, 3] * 20 + SPECIAL, shape),
    "scales": lambda random, shape: random.normal(size=shape) * 2.0 ** random.integers(-12, 13, shape),
}


@pytest.mark.slow_except(inputs=["special"])
@pytest.mark.parametrize("accuracy", ["strict", "inference"])
@pytest.mark.parametrize("inputs", INPUTS)
def test_random_formulas_stay_inside_their_bounds(inputs, accuracy):
    blind = []
    for seed in range(100):
        random = np.random.default_rng(seed)
        arrays = [INPUTS[inputs](random, (SIZE, SIZE)).astype(np.float32) for _ in range(3)]
        balls, program = [ball(array, accuracy) for array in arrays], []
        for name in random.choice(list(STEPS), 6):
            arity, formula, in_float32 = STEPS[name]
            picks = random.permutation([-1, *random.integers(len(balls), size=arity - 1)])
            program.append(f"{name}{picks}")
            result, got = formula(*(balls[pick] for pick in picks)), in_float32(*(arrays[pick] for pick in picks))
            assert got.dtype == np.float32
            assert accepts(result, got), (seed, program)
            assert accepts(formulas.argmax(result, axis=1), got.argmax(1), "int64"), (seed, program)
            assert accepts(formulas.top_k(result, k=3)[1], (-got).argsort(1)[:, :3], "int64"), (seed, program)
            balls.append(result)
            arrays.append(got)
        blind.append(allowed(result).too_wide.mean())
    assert np.mean(blind) < 0.25


# Added one at a time to an accumulator that starts at 1.5, every one of these is lost.
CRUMBS = np.full(200, 0.49 * EPS, np.float32)


@pytest.mark.parametrize(
    ("formula", "sign"),
    [
        pytest.param(lambda terms, start: terms + start, 1, id="sum + ball"),
        pytest.param(lambda terms, start: start + terms, 1, id="ball + sum"),
        pytest.param(lambda terms, start: 1.5 + terms, 1, id="constant + sum"),
        pytest.param(lambda terms, start: terms - -start, 1, id="sum - ball"),
        pytest.param(lambda terms, start: start + -1 * terms, -1, id="ball + -1 * sum"),
        pytest.param(lambda terms, start: start - terms, -1, id="ball - sum"),
        pytest.param(lambda terms, start: -terms + start, -1, id="-sum + ball"),
        pytest.param(lambda terms, start: 1.5 - terms, -1, id="constant - sum"),
        pytest.param(lambda terms, start: total(start.reshape(1), 0) - terms, -1, id="sum - sum"),
    ],
)
def test_an_accumulator_may_start_from_what_is_added_to_a_sum(formula, sign):
    result = formula(total(ball(CRUMBS), 0), ball(1.5))
    assert accepts(result, in_order(1.5, sign * CRUMBS))
    assert accepts(result, in_order(sign * CRUMBS, 1.5))
    assert not accepts(result, 1.501)


# Added in this order they give 0; with the ones first, 2.
CANCELLING = [2.0**25, 1, 1, -(2.0**25)]


def test_a_sum_whose_sign_is_in_doubt_frees_what_depends_on_the_sign():
    doubtful, zero = total(ball(CANCELLING), 0), ball(0.0)
    assert accepts(doubtful / zero, np.nan)
    assert accepts(formulas.sqrt(-doubtful), 0)
    assert accepts(doubtful * ball(np.inf), np.nan)
    assert not accepts(ball(2.0) / zero, np.nan)
    assert not accepts(formulas.sqrt(doubtful - 1000), 0)


def test_a_computed_zero_divides_with_either_sign():
    quotient = 1 / total(ball([-0.0]), 0)
    assert accepts(quotient, np.inf)
    assert accepts(quotient, -np.inf)
    assert not accepts(1 / ball(-0.0), np.inf)


def test_unsigned_integers_subtract_with_wrapping():
    x = ball([0, 5], dtype="uint8")
    assert [each.value.tolist() for each in (x - 1, 1 - x, x - x[::-1])] == [[255, 4], [1, 252], [251, 5]]


@pytest.mark.parametrize("move", [lambda x: x, lambda x: formulas.concat([x], axis=0)], ids=["direct", "moved"])
def test_argmax_takes_either_of_two_equal_sums(move):
    index = formulas.argmax(move(total(ball([CANCELLING, sorted(CANCELLING, key=abs)]), 1)), axis=0)
    assert accepts(index, 0, "int64")
    assert accepts(index, 1, "int64")


def test_argmax_takes_either_of_two_values_that_rounding_can_tie():
    x = ball([[1, 1, 0], [1, 1, 0]]) + ball([[EPS / 8, EPS / 4, 0], [0, 0.001, 0]])
    index = formulas.argmax(x, axis=1)
    assert accepts(index, [0, 1], "int64")
    assert accepts(index, [1, 1], "int64")
    assert not accepts(index, [1, 0], "int64")


@pytest.mark.parametrize(
    "x",
    [
        pytest.param(formulas.relu(ball([-1, -2, -3]) * 0.3), id="computed"),
        pytest.param(ball([9, 9, 8], dtype="qasymm8", quantization=Quantization(0.3, 5)), id="quantized"),
    ],
)
def test_argmax_wants_the_first_of_a_certain_tie(x):
    assert [index for index in range(3) if accepts(formulas.argmax(x, axis=0), index, "int64")] == [0]


def test_top_k_takes_any_order_that_the_bounds_allow():
    x = ball([5, 4, 3, 1]).widened(np.array([0, 0, 1.5, 0]))
    values, indices = formulas.top_k(x, k=2)
    answers = itertools.product(range(4), repeat=2)
    assert {each for each in answers if accepts(indices, each, "int64")} == {(0, 1), (0, 2)}
    assert accepts(values, [5, 4.5])
    assert not accepts(values, [5, 4.6])
    assert not accepts(values, [5.1, 4])


def test_a_free_element_frees_the_ranking_of_its_row_alone():
    x = ball([[3, 2, 1], [3, 2, 1]]).free_where([[False, False, True], [False, False, False]])
    assert allowed(formulas.argmax(x, axis=1), "int64").unspecified.tolist() == [True, False]
    for output, dtype in zip(formulas.top_k(x, k=1), ("float32", "int64"), strict=True):
        assert allowed(output, dtype).unspecified.tolist() == [[True], [False]]


def test_float64_takes_a_float32_constant_only_if_that_is_declared():
    def scaled(alpha, **declared):
        x = SimpleTensor.of([7.0], "float64")
        return formulas.linear(Ball.of(x, arithmetic_for(x.dtype, Declarations(**declared))), alpha=alpha)

    narrow = [7 * float(np.float32(0.3))]
    assert not accepts(scaled(0.3), narrow, "float64")
    assert accepts(scaled(0.3, float32_constants=True), narrow, "float64")
    assert not accepts(scaled(0.5, float32_constants=True), [3.5 + 1e-12], "float64")  # float32 holds this one exactly


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_storage_arithmetic_covers_both_narrow_types(dtype):
    def summed(arithmetic):
        x = SimpleTensor.of([2048] + [1] * 16, dtype)
        return total(Ball.of(x, arithmetic_for(x.dtype, Declarations(arithmetic=arithmetic))), 0)

    assert accepts(summed("storage"), 2048, dtype)  # each 1 is lost
    assert not accepts(summed("float32"), 2048, dtype)


@pytest.mark.parametrize(
    ("op", "stored", "quantization", "attributes", "narrowed", "wrong"),
    [
        ("reduce_prod", [1, 4, 100], Quantization(0.1), {"axes": (0,)}, 5, 20),
        ("reduce_sum", [-126] + [-127] * 200_000, Quantization(1.0, -127), {"axes": (0,)}, -125, -110),
        ("resize", [[[[0, 30000]]]], None, {"size": (1, 3), "coordinates": "asymmetric"}, [0, 20010, 30000], 20005),
    ],
)
def test_integer_kernels_may_declare_fixed_point_intermediates(op, stored, quantization, attributes, narrowed, wrong):
    x = SimpleTensor.of(stored, "qasymm8_signed" if quantization else "int16", quantization)

    def rejects(output, **declared):
        y = getattr(formulas, op)(Ball.of(x, arithmetic_for(x.dtype, Declarations(**declared))), **attributes)
        answers = [expect(each, x.dtype, quantization, "computes") for each in (y if isinstance(y, list) else [y])]
        output = np.broadcast_to(output, answers[0].lower.shape)
        return np.logical_and.reduce([each.rejects(output) for each in answers])

    assert rejects(narrowed).any()
    assert not rejects(narrowed, narrow_intermediates=True).any()
    assert rejects(wrong, narrow_intermediates=True).all()


def test_an_unfused_recurrent_cell_may_add_each_bias_to_its_own_product():
    arithmetic = arithmetic_for(DTYPES["float16"], Declarations(narrow_intermediates=True))
    x, one, bias = np.linspace(1, 8, 500, dtype=np.float16), np.ones((1, 1, 1)), np.float16([[0.7, -0.6]])
    given = (x.reshape(1, -1, 1), one, one, bias, -x.reshape(1, -1, 1))
    y, _ = formulas.rnn(*(Ball.of(SimpleTensor.of(each, "float16"), arithmetic) for each in given), activation="relu")
    assert accepts(y, ((x + bias[0, 0]) + (bias[0, 1] - x)).reshape(y.shape), "float16")


def test_an_unfused_gru_may_store_the_difference_that_it_blends():
    arithmetic = arithmetic_for(DTYPES["float16"], Declarations(narrow_intermediates=True))
    x, h = np.meshgrid(np.linspace(2, 6, 200, dtype=np.float16), np.linspace(-0.02, 0.02, 50, dtype=np.float16))
    w = np.ones((1, 3, 1))
    given = (x.reshape(1, -1, 1), w, 0 * w, np.zeros((1, 6)), h.reshape(1, -1, 1))
    y, _ = formulas.gru(*(Ball.of(SimpleTensor.of(each, "float16"), arithmetic) for each in given))
    update, candidate = (function(x.astype(float)).astype(np.float16) for function in (scipy.special.expit, np.tanh))
    assert accepts(y, ((h - candidate) * update + candidate).reshape(y.shape), "float16")


def test_a_norm_may_be_found_where_a_float64_square_overflows():
    assert accepts(formulas.l2_normalize(ball([1e300], dtype="float64")), [1], "float64")
    assert not accepts(formulas.l2_normalize(ball([1e100], dtype="float64")), [0], "float64")


def test_a_leaky_relu_without_a_slope_may_be_relu():
    assert accepts(formulas.leaky_relu(ball([-np.inf]), alpha=0), [0])
    assert not accepts(formulas.leaky_relu(ball([-np.inf]), alpha=0.1), [0])


def test_a_negative_subnormal_may_compare_as_zero():
    x = [-1.0762296e-38]
    assert accepts(formulas.leaky_relu(ball(x, "inference")), x)
    assert not accepts(formulas.leaky_relu(ball(x, "strict")), x)
    steep = formulas.prelu(ball(x, "inference"), ball([-3e38], "inference"))
    assert accepts(steep, x)
    assert not accepts(steep, [-1e-7])


def test_a_subnormal_remainder_may_keep_its_sign():
    for accuracy in ("inference", "strict"):
        y = formulas.mod(ball([7e-45, 1e-30], accuracy), ball([-7633.304] * 2, accuracy))
        assert accepts(y, [7e-45, -7633.304]) == (accuracy == "inference")
        assert not accepts(y, [-7633.304, 1e-30])


def test_a_result_may_be_flushed_before_it_rounds_up_to_a_normal_value():
    def product(factor):
        return ball([2.0**-126], "inference", "bfloat16") * ball([factor], "inference", "bfloat16")

    assert accepts(product(1 - 2.0**-8), [0], "bfloat16")
    assert not accepts(product(1), [0], "bfloat16")


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
def test_a_blend_with_an_undefined_border_is_free(dtype):
    y = formulas.remap(ball([[10, 20]], dtype=dtype), ball([[0.5, 1.5]]), ball([[0, 0]]), border="undefined")
    assert allowed(y, dtype).unspecified.tolist() == [[False, True]]


def test_beyond_either_edge_a_blend_may_read_two_pixels():
    y = formulas.remap(
        ball([[1, np.nan, 2, 3, np.nan, 4]]), ball([[-3, 2.5, 8]]), ball([[0, 0, 0]]), border="replicate"
    )
    assert allowed(y).unspecified.tolist() == [[True, False, True]]


@pytest.mark.parametrize("border", ["replicate", "constant", "undefined"])
def test_the_last_pixel_may_be_blended_from_the_one_before(border):
    first, last = np.float32([1, 0.001])
    y = formulas.remap(ball([[first, last]]), ball([[1]]), ball([[0]]), border=border)
    assert first + (last - first) != last
    assert accepts(y, [[first + (last - first)]])
    assert not accepts(y, [[last * 1.01]])


@pytest.mark.parametrize("limited", [False, True])
def test_only_a_limited_luma_may_be_clamped(limited):
    def red(luma):
        x = ball([[[luma, 128], [luma, 200]]], dtype="uint8")
        return {
            round(each.value[0, 0, 0])
            for each in formulas.color_convert(x, source="YUYV422", target="RGB888", limited=limited)
        }

    assert len(red(16)) == 1
    assert len(red(0)) == 1 + limited
    assert (red(16) < red(0)) == limited


def test_a_small_error_may_tip_the_last_rounding_in_float64():
    x, offset = ball([2.0**-53 / 3], dtype="float64"), ball([1], dtype="float64")
    y = x * 3 + offset  # beside the tie between 1 and the next float
    assert accepts(y, [1], "float64")
    assert accepts(y, [1 + 2.0**-52], "float64")
    assert not accepts(y, [1 + 2.0**-51], "float64")
    assert not accepts(ball([2.0**-53], dtype="float64") + offset, [1 + 2.0**-52], "float64")


def test_a_bias_that_is_scaled_apart_from_the_mean_may_overflow():
    _, fused = formulas.fuse_batch_norm(ball([1, 1]), ball([2e38, 2]), ball([0.25, 0.25]), ball([3e38, 3]), epsilon=0)
    assert accepts(fused, [np.inf, 2])
    assert not accepts(fused, [2e38, 2.001])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_key_that_the_lowest_value_masks_leaves_a_narrow_bound(dtype):
    q, k, v = (ball(np.reshape(each, (1, 1, -1, 1)), dtype=dtype) for each in ([1.0], [-1.0, 1], [5.0, 7]))
    y = formulas.attention(q, k, v, ball([np.finfo(dtype).min, 0], dtype=dtype))
    assert accepts(y, [[[[7]]]], dtype)
    assert not accepts(y, [[[[7.01]]]], dtype)


def test_a_fused_rotation_need_not_overflow_in_float64():
    x, cos, sin = (ball(each, dtype="float64") for each in ([[[[1e200, np.inf]]]], [[1e200]], [[1.0]]))
    y = formulas.rotary_embedding(x, cos, sin)
    assert accepts(y, [[[[-np.inf, np.inf]]]], "float64")
    assert not accepts(y, [[[[-np.inf, 0]]]], "float64")
