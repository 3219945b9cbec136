"""A sample of the mutation benchmark. `python -m benchmarks.mutants` runs all of it."""

import pytest

from benchmarks.mutants import explanations
from benchmarks.mutants.__main__ import evidence
from benchmarks.mutants.building import library
from benchmarks.mutants.explanations import Explanation, disagreement
from benchmarks.mutants.hunting import Finding, hunt, precommit, sanitize
from benchmarks.mutants.mutation import CHECKS, EXPORTS, OPERATORS, mutants, sources

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

SAMPLE = 24
ENTRIES = explanations.read()
LISTED = explanations.by_key(ENTRIES)


def named(text):
    (mutant,) = (each for each in mutants() if text in each.key)
    return mutant


@pytest.fixture(scope="module")
def sample():
    return {mutant: path for mutant in mutants()[:SAMPLE] if (path := library(mutant.sources()))}


@pytest.mark.slow
def test_there_are_enough_mutants(sample):
    """Building all of them takes minutes, so the sample says what share compiles."""
    assert len(mutants()) * len(sample) / SAMPLE >= 2 * 500
    assert len({each.key for each in mutants()}) == len(mutants())
    assert {each.operator for each in mutants()} == {name for name, _, _ in OPERATORS}
    assert {each.file for each in mutants()} == sources().keys() - {EXPORTS, CHECKS, "float32.c", "float64.c"}


@pytest.mark.slow
def test_precommit_catches_the_sample(sample):
    findings, _ = hunt({mutant: path for mutant, path in sample.items() if mutant.key not in LISTED}, precommit())
    assert len(findings) > SAMPLE / 2
    assert [mutant.key for mutant, finding in findings.items() if not finding.failure] == []


def test_every_explanation_names_a_mutant():
    assert explanations.file_errors(ENTRIES) == []


def test_stale_and_repeated_entries_are_errors():
    key = mutants()[0].key
    errors = explanations.file_errors([Explanation("harmless", "", (key, key, "gone"))])
    assert errors == ["Unknown kind: harmless", "Stale, no such mutant: gone", f"Listed twice: {key}"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("pools.inc/span_at return (Span){start `< => <=`", "equivalent"),
        ("reductions.inc/sum_of EACH(i, length, lanes[`i - start => 0`]", "right"),
        ("tensor.c/axis_last (int64_t i = `0 => -1`", "memory"),
    ],
)
def test_an_uncaught_mutant_is_told_by_its_runs(text, kind):
    mutant, cases = named(text), [case for case in precommit() if case.op in ("reduce_sum", "max_pool2d", "softmax")]
    finding = hunt({mutant: library(mutant.sources())}, cases)[0][mutant]
    assert finding.cases
    assert not finding.failure
    sanitized = sanitize([mutant], cases)[mutant] if kind == "memory" else None
    assert evidence(finding, sanitized, Finding())[0] == LISTED[mutant.key].kind == kind


@pytest.mark.parametrize(
    ("listed", "measured", "complaint"),
    [
        (None, None, ""),
        (None, "equivalent", "Unexplained"),
        ("wrong", None, "Stale"),
        ("memory", None, ""),
        ("wrong", "equivalent", ""),
        ("equivalent", "right", "Listed as"),
        ("memory", "wrong", "Listed as"),
    ],
)
def test_a_label_may_not_be_milder_than_the_evidence(listed, measured, complaint):
    found = disagreement(listed and Explanation(listed, "", ()), measured)
    assert found.startswith(complaint) if complaint else not found
