"""The wall time of precommit, from start to exit, beside that of as many empty pytest cases."""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from kernelproof.datasets.selection import select

RUNS = [("native", 0), ("native", 2), ("numpy", 2)]


def seconds(*words, folder):
    start = perf_counter()
    subprocess.run([sys.executable, "-m", *map(str, words)], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return perf_counter() - start


def main():
    count = len(select())
    with tempfile.TemporaryDirectory() as folder:
        empty = f"import pytest\n@pytest.mark.parametrize('n', range({count}))\ndef test_nothing(n): pass\n"
        Path(folder, "test_empty.py").write_text(empty)
        seconds("kernelproof", "run", "--target", "native", "--op", "relu", folder=folder)  # builds the library
        base = seconds("pytest", "-q", "--disable-plugin-autoload", folder=folder)
        print(f"{count:,} empty pytest cases: {base:.1f} s")
        for target, workers in RUNS:
            taken = seconds("kernelproof", "run", "--target", target, "-n", workers, folder=folder)
            print(f"--target {target} -n {workers}: {taken:.1f} s, {taken / base:.2f} times that")


if __name__ == "__main__":
    main()
