"""A library behind the C runner gets every check that it gets in a worker, and a bad link costs one case."""

import math
import re
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from kernelproof import INCLUDE_FOLDER, cases
from kernelproof.targets.c.library import build
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.settings import Settings

CROSS_COMPILER, QEMU = "aarch64-linux-gnu-gcc", "qemu-aarch64 -L /usr/aarch64-linux-gnu"
# By the length of the input that brings it on: the misdeed, the result's status and check, and part of its message.
MISDEEDS = {
    11: ("out[n] = out[-1] = 0", None, "out_of_bounds", "'out'"),
    12: ("volatile float a = x[n], b = x[-1]", "crash", "out_of_bounds", "of 'x', and hit a guard page"),
    13: ("x[0] += 1", "fail", "input_modified", "'x'"),
    14: ("*(volatile int *)8 = 0", "crash", "crash", "killed by SIGSEGV"),
    15: ("abort()", "crash", "crash", "killed by SIGABRT"),
    16: ("exit(0)", "crash", "crash", "called exit()"),
    17: ("for (;;) pause()", "timeout", "timeout", "no answer"),
    18: ("fesetround(FE_UPWARD)", "fail", "fp_state", "the rounding mode"),
    19: ('call->message = "no"; return KP_ERROR', "fail", "exception", "returned status 3: no"),
    20: ('puts("chatter"); getchar()', "pass", "", ""),
    21: ("static int calls; out[0] += calls++", "fail", "state", ""),
    22: ("deeper(1)", "crash", "crash", "killed by SIGSEGV"),
}
LIBRARY = """
    #include <fenv.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    #include "kernelproof.h"
    static int deeper(volatile int n) {{ volatile char room[256] = {{n}}; return n ? deeper(n) + room[0] : 0; }}
    int32_t kp_abi_version(void) {{ return KP_ABI_VERSION; }}
    kp_status kp_supports(const char *op, const char *dtype, const char **parameters) {{
        return strcmp(op, "relu") || strcmp(dtype, "float32") ? KP_UNSUPPORTED : KP_OK;
    }}
    void kp_memory(const char *op, const char *dtype, const char *tensor, kp_needs *needs) {{
        needs->strides = KP_STRIDES_DENSE;
    }}
    kp_status kp_run(kp_call *call) {{
        float *x = call->inputs->data, *out = call->outputs->data;
        int64_t n = 1;
        for (int64_t axis = 0; axis < call->inputs->rank; axis++) n *= call->inputs->shape[axis];
        for (int64_t i = 0; i < n; i++) out[i] = x[i] < 0 ? 0 : x[i];
        {}
        return KP_OK;
    }}
"""
# Passes bytes both ways, and spoils the reply to the first call after a file appears.
MEDDLER = """
    import os, subprocess, sys
    runner = subprocess.Popen(sys.argv[2:], stdout=subprocess.PIPE)
    while content := runner.stdout.read1():
        if os.path.exists(sys.argv[1]):
            how = open(sys.argv[1]).read()
            os.unlink(sys.argv[1])
            content = eval(how)
        os.write(1, content)
"""


def relu(length):
    return cases("relu", [{"dtype": "float32", "x": (length,)}])[0]


@pytest.fixture(params=["qemu", "ssh"])
def behind(request, needs, monkeypatch):
    """The settings that put a library behind each launcher."""
    if request.param == "qemu":
        needs(CROSS_COMPILER), needs("qemu-aarch64")
        monkeypatch.setenv("CC", CROSS_COMPILER)
        return {"launcher": QEMU}
    runner = build(INCLUDE_FOLDER / "runner.c", ["-ldl", "-pthread"], shared=False)
    return {"launcher": f"ssh -F {request.getfixturevalue('ssh_host')().config} board", "runner": str(runner)}


@pytest.mark.slow
def test_each_misdeed_is_that_cases_result(here, behind):
    misdeeds = "".join(f"if (n == {n}) {{ {code}; }}\n" for n, (code, *_) in MISDEEDS.items())
    settings = Settings(target=str(here.write("relu.c", LIBRARY.format(misdeeds))), timeout=4, **behind)
    with closing(Checker(settings)) as checker:
        for length, (_, status, check, words) in MISDEEDS.items():
            result = checker.run(relu(length))
            assert (result.status, result.check, words in result.message) == (status or result.status, check, True)
            assert checker.run(relu(3)).status == "pass"


@pytest.mark.slow
def test_a_failure_is_shrunk_and_replayed(here, behind):
    here.write("relu.c", LIBRARY.format("if (n > 20) out[20] = 7;"))
    flags = [word for key, value in behind.items() for word in (f"--{key}", value)]
    printed = here.command("run --target relu.c --op relu --out out", *flags, code=1)
    assert math.prod(map(int, re.search(r"shrunk: relu/float32/x=([\dx]+)", printed)[1].split("x"))) == 21
    bundle = "out/repro/01-relu-values"
    assert "behind a launcher; give --launcher" in here.command("replay", bundle, code=4)
    assert "got 7.0" in here.command("replay", bundle, *flags, code=1)


@pytest.mark.slow
def test_the_native_library_passes_on_aarch64(here, needs):
    needs(CROSS_COMPILER), needs("qemu-aarch64")
    here.write("arm.yaml", f"target: native\nlauncher: {QEMU}")
    words = "run --target arm.yaml --op conv2d --op concat --op quantize --op top_k --dtype float16 --dtype qasymm8"
    here.command(f"{words} --out out", CC=CROSS_COMPILER, CFLAGS="-O1")
    assert {line["op"] for line in here.results().values() if line["status"] == "pass"} >= {"conv2d", "concat"}


@pytest.mark.slow
def test_valgrind_is_a_launcher(here, needs):
    needs("valgrind")
    source = here.write("relu.c", LIBRARY.format("if (n == 2) ((volatile char *)malloc(4))[4] = 0;"))
    results = here.run(source, "relu", {"x": (1,)}, {"x": (2,)}, {"x": (3,)}, launcher="valgrind --quiet")
    assert [(each.status, each.check) for each in results] == [("pass", ""), ("fail", "sanitizer"), ("pass", "")]


@pytest.mark.slow_except(asked_before=[True], words=["checksum is wrong"])
@pytest.mark.parametrize(
    ("meddling", "words"),
    [
        ("b'Welcome!' + content", "garbled reply, which starts b'Welcome!'"),
        ("content[:16] + b'\\x7f' + content[17:]", "checksum is wrong"),
        ("(content := content + (len(content) == 40 and runner.stdout.read1() or b''))[:-1] + b'x'", "checksum is"),
        ("os.write(1, content[:20]) and sys.exit(9)", "was cut, and it ended with code 9"),
    ],
)
@pytest.mark.parametrize("asked_before", [False, True])
def test_a_bad_reply_costs_one_case(here, meddling, words, asked_before):
    launcher = f"{sys.executable} {here.write('meddler.py', MEDDLER)} {here.path / 'now'}"
    with closing(Checker(Settings(target=str(here.write("relu.c", LIBRARY.format(""))), launcher=launcher))) as checker:
        assert not asked_before or checker.run(relu(3)).status == "pass"
        here.write("now", meddling)
        result = checker.run(relu(3))
        assert (result.status, result.check, words in result.message) == ("crash", "link", True)
        assert checker.run(relu(3)).status == "pass"


def test_a_cut_ssh_link_costs_one_case_and_leaves_no_runner(here, ssh_host):
    host, started = ssh_host(), here.path / "started"
    hang = f'if (n == 2) {{ FILE *f = fopen("{started}", "w"); fprintf(f, "%d", getpid()); fclose(f); for (;;); }}'
    program = build(INCLUDE_FOLDER / "runner.c", ["-ldl", "-pthread"], shared=False)

    def cut_once_it_hangs():
        while not (started.exists() and started.read_text()):
            time.sleep(0.02)
        host.cut()

    threading.Thread(target=cut_once_it_hangs, daemon=True).start()
    source, link = here.write("relu.c", LIBRARY.format(hang)), {"launcher": f"ssh -F {host.config} board"}
    cut, after = here.run(source, "relu", {"x": (2,)}, {"x": (3,)}, runner=str(program), **link)
    assert (cut.check, "was cut" in cut.message, after.status) == ("link", True, "pass")
    assert not Path(f"/proc/{started.read_text()}/exe").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--target", "numpy", "--launcher", "env"], "a launcher runs a library"),
        (["--target", "relu.c", "--launcher", "no-such-launcher"], "cannot start the launcher 'no-such-launcher'"),
        (["--target", "relu.c", "--launcher", "'env"], "No closing quotation"),
        (["--target", "relu.c", "--launcher", "env", "--runner", "/nowhere"], "ended with code 127"),
        (["--target", "relu.c", "--launcher", "printf", "--runner", "KPRNR999"], "has protocol b'999'"),
        (["--target", "empty.so", "--launcher", "env"], "cannot load"),
    ],
)
def test_a_launcher_that_cannot_work_is_bad_usage(here, flags, words):
    here.write("relu.c", LIBRARY.format("")), here.write("empty.so", "")
    printed = here.command("run --op relu", *flags, code=4)
    assert words in printed
    assert "Traceback" not in printed
