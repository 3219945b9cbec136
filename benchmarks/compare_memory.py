"""The time and memory that `kernelproof compare` takes on tensors of 1 GB, which differ a little everywhere."""

import os
import subprocess
import sys
import tempfile
from time import perf_counter

WRITE = """
import numpy as np, sys
for name, order, factor in (("expected", "C", 1), ("actual", sys.argv[2], 1 + 2**-22)):
    array = np.lib.format.open_memmap(f"{sys.argv[1]}/{name}.npy", "w+", "f4", (2**14, 2**14), order == "F")
    column = np.random.default_rng(0).normal(size=(2**14, 1)).astype("f4") * np.float32(factor)
    np.multiply(column, np.linspace(1, 2, 2**14, dtype="f4"), out=array)
    array[:, -1] += factor > 1
"""

for order in "CF":
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", WRITE, folder, order], check=True)
        files = [f"{folder}/expected.npy", f"{folder}/actual.npy"]
        command = [sys.executable, "-m", "kernelproof", "compare", *files, "--tolerance", "relative=1e-5"]
        start = perf_counter()
        usage = os.wait4(subprocess.Popen(command).pid, 0)[2]
        times = f"{perf_counter() - start:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of the processor)"
        print(f"C against {order} order: {times}, {usage.ru_maxrss * 1024 / 1e9:.2f} GB\n")
