"""How many faults on rare paths each way of fuzzing finds.

Each file in kernels/ is a target with several fast paths, and a fault on each that `--option faults=NAME` switches on.
A search has all of a file's faults on at once, so that one run measures them all. A fault counts as found when a case
fails with only that fault on, and passes with none. The time taken to tell that is not counted.
"""

import argparse
import runpy
from contextlib import ExitStack, closing
from functools import partial
from math import inf
from pathlib import Path
from statistics import median
from time import monotonic

from benchmarks.guidance.drawing import drawn_cases
from kernelproof import cases
from kernelproof.validation.fuzzing.fuzzer import Fuzzer
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.settings import Settings

KERNELS = Path(__file__).with_name("kernels")
WAYS = "guided", "blind", "hypothesis"


def checker(path, faults, seed=0):
    return closing(Checker(Settings(target=str(path), options={"faults": ",".join(faults)}, seed=seed, depth=1)))


def search(way, faulty, seed):
    """Endless results, and what gives the cases that are worth keeping."""
    plan = Scope(faulty.settings, faulty.target).plan
    judge = partial(faulty.run, follow_ups="all")
    if way == "hypothesis":
        return ((case, judge(case)) for case in drawn_cases(plan.through(1), faulty.takes, seed, inf)), list
    fuzzer = Fuzzer(plan, faulty.takes, judge, faulty.watch if way == "guided" else None, seed)
    return fuzzer.results(inf), fuzzer.covering_cases


def finds(path, faults, way, seed, seconds):
    """The seconds to each fault that was found, and those of them that the kept cases catch at seed 0."""
    with ExitStack() as stack:
        right = stack.enter_context(checker(path, [], seed))
        single = {name: stack.enter_context(checker(path, [name], seed)) for name in faults}
        start = monotonic()
        results, covering = search(way, stack.enter_context(checker(path, faults, seed)), seed)
        found = {}
        for case, result in results:
            if (now := monotonic()) > start + seconds or len(found) == len(faults):
                break
            if result.failed:
                new = [name for name in faults if name not in found and single[name].run(case, "all").failed]
                if new and not right.run(case, "all").failed:
                    found |= dict.fromkeys(new, now - start)
                start += monotonic() - now
    kept = [each for case in covering() for each in cases(case.op, [case.row])]
    caught = []
    for name in found if kept else ():
        with checker(path, [name]) as alone:
            caught += [name] * any(alone.run(case, "all").failed for case in kept)
    return found, caught


parser = argparse.ArgumentParser("python -m benchmarks.guidance", description=__doc__)
parser.add_argument("files", nargs="*", type=Path, default=sorted(KERNELS.glob("*.py")))
parser.add_argument("--way", action="append", choices=WAYS, dest="ways", help="default: each")
parser.add_argument("--seed", action="append", type=int, dest="seeds", help="default: 0 to 4")
parser.add_argument("--time", type=float, default=60, metavar="SECONDS")
arguments = parser.parse_args()
for way in arguments.ways or WAYS:
    for seed in arguments.seeds or range(5):
        total, times, kept = 0, [], 0
        for path in arguments.files:
            faults = [*runpy.run_path(path)["FAULTS"]]
            found, caught = finds(path, faults, way, seed, arguments.time)
            total, times, kept = total + len(faults), [*times, *found.values()], kept + len(caught)
            outcomes = (f"{name} {found[name]:.1f} s" if name in found else f"{name} MISSED" for name in faults)
            print(f"  {path.stem}: {', '.join(outcomes)}", flush=True)
        speed = f", in a median of {median(times):.1f} s" if times else ""
        keeping = f"; the kept cases catch {kept}" if way == "guided" else ""
        print(f"{way}, seed {seed}: {len(times)} of {total}{speed}{keeping}", flush=True)
