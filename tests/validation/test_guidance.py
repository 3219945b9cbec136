"""The target's own code guides the fuzzer, and coverage names what no case reached."""

import re
from contextlib import closing
from functools import partial
from math import inf

import pytest

from kernelproof.validation.fuzzing.fuzzer import Fuzzer
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.settings import Settings

IN_PYTHON = """
    def softmax(x):
        e = np.exp(x - x.max(-1, keepdims=True, initial=-np.inf))
        if x.shape[-1] == 93 and x.size // 93 % 37 == 11:
            e[..., -1] = 0
        return e / e.sum(-1, keepdims=True)
"""
IN_C = """#include <math.h>
#include <stdint.h>
void rows(const float *x, float *y, int64_t count, int64_t length) {
    int64_t done = length;
    if (length == 93 && count % 37 == 11) {
        done = 92;
    }
    for (int64_t row = 0; row < count; row++, x += length, y += length) {
        double most = -INFINITY, sum = 0;
        for (int64_t i = 0; i < length; i++) most = x[i] > most ? x[i] : most;
        for (int64_t i = 0; i < done; i++) sum += exp(x[i] - most);
        for (int64_t i = 0; i < length; i++) y[i] = exp(x[i] - most) / sum;
    }
}
"""
CALLING_C = """
    library = CLibrary(os.path.join(os.path.dirname(__file__), "rows.c"))
    rows = library.function("void rows(const float *x, float *y, int64_t count, int64_t length)")
    @kernel(strides="dense")
    def softmax(x, *, out):
        rows(x, out, x.size // max(x.shape[-1], 1), x.shape[-1])
"""
LOGGING = """
    def relu(x):
        if "KERNELPROOF_LOG_PATHS" in os.environ:
            print("kernelproof path:", np.array(["short", "long"])[np.searchsorted([777], np.max(x.shape, initial=0))])
        return np.maximum(x, 0) + np.float32(np.isin(np.square(7) * 16 - 6, x.shape))
"""


def in_c(here, source=IN_C):
    here.write("rows.c", source)
    return here.target(CALLING_C)


def search(target, guided=True, most=400, **settings):
    """The results up to the first failure, and the fuzzer. No clock has a part in it."""
    with closing(Checker(Settings(target=str(target), depth=1, **settings))) as checker:
        plan = Scope(checker.settings, checker.target).plan
        fuzzer = Fuzzer(
            plan, checker.takes, partial(checker.run, follow_ups="none"), checker.watch if guided else None, 0
        )
        results = []
        for _, result in fuzzer.results(inf):
            results.append(result)
            if result.failed or len(results) == most:
                break
        return results, fuzzer.guidance


@pytest.mark.slow_except(language=["python"])
@pytest.mark.parametrize("language", ["python", "gcc", "clang"])
def test_guidance_finds_a_fault_behind_two_conditions(here, needs, monkeypatch, language):
    if language != "python":
        needs(language)
        monkeypatch.setenv("CC", language)
    results, guidance = search(here.target(IN_PYTHON) if language == "python" else in_c(here))
    assert results[-1].failed
    assert re.search(r"x=[\dx]*93/", results[-1].id)
    assert ("C source" in guidance) == (language != "python")


@pytest.mark.slow
def test_a_blind_search_misses_it_and_each_search_repeats(here):
    target = here.target(IN_PYTHON)
    for guided in (False, True):
        first, second = ([each.id for each in search(target, guided)[0]] for _ in range(2))
        assert first == second
        assert (len(first) < 400) == guided


def test_the_border_between_two_logged_paths_is_judged_on_both_sides(here):
    results, guidance = search(here.target(LOGGING))
    assert "the paths that it logs" in guidance
    assert results[-1].failed
    assert "778" in results[-1].id


@pytest.mark.slow
def test_paths_that_a_library_chooses_by_several_sizes_are_reached(here):
    source = """
        def matmul(a, b):
            print("kernelproof path:", np.log2(np.add([*a.shape, b.shape[1]], 1)).astype(int))
            return (a.astype(float) @ b).astype(a.dtype)
    """
    here.write("space.yaml", "matmul: {space: {sizes: [m, n, k], fill: exact}}")
    results, _ = search(here.target(source), most=100, only_datasets=[str(here.path / "space.yaml")], coverage=True)
    paths = [re.findall(r"\d+", place) for each in results for place in each.coverage if place.startswith("path")]
    assert sum(min(map(int, powers)) >= 4 for powers in paths) >= 12  # the other ways alone reach 7


@pytest.mark.slow
def test_the_kept_cases_catch_the_find_in_precommit(here, command):
    in_c(here)
    command("run --target target.py")
    printed = command("fuzz --target target.py --time 60 -x --out out", code=1)
    assert "x93/" in printed
    here.write("pyproject.toml", '[tool.kernelproof]\ndepth = 1\ndatasets = ["out/paths.yaml"]')
    assert "rows.c:" not in command("run --target target.py --coverage --bundles 0", code=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "op", "signal"), [("torch", "conv2d", "PyTorch's profiler"), ("opencl", "softmax", "its Python source")]
)
def test_other_signals(target, op, signal):
    assert signal in search(target, most=5, ops=[op], dtypes=["float32"])[1]


@pytest.mark.slow
def test_onednn_is_heard_inside_another_library():
    assert "oneDNN's log" in search("torch", most=60, ops=["conv2d"], dtypes=["float32"])[1]


def test_a_source_that_does_not_build_with_probes_gets_its_message_and_a_blind_run(here, command):
    in_c(here, "#ifndef __OPTIMIZE__\n#error needs the optimizer\n#endif\n" + IN_C)
    printed = command("fuzz --target target.py --time 0.1")
    assert "needs the optimizer" in printed
    assert "the search was blind" in printed
    assert "coverage: unknown" in command("run --target target.py --coverage")


def test_guidance_never_changes_a_verdict(here):
    watched = "def relu(x): return np.maximum(x, 0) + np.float32('KERNELPROOF_LOG_PATHS' in os.environ)"
    assert not any(each.failed for each in search(here.target(watched), most=20)[0])


@pytest.mark.parametrize(("language", "gap"), [("python", "target.py:9"), ("c", "rows.c:6")])
def test_coverage_names_what_no_case_ran(here, command, language, gap):
    here.target(IN_PYTHON) if language == "python" else in_c(here)
    printed = command("run --target target.py --coverage --out out")
    assert re.findall(r"[\w.]+:\d[\d-]*", printed.partition("coverage:")[2]) == [gap]
    command("report out")
    assert gap in (here.path / "out/report.html").read_text()


def test_an_inconclusive_or_refused_case_covers_nothing(here, command):
    source = """
        def reduce_sum(x, *, axes):
            if x.size == 3:
                raise NotImplementedError
            if x.size > 1000:
                x = x.copy()
            return np.float16(x.sum(dtype=float))
        DECLARATIONS = {"arithmetic": "float16"}
    """
    here.target(source, dtypes=["float16"])
    here.write("d.yaml", "reduce_sum: {precommit: {x: [[3], [4], [100000]], axes: [[0]], dtype: float16}}")
    printed = command("run --target target.py --dataset d.yaml --coverage")
    assert "1 inconclusive" in printed
    assert "never run: target.py:8, target.py:10\n" in printed


@pytest.mark.slow
def test_coverage_is_joined_over_workers_and_shards_and_stated_by_a_certificate(here):
    here.target(IN_PYTHON.replace("== 93 and x.size // 93 % 37 == 11", "== 77777"))
    whole = here.command("run --target target.py --coverage -n 2")
    for shard in (1, 2):
        here.command(f"run --target target.py --coverage --shard {shard}/2 --out {shard}")
    (line,) = re.findall("coverage: .*", whole)
    assert line in here.command("merge 1 2 --out all")
    here.target("def relu(x):\n    if x.size == 77777:\n        pass\n    return np.maximum(x, 0)")
    here.write("p.yaml", "name: p\nversion: 1\ndepth: 1\nrequires: [{ops: [relu], dtypes: [float32]}]")
    here.command("certify --target target.py --profile p.yaml --coverage --out out")
    assert "never run: target.py:7" in (here.path / "out/certificate.html").read_text()
    here.command("verify out")


@pytest.mark.slow
def test_coverage_names_device_kernels_that_were_never_launched(command):
    printed = command("run --target opencl --op relu --dtype float32 --coverage")
    assert re.search(r"\b1 of \d+ device kernels", printed)
    assert re.search("never launched: .*softmax", printed)


@pytest.mark.slow
def test_tritons_launches_are_paths(here, monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    source = """
        import triton, triton.language as tl
        TORCH_DEVICE = "cpu"
        @triton.jit
        def clamp(x, out, n, BLOCK: tl.constexpr):
            at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
            value = tl.load(x + at, mask=at < n)
            tl.store(out + at, tl.where(value < 0, 0, value), mask=at < n)
        @triton.jit
        def spare(x):
            pass
        @kernel(strides="dense")
        def relu(x, *, out):
            clamp[(1,)](x, out, x.numel(), triton.next_power_of_2(max(x.numel(), 1)))
    """
    here.target(source)
    here.write("d.yaml", "relu: {precommit: {x: [[3], [4], [9]], dtype: float32}}")
    printed = here.command("run --target target.py --dataset d.yaml --coverage")
    assert "1 of 2 device kernels (50%), 2 named paths" in printed
    assert "never launched: spare" in printed


SHARING = """
    DECLARATIONS = {{"thread_safe": {}}}
    shared = {{}}
    def relu(x):
        scratch = {}
        scratch["y"] = np.maximum(x, 0)
        time.sleep(0.001)
        return scratch["y"]
"""


@pytest.mark.parametrize(
    ("declared", "scratch", "check"), [(True, "shared", "threads"), (True, "{}", ""), (False, "shared", "")]
)
def test_threads_call_at_once_if_the_target_says_that_they_may(here, declared, scratch, check):
    (result,) = here.run(here.target(SHARING.format(declared, scratch)), "relu", {"x": (99,)})
    assert (result.status, result.check) == ("fail" if check else "pass", check)


@pytest.mark.slow
def test_a_static_buffer_in_c_fails_from_several_threads_and_the_native_library_passes(here, command):
    in_c(
        here,
        IN_C.replace(
            "double most = -INFINITY, sum = 0;", "static volatile double most, sum; most = -INFINITY, sum = 0;"
        ),
    )
    here.write("d.yaml", "softmax: {precommit: {x: [[400, 500], [500, 500], [500, 600]], dtype: float32}}")
    command("run --target target.py --dataset d.yaml")
    declared = "--declare thread_safe=true --bundles 0"
    assert "threads: softmax" in command(f"run --target target.py --dataset d.yaml {declared}", code=1)
    command(f"run --target native --op softmax --op concat --dtype float16 {declared}")
