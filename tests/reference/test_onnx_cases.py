"""The references agree with ONNX's node test cases, and each case that is left out has a reason that still holds."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx_cases.exceptions import DECLARED, LEFT_OUT, UNCOMPARED, matches
from onnx_cases.nodes import AGREES, collect, outcome

from kernelproof.models.onnx_adapters import ADAPTERS
from kernelproof.reference.operation import OPERATIONS

AGREEING = 914  # with the version of onnx in constraints.txt


def judged(node):
    declared = [each for patterns, each in DECLARED.items() if matches(node.name, patterns)]
    return outcome(node, ADAPTERS[node.operator], *declared or [{}], UNCOMPARED.get(node.operator, ()))


def onnx_names():
    known = (operation.documentation[2].get("ONNX", "") for operation in OPERATIONS.values())
    return {name for names in known for name in names.replace(",", " ").split()}


@pytest.fixture(scope="module")
def nodes():
    return list(collect(ADAPTERS.keys() | onnx_names()))


@pytest.fixture(scope="module")
def outcomes(nodes):
    assert {node.operator for node in nodes} == ADAPTERS.keys(), "each operator that we name needs an adapter"
    return {node.name: judged(node) for node in nodes}


@pytest.mark.slow
def test_every_case_agrees_or_has_a_reason(outcomes):
    left_out = {name: result for name, result in outcomes.items() if result[0] != AGREES}
    unexplained = [
        f"{name} {verdict}: {complaint}"
        for name, (verdict, complaint) in left_out.items()
        if not any(matches(name, reason.patterns) for reason in LEFT_OUT)
    ]
    assert not unexplained, "\n".join(unexplained)
    assert len(outcomes) - len(left_out) == AGREEING


@pytest.mark.slow
def test_no_exception_is_stale(nodes, outcomes):
    for reason in LEFT_OUT:
        for pattern in reason.patterns.split():
            found = {name: verdict for name, (verdict, _) in outcomes.items() if matches(name, pattern)}
            assert set(found.values()) == {reason.outcome}, f"{pattern}, for {reason.why}: {found}"
    for pattern in " ".join(DECLARED).split():
        chosen = [node for node in nodes if matches(node.name, pattern)]
        plain = {outcome(node, ADAPTERS[node.operator], {}, UNCOMPARED.get(node.operator, ()))[0] for node in chosen}
        assert chosen, pattern
        assert AGREES not in plain, f"{pattern} needs no declaration"
    for operator, parts in UNCOMPARED.items():
        assert set().union(*(node.unread for node in nodes if node.operator == operator)) == set(parts)


@pytest.mark.slow
def test_a_wrong_answer_would_not_agree(nodes, outcomes):
    def spoiled(output):
        if isinstance(output, list) or output is None:
            return output and [spoiled(each) for each in output]
        if output.dtype.kind in "biu":
            return np.asarray(~output)
        real = output.astype(np.float64)
        return np.where(np.isfinite(real) & (real != 0), real * 0.75, 1).astype(output.dtype)

    def is_empty(outputs):
        return all(
            each is None or not sum(map(np.size, each if isinstance(each, list) else [each])) for each in outputs
        )

    agreeing = [node for node in nodes if outcomes[node.name][0] == AGREES]
    unnoticed = [node for node in agreeing if judged(replace(node, results=[*map(spoiled, node.results)]))[0] == AGREES]
    assert [node.name for node in unnoticed if not is_empty(node.outputs)] == []


def test_the_onnx_names_in_docstrings_are_operators():
    assert onnx_names()
    assert sorted(name for name in onnx_names() if not onnx.defs.has(name)) == []
