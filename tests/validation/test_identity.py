"""Whatever changes the kernels that run, `--resume`, `merge`, `certify` and `verify` all notice."""

import shutil
from pathlib import Path

import pytest

from kernelproof.core import linux

PROFILE = "mode: precommit\ndepth: 1\nmax_elements: 64\nrequires: {ops: neg, dtypes: float32}"
PYTHON = "def neg(x): return x * {}\n"
C = "double factor(void) {{ return {}; }}\n"
LIBRARY = "(f := ctypes.CDLL(os.environ['LIBRARY']).factor); f.restype = ctypes.c_double"
IMPORTING = "import helper\ndef neg(x): return helper.neg(x)"
IMPORTING_LATER = "def neg(x):\n    import helper\n    return helper.neg(x)"
PACKAGE = "site-packages/helper/__init__.py"
BUILDING = """
    from pathlib import Path
    factor = CLibrary(Path(__file__).with_name("k.c")).function("double factor(void)")
    def neg(x): return x * factor()
"""
BUILDING_LATER = "def neg(x): return x * CLibrary('k.c').function('double factor(void)')()"
# The target; the file that it takes its factor from; and how the difference is named.
CHANGES = {
    "package": (IMPORTING, PACKAGE, "packages (helper)"),
    "later package": (IMPORTING_LATER, PACKAGE, "what its kernels load (helper)"),
    "later module": (IMPORTING_LATER, "helper.py", "what its kernels load (helper.py)"),
    "library": (f"{LIBRARY}\ndef neg(x): return x * f()", "libk.so", "libraries (libk.so)"),
    "later library": (f"def neg(x):\n    {LIBRARY}\n    return x * f()", "libk.so", "what its kernels load (libk.so)"),
    "flags": (BUILDING, "CFLAGS", "builds (k.c: "),
    "later flags": (BUILDING_LATER, "CFLAGS", "what its kernels load (build of k.c: "),
}
FLAGS = "--target target.py --profile p.yaml --bundles 0"


@pytest.fixture
def set_factor(here, monkeypatch):
    here.write("p.yaml", PROFILE)
    here.write("k.c", C.format("FACTOR"))
    here.write("site-packages/none.py", "")
    monkeypatch.syspath_prepend(here.path / "site-packages")

    def change(place, factor):
        if place == "CFLAGS":
            monkeypatch.setenv(place, f"-DFACTOR={factor}")
        elif place.endswith(".so"):
            here.shell("cc", "-shared", f"-DFACTOR={factor}", "k.c", "-o", place)
            monkeypatch.setenv("LIBRARY", str(here.path / place))
        else:
            here.write(place, PYTHON.format(factor))

    return change


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES)
def test_another_build_is_refused_everywhere(here, command, set_factor, change):
    """The second factor is as right as the first, so only the identity can tell them apart."""
    source, place, words = CHANGES[change]
    here.target(source)
    set_factor(place, "-1")
    command(f"run {FLAGS} --shard 1/2 --out one")
    command(f"run {FLAGS} --shard 2/2 --out two")
    command("merge one two --out out")
    command(f"certify {FLAGS} --out out --resume")
    assert "ok: this target is the certified build" in command("verify out --target target.py --sample 2")

    set_factor(place, "-1.0000000001")
    assert f"FAILED: this target differs in {words}" in command("verify out --target target.py --sample 2", code=1)
    assert words in command(f"certify {FLAGS} --out out --resume", code=4)
    command(f"run {FLAGS} --shard 2/2 --out two")
    assert words in command("merge one two --out mixed", code=4)


@pytest.mark.slow
def test_a_library_of_another_name_is_another_build(here, command, set_factor):
    here.target(CHANGES["later library"][0])
    set_factor("good.so", -1)
    command(f"certify {FLAGS} --out out")
    set_factor("bad.so", 1)
    assert "what its kernels load (good.so)" in command(f"certify {FLAGS} --out out --resume", code=4)


@pytest.mark.slow_except(flag=["--launcher env"])
@pytest.mark.parametrize("flag", ["--launcher env", "--sanitizer address", "--in-process"])
def test_another_way_of_running_is_not_resumed(here, command, flag):
    shutil.copy(Path(__file__).parents[1] / "stored/1/relu.c", here.path)
    run = "run --target relu.c --case relu/float32/x=3/random --out out --resume"
    command(run)
    assert f"{flag.split()[0].split('-')[-1]}: none and " in command(f"{run} {flag}", code=4)


def test_a_file_that_is_edited_during_the_run_denies_the_certificate(here, command):
    """A crash makes the harness load the target again."""
    here.write("p.yaml", f"{PROFILE}\nwaivers: true")
    here.write("known.yaml", "waivers: {reason: once, check: crash}")
    here.target("""
        def neg(x):
            if not open(__file__).read().endswith("#"):
                print(end="#", file=open(__file__, "a"), flush=True)
                os.abort()
            return -x
    """)
    printed = command(f"certify {FLAGS} --waivers known.yaml --out out", code=1)
    assert (
        "in the way: the results are not all of one build on one processor: they differ in files (target.py)" in printed
    )


def test_shards_of_two_processors_merge_but_earn_no_certificate(here, command, monkeypatch):
    here.write("p.yaml", PROFILE)
    here.write("target.py", f"DTYPES = ['float32']\n{PYTHON.format(-1)}")
    for number, name in enumerate(("small", "large"), 1):
        monkeypatch.setattr(linux, "processor", lambda name=name: name)
        command(f"run {FLAGS} --in-process --shard {number}/2 --out {name}")
    words = "differ in setup (processor: 'small' and 'large')"
    assert words in command("merge small large --out out")
    assert f"{words}\ndenied" in command(f"certify {FLAGS} --in-process --out out --resume", code=1)


@pytest.mark.slow
def test_a_host_with_another_build_denies_the_certificate(here, ssh_host, set_factor):
    here.target(BUILDING.replace('.c")', ".c\"), [f\"-DFACTOR=-1.{0 if 'SSH_CONNECTION' in os.environ else ''}\"]"))
    printed = here.command(f"certify {FLAGS} --out out", f"--tx=ssh=-F {ssh_host().config} far", code=1)
    assert "in the way: the results are not all of one build on one processor: they differ in builds (k.c" in printed


@pytest.mark.slow
def test_an_opencl_program_is_its_headers_and_options_too(here, command, monkeypatch):
    here.write("sign.h", '#include "more/inner.h"')
    here.write("more/inner.h", "#define SIGN -")
    here.write("k.cl", '#include "sign.h"\nkernel void neg(global float *x, global float *y) { *y = SIGN *x; }')
    here.target("p = OpenCLProgram('k.cl')\ndef neg(x, *, out): p.launch('neg', [1], [1], x, out)")
    command(run := "run --target target.py --case neg/float32/x=1/random --out out --resume")
    here.write("more/inner.h", "#define SIGN +")
    monkeypatch.setenv("PYOPENCL_BUILD_OPTIONS", "-cl-mad-enable")
    assert "differs from it in files (inner.h), builds (k.cl: 'no options' and '-cl-mad-enable')" in command(
        run, code=4
    )
