"""What `diff` calls a regression, a drift and a slowdown, and what it takes for noise."""

import random
from pathlib import Path

import pytest

from kernelproof.evidence.diff import DRIFT, SLOWDOWNS, changes, print_diff
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.results import Description, Results


def record(results, **described):
    return Results(Path(), Description(complete=True, **described), {each.id: each for each in results})


@pytest.mark.parametrize(
    ("before", "after", "kind", "code"),
    [
        ("pass", "fail", "new failures", 1),
        ("unsupported", "crash", "new failures", 1),
        ("waived", "fail", "new failures", 1),
        ("pass", None, "no longer run or supported", 1),
        ("fail", "unsupported", "no longer run or supported", 1),
        ("pass", "inconclusive", "no longer run or supported", 1),
        ("fail", "pass", "fixed", 0),
        ("fail", "timeout", "still failing", 0),
        ("pass", "flaky", "newly flaky", 0),
        ("pass", "waived", "newly waived", 0),
        ("unsupported", "pass", "newly supported", 0),
        (None, "pass", "new to the suite", 0),
        (None, "fail", "new to the suite, and failing", 0),
        ("unsupported", None, None, 0),
        ("pass", "pass", None, 0),
    ],
)
def test_each_change_has_its_kind(before, after, kind, code):
    runs = [record([Result("a", "relu", "float32", status)] if status else []) for status in (before, after)]
    assert [name for name, lines in changes(*runs).items() if lines] == [kind] * bool(kind)
    assert print_diff(*runs) == code


def test_many_failures_of_one_operation_hide_none_of_another(capsys):
    ids = [*(f"add/{number}" for number in range(50)), "tanh/0"]
    print_diff(*(record(Result(id, id.split("/")[0], "float32", status) for id in ids) for status in ("pass", "fail")))
    printed = capsys.readouterr().out
    assert "tanh/0" in printed
    assert "and 47 more" in printed


def noisy(seed, errors=1.0, times=1.0, machine=1.0):
    """Twenty kernels, of which the first is changed."""
    dice = random.Random(seed)
    for op in range(20):
        mood = machine * dice.lognormvariate(0, 0.1)
        for case in range(40):
            usage, seconds = dice.lognormvariate(-4, 0.7), (case + 1) * 1e-4 * mood * dice.lognormvariate(0, 0.4)
            usage, seconds = (usage * errors, seconds * times) if op == 0 else (usage, seconds)
            yield Result(f"op{op}/{case}", f"op{op}", "float32", "pass", usage=usage, seconds=seconds)


@pytest.mark.parametrize("seed", range(1, 20))
def test_a_real_change_stands_out_from_noise(seed):
    def named(**change):
        found = changes(record(noisy(0)), record(noisy(seed, **change), seed=seed))
        return [[line.split(":")[0] for line in found[kind]] for kind in (DRIFT, SLOWDOWNS)]

    assert named() == [[], []]
    assert named(errors=10) == [["op0 (float32)"], []]
    assert named(times=5) == [[], ["op0 (float32)"]]
    assert named(machine=3) == [[], ["all kernels, or the machine"]]


@pytest.mark.slow
def test_a_run_is_compared_with_the_one_that_it_replaces(here):
    run = "run --target target.py --op exp --op tanh --bundles 0 --out out"
    here.target("def exp(x): return np.exp(x.astype(float)).astype(x.dtype)\ndef tanh(x): return np.tanh(x)")
    here.command(run)
    here.target("def exp(x): return np.nextafter(np.exp(x), 1)\ndef tanh(x): return np.tanh(x)", "drifted.py")
    here.command(
        "run --target drifted.py --op exp --op tanh --bundles 0 --out drifted --waivers",
        here.write("w.yaml", "waivers: {reason: r, op: exp}"),
    )
    assert "exp (float32): the error grew" in here.command("diff out drifted")
    assert "regression: accuracy drift" in here.command("diff out drifted --strict", code=1)

    here.target("def exp(x): return np.exp(x)")
    printed = here.command(f"{run} --baseline out", code=1)
    assert " 0 failed" in printed
    assert "regression: no longer run or supported" in printed
    assert (here.path / "out/results.1.jsonl").exists()
