"""The time and memory that a report of 200,000 cases takes to build, and the time that it takes to open."""

import os
import shutil
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path
from time import perf_counter

from msgspec import structs
from playwright.sync_api import sync_playwright

from kernelproof.validation.run.results import read_results
from kernelproof.validation.run.results_file import ResultsFile

CASES = 200_000
# Real results, with real failures, are repeated under new ids.
TARGET = "import numpy as np\ndef add(a, b): return (a + b).astype(a.dtype)\ndef softmax(x): return np.exp(x)"

with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    Path("target.py").write_text(TARGET)
    command = [sys.executable, "-m", "kernelproof"]
    words = ["run", "--target=target.py", "--op=add", "--op=softmax", "--depth=1", "--bundles=0", "--out=real"]
    subprocess.run([*command, *words], stdout=subprocess.DEVNULL, check=False)
    real = read_results(Path("real"))
    file = ResultsFile(Path("large"), structs.replace(real.description, cases=CASES))
    for number, result in zip(range(CASES), cycle(real.results.values()), strict=False):
        usage = result.usage and round(result.usage * number / CASES, 4)
        file.write(structs.replace(result, id=f"{result.id}/{hash(str(number)):x}", usage=usage))
    file.close(1, {}, complete=True)

    start = perf_counter()
    usage = os.wait4(subprocess.Popen([*command, "report", "large"]).pid, 0)[2]
    size = Path("large/report.html").stat().st_size
    print(
        f"built in {perf_counter() - start:.1f} s and {usage.ru_maxrss / 1e3:.0f} MB; the file has {size / 1e6:.1f} MB"
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = perf_counter()
        page.goto(Path("large/report.html").resolve().as_uri())
        page.wait_for_selector("#rows tr")
        print(f"opened, with its list of cases, in {perf_counter() - start:.2f} s")
