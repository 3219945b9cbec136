"""Each memory and state check finds its fault, names it, and leaves the right kernel beside it alone."""

import platform

import numpy as np
import pytest

from kernelproof.core.arrangements import ARRANGEMENTS

SHAPES = [{"x": (3, size)} for size in (1, 7, 16, 19, 33, 64)]
RELU = "np.maximum(x, 0, out=out)"
BEYOND = "np.lib.stride_tricks.as_strided({0}[-1, -1:], (2,), ({0}.itemsize,))[1:]"
BEFORE = "np.lib.stride_tricks.as_strided({0}[0, :1], (2,), (-{0}.itemsize,))[1:]"
FE_UPWARD = {"x86_64": 0x800, "aarch64": 0x400000}[platform.machine()]
FLUSH_TO_ZERO = {"x86_64": (28, 0x8000), "aarch64": (0, 1 << 24)}[platform.machine()]


def relu_target(here, body, decorator="", top=""):
    return here.target(f"{top}\nmemo = {{}}\n{decorator}\ndef relu(x, *, out):\n    {body}\n")


@pytest.mark.parametrize(
    ("body", "row", "check", "words"),
    [
        ("np.maximum(x[:-1], 0, out=out[:-1])", {}, "unwritten", "only the last row"),
        ("out += np.maximum(x, 0)", {"fill": "positive"}, "accumulated", ""),
        ("out[...] = 0 * out + np.maximum(x, 0)", {"fill": "positive"}, "accumulated", ""),
        (f"{RELU}; x[0, 0] += 1", {}, "input_modified", "the input 'x'"),
        (f"{RELU}; {BEYOND.format('out')}[:] = 1", {}, "out_of_bounds", "'out'"),
        (f"{RELU}; {BEFORE.format('out')}[:] = 1", {}, "out_of_bounds", "'out'"),
        (f"{RELU}; {BEYOND.format('x')}[:] = 1", {"arrangement": "padded"}, "out_of_bounds", "outside 'x'"),
        (f"{RELU}; {BEYOND.format('out[:1]')}[:] = 1", {"arrangement": "subtensor"}, "out_of_bounds", "in a gap"),
        (f"{RELU}; {BEYOND.format('x')}.sum()", {}, "out_of_bounds", "past the end of 'x'"),
        (f"{RELU}; {BEFORE.format('x')}.sum()", {}, "out_of_bounds", "before the start of 'x'"),
        (f"{RELU}; out[0] += 0 * {BEYOND.format('x')}", {"arrangement": "padded"}, "leak", "the first row"),
        ("out[...] = memo.setdefault(x.shape, np.maximum(x, 0))", {"fill": "positive"}, "state", ""),
        ("out[...] = memo.setdefault((x.ctypes.data, x.shape), np.maximum(x, 0))", {"fill": "positive"}, "state", ""),
        (f"{RELU}; ctypes.CDLL(None).fesetround({FE_UPWARD})", {}, "fp_state", "the rounding mode"),
        (
            f"{RELU}; e = np.zeros(64, 'u1'); c, p = ctypes.CDLL(None), e.ctypes; c.fegetenv(p); "
            f"e[{FLUSH_TO_ZERO[0]}:][:4].view('u4')[0] |= {FLUSH_TO_ZERO[1]}; c.fesetenv(p)",
            {},
            "fp_state",
            "flush-to-zero",
        ),
    ],
)
def test_a_fault_is_named_in_every_case(here, body, row, check, words):
    for result in here.run(relu_target(here, body), "relu", *({**each, **row} for each in SHAPES)):
        assert (result.failed, result.check) == (True, check), result
        assert words in result.message


def test_an_unwritten_integer_is_found_even_if_it_should_equal_the_poison(here):
    target = here.target("def fill(*, shape, value, dtype, out): pass", dtypes=["uint8"])
    rows = ({"shape": (size,), "value": value, "dtype": "uint8"} for size in (3, 4, 5) for value in (0x5A, 0xA5))
    assert {result.status for result in here.run(target, "fill", *rows)} == {"fail"}


@pytest.mark.parametrize(
    ("body", "check"),
    [
        ("out[a <= b] = False", "unwritten"),
        ("out.view('u1')[...] = 2 * (a > b)", "values"),
        ("out.view('u1')[...] = 255 * (a > b)", ""),
    ],
)
def test_not_every_byte_is_true(here, body, check):
    target = here.target(f"def greater(a, b, *, out): {body}")
    results = here.run(target, "greater", *({"a": (3, size), "b": (3, size)} for size in (5, 6, 7)))
    assert {(result.failed, result.check) for result in results} == {(bool(check), check)}


def test_a_stray_read_into_a_conjunction_shows(here):
    body = f"def logical_and(a, b): return a & b & ({BEYOND.format('a')}.view('u1') != 0)"
    rows = ({"a": (3, size), "b": (3, size), "dtype": "bool", "arrangement": "padded"} for size in range(5, 13))
    assert "values" in {result.check for result in here.run(here.target(body, dtypes=["bool"]), "logical_and", *rows)}


def test_a_stray_read_into_a_maximum_shows_though_it_drops_nan(here):
    body = f"def reduce_max(x, *, axes): return np.fmax(x.max(1), {BEYOND.format('x')})"
    rows = ({**row, "axes": (1,), "arrangement": "padded"} for row in [*SHAPES, {"x": (2, 5)}, {"x": (2, 9)}])
    assert {result.check for result in here.run(here.target(body), "reduce_max", *rows)} == {"", "leak"}


def test_every_arrangement_reaches_the_kernel(here):
    describe = """
        DECLARATIONS = {"large_offsets": True}
        def relu(x, *, out):
            raise ValueError(repr([(element_strides(each), each.ctypes.data % 8) for each in (x, out)]))
    """
    rows = ({"x": (5, 6), "arrangement": name} for name in ARRANGEMENTS)
    results = here.run(here.target(describe), "relu", *rows)
    seen = {name: eval(each.message.partition(": ")[2]) for name, each in zip(ARRANGEMENTS, results, strict=True)}
    assert [strides for strides, _ in seen["contiguous"]] == [(6, 1), (6, 1)]
    assert seen["unaligned"] == [((6, 1), 4), ((6, 1), 4)]
    assert 0 in seen["broadcast"][0][0]
    for side in (0, 1):
        assert seen["padded"][side][0][0] > 6 < seen["subtensor"][side][0][0]
        assert seen["transposed"][side][0] == (1, 5)
        assert seen["stepped"][side][0] != (6, 1)
        assert seen["reversed"][side][0][1] == -1
        assert seen["flipped"][side][0] == (-6, 1)
        assert 4 * seen["far"][side][0][0] > 2**32


def test_a_kernel_that_needs_dense_rows_gets_them_however_far_apart(here):
    top = 'DECLARATIONS = {"large_offsets": True}'
    target = relu_target(here, f"assert x.strides[-1] == 4; {RELU}", '@kernel(strides="rows")', top)
    rows = ({"x": shape, "arrangement": "far"} for shape in ((9,), (1, 9), (3, 9)))
    assert {result.status for result in here.run(target, "relu", *rows)} == {"pass"}


@pytest.mark.slow
def test_a_kernel_gets_the_padding_and_alignment_that_it_asks_for_and_no_more(here):
    def results(columns):
        body = f"""assert x.ctypes.data % 64 == out.ctypes.data % 64 == 0 and x.strides[0] % 32 == 0
    np.lib.stride_tricks.as_strided(out, (len(out), out.shape[1] + {columns}))[...] = 7
    {RELU}"""
        asks = '@kernel(strides="rows", padding=(0, 3, 0, 0), alignment=64, row_alignment={"x": 32})'
        rows = ({**row, "arrangement": name} for row in SHAPES for name in ("contiguous", "subtensor", "unaligned"))
        return {result.check for result in here.run(relu_target(here, body, asks), "relu", *rows)}

    assert results(3) == {""}
    assert results(4) == {"out_of_bounds"}


@pytest.mark.slow_except(declared=[4])
@pytest.mark.parametrize(("declared", "check"), [(4, ""), (0, "out_of_bounds")])
def test_reading_ahead_is_allowed_as_far_as_declared(here, declared, check):
    target = relu_target(here, f"{RELU}; {BEYOND.format('x')}.sum()", f"@kernel(read_ahead={declared})")
    assert {result.check for result in here.run(target, "relu", *SHAPES)} == {check}


@pytest.mark.parametrize(("allowed", "check"), [("False", ""), ("{'a': True}", ""), ("{'b': True}", "in_place")])
def test_in_place_on_each_input_that_allows_it(here, allowed, check):
    source = f"@kernel(in_place={allowed})\ndef add(a, b, *, out):\n    out[...] = a\n    out += b"
    assert [result.check for result in here.run(here.target(source), "add", {"a": (3, 5)})] == [check]


@pytest.mark.parametrize(("factor", "check"), [("a", ""), ("state.setdefault('a', a)", "state")])
def test_what_was_prepared_meets_new_data_at_new_addresses(here, factor, check):
    source = f"""
        @kernel(prepare={{"b": lambda b: {{"b": b.copy()}}}})
        def matmul(a, state):
            return {factor} @ state["b"]
    """
    (result,) = here.run(here.target(source), "matmul", {"m": 3, "n": 4, "k": 5})
    assert result.check == check, result


@pytest.mark.parametrize(("deterministic", "check"), [(True, "determinism"), (False, "")])
def test_the_same_data_gives_the_same_bits_unless_declared(here, deterministic, check):
    source = f"""
        DECLARATIONS = {{"deterministic": {deterministic}}}
        shuffle = np.random.default_rng(0)
        def reduce_sum(x, *, axes): return np.ascontiguousarray(shuffle.permuted(x, axis=1)).sum(1)
    """
    assert [each.check for each in here.run(here.target(source), "reduce_sum", {"x": (9, 99), "axes": (1,)})] == [check]


def test_a_changed_rounding_mode_never_reaches_the_reference(here):
    target = relu_target(here, f"{RELU}; ctypes.CDLL(None).fesetround({FE_UPWARD})")
    assert [result.check for result in here.run(target, "relu", SHAPES[0], in_process=True)] == ["fp_state"]
    assert np.float32(1) + np.float32(2**-30) == 1


@pytest.mark.parametrize(
    ("body", "declared", "outcome"),
    [
        ("return np.asarray(x.argmax(axis))", True, ("pass", "")),
        ("return np.asarray(x.argmax(axis % x.ndim))", True, ("fail", "invalid")),
        ("os.abort()", True, ("crash", "crash")),
        ("os.abort()", False, ("unsupported", "")),
    ],
)
def test_invalid_arguments_must_be_rejected_cleanly(here, body, declared, outcome):
    target = here.target(f"DECLARATIONS = {{'validates': {declared}}}\ndef argmax(x, *, axis): {body}")
    (result,) = here.run(target, "argmax", {"x": (3, 4), "axis": 1, "invalid": {"axis": 2}})
    assert (result.status, result.check) == outcome


@pytest.mark.slow_except(index=["i + 1"])
@pytest.mark.parametrize(
    ("index", "check", "words"),
    [("i", "", ""), ("i + 1", "out_of_bounds", "'out'"), ("i - 1", "out_of_bounds", "'out'")],
)
def test_device_buffers_have_canaries(here, index, check, words):
    kernel = f"kernel void f(global float *x, global float *y) {{ int i = get_global_id(0); y[{index}] = x[i]; }}"
    top = f"program = OpenCLProgram({str(here.write('k.cl', kernel))!r})"
    target = relu_target(here, "program.launch('f', [x.size], [1], x, out)", top=top)
    for result in here.run(target, "relu", *({**row, "fill": "positive"} for row in SHAPES)):
        assert result.check == check
        assert words in result.message
