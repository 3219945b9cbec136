"""Tools that watch a target's process. Whatever one of them reports fails the case that was running."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from kernelproof.core.errors import require
from kernelproof.targets.c.library import compiler

_LAUNCHERS = {
    "valgrind": ["valgrind", "--quiet", "--vgdb=no", f"--suppressions={Path(__file__).with_name('python.supp')}"],
    "oclgrind": ["oclgrind", "--data-races", "--max-errors", "1000000000"],
    "compute-sanitizer": ["compute-sanitizer", "--target-processes=all", "--print-limit=0", "--show-backtrace=device"],
}
# The group is a report's headline. It is looked for in every run, since a library may come with a sanitizer built in.
_REPORT = re.compile(
    r"""^(?:
        ==\d+==\s?ERROR:\ (\w+Sanitizer:\ [\w-]+)
      | \S+:\d+:\d+:\ (runtime\ error:\ .*)
      | (?:==\d+==\ )?(Invalid\ (?:read|write)\ of\ size\ \d+)
      | ==\d+==\ (Invalid\ free|Mismatched\ free|Conditional\ jump.*|Use\ of\ uninitialised\ value)
      | ==\d+==\ (Source\ and\ destination\ overlap)
      | ((?:Read|Write)-write\ data\ race|Work-group\ divergence\ detected|Invalid\ memory\ (?:load|store))
      | ={9}\ (Invalid\ __\w+__\ (?:read|write|atomic)\ of\ size\ \d+|Misaligned\ .*|Out-of-range\ .*)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_INTERPRETER_FRAMES = re.compile(r"^.*libffi.*\n(?:.*(?:#\d+|by) 0x.*\n)*", re.MULTILINE)


def find_report(log: str) -> tuple[str, str] | None:
    """The first report's headline and its text."""
    report = _REPORT.search(log)
    return report and (report[report.lastindex or 0], _INTERPRETER_FRAMES.sub("", log[report.start() :][: 1 << 16]))


def launcher(sanitizer: str) -> tuple[list[str], dict[str, str]]:
    """The words in front of the worker's command, and what to add to its environment."""
    if sanitizer == "address":
        asked = subprocess.run(
            [*compiler(), "-print-file-name=libasan.so"], capture_output=True, text=True, check=False
        )
        runtime = Path(asked.stdout.strip())
        require(runtime.is_absolute(), "the C compiler has no libasan.so; install it, or set CC to one that has")
        return [], {
            "LD_PRELOAD": str(runtime),
            "ASAN_OPTIONS": f"detect_leaks=0:{os.environ.get('ASAN_OPTIONS', '')}",  # Python never frees everything
            "CFLAGS": f"{os.environ.get('CFLAGS', '')} -fsanitize=address",
        }
    if not sanitizer:
        return [], {}
    advice = "it comes with the CUDA toolkit" if sanitizer == "compute-sanitizer" else f"`apt install {sanitizer}`"
    require(shutil.which(sanitizer), f"{sanitizer} is not on PATH; install it ({advice})")
    # An allocator that hands out parts of its own large blocks would hide an overrun.
    return _LAUNCHERS[sanitizer], {"PYTHONMALLOC": "malloc", "PYTORCH_NO_CUDA_MEMORY_CACHING": "1"}
