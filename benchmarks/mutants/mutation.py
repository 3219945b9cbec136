"""Mutants: the library with one token changed. Every change that the operators allow is taken."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kernelproof.datasets.data.chance import stable_hash
from kernelproof.targets.discovery import BUNDLED

FOLDER = Path(BUNDLED["native"])
EXPORTS = "library.c"  # it lists what the library offers, and a library that offers less is not wrong
CHECKS = "checks.c"  # it refuses invalid calls, and computes no value


def _swaps(text):
    """A pattern for the left sides of `old:new,new ...`, and what each becomes."""
    table = {old: new.split(",") for old, new in (pair.split(":") for pair in text.split())}
    return "|".join(map(re.escape, table)), table.get


def _binary(text):
    pattern, change = _swaps(text)
    return rf"(?<= )(?:{pattern})(?=\s)", change  # the spaces tell a product from a pointer


def _words(text):
    pattern, change = _swaps(text)
    return rf"\b(?<!int64_t )(?:{pattern})\b(?! = )", change  # uses, and not declarations


# An operator's name, the pattern that it changes, and the replacements for a match.
OPERATORS = [
    ("bound", *_binary("<:<= <=:< >:>= >=:>")),
    ("comparison", *_binary("==:!= !=:== <:!= >:<")),
    ("arithmetic", *_binary("+:- -:+ *:+ /:* %:/ <<:>> >>:<< &:| |:& +=:=,-= *=:= /=:*=")),
    ("arithmetic", r"\+\+|--", lambda old: ["--" if old == "++" else "++"]),
    ("arithmetic", r"(?<=[ (])-(?=[\w(])", lambda old: ["+"]),
    ("logic", *_binary("&&:|| ||:&&")),
    ("logic", *_words("true:false false:true fmin:fmax fmax:fmin")),
    ("logic", r"!(?!=)", lambda old: [""]),
    ("constant", r"(?<![\w.])\d+(?![\w.])", lambda old: [str(int(old) + 1), str(int(old) - 1)]),
    ("constant", r"\d+\.\d+", lambda old: [f"{float(old) * factor:.6g}" for factor in (0.99, 1.01)]),
    ("index", r"(?<=[\w\]]\[)[a-z][^][]*(?=\])", lambda old: [f"{old} + 1", f"{old} - 1", "0"]),
    ("variable", *_words("i:j j:i p:i m:n n:k k:m h:w w:h a:b b:a height:width width:height column:row")),
    ("variable", *_words("rows:columns columns:rows down:across across:down lowest:highest highest:lowest")),
]


class Mutant(NamedTuple):
    key: str  # the file, the function and the change amid its text: no line number, so that edits elsewhere keep it
    file: str
    operator: str
    function: int | None  # an index into `functions()`; None for a macro or a table, which any call may reach
    start: int
    end: int
    new: str

    def sources(self):
        text = sources()[self.file]
        return {**sources(), self.file: text[: self.start] + self.new + text[self.end :]}


@cache
def sources():
    return {path.name: path.read_text() for path in sorted(FOLDER.iterdir())}


def _code(text):
    """With blanks for comments, literals and includes."""
    return re.sub(r"""/\*.*?\*/|"[^"\n]*"|'.'|#include[^\n]*""", lambda m: " " * len(m[0]), text, flags=re.DOTALL)


@cache
def functions():
    """The file, the name, and the start and end of the body of each."""
    found = []
    for file, text in sources().items():
        code, depth = _code(text), 0
        for brace in re.finditer(r"[{}]", code):
            depth += 1 if brace[0] == "{" else -1
            if brace[0] == "{" and depth == 1:
                start, head = brace.end(), re.search(r"(\w+)\)?\([^()]*\) $", code[: brace.start()][-300:])
            elif depth == 0 and head:
                found.append((file, head[1], start, brace.start()))
    return found


def _possible(file):
    text, code, seen = sources()[file], _code(sources()[file]), Counter()
    bodies = [(index, *rest) for index, (home, *rest) in enumerate(functions()) if home == file]
    for operator, pattern, change in OPERATORS:
        for match in re.finditer(pattern, code):
            start, end = match.span()
            inside = ((index, name) for index, name, first, last in bodies if first <= start < last)
            function, name = next(inside, (None, ""))
            before = re.search(r"(\S+ ){0,3}\S*\Z", text[:start].rpartition("\n")[2])[0]
            after = re.match(r"\S*( \S+){0,2}", text[end:])[0]
            for new in change(match[0]):
                key = f"{file}/{name or 'top'} {before}`{match[0]} => {new}`{after}"
                seen[key] += 1
                yield Mutant(key + f" ({seen[key]})" * (seen[key] > 1), file, operator, function, start, end, new)


@cache
def mutants():
    """In the order of their hashes, so that any stretch is a fair sample."""
    possible = (each for file in sources() if file not in (EXPORTS, CHECKS) for each in _possible(file))
    return sorted(possible, key=lambda each: stable_hash(each.key))
