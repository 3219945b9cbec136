"""Whatever a kernel does to its process costs one case, and nothing outlives the run."""

import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

FLAKY = """
    def relu(x):
        if x.shape == (5, 5):
            time.sleep(600)
        if x.size % 5 == 2:
            ctypes.string_at(8)
        return np.maximum(x, 0)
"""


@pytest.mark.slow_except(misdeed=["ctypes.string_at(8)", "time.sleep(600)", "1 / 0"])
@pytest.mark.parametrize(
    ("misdeed", "status", "check", "signal_name", "words"),
    [
        ("ctypes.string_at(8)", "crash", "crash", "SIGSEGV", "killed by SIGSEGV"),
        ("os.abort()", "crash", "crash", "SIGABRT", "killed by SIGABRT"),
        ("ctypes.CDLL(None).exit(0)", "crash", "crash", "", "exited with code 0"),
        ("sys.exit(3)", "crash", "crash", "", "exited with code 3"),
        ("os.fork() and os._exit(1); time.sleep(600)", "crash", "crash", "", "exited with code 1"),
        ("time.sleep(600)", "timeout", "timeout", "", "no answer in 3 s"),
        ("[bytes([1]) * 2**22 for _ in range(2**20)]", "crash", "memory", "", "memory limit"),
        ("np.empty(2**58)", "crash", "memory", "", "out of memory"),
        ("1 / 0", "fail", "exception", "", "ZeroDivisionError"),
        ("return x[1:]", "fail", "shape", "", "returned shape (1,), expected (2,)"),
        ("return x.astype(float)", "fail", "dtype", "", "returned dtype float64, expected float32"),
    ],
)
def test_a_misdeed_is_that_cases_result(here, misdeed, status, check, signal_name, words):
    source = f"""
        def relu(x):
            if x.size == 2:
                print("last words", file=sys.stderr)
                {misdeed}
            return np.maximum(x, 0)
    """
    limits = {"timeout": 3 if status == "timeout" else 60, "memory_limit": 0.2}
    before, result, after = here.run(here.target(source), "relu", {"x": (1,)}, {"x": (2,)}, {"x": (3,)}, **limits)
    assert (before.status, after.status) == ("pass", "pass")
    assert (result.status, result.check, result.signal) == (status, check, signal_name)
    assert words in result.message
    assert "last words" in result.stderr


@pytest.mark.slow
def test_serial_and_parallel_runs_agree_on_a_target_that_crashes_and_hangs(here):
    here.target(FLAKY)
    verdicts = []
    for workers in (0, 2):
        here.command(f"run --target target.py --depth 2 --timeout 2 --bundles 0 --out out -n {workers}", code=1)
        verdicts.append({id: (line["status"], line.get("check")) for id, line in here.results().items()})
    assert verdicts[0] == verdicts[1]
    statuses = [status for status, _ in verdicts[0].values()]
    assert ("timeout" in statuses, statuses.count("crash") > 3, statuses.count("pass") > 30) == (True, True, True)


@pytest.mark.slow
@pytest.mark.parametrize("workers", [0, 2])
def test_a_target_that_always_dies_ends_the_run_early(here, workers):
    here.target("def add(a, b): os.abort()", dtypes=["float32", "float16", "float64", "bfloat16"])
    printed = here.command(f"run --target target.py --op add --mode nightly --bundles 0 --out out -n {workers}", code=1)
    assert "stopped early: the target died on every case" in printed
    assert "SIGABRT" in printed
    assert 32 <= sum(line["status"] == "crash" for line in here.results().values()) < 200


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.slow_except(sent=["SIGINT"])
@pytest.mark.parametrize(("workers", "sent", "code"), [(0, "SIGKILL", -9), (2, "SIGKILL", -9), (0, "SIGINT", 2)])
def test_nothing_outlives_the_run(here, workers, sent, code):
    source = """
        def relu(x):
            if child := os.fork():
                with open("pids", "a") as file:
                    print(os.getppid(), os.getpid(), child, file=file)
            time.sleep(600)
    """
    words = [sys.executable, "-m", "kernelproof", "run", "--target", here.target(source), "--op", "relu"]
    shared, pids = {*os.listdir("/dev/shm")}, here.write("pids", "")
    heeded = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job starts with it ignored
    run = subprocess.Popen([*words, "-n", str(workers)], cwd=here.path, stdout=subprocess.DEVNULL, preexec_fn=heeded)
    eventually(lambda: pids.read_text().endswith("\n"))
    run.send_signal(signal.Signals[sent])
    assert run.wait(60) == code
    eventually(lambda: not any(map(alive, pids.read_text().split())))
    assert {*os.listdir("/dev/shm")} <= shared


def test_in_process_runs_in_this_process(here):
    target = here.target("def relu(x): raise ValueError(os.getpid())")
    (result,) = here.run(target, "relu", {"x": (1,)}, in_process=True)
    assert result.message == f"ValueError: {os.getpid()}"


HEAP = """
    #include <stdlib.h>
    void relu(long n, const float *x, float *y) {
        volatile float *scratch = malloc(n * sizeof *scratch);
        scratch[n == 7 ? n : 0] = 1;
        for (long i = 0; i < n; i++) y[i] = x[i] < 0 ? 0 : x[i];
        free((void *)scratch);
    }
"""
LOCAL = """
    kernel void relu(long n, global const float *x, global float *y) {
        local float scratch[8];
        scratch[n == 7 ? 8 : 0] = 1;
        y[get_global_id(0)] = fmax(x[get_global_id(0)], 0);
    }
"""


@pytest.mark.slow_except(sanitizer=["address"])
@pytest.mark.parametrize(
    ("sanitizer", "program", "headline"),
    [
        ("address", "cc", "AddressSanitizer: heap-buffer-overflow"),
        ("valgrind", "valgrind", "Invalid write of size 4"),
        ("oclgrind", "oclgrind", "Invalid write of size 4"),
    ],
)
def test_a_sanitizers_report_is_the_cases_failure(here, needs, sanitizer, program, headline):
    needs(program)
    if sanitizer == "oclgrind":
        loaded = f"OpenCLProgram({str(here.write('k.cl', LOCAL))!r}, '-cl-opt-disable')"
        source = f"p = {loaded}\ndef relu(x, *, out): p.launch('relu', [x.size], [1], np.int64(x.size), x, out)"
    else:
        loaded = f"CLibrary({str(here.write('k.c', HEAP))!r}).function('void relu(long, float *, float *)')"
        source = f"f = {loaded}\ndef relu(x, *, out): f(x.size, x, out)"
    rows = {"x": (5,)}, {"x": (7,)}, {"x": (7,), "fill": "exact"}, {"x": (9,)}
    results = here.run(here.target(source), "relu", *rows, sanitizer=sanitizer)
    assert [each.check for each in results] == ["", "sanitizer", "sanitizer", ""]
    assert results[1].message == headline
    assert "relu" in results[1].stderr


@pytest.mark.parametrize("child", ["pass", "time.sleep(0.05)"])
def test_a_kernels_child_reaches_no_other_case(here, child):
    source = f"""
        def relu(x):
            y = np.maximum(x, 0)
            if x.size == 2 and not os.fork():
                {child}
            return y
        def neg(x, *, out):
            out[...] = -x
            time.sleep(0.02)
    """
    with here.runner(here.target(source)) as run:
        results = run("relu", {"x": (2,)}) + run("neg", {"x": (3,)}, {"x": (4,)})
    assert [each.status for each in results] == ["pass"] * 3


def test_a_kernels_last_words_come_through_as_text(here):
    source = r"""
        def relu(x):
            if x.size == 1:
                raise ValueError("\udc80 \x1b[2J\n  ::error::x")
            frames = "".join(f"#{n} 0x7f00 in a_function_of_some_library\n" for n in range(500))
            print("chatter\n" * 900 + "the cause\n" + frames, file=sys.stderr)
            os.abort()
    """
    raised, aborted = here.run(here.target(source), "relu", {"x": (1,)}, {"x": (2,)})
    assert (raised.check, raised.message) == ("exception", "ValueError: \\udc80 \\x1b[2J\n  :\\:error::x")
    assert "the cause" in aborted.stderr
    assert len(aborted.stderr) <= 4000


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seconds", "status"), [("x.size / 20000", "inconclusive"), ("9 * (x.size > 9999)", "timeout")]
)
def test_a_large_case_that_times_out_fails_only_if_the_kernel_was_quick_on_a_smaller_one(here, seconds, status):
    target = here.target(f"def relu(x):\n    time.sleep({seconds})\n    return np.maximum(x, 0)")
    (result,) = here.run(target, "relu", {"x": (2, 20000)}, timeout=1)
    assert result.status == status
