"""Every row of docs/performance.md, each beside its baseline in one run. The machine should be otherwise idle."""

import argparse

from benchmarks.performance import commands, references

ROWS = {
    each.__name__: each
    for each in (
        commands.tiny_case,
        references.torch_float64,
        references.onnx_reference,
        references.c_loops,
        references.gemm,
        references.verdict,
        references.long_context,
        commands.start,
        commands.more_cases,
        commands.larger_tensor,
        commands.precommit,
        commands.one_kernel,
        commands.workers,
        commands.every_float32,
        commands.gpu_sizes,
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.performance", description=__doc__)
parser.add_argument(
    "rows", nargs="*", choices=[[], *ROWS], metavar="ROW", help=f"of {', '.join(ROWS)}; default: all but the last"
)
for name in parser.parse_args().rows or [*ROWS][:-1]:
    print(f"{name}: {ROWS[name].__doc__}")
    for line in ROWS[name]():
        print(f"  {line}", flush=True)
