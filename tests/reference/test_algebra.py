"""A ball takes NumPy's operators, and each carries the bound, or the doubt, that it should."""

import builtins
import operator

import numpy as np
import pytest

from kernelproof import Declarations, SimpleTensor, assert_matches, formulas
from kernelproof.core.dtypes import as_dtype
from kernelproof.formulas import Ball, concatenate, scan, take, where
from kernelproof.reference.algebra.arithmetic import arithmetic_for
from kernelproof.reference.algebra.expected import expect
from kernelproof.reference.operation import OPERATIONS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def ball(values, dtype="float32"):
    tensor = SimpleTensor.of(values, dtype)
    return Ball.of(tensor, arithmetic_for(tensor.dtype, Declarations(accuracy="strict")))


def allowed(result, dtype="float32"):
    return expect(result, as_dtype(dtype), None, "computes")


def alike(formula):
    return formula, formula


def with_constant(formula):
    """A kernel holds the constant in its own type."""
    constant = np.linspace(0.1, 1.7, 25).reshape(5, 5)
    return lambda x, y: formula(x, constant), lambda x, y: formula(x, constant.astype(np.float32))


# A formula, and the same in float32.
FORMULAS = {
    "product": alike(lambda x, y: x @ y.T + x[0]),
    "batch of products": alike(lambda x, y: x[None].mT @ y.swapaxes(0, 1)),
    "dot": alike(lambda x, y: x[0] @ y[1]),
    "square": alike(lambda x, y: (x - y) ** 2),
    "powers": alike(lambda x, y: abs(x) ** y + 2**x + abs(y) ** 1.5),
    "sums": alike(lambda x, y: x.sum() + y.sum(axis=0, keepdims=True)),
    "means": alike(lambda x, y: x.mean() + y.mean(axis=(0,))),
    "extremes": alike(lambda x, y: (x * y).min(axis=1) + (x + y).max() + x.max(axis=0)),
    "mask as a factor": alike(lambda x, y: (x > y) * x * y),
    "count": alike(lambda x, y: ((x > 0) & ~(y > 0) | (x == y)).sum(1)),
    "any and all": alike(lambda x, y: (x > 1).any(1) ^ (y > -1).all(0)),
    "where": (lambda x, y: where(x * y < 0.1, x / y, 0.3), lambda x, y: np.where(x * y < 0.1, x / y, 0.3)),
    "concatenate": (lambda x, y: concatenate([x * y, y], 1), lambda x, y: np.concatenate([x * y, y], 1)),
    "scan": (lambda x, y: scan(x * y, 1), lambda x, y: np.cumsum(x * y, 1)),
    "take": (lambda x, y: take(x * y, formulas.argmax(y, axis=0), 1), lambda x, y: (x * y).take(y.argmax(0), 1)),
    "constant on the right": with_constant(lambda x, c: (x - c) * c / c @ c),
    "constant on the left": with_constant(lambda x, c: c @ (c / (c - c * x))),
    "constant after a sum": with_constant(lambda x, c: x.sum(0) * c - c),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_float32_is_inside_the_bound_and_a_small_change_is_not(name):
    formula, in_float32 = FORMULAS[name]
    for seed in range(20):
        x, y = np.random.default_rng(seed).normal(size=(2, 5, 5)).astype(np.float32)
        got = np.asarray(in_float32(x, y))
        expected = allowed(formula(ball(x), ball(y)), got.dtype)
        assert expected.value.shape == got.shape
        assert not expected.rejects(got).any()
        wrong = got * np.float32(1.01) + np.float32(0.01) if got.dtype == np.float32 else ~got
        assert expected.rejects(np.asarray(wrong)).mean() > 0.9


def doubtful():
    """The first may be on either side of 0."""
    return ball([0.1, 2, -2]).widened(0.5)


@pytest.mark.parametrize("relation", [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne])
def test_a_comparison_is_free_where_it_is_in_doubt(relation):
    expected = allowed(relation(doubtful(), 0), "bool")
    assert expected.unspecified.tolist() == [True, False, False]
    assert expected.value.array.tolist() == relation(doubtful().value, 0).tolist()


@pytest.mark.parametrize(
    "decided",
    [
        pytest.param(lambda holds: where(holds, 1, 2), id="where"),
        pytest.param(lambda holds: ~holds & True, id="logic"),
        pytest.param(lambda holds: 0.5 * holds, id="factor"),
        pytest.param(lambda holds: 1 - holds, id="difference"),
        pytest.param(lambda holds: holds[:, None].sum(1), id="count"),
        pytest.param(lambda holds: holds[:, None].all(1), id="all"),
        pytest.param(lambda holds: holds[:, None] @ np.ones(1), id="product"),
        pytest.param(lambda holds: holds[:, None].sum(1, keepdims=True) @ np.ones(1, int), id="integer product"),
        pytest.param(lambda holds: ball([5, 6])[holds[:, None].sum(1)], id="index"),
        pytest.param(lambda holds: ball([5, 6, 7]).free_where(holds & False), id="free_where"),
    ],
)
def test_doubt_reaches_what_a_comparison_decides_and_nothing_else(decided):
    assert allowed(decided(doubtful() > 0).as_real()).unspecified.tolist() == [True, False, False]


def test_a_boolean_counts_as_a_number():
    holds = ball([1, -1]) > 0
    assert [each.value.tolist() for each in (holds * 0.5, 1 - holds, holds + holds)] == [[0.5, 0], [0, 1], [2, 0]]


def test_integers_compare_with_constants_that_they_cannot_hold():
    x = ball([2, 200], "uint8")
    assert [each.value.tolist() for each in (x < 2.5, x > -1, x == 456)] == [[True, False], [True] * 2, [False] * 2]


def test_a_ball_is_true_and_is_found_by_identity():
    a, b = ball([0, 0]), ball([0, 0])
    assert a
    assert formulas.less(a, b)
    assert formulas.equal(a, b)
    assert a in [None, "a", b, a]
    assert a not in [None, 0, b]
    assert {a: 1, b: 2}[b] == 2
    assert operator.eq(a, None) is False
    with pytest.raises(TypeError, match="use `where`"):
        bool(a < b)
    with pytest.raises(TypeError, match="use `where`"):
        a[a < b]


def test_an_operation_in_a_formula_takes_constants_and_a_bare_axis():
    x = ball([[1, 3]])
    assert formulas.reduce_mean(formulas.mul(x, 0.5), axes=1).value.tolist() == [1]
    assert formulas.reduce_max(formulas.add(x, np.array([4, 0])), axes=-1).value.tolist() == [5]


def test_formulas_has_every_bundled_operation_and_hides_no_builtin():
    bundled = {name: each for name, each in OPERATIONS.items() if each.function.__module__.startswith("kernelproof.")}
    others = {name for name, each in bundled.items() if vars(formulas)[name] is not each.checked}
    assert others == {"erf", "maximum", "minimum", "sqrt"}  # the bare functions
    assert bundled.keys() - {*formulas.__all__} == bundled.keys() & {*dir(builtins)}


@pytest.mark.parametrize("accuracy", ["strict", "inference"])
def test_a_product_may_be_taken_in_any_order(accuracy):
    def own(values):
        return Ball.of(SimpleTensor.of(values), arithmetic_for(as_dtype("float32"), Declarations(accuracy=accuracy)))

    random = np.random.default_rng(0)
    a, b, c = (random.normal(size=(3, 4000)) * 2.0 ** random.integers(-148, 126, (3, 4000))).astype(np.float32)
    product, quotient = allowed(own(a) * own(b) * own(c)), allowed(own(a) * own(b) / own(c))
    certain = np.isfinite(product.value.array) & np.isfinite(quotient.value.array) & (c != 0)
    for expected, outputs in [(product, [a * c * b, b * c * a]), (quotient, [a / c * b, b / c * a])]:
        assert not any((expected.rejects(each) & certain).any() for each in outputs)
    ordinary = np.float32([3.3])
    assert allowed(own(ordinary) * own(ordinary) * own(ordinary)).rejects(ordinary**3 * np.float32(1.000001)).all()


def test_swiglu_may_multiply_by_a_subnormal_first():
    gate, up = np.meshgrid(np.linspace(-5, 5, 41, dtype=np.float32), np.float32(1e-45) * np.arange(9, dtype=np.float32))
    assert_matches(gate * up / (1 + np.exp(-gate)), "swiglu", gate, up, declarations={"accuracy": "strict"})


def test_int8_activations_need_their_declaration():
    a = np.linspace(-3, 4, 32, dtype=np.float32)[None]
    operands = a, np.full((1, 1, 16), 0x9F, np.uint8), np.ones((1, 1), np.float32)
    step = np.float32(np.float16(4 / 127))
    y = np.round(a / step) @ np.tile(np.float32([7, 1]), 16)[:, None] * step
    with pytest.raises(AssertionError, match="declare quantized_activations=true"):
        assert_matches(y, "matmul_block_quantized", *operands)
    declared = {"quantized_activations": True}
    assert_matches(y, "matmul_block_quantized", *operands, declarations=declared)
    with pytest.raises(AssertionError, match="are wrong"):
        assert_matches(y * np.float32(1.1), "matmul_block_quantized", *operands, declarations=declared)


def test_a_choice_carries_its_ties_into_a_later_step():
    _, indices = formulas.top_k(ball([[1, 1, 0], [0, 2, 1]]), k=1)
    chosen = allowed(ball([10, 20, 30])[indices.settled])
    assert chosen.rejects(np.float32([[10], [10]])).tolist() == [[False], [True]]
    assert not chosen.rejects(np.float32([[20], [20]])).any()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_later_step_may_follow_each_way_of_a_tie_and_no_other(sign):
    scores = ball(sign * np.array([[1, 1, 0, 1], [0, 2, 1, 0], [3, 0, 0, -1]]))
    _, indices = formulas.top_k(scores, k=2, largest=sign > 0)
    digits = ball([1, 2, 3, 4])
    ways = indices.then(lambda chosen: (digits[chosen] * np.array([10, 1])).sum(-1))
    found = [{way.value[row] for way in ways} for row in range(3)]
    assert found == [{12, 14, 21, 24, 41, 42}, {23}, {12, 13}]
    assert all(np.isfinite(way.error).all() for way in ways)
    (crowded,) = formulas.top_k(ball([[0] * 9, [*range(9)]]), k=2)[1].then(lambda chosen: ball([*range(9)])[chosen])
    assert np.isfinite(crowded.error).tolist() == [[False, False], [True, True]]


def test_a_formula_that_returns_a_plain_array_gets_a_warning(monkeypatch):
    monkeypatch.setitem(OPERATIONS, "plain", None)

    @formulas.operation()
    def plain(x):
        return x.value / 3

    with pytest.warns(UserWarning, match="test_algebra.py: plain returns a plain array, so its bound is 0"):
        assert_matches(np.float32([1]), "plain", np.float32([3]))


@pytest.mark.parametrize(
    ("op", "dtype", "ulps"), [("sqrt", "float64", 1), ("div", "float64", 1), ("tanh", "float16", 4)]
)
def test_strict_has_the_ulps_of_each_type(op, dtype, ulps):
    operands = [np.array([0.3, 0.7], dtype), np.array([3, 7], dtype)][: 1 + (op == "div")]
    right = getattr(np, op.replace("div", "divide"))(*operands)
    off = right + ulps * np.spacing(right)
    assert_matches(off, op, *operands, declarations={"arithmetic": "float16"})
    strict = {"arithmetic": "float16", "accuracy": "strict"}
    assert_matches(right, op, *operands, declarations=strict)
    with pytest.raises(AssertionError, match="2 of 2 elements"):
        assert_matches(off, op, *operands, declarations=strict)


def test_an_exact_answer_is_right_however_wide_the_bound():
    x, zero = np.float32([5]), np.float32([0])
    assert_matches(zero, "layer_norm", x, x, zero)
    with pytest.raises(AssertionError, match="inconclusive"):
        assert_matches(zero + 1e-4, "layer_norm", x, x, zero)


@pytest.mark.parametrize("mode", ["bilinear", "nearest"])
def test_a_coordinate_too_large_for_float32_may_be_at_any_pixel_near_it(mode):
    x = np.zeros((1, 1, 2**23 + 1, 1), np.float32)
    x[0, 0, 2**22 + 1] = 1  # a pixel from the centre, whose coordinate may be off by two
    with pytest.raises(AssertionError, match="inconclusive"):
        assert_matches(np.ones((1, 1, 1, 1), np.float32), "resize", x, size=(1, 1), mode=mode)


def test_a_free_element_of_a_copy_may_have_either_sign():
    copied = expect(ball([1.0, 0.0]).free_where(np.array([True, False])), as_dtype("float32"), None, "copies")
    assert copied.rejects(np.float32([-5, -0.0])).tolist() == [False, True]
