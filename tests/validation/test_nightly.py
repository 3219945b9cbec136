"""A run that is split, killed, starved of disk or spread over machines gives the verdicts of a plain one."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from conftest import Workspace
from kernelproof.datasets.generation.plan import rough_work
from kernelproof.validation.run.results import read_results
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.settings import Settings
from kernelproof.validation.run.walk import Walk

WORKFLOWS = Path(__file__).parents[2] / "examples" / "workflows"
# It fails some cases, crashes on a few, and declines others.
MIXED = """
    def relu(x):
        time.sleep(float(os.environ.get("PAUSE", 0)))
        if x.size == 2 and x.ndim < 3 or x.size == 5:
            os.abort()
        return np.maximum(x, 0) + (x.size % 5 == 1)

    def tanh(x):
        return np.tanh(x)
"""
RUN = "run --target target.py --op relu --op tanh --depth 3 --bundles 0"


def verdicts(here, folder):
    return {id: (line["status"], line.get("check")) for id, line in here.results(folder).items()}


@pytest.fixture(scope="module")
def plain_folder(tmp_path_factory):
    here = Workspace(tmp_path_factory.mktemp("plain"))
    here.target(MIXED)
    here.command(f"{RUN} --out plain", code=1)
    return here.path


@pytest.fixture
def plain(here, plain_folder):
    shutil.copytree(plain_folder, here.path, dirs_exist_ok=True)
    found = verdicts(here, "plain")
    assert {status for status, _ in found.values()} == {"pass", "fail", "crash", "unsupported"}
    return found


def start(here, *words, **environment):
    command = [sys.executable, "-m", "kernelproof", *words]
    return subprocess.Popen(command, cwd=here.path, env=os.environ | environment, stdout=subprocess.DEVNULL)


def wait_for_size(path, size, process):
    while process.poll() is None:
        with suppress(FileNotFoundError):
            if path.stat().st_size >= size:
                return
        time.sleep(0.001)


@pytest.mark.slow
def test_killed_at_twenty_moments_and_resumed(here, plain):
    whole, path = (here.path / "plain/results.jsonl").stat().st_size, here.path / "out/results.jsonl"
    for size in [0, *sorted(random.Random(0).sample(range(whole * 9 // 10), 19))]:
        process = start(here, *RUN.split(), "--out", "out", "--resume", PAUSE="0.003")
        wait_for_size(path, size, process)
        process.kill()
        assert process.wait() == -signal.SIGKILL
        assert b'"complete":true' not in path.read_bytes()
    with path.open("ab") as file:
        file.write(b'{"id":"relu/flo')
    assert "incomplete" in here.command("diff plain out", code=1)
    assert "done already" in here.command(f"{RUN} --out out --resume", code=1)
    assert verdicts(here, "out") == plain
    assert not read_results(path).shortfall
    here.command(f"{RUN} --out out --resume", code=1)  # nothing is left to run, and it is still red


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "words"),
    [("--seed 1", "seed (0 and 1)"), ("--case relu/float32/x=1/random", "selection"), ("", "target.py")],
)
def test_another_run_is_not_resumed(here, plain, change, words):
    before = (here.path / "plain/results.jsonl").read_bytes()
    here.target(MIXED + "\n" * (not change))
    assert words in here.command(f"{RUN} --out plain --resume {change}", code=4)
    assert (here.path / "plain/results.jsonl").read_bytes() == before


@pytest.mark.slow
def test_ctrl_c_leaves_a_file_marked_incomplete_and_a_second_run_is_kept_out(here):
    here.target(MIXED)
    script = "import signal, sys; signal.signal(2, signal.default_int_handler); import kernelproof.__main__"
    command = [sys.executable, "-c", script, *RUN.split(), "--out", "out"]
    process = subprocess.Popen(command, cwd=here.path, env=os.environ | {"PAUSE": "1"})
    wait_for_size(here.path / "out/results.jsonl", 1, process)
    assert "another run is writing" in here.command(f"{RUN} --out out", code=4)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 2
    assert read_results(here.path / "out").description.complete is False


@pytest.mark.slow
@pytest.mark.parametrize("workers", [0, 2])
def test_a_full_disk_leaves_whole_lines(here, plain, workers):
    """A limit on the size of files acts as a full disk does: a short write, and then an error."""
    process = start(here, *RUN.split(), "--out", "out", "-n", str(workers), PAUSE="0.01")
    wait_for_size(path := here.path / "out/results.jsonl", 15_000, process)  # by then the shared memory has its size
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (35_000, 35_000))
    assert process.wait() == 2
    assert json.loads(path.read_text().splitlines()[0])["complete"] is False
    assert 0 < len(here.results()) < len(plain)
    here.command(f"{RUN} --out out --resume", code=1)
    assert verdicts(here, "out") == plain


def test_two_small_shards_merge(here):
    here.write("d.yaml", "tanh: {precommit: {dtype: float32, x: [[3], [4], [5]]}}")
    for number in (1, 2):
        here.command(f"run --target numpy --dataset d.yaml --shard {number}/2 --out s{number}")
    here.command("merge s1 s2 --out all")
    assert len(here.results("all")) == 3
    assert "no regression" in here.command("diff s1 all")


@pytest.mark.slow
def test_three_shards_merge_into_the_whole(here, plain):
    for number in (1, 2, 3):
        here.command(f"{RUN} --bundles 1 --shard {number}/3 --out s{number}", code=1)
    here.command("merge s3 s1 s2 --out all", code=1)
    assert verdicts(here, "all") == plain
    assert len([*here.path.glob("all/repro/*/repro.py")]) == 3
    assert "no regression" in here.command("diff plain all")

    assert "missing shards: 2/3" in here.command("merge s1 s3 --out bad", code=4)
    assert "given 2 times" in here.command("merge s1 s2 s3 s3 --out bad", code=4)
    assert "is one of the shards" in here.command("merge s1 s2 s3 --out s1", code=4)
    here.command(f"{RUN} --shard 2/3 --label tuesday --out other", code=1)
    assert "differ in label" in here.command("merge s1 other s3 --out bad", code=4)
    lines = (path := here.path / "s2/results.jsonl").read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:-5]))
    assert "s2/results.jsonl is incomplete" in here.command("merge s1 s2 s3 --out bad", code=4)
    assert not (here.path / "bad").exists()


@pytest.mark.parametrize("count", [2, 7])
def test_shards_are_complete_and_balanced(count):
    def cases_of(shard):
        return Walk(Scope(Settings(ops=["conv2d", "relu"], dtypes=["float32"], depth=2, shard=shard))).through(2)

    cases, shards = cases_of(""), [cases_of(f"{number + 1}/{count}") for number in range(count)]
    assert sorted(case.id for shard in shards for case in shard) == sorted(case.id for case in cases)
    loads = [sum(map(rough_work, shard)) for shard in shards]
    assert max(loads) - min(loads) <= max(map(rough_work, cases))


@pytest.mark.slow_except(shard=["4/3"])
@pytest.mark.parametrize("shard", ["0/3", "4/3", "3", "a/b"])
def test_a_bad_shard_is_bad_usage(here, shard):
    assert "--shard takes I/N" in here.command(f"run --target numpy --op relu --shard {shard}", code=4)


@pytest.mark.slow
def test_two_hosts_of_which_one_is_lost(here, plain, ssh_host):
    """Only the hosts have SSH_CONNECTION, so only there can the bundle of this failure be made."""
    here.target(MIXED + "\n    def exp(x): time.sleep(0.01); return np.exp(x) + ('SSH_CONNECTION' in os.environ)")
    hosts, path = (ssh_host(), ssh_host()), here.path / "out/results.jsonl"

    def lose_one_midway():
        while not (path.exists() and all(f'"host":"host{at}"' in path.read_text() for at in (0, 1))):
            time.sleep(0.02)
        hosts[0].lose()

    threading.Thread(target=lose_one_midway, daemon=True).start()
    flags = [f"--tx=ssh=-F {host.config} host{at}" for at, host in enumerate(hosts)]
    printed = here.command(f"{RUN} --op exp --bundles 5 --out out", *flags, code=1)
    assert "lost host0" in printed
    assert {id: each for id, each in verdicts(here, "out").items() if not id.startswith("exp")} == plain
    assert not read_results(path).shortfall
    assert [*here.path.glob("out/repro/*-relu-values/repro.py")]
    assert not [*here.path.glob("*pytest*")]


@pytest.mark.slow
def test_a_bundle_comes_from_the_host_that_failed(here, ssh_host):
    here.target("def exp(x): return np.exp(x) + ('SSH_CONNECTION' in os.environ)")
    host = ssh_host()
    printed = here.command("run --target target.py --op exp --out out", f"--tx=ssh=-F {host.config} far", code=1)
    assert "does not fail alone" not in printed
    assert (here.path / "out/repro/01-exp-values/actual_out.npy").exists()

    here.target("def exp(x): return np.exp(x)", "elsewhere/target.py")
    flag = f"--tx=ssh=-F {host.config} far//chdir={here.path / 'elsewhere'}"
    assert "far differs from this machine in files (target.py)" in here.command(
        "run --target target.py --op exp", flag, code=4
    )
    host.lose()
    assert "Traceback" not in here.command("run --target target.py --op exp", flag, code=4)


def test_a_failure_that_passes_on_retry_is_flaky(here):
    source = """
        unlucky = [7]
        def relu(x):
            return np.maximum(x, 0) + (x.size == 9 or bool(x.size in unlucky and unlucky.pop()))
    """
    results = here.run(here.target(source), "relu", {"x": (7,)}, {"x": (8,)}, {"x": (9,)}, retries=2)
    assert [(each.status, each.check) for each in results] == [("flaky", "values"), ("pass", ""), ("fail", "values")]


@pytest.mark.slow
def test_the_example_workflows_run(here):
    here.target("def tanh(x): return np.tanh(x)")
    here.write("d.yaml", "tanh: {precommit: {dtype: float32, x: [[3], [4], [5], [6]]}}")
    here.write("pyproject.toml", '[tool.kernelproof]\ntarget = "target.py"\nonly_datasets = ["d.yaml"]')
    for name, number in (("commit", "1"), ("nightly", "1"), ("nightly", "2")):
        for job in yaml.safe_load((WORKFLOWS / f"{name}.yml").read_text())["jobs"].values():
            commands = [step["run"] for step in job["steps"] if not step.get("run", "pip").startswith("pip")]
            for shard in job.get("strategy", {}).get("matrix", {}).get("shard", [""]):
                names = {"SHARD": str(shard), "GITHUB_RUN_ID": number, "GITHUB_STEP_SUMMARY": f"{name}.md"}
                printed = here.shell("sh", "-ec", "\n".join(commands), PYTEST_XDIST_AUTO_NUM_WORKERS="0", **names)
        assert "4 passed, 0 failed" in (here.path / f"{name}.md").read_text()
    assert "no regression" in printed
    assert 'id="trends"' in (here.path / "report.html").read_text()
