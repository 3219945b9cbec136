"""The time and memory that `kernelproof compare` takes on tensors of 1 GB."""

import os
import subprocess
import sys
import tempfile
from time import perf_counter

WRITE = """
import numpy as np, sys
for name, order, last in (("expected", "C", 1), ("actual", sys.argv[2], 2)):
    array = np.lib.format.open_memmap(f"{sys.argv[1]}/{name}.npy", "w+", "f4", (2**14, 2**14), order == "F")
    array[:] = 1
    array[:, -1] = last
"""

for order in "CF":
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", WRITE, folder, order], check=True)
        command = [sys.executable, "-m", "kernelproof", "compare", f"{folder}/expected.npy", f"{folder}/actual.npy"]
        start = perf_counter()
        usage = os.wait4(subprocess.Popen(command).pid, 0)[2]
        print(f"C against {order} order: {perf_counter() - start:.0f} s, {usage.ru_maxrss * 1024 / 1e9:.2f} GB\n")
