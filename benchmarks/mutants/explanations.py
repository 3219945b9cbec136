"""Why a mutant is not caught, and whether what was measured agrees."""

from pathlib import Path

import msgspec

from .mutation import mutants

FILE = Path(__file__).with_name("uncaught.yaml")
# From the mildest to the worst.
CLASSES = {
    "equivalent": "Equivalent: the same bits everywhere",
    "right": "Other bits, and still a right kernel",
    "memory": "Right values, despite a stray access to heap or stack outside the tensors",
    "wrong": "Survivor: wrong for some valid input",
}


class Explanation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    kind: str
    reason: str
    mutants: tuple[str, ...]


def read():
    return msgspec.yaml.decode(FILE.read_bytes(), type=list[Explanation])


def by_key(explanations):
    return {key: each for each in explanations for key in each.mutants}


def file_errors(explanations):
    keys, listed = {each.key for each in mutants()}, [key for each in explanations for key in each.mutants]
    return [
        *(f"Unknown kind: {each.kind}" for each in explanations if each.kind not in CLASSES),
        *(f"Stale, no such mutant: {key}" for key in listed if key not in keys),
        *(f"Listed twice: {key}" for key in sorted(set(listed)) if listed.count(key) > 1),
    ]


def disagreement(explanation, measured):
    """`measured` is a class, or None if caught. Reading the code may show worse than any run did, but never better."""
    kind, order = explanation and explanation.kind, list(CLASSES)
    if measured is None:
        # What a stray access does depends on the compiler and the allocator.
        return "" if kind in (None, "memory") else "Stale, it is caught"
    if kind is None:
        return f"Unexplained, measured as {measured}"
    if order.index(kind) < order.index(measured):
        return f"Listed as {kind}, measured as {measured}"
    return ""
