import pytest
from msgspec import structs

from kernelproof import BadInput, cases
from kernelproof.datasets.cases.schema import case_named
from kernelproof.validation.check.result import Result
from kernelproof.validation.triage.waiver_writing import add_waivers, entries_for
from kernelproof.validation.triage.waivers import Waivers, read_waivers

KNOWN = """
    DTYPES = ["float32", "float64"]
    def gemm(a, b, *, transpose_a=False):
        y = (a.T if transpose_a else a) @ b
        return y + 1 if transpose_a or a.dtype == np.float64 else y
    def matmul(a, b):
        if a.shape[-1] % 2:
            raise ValueError("odd")
        return a @ b
    def relu(x): return np.maximum(x, 0)
"""
RIGHT_GELU = "from scipy.special import ndtr\ndef right(x): return x * ndtr(x)"
OPS = "--op gemm --op matmul --op relu --depth 4 --bundles 0"


@pytest.mark.slow
def test_hundreds_of_failures_go_green_with_one_command_and_one_more_is_red(here):
    here.target(KNOWN)
    here.command(f"run --target target.py {OPS} --out out", code=1)
    failed = {id for id, line in here.results().items() if line["status"] == "fail"}
    assert len(failed) > 300
    assert 'waivers = ["waivers.yaml"]` under [tool.kernelproof]' in here.command("waive out")
    assert "warning" not in here.command(f"run --target target.py {OPS} --waivers waivers.yaml --out out")
    assert {id for id, line in here.results().items() if line["status"] == "waived"} == failed

    # Another operation; a case beside the waived ones; and a waived case that now fails in another way.
    passed = next(id for id, line in here.results().items() if line["op"] == "matmul" and line["status"] == "pass")
    shapes = [case_named(id).inputs[0].shape for id in (passed, min(id for id in failed if id.startswith("matmul")))]
    for op, when in [("relu(x)", "x.ndim == 1"), *(("matmul(a, b)", f"a.shape == {shape}") for shape in shapes)]:
        name, _, arguments = op.partition("(")
        here.target(f"{KNOWN}\n    old = {name}\n    def {op}: return None if {when} else old({arguments}")
        rerun = f"run --target target.py --op {name} --depth 4 -x --bundles 0 --waivers waivers.yaml"
        assert "shape" in here.command(rerun, code=1)


@pytest.mark.slow
def test_a_cause_that_attributes_explain_is_written_as_such_and_added_to_the_file(here):
    here.target("def gelu(x, *, approximate='none'): return x if approximate == 'tanh' else right(x)\n" + RIGHT_GELU)
    mine = b"\xef\xbb\xbf# mine\r\nwaivers:\r\n- {op: exp, reason: old}\r\n"
    path = here.write("w.yaml", mine)
    here.command("run --target target.py --op gelu --bundles 0 --out out", code=1)
    here.command("waive out --waivers w.yaml --expires 2999-01-01 --reason", "needs: <work>")
    assert path.read_bytes().startswith(mine[3:])
    lines = path.read_text().splitlines()[3:]
    assert [line for line in lines if "max_error" not in line] == [
        "- reason: 'needs: <work>'",
        "  expires: '2999-01-01'",
        "  op: gelu",
        "  check: values",
        "  dtype: float32",
        "  attributes:",
        "    approximate: tanh",
    ]
    here.write("t.yaml", "target: target.py\nwaivers: w.yaml")
    here.command("run --target t.yaml --op gelu")


def test_a_filter_tells_shapes_apart(here):
    text = "waivers: {reason: r, op: [softmax], filter: 'len(x) > 2 and x[axis] == 4'}"
    (waiver,) = read_waivers(here.write("w.yaml", text))
    rows = {"x": (2, 3, 4)}, {"x": (2, 3, 4), "axis": 0}, {"x": (3, 4)}
    assert [waiver.covers(cases("softmax", [row])[0]) for row in rows] == [True, False, False]
    with pytest.raises(BadInput, match=r"w.yaml:1: unknown name 'y'"):
        read_waivers(here.write("w.yaml", text.replace("len(x)", "len(y)")))


@pytest.mark.slow
def test_a_filter_does_not_cover_a_case_on_which_it_has_no_value(here):
    here.target("def relu(x): return np.maximum(x, 0) + np.float32(x.ndim > 2)")
    run = "run --target target.py --op relu --dtype float32 --bundles 0 --waivers w.yaml"
    here.write("w.yaml", "waivers: {reason: r, op: relu, filter: 'x[2] >= 0'}")
    assert "warning" not in here.command(run)
    here.write("w.yaml", "waivers: {reason: r, op: relu, filter: 'x > 0'}")
    assert "w.yaml:1: this waiver covers no case, and the filter `x > 0` fails" in here.command(run, code=1)


@pytest.mark.parametrize("content", ["", "# none yet\n", "waivers:\n", "waivers: []\n"])
def test_an_empty_file_waives_nothing_and_can_be_added_to(here, content):
    path = here.write("w.yaml", content)
    assert read_waivers(path) == []
    add_waivers(path, [{"reason": "r", "op": "relu"}])
    assert [each.reason for each in read_waivers(path)] == ["r"]


def test_stale_waivers_are_reported(here):
    here.target("def relu(x): return np.maximum(x, 0) + np.float32(x.ndim == 1)")
    waivers = """\
        target: target.py
        waivers:
          - {op: relu, reason: lapsed, expires: 2001-01-01}
          - {op: relu, filter: len(x) == 2, reason: fixed}
          - {op: relu, cases: [relu/float32/x=77777/random], reason: gone}
          - {op: gemm, reason: not in this run}
    """
    here.write("t.yaml", waivers)
    printed = here.command("run --target t.yaml --op relu --bundles 0", code=1)
    assert [line.partition(" (")[0] for line in printed.splitlines() if line.startswith("warning")] == [
        "warning: t.yaml:3: this waiver expired on 2001-01-01, and no longer applies",
        "warning: t.yaml:4: this waiver covers only passing cases",
        "warning: t.yaml:5: this waiver matches nothing in this run",
    ]


@pytest.mark.parametrize(
    ("entry", "waived"),
    [
        ("op: REDUCE_SUM, dtype: F32, check: values", True),
        ("op: [relu, reduce_max]", False),
        ("dtype: float16", False),
        ("check: crash", False),
        ("attributes: {axes: [0, 1]}", True),
        ("attributes: {axes: [[1], [0, 1]], keepdims: false}", True),
        ("attributes: {axes: [[0], [1]]}", False),
        ("attributes: {beta: 1}", False),
        ("arrangement: padded", False),
        ("message: last row", True),
        ("message: column", False),
    ],
)
def test_what_an_entry_matches(here, entry, waived):
    case = cases("reduce_sum", [{"x": (2, 3), "axes": (0, 1), "dtype": "float32"}])[0]
    waivers = Waivers(read_waivers(here.write("w.yaml", f"waivers: [{{reason: r, {entry}}}]")))
    result = waivers.applied(case, Result(case.id, case.op, case.dtype, "fail", "values", "only the last row"))
    assert result.status == ("waived" if waived else "fail")


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("op: relu", "w.yaml:2: a waiver needs a `reason`"),
        ("reason: r", "would waive everything"),
        ("reason: r, op: rleu", "did you mean 'relu'"),
        ("reason: r, chek: values", "did you mean 'check'"),
        ("reason: r, op: gemm, attributes: {alfa: 1}", "did you mean 'alpha'"),
        ("reason: r, op: conv2d, attributes: {layout: NHCW}", "did you mean"),
        ("reason: r, op: relu, expires: 1/2/2030", "w.yaml:2: expires: Invalid date; write YYYY-MM-DD"),
        ("reason: r, op: relu, dtype: ", "`dtype` has no value"),
        ("reason: r, op: relu, max_error: -1", "`max_error` must be a positive number"),
        ("reason: r, op: relu, versions: 1.10", "put 1.1 in quotes"),
        ("reason: r, op: relu, versions: newest", "w.yaml:2: versions: cannot read 'newest'"),
        ("reason: r, op: relu, cases: []", "`cases` has no value"),
    ],
)
def test_a_bad_entry_is_refused(here, entry, complaint):
    with pytest.raises(BadInput, match=complaint):
        read_waivers(here.write("w.yaml", f"waivers:\n  - {{{entry}}}"))


def test_a_waiver_may_ask_for_an_optional_operand(here):
    (waiver,) = read_waivers(here.write("w.yaml", "waivers: [{op: gemm, operands: c, reason: r}]"))
    row = {"a": (2, 2), "b": (2, 2), "dtype": "float32"}
    assert [waiver.covers(cases("gemm", [each])[0]) for each in (row, {**row, "c": (2, 2)})] == [False, True]
    with pytest.raises(BadInput, match="operand"):
        read_waivers(here.write("w.yaml", "waivers: [{op: gemm, operands: bias, reason: r}]"))


def test_a_written_cap_excuses_inaccuracy_and_nothing_grosser(here):
    here.target("""
        FACTOR, SHIFT = float(option("factor", "1")), float(option("shift", "0"))
        def matmul(a, b): return a @ b * np.float32(FACTOR) + np.float32(SHIFT)
    """)
    rows = [{"a": (9, 17), "b": (17, 33)}, {"a": (1, 3), "b": (3, 1)}]
    suite = cases("matmul", [{**row, "dtype": "float32"} for row in rows])

    def run(**options):
        return here.run(here.path / "target.py", "matmul", *rows, options=options)

    coarse = run(factor="1.002")
    add_waivers(here.path / "w.yaml", list(entries_for(coarse, suite, "coarse", None)))
    (waiver,) = read_waivers(here.path / "w.yaml")
    assert waiver.max_error == 0.003
    assert [Waivers([waiver]).applied(*each).status for each in zip(suite, coarse, strict=True)] == ["waived"] * 2
    for options, error in [
        ({"factor": "0"}, "is 1"),
        ({"factor": "1.25"}, "is 0.25"),
        ({"shift": "nan"}, "has no size"),
    ]:
        for case, result in zip(suite, run(**options), strict=True):
            judged = Waivers([waiver]).applied(case, result)
            assert judged.failed
            assert judged.hint.endswith(f"the waiver 'coarse' allows an error of 0.003, but this one {error}")

    # One gross failure does not lift the cap of the others.
    mixed = [coarse[0], structs.replace(coarse[1], error=None)]
    assert {each.get("max_error") for each in entries_for(mixed, suite, "", None)} == {0.003, None}


@pytest.mark.parametrize(
    ("versions", "version", "complaint"),
    [
        ("'2.9'", "2.9.1+cpu", ""),
        ("'2.1'", "2.10.0", "is for version ==2.1.*, but the target's is 2.10.0"),
        ("['1', '>=0.3,<0.4']", "OpenBLAS64 0.3.30 Haswell", ""),
        ("'<=24.4'", "v24.04", ""),
        ("'<3'", "", "is for version <3, but the target's details give none"),
    ],
)
def test_a_waiver_applies_only_to_the_versions_that_it_names(here, versions, version, complaint):
    (case,) = cases("relu", [{"x": (2,), "dtype": "float32"}])
    path = here.write("w.yaml", f"waivers: [{{reason: r, op: relu, versions: {versions}}}]")
    waivers = Waivers(read_waivers(path), {"version": version})
    result = waivers.applied(case, Result(case.id, case.op, case.dtype, "fail", "values"))
    warnings = list(waivers.stale(False, [], []))
    assert (result.status, warnings) == (
        ("fail", [f"{path}:1: this waiver {complaint}"]) if complaint else ("waived", [])
    )


def test_shipped_waivers_that_were_not_needed_share_one_warning(here):
    (case,) = cases("relu", [{"x": (2,), "dtype": "float32"}])
    path = here.write("w.yaml", "waivers:\n- {reason: r, op: relu}\n- {reason: r, op: exp}\n- {reason: r, dtype: f32}")
    waivers = Waivers(read_waivers(path), shipped=path)
    waivers.note(case, Result(case.id, case.op, case.dtype, "pass"))
    assert [*waivers.stale(True, [], [])] == [f"2 shipped waivers covered only passing cases in this run: {path}:2, 4"]


def test_a_waiver_can_name_one_tensors_arrangement(here):
    (waiver,) = read_waivers(here.write("w.yaml", "waivers: {reason: r, op: add, tensors: {out.arrangement: padded}}"))
    rows = {"out.arrangement": "padded"}, {"a.arrangement": "padded"}, {}
    assert [waiver.covers(cases("add", [{"a": (2, 3), **row}])[0]) for row in rows] == [True, False, False]
    with pytest.raises(BadInput, match=r"w.yaml:1: .*'q"):
        read_waivers(here.write("w.yaml", "waivers: {reason: r, op: add, tensors: {q.dtype: int8}}"))
