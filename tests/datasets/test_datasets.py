import hashlib
import re
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from catalogue import precommit

from kernelproof import BadInput, Declarations, cases, product, zipped
from kernelproof.datasets.cases.loader import SUITE_1
from kernelproof.datasets.cases.selection import select
from kernelproof.datasets.cases.variation import is_valid
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference.operation import OPERATIONS

CLEAN = """\
sets:
  widths: [3, 5]
layer_norm:
  precommit:
    - x: [[2, widths]]
      epsilon: 0.001
      dtype: float16
"""


def ids(here, content, mode="precommit"):
    return [case.id for case in select(mode, files=[here.write("d.yaml", content)])]


@pytest.mark.slow
def test_suite_1_is_whole_and_its_nightly_includes_precommit():
    nightly = select("nightly", files=SUITE_1)
    assert len(precommit()) >= 3000
    assert len(nightly) >= 20_000
    assert {case.id for case in precommit()} < {case.id for case in nightly}
    assert len({case.op for case in precommit()}) == 177
    assert all(re.fullmatch(r"[\w/=.,:-]+", case.id) for case in nightly)
    assert not any(is_valid(case) for case in precommit() if case.valid_twin)


# Each takes one tensor of any shape, and every value of its attributes. A call with a dtype that the operation lacks
# is unsupported, and not invalid.
ALWAYS_VALID = {
    *("abs", "neg", "sign", "square", "sqrt", "rsqrt", "reciprocal", "exp", "expm1", "log", "log1p", "sin", "cos"),
    *("tan", "erf", "floor", "ceil", "round", "relu", "leaky_relu", "elu", "sigmoid", "tanh", "gelu", "softplus"),
    *("mish", "hard_sigmoid", "hard_swish", "linear", "logical_not", "bitwise_not", "copy", "shape", "rank"),
    *("cast", "quantize", "dequantize", "requantize"),
}


def test_every_operation_that_can_be_misused_has_an_invalid_case():
    assert OPERATIONS.keys() - {case.op for case in select() if case.valid_twin} == ALWAYS_VALID


@pytest.mark.parametrize("op", sorted(ALWAYS_VALID))
def test_an_operation_without_an_invalid_case_takes_any_call(op):
    operation = OPERATIONS[op]
    assert [each.name for each in operation.spec.operands] == ["x"]
    rows = [{"x": shape} for shape in ((), (0,), (2, 0, 3), (1,) * 8)]
    for name, kind in operation.attribute_types.items():
        words = get_args(kind) if get_origin(kind) is Literal else None
        rows += [{"x": (3,), name: value} for value in words or (-100, -1, 0, 100)]
    assert all(map(is_valid, cases(op, [{**row, "dtype": operation.spec.dtypes[0]} for row in rows])))


def test_every_operation_has_a_strided_case():
    slots = ((case.op, slot) for case in precommit() for slot in (*case.inputs, *case.outputs))
    assert {op for op, slot in slots if slot.arrangement != "contiguous"} == {case.op for case in precommit()}


def test_a_range_stands_for_its_numbers(here):
    path = here.write("d.yaml", "relu: {precommit: {x: [{range: [2, 4]}, {Range: 2}], dtype: float32}}")
    assert [case.inputs[0].shape for case in select(files=[path])] == [(2, 0), (2, 1), (3, 0), (3, 1)]


def test_listed_ids_and_data_are_those_of_suite_1():
    """The listed cases are the whole of suite 1, and `verify` needs them to check its certificates."""
    ordered, digest = sorted(precommit(), key=lambda case: case.id), hashlib.sha256()
    digest.update("".join(case.id for case in ordered).encode())
    for case in (case for case in ordered[::7] if not case.valid_twin):
        (data := CaseData(case, 0)).expected(Declarations())
        digest.update(repr(data.quantizations).encode())
        for _, tensor in data.inputs:
            digest.update(np.where(np.isnan(tensor.real()), np.nan, tensor.real()).tobytes())
    assert digest.hexdigest()[:16] == "17de84c550bda8db"


def test_data_depends_on_the_id_and_seed_alone(here):
    bundled = select(ids=["relu/float32/x=7/random"])[0]
    (own,) = select(files=[here.write("d.yaml", "relu: {precommit: [{dtype: F32, x: [7], fill: random}]}")])
    first, again, other = (CaseData(*each).inputs[0][1].array.tolist() for each in ((bundled, 1), (own, 1), (own, 2)))
    assert first == again != other


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n").encode(),
        CLEAN.upper().replace("FLOAT16", "F16").encode(),
        CLEAN.replace("0.001", "1e-3").encode(),
        CLEAN.replace("0.001", "'0.001'  # a comment").encode(),
    ],
)
def test_a_file_means_the_same_however_it_was_saved(here, saved):
    assert ids(here, saved) == [f"layer_norm/float16/x=2x{n}/scale={n}/bias={n}/epsilon=0.001/random" for n in (3, 5)]


@pytest.mark.parametrize(
    ("entry", "shapes"),
    [
        ("m: [1, 2], n: [3, 4], k: 5", ["1x5 5x3", "1x5 5x4", "2x5 5x3", "2x5 5x4"]),
        ("zip: {m: [1, 2], n: [3, 4]}, k: 5", ["1x5 5x3", "2x5 5x4"]),
        ("chain: [{m: 1, n: 3}, {m: 2, n: [3, 4]}], k: 5", ["1x5 5x3", "2x5 5x3", "2x5 5x4"]),
        ("m: tails, n: 3, k: 5, filter: 'm % 64 == 1 and m > 500'", ["513x5 5x3", "1025x5 5x3"]),
        ("a: [2, 3], b: [[3, 1], [4, 3, 1]]", ["2x3 3x1", "2x3 4x3x1"]),
    ],
)
def test_combinators(here, entry, shapes):
    found = ids(here, f"matmul: {{precommit: [{{{entry}, dtype: float32}}]}}")
    assert [" ".join(re.findall(r"=(\w+)", each)) for each in found] == shapes


@pytest.mark.parametrize(
    ("typed", "shapes"),
    [
        *((each, ["4x9"]) for each in ("4x9", "4 X 9", "4\u00d79", "(4, 9)", "'(4,9)'", "{any: [4x9]}", "mine")),
        ("0x9", ["0x9"]),
        ("[4x9, 3]", ["4x9", "3"]),
        ("[(4, 9), (3,)]", ["4x9", "3"]),
    ],
)
def test_a_shape_as_people_type_it(here, typed, shapes):
    found = ids(here, f"sets: {{mine: [4x9]}}\nrelu:\n  precommit:\n    dtype: fp32\n    x: {typed}")
    assert found == [f"relu/float32/x={shape}/random" for shape in shapes]


def test_modes(here):
    text = "relu:\n" + "".join(
        f"  {mode}: [{{x: {size}, dtype: int8}}]\n" for size, mode in enumerate(("precommit", "nightly", "disabled"))
    )
    assert [len(ids(here, text, mode)) for mode in ("precommit", "nightly", "all")] == [1, 2, 2]
    assert select(ids=["relu/int8/x=2/random"], files=[here.path / "d.yaml"])


LAUGHS = "a0: &a0 [1, 1]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "d.yaml: the file is empty"),
        ("relu:\n\tprecommit: []", "d.yaml:2:1: broken YAML.*not tabs"),
        ("relu: {precommit: [", "d.yaml:.*broken YAML"),
        ("rleu: {}", "d.yaml:1: unknown operation 'rleu'; did you mean 'relu'"),
        ("relu:\n  precomit: []", "d.yaml:2: unknown mode 'precomit'; did you mean 'precommit'"),
        ("relu:\n  precommit:\n    - x: 3\n      dtyp: F32", "d.yaml:4: unknown key 'dtyp'; did you mean 'dtype'"),
        ("relu: {precommit: [{x: 3, dtype: flot32}]}", "did you mean 'float32'"),
        ("relu: {precommit: [{x: primse}]}", "did you mean 'primes'"),
        ("relu: {precommit: [{x: 3, filter: }]}", "filter: no value is given"),
        ("relu:\n  precommit:\n    - x:\xa03\n      dtype: int8", "no-break space"),
        ("relu: {precommit: [{x: 3, dtype: []}]}", "d.yaml:1: dtype: the list is empty"),
        ("relu: {precommit: [{x: 3, chain: []}]}", "d.yaml:1: chain is empty"),
        ("relu: {precommit: [{x: (4, 9)}]}", "a comma ends the value .* write a shape as"),
        ("relu: {precommit: [{x: -3}]}", "x: Expected `int` >= 0"),
        ("relu: {precommit: [{x: 3, x: 4}]}", "'x' is given twice"),
        ("gemm: {precommit: [{m: 3}]}", "gemm needs n, k"),
        ("gemm: {precommit: [{m: 3, n: 3, k: 3, dtype: int8}]}", "gemm has no int8"),
        ("gemm: {precommit: [{zip: {m: [1, 2], n: [1]}, k: 1}]}", "zip needs equal lengths, but m has 2, n has 1"),
        ("relu: {precommit: [{x: 3, filter: \"__import__('os')\"}]}", "unknown function '__import__'"),
        ("relu: {precommit: [{x: [[tails, tails, tails, tails]]}]}", "the limit is 500,000"),
        ("relu: {precommit: [{x: [99999, 99999]}]}", "past the limit of 268,435,456 elements"),
        ("sets: {a: [a]}\nrelu: {precommit: [{x: a}]}", "sets refer to each other"),
        ("relu: !!python/object/apply:os.getpid []", "broken YAML"),
        ("relu: " + "[" * 99 + "]" * 99, "20 levels of nesting"),
        (LAUGHS, "past the limit of 1,000,000 values"),
    ],
)
def test_a_bad_dataset_gets_a_clear_message(here, content, complaint):
    with pytest.raises(BadInput, match=complaint):
        ids(here, content)


def test_python_combinators_refuse_what_would_hide_cases():
    with pytest.raises(BadInput, match="equal lengths"):
        zipped(m=[1, 2], n=[1])
    with pytest.raises(BadInput, match="'m' is given twice"):
        product(product(m=[1]), m=[2])


def test_the_bound_of_prior_box_follows_the_declared_arithmetic():
    (case,) = cases("prior_box", [{"grid": (3, 5), "image": (90, 130), "min_sizes": (20,), "dtype": "float16"}])
    usual, narrow = (CaseData(case, 0).expected(Declarations(arithmetic=each))[0] for each in ("float32", "float16"))
    off = usual.value.array * np.float16(1.003)
    assert usual.rejects(off).all()
    assert not narrow.rejects(off).any()
