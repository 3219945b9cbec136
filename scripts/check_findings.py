"""Runs the reproducers in docs/findings, and says of each whether it still does what the page says."""

import argparse
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from kernelproof.targets.bridges import _arm
from kernelproof.targets.c.library import cache_folder

PAGES = Path(__file__).parent.parent / "docs" / "findings"
BLOCK = re.compile(r"^## ([^\n]*)\n(?:(?!^## ).)*?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
OUTCOME = re.compile(r"(?:#|//) (?:prints: (.*) \(right: .*\)|crashes: (SIG\w+))\n\Z")


def command(language, code, folder):
    (source := Path(folder, f"finding.{language}")).write_text(code)
    if language == "python":
        own = "# interpreter: mindspore-lite" in code
        return [cache_folder() / "mindspore-lite/bin/python" if own else sys.executable, source]
    sysroot, program = _arm.default_sysroot(), Path(folder, "finding")
    flags = _arm.compiler_flags(sysroot, re.match(r"// link: (\w+)", code)[1])
    subprocess.run([_arm.CXX, source, *flags, "-o", program], check=True)
    return [*_arm.emulator(sysroot), program]


def difference(language, code):
    """From the stated outcome; empty if there is none."""
    printed, crash = OUTCOME.search(code).groups()
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command(language, code, folder), cwd=folder, capture_output=True, text=True, timeout=600)
    same = done.returncode == -signal.Signals[crash] if crash else printed in done.stdout.strip().splitlines()
    return "" if same else f"printed {done.stdout.strip()!r} and exited with {done.returncode}. {done.stderr[-300:]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    every = sorted(page.stem for page in PAGES.glob("*.md"))
    parser.add_argument("targets", nargs="*", choices=[[], *every], metavar="TARGET", help="default: all")
    parser.add_argument("--gpu", action="store_true", help="run those that need one, and not the others")
    arguments, differences = parser.parse_args(), []
    for target in arguments.targets or every:
        for heading, language, code in BLOCK.findall((PAGES / f"{target}.md").read_text()):
            if ("# needs: a GPU" in code) == arguments.gpu:
                differences.append(difference(language, code))
                print(f"{target}: {heading}: {differences[-1] or 'reproduced'}", flush=True)
    return any(differences)


if __name__ == "__main__":
    sys.exit(main())
