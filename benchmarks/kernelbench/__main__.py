"""Judges kernels on levels 1 and 2 of KernelBench (ScalingIntelligence/KernelBench), forward and backward.

`eager` is a copy of the model. `compiled` is torch.compile of one, for the example's sizes and strides alone.
Results are added to the file in --out, and the tables are of all that it holds.
"""

import argparse
import json
import multiprocessing
from collections import defaultdict
from copy import deepcopy
from multiprocessing.connection import wait
from pathlib import Path
from statistics import median
from time import perf_counter

import torch
import torch._dynamo  # once, and not in each process
import torch._inductor.config

from kernelproof import check
from kernelproof.core.torch_example import LOSSY_DEFAULTS, switched_off, usable_device

from . import candidates, candidates_2, problems
from .wrong import CANDIDATES, KINDS, Replaced, kernelbench_passes

STATUSES = "pass", "fail", "inconclusive", "error"


class AtOneSize(torch.nn.Module):
    def __init__(self, model, arguments):
        super().__init__()
        torch._dynamo.reset()
        self.model = torch.compile(model, dynamic=False)
        self.forms = self.forms_of(arguments)

    def forms_of(self, arguments):
        return [(x.shape, x.stride()) for x in arguments if torch.is_tensor(x)]

    def forward(self, *arguments):
        if self.forms_of(arguments) != self.forms:
            raise NotImplementedError("it is compiled for one size")
        return self.model(*arguments)


RIGHT = {"eager": lambda model, arguments: model, "compiled": AtOneSize}


def judged(kernel, model, arguments, backward):
    start = perf_counter()
    try:
        verdict = check(kernel, model, [arguments], backward=backward, raises=False)
    except ValueError as error:
        if "has a gradient" in str(error):
            return judged(kernel, model, arguments, backward=False)
        return {"status": "error", "message": str(error), "seconds": 0, "usage": 0}
    usage = max(each.usage or 0 for each in verdict.results)
    measured = {"seconds": perf_counter() - start, "usage": usage}
    measured["widened"] = any("the output `" in each.hint for each in verdict.results)
    return {"status": verdict.status, "message": verdict.message, **measured}


def right_rows(path, options):
    problem = problems.load(path, options.elements, options.least)
    device = usable_device(options.device)
    for dtype in options.dtypes:
        model, arguments = problems.instance(problem, getattr(torch, dtype), device)
        for kernel in options.kernels:
            row = {"kernel": kernel, "dtype": dtype, "elements": problems.elements(problem)}
            yield row | judged(RIGHT[kernel](deepcopy(model), arguments), model, arguments, not options.forward)
    if device.type == "cuda":
        yield {"peak": torch.cuda.max_memory_allocated()}


def wrong_rows(name, path, options):
    problem = problems.load(path, options.elements, options.least)
    device = usable_device(options.device)
    for key, candidate in CANDIDATES.items():
        if candidate.problem == name and (device.type == "cuda" or not candidate.needs_gpu):
            dtype = getattr(torch, candidate.dtype)
            model, arguments = problems.instance(problem, dtype, device)
            theirs, ours = (Replaced(deepcopy(model), candidate.forward) for _ in range(2))
            with switched_off(*LOSSY_DEFAULTS):
                passes = kernelbench_passes(theirs, deepcopy(model), problem, dtype, device)
            row = {"candidate": key, "kind": candidate.kind, "kernelbench": passes}
            yield row | judged(ours, model, arguments, backward=candidate.kind == "gradient")


def work(name, path, options):
    torch.set_num_threads(1)
    for row in wrong_rows(name, path, options) if options.wrong else right_rows(path, options):
        record(options, {"problem": name} | row)


def record(options, row):
    with options.out.open("a") as file:
        print(json.dumps(row), file=file)


def in_processes(tasks, options):
    """One for each, since a kernel may crash."""
    running = {}
    while tasks or running:
        while tasks and len(running) < options.jobs:
            name, *rest = tasks.pop(0)
            process = multiprocessing.get_context("fork").Process(target=work, args=(name, *rest, options))
            process.start()
            running[process.sentinel] = name, process
        for sentinel in wait(running):
            name, process = running.pop(sentinel)
            process.join()
            if process.exitcode:
                record(options, {"problem": name, "died": process.exitcode})


def print_wrong(rows, module):
    names = [name for name, each in CANDIDATES.items() if each.forward.__module__ == module.__name__]
    judged = {row["candidate"]: row for row in rows if row.get("candidate") in names}
    if not judged:
        return
    print(module.__name__)
    for kind, title in (*KINDS.items(), (None, "All")):
        own = [row for row in judged.values() if kind in (None, row["kind"])]
        ours, theirs = sum(row["status"] == "fail" for row in own), sum(not row["kernelbench"] for row in own)
        print(f"  {title}: of {len(own)}, kernelproof refuses {ours} and KernelBench {theirs}")
    for name in names:
        if (status := judged.get(name, {}).get("status", "not run")) != "fail":
            print(f"  {name}: {status}")


def print_right(rows):
    groups = defaultdict(dict)
    for row in rows:
        if "died" in row:
            print(f"{row['problem']}: the process died, with code {row['died']}")
        elif "kernel" in row:
            part = "held out" if problems.is_held_out(row["problem"]) else "tuned on"
            groups[row["dtype"], row["kernel"], part][row["problem"]] = row
    for key, group in sorted(groups.items()):
        named = {status: [name for name in group if group[name]["status"] == status] for status in STATUSES}
        counts = ", ".join(f"{len(names)} {status}" for status, names in named.items())
        print(f"{', '.join(key)}: {counts}; median {median(each['seconds'] for each in group.values()):.1f} s")
        named["widened to PyTorch's own error"] = [name for name in group if group[name].get("widened")]
        for title, names in named.items():
            if names and title != "pass":
                print(f"  {title}: {' '.join(names)}")


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.kernelbench", description=__doc__)
    parser.add_argument("folder", type=Path, help="a copy of KernelBench")
    parser.add_argument("names", nargs="*", metavar="LEVEL/NUMBER", help="default: all")
    parser.add_argument("--wrong", action="store_true", help="judge the wrong candidates, and not right kernels")
    parser.add_argument("--part", choices=("tuned", "held-out"))
    parser.add_argument("--kernels", nargs="*", choices=RIGHT, default=[*RIGHT])
    parser.add_argument("--dtypes", nargs="+", default=["float32", "bfloat16"])
    parser.add_argument("--forward", action="store_true", help="leave out the gradients")
    parser.add_argument("--elements", type=int, default=1 << 20, help="to cut each problem to; 0 for its full size")
    parser.add_argument("--least", type=int, default=16, help="no size is cut below this")
    parser.add_argument("--device")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("kernelbench.jsonl"))
    options = parser.parse_intermixed_args()
    paths = problems.paths_in(options.folder)
    names = options.names or [*({each.problem: 0 for each in CANDIDATES.values()} if options.wrong else paths)]
    names = [name for name in names if options.part in (None, "held-out" if problems.is_held_out(name) else "tuned")]
    if "compiled" in options.kernels and options.device == "cpu":  # the compiler's checks of the processor, once
        torch.set_num_threads(1)
        torch._inductor.config.compile_threads = 1  # a forked process would wait for threads that it does not have
        torch.compile(torch.sin)(torch.ones(2))
    in_processes([(name, paths[name]) for name in names if options.kernels], options)
    rows = [*map(json.loads, options.out.read_text().splitlines())]
    print_right(rows)
    for module in (candidates, candidates_2):
        print_wrong(rows, module)


if __name__ == "__main__":
    main()
