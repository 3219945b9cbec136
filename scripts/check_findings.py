"""Runs the reproducers in docs/findings, and says of each whether it still does what the page says."""

import argparse
import re
import signal
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from kernelproof.targets.bridges import _arm
from kernelproof.targets.c.library import cache_folder

PAGES = Path(__file__).parent.parent / "docs" / "findings"
CLASSES = ("Bug", "Accuracy trade", "Documented")
FINDING = re.compile(r"([^\n]*)\n\n(.*?)\n\n```(\w+)\n(.*?)```\s*", re.DOTALL)
OUTCOME = re.compile(r"(?:#|//) (?:prints: (.*) \(right: (.*)\)|crashes: (SIG\w+))\n\Z")


class Finding(NamedTuple):
    section: str
    heading: str
    text: str
    language: str
    code: str

    @property
    def kind(self):
        return next(filter(self.text.startswith, CLASSES), "")

    def defect(self):
        """Why it would show a maintainer nothing, whatever it prints; empty if it would show something."""
        if not self.kind:
            return f"its text does not start with one of {CLASSES}"
        if "kernelproof" in self.code:
            return "its reproducer needs kernelproof"
        if not (outcome := OUTCOME.search(self.code)):
            return "its reproducer states no outcome"
        printed, right, crash = outcome.groups()
        return "the value that it prints is the right one" if not crash and _words(printed) == _words(right) else ""


def _words(text):
    """With each number in one spelling, so that 3024 is 3.024e3. The sign of zero counts."""
    number = r"-?\d+\.?\d*(?:e[-+]?\d+)?"
    return re.sub(number, lambda found: f" {Decimal(found[0]).normalize()} ", text).replace(",", " ").split()


def findings(page):
    sections = (each.partition("\n") for each in re.split(r"^## ", page.read_text(), flags=re.MULTILINE)[1:])
    return [
        Finding(section, *FINDING.fullmatch(each).groups())
        for section, _, body in sections
        for each in re.split(r"^### ", body, flags=re.MULTILINE)[1:]
    ]


def command(language, code, folder):
    (source := Path(folder, f"finding.{language}")).write_text(code)
    if language == "python":
        own = "# interpreter: mindspore-lite" in code
        if "libggml" in code:
            return ["env", f"LD_LIBRARY_PATH={cache_folder() / 'ggml/lib'}", sys.executable, source]
        return [cache_folder() / "mindspore-lite/bin/python" if own else sys.executable, source]
    sysroot, program = _arm.default_sysroot(), Path(folder, "finding")
    flags = _arm.compiler_flags(sysroot, re.match(r"// link: (\w+)", code)[1])
    subprocess.run([_arm.CXX, source, *flags, "-o", program], check=True)
    return [*_arm.emulator(sysroot), program]


def difference(language, code):
    """From the stated outcome; empty if there is none."""
    printed, _, crash = OUTCOME.search(code).groups()
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command(language, code, folder), cwd=folder, capture_output=True, text=True, timeout=600)
    same = done.returncode == -signal.Signals[crash] if crash else printed in done.stdout.strip().splitlines()
    return "" if same else f"printed {done.stdout.strip()!r} and exited with {done.returncode}. {done.stderr[-300:]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    every = sorted(page.stem for page in PAGES.glob("*.md"))
    parser.add_argument("targets", nargs="*", choices=[[], *every], metavar="TARGET", help="default: all")
    parser.add_argument("--gpu", action="store_true", help="run those that need one, and not the others")
    parser.add_argument("--only", default="", metavar="TEXT", help="those with this in their heading")
    arguments, differences = parser.parse_args(), []
    for target in arguments.targets or every:
        for each in findings(PAGES / f"{target}.md"):
            if ("# needs: a GPU" in each.code) == arguments.gpu and arguments.only.lower() in each.heading.lower():
                differences.append(each.defect() or difference(each.language, each.code))
                print(f"{target}: {each.heading}: {differences[-1] or 'reproduced'}", flush=True)
    return any(differences)


if __name__ == "__main__":
    sys.exit(main())
