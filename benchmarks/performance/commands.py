"""Whole commands, from start to exit."""

import subprocess
import sys
import tempfile
from functools import partial
from math import prod
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from kernelproof.datasets.cases.loader import find_datasets
from kernelproof.datasets.cases.selection import select

# Operation, the shapes of its inputs and output at a size, and that size for the smaller tensor.
LARGE = [
    ("add", lambda n: {"a": [n, 1000], "b": [n, 1000], "out": [n, 1000]}, 3000),
    ("exp", lambda n: {"x": [n, 1000], "out": [n, 1000]}, 3000),
    ("softmax", lambda n: {"x": [n, 1000], "out": [n, 1000]}, 3000),
    ("matmul", lambda n: {"a": [n, 64], "b": [64, 64], "out": [n, 64]}, 40_000),
]


class Cost(NamedTuple):
    seconds: float
    memory: int  # bytes at the peak, in the command's own process; that includes what it shares with a target


def cost(module, *words, files={}):  # noqa: B006
    # The kernel's figure for a child would include this process's own peak, so the child reports for itself.
    report = "atexit.register(lambda: shutil.copyfile('/proc/self/status', 'status'))"
    program = f"import atexit, runpy, shutil; {report}; runpy.run_module({module!r}, run_name='__main__')"
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        begin = perf_counter()
        subprocess.run([sys.executable, "-c", program, *map(str, words)], cwd=folder, check=True, capture_output=True)
        seconds = perf_counter() - begin
        peak = next(line for line in Path(folder, "status").read_text().splitlines() if line.startswith("VmHWM"))
    return Cost(seconds, int(peak.split()[1]) << 10)


def run(*words, target="native", dataset=""):
    own = ["--dataset", "cases.yaml"] * bool(dataset)
    return cost("kernelproof", "run", "--target", target, *words, *own, files={"cases.yaml": dataset})


def empty_cases(count):
    source = f"import pytest\n@pytest.mark.parametrize('n', range({count}))\ndef test_nothing(n): pass\n"
    return cost("pytest", "-q", "--disable-plugin-autoload", files={"test_empty.py": source})


def tiny_cases(count):
    """A user's own dataset gets every follow-up call. `alpha` only makes the cases distinct."""
    alphas = [number / 65536 for number in range(1, count + 1)]
    return run("--out", "out", dataset=f"leaky_relu: {{precommit: {{x: [3, 5], dtype: float32, alpha: {alphas}}}}}")


def tiny_case():
    """a 3x5 case on `native` with all checks, and an empty parametrized pytest case"""
    tiny_cases(1)  # builds the library
    ours, empty = (each(10_000).seconds / 10 for each in (tiny_cases, empty_cases))
    yield f"{ours:.2f} ms and {empty:.2f} ms: {ours / empty:.2f}x"


def start():
    """the best of five"""
    case = "softmax/float32/x=3x7/random"
    yield f"--help: {min(cost('kernelproof', '--help').seconds for _ in range(5)):.2f} s"
    yield f"one case by id: {min(run('--case', case).seconds for _ in range(5)):.2f} s"


def more_cases():
    """4,000 tiny cases and 40,000"""
    (few, many), (few_empty, many_empty) = (map(each, (4000, 40_000)) for each in (tiny_cases, empty_cases))
    yield f"{few.seconds:.1f} s and {many.seconds:.1f} s: {many.seconds / few.seconds:.1f}x"
    ours, empty = ((b.memory - a.memory) / 36_000 / 1000 for a, b in ((few, many), (few_empty, many_empty)))
    yield f"{ours:.1f} KB a case, and {empty:.1f} KB an empty pytest case"


def larger_tensor():
    """a float32 case and one ten times its size; memory is beyond that of a run of a tiny one"""
    base = tiny_cases(1)
    for op, shapes, size in LARGE:
        inputs = ({name: shape for name, shape in shapes(n).items() if name != "out"} for n in (size, 10 * size))
        small, large = (run(dataset=f"{op}: {{precommit: {each | {'dtype': 'float32'}}}}") for each in inputs)
        operands = 4 * sum(map(prod, shapes(10 * size).values()))
        memory = f"{(large.memory - base.memory) / operands:.1f}x the {operands / 1e6:.0f} MB of operands"
        yield f"{op}: {small.seconds:.2f} s and {large.seconds:.2f} s: {large.seconds / small.seconds:.1f}x; {memory}"


def precommit():
    """the whole catalogue"""
    for target in ("native", "numpy"):
        yield f"{target}, -n 2: {run('-n', 2, target=target).seconds:.1f} s"


def one_kernel():
    """a float32 kernel of `native`, at the depth that each mode gives it"""
    for mode in ("precommit", "nightly"):
        for op in ("matmul", "conv2d", "softmax"):
            seconds, memory = run("--op", op, "--dtype", "float32", "--mode", mode)
            yield f"{mode} of {op}: {seconds:.1f} s, {memory / 1e9:.2f} GB"


def workers():
    """depth 2 of `native`, serial and with -n 2"""
    serial, parallel = (run("--depth", 2, "-n", count).seconds for count in (0, 2))
    yield f"{serial:.0f} s and {parallel:.0f} s: {serial / parallel:.2f}x"


def every_float32():
    """all 2^32 inputs of `exp` on `native`, with -n 2"""
    yield f"{run('--dataset', 'every_float32', '--op', 'exp', '-n', 2).seconds:.0f} s"


def gpu_sizes():
    """each case of that dataset on `torch`, on a GPU, less a tiny case"""
    on_gpu = partial(run, "--option", "device=cuda", target="torch")
    start = on_gpu("--case", "matmul/bfloat16/a=8x8/b=8x8/random").seconds
    for case in select(files=find_datasets("gpu_sizes")):
        yield f"{case.id}: {on_gpu('--case', case.id).seconds - start:.1f} s"
