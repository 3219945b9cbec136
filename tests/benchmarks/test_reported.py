"""Each held-out fault is real: wrong on its witness, where its twin is right. No dataset is used here."""

import inspect
import re
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from benchmarks.zoo.scoring import settings_for
from benchmarks.zoo.specimens import KINDS, specimens
from kernelproof import SimpleTensor, assert_matches, cases
from kernelproof.reference.operation import find_operation
from kernelproof.targets.python import Quant
from kernelproof.validation.run.checker import Checker

ROUNDS = {"reported": 30, "reported_2": 40, "reported_3": 40, "language_models": 32}
ZOO = specimens(*ROUNDS)
FAULTS = {name: each for name, each in ZOO.items() if each.kind}


def run_row(specimen, row):
    (case,) = cases(specimen.op, [{"dtype": specimen.dtypes[0], **row}])
    with closing(Checker(settings_for(specimen))) as checker:
        return checker.run(case)


def stored(x):
    return [*map(stored, x)] if isinstance(x, list) else x.array if isinstance(x, SimpleTensor) else x


def check_given(specimen, operands, attributes, out):
    spec, function = find_operation(specimen.op).spec, specimen.load()
    tensors = {"out": out, **dict(zip((each.name for each in spec.operands), operands, strict=False))}
    scaled = {name: x.quantization for name, x in tensors.items() if getattr(x, "quantization", None)}
    offered = {**spec.defaults, **attributes, "quant": {name: Quant.of(each) for name, each in scaled.items()}}
    if out is not None:
        offered |= {"out": stored(out).copy("K"), "dtype": stored(out).dtype}
    keywords = {name: offered[name] for name in inspect.signature(function).parameters if name in offered}
    updated = {name: tensors[name].copy() for name in spec.updated}
    arguments = [updated.get(each.name, stored(x)) for each, x in zip(spec.operands, operands, strict=False)]
    with np.errstate(all="ignore"):
        y = function(*arguments, **keywords)
    y = keywords.get("out", y)
    if updated:
        outputs = tuple(updated.get(name, y) for name in spec.outputs)
        y = outputs if len(outputs) > 1 else outputs[0]
    if "out" in scaled:
        y = SimpleTensor(y.shape, out.dtype, quantization=out.quantization, data=y)
    assert_matches(y, specimen.op, *operands, **attributes)


def test_every_report_is_distinct():
    sources = {each.source for each in FAULTS.values()}
    assert len(FAULTS) == len(sources) == sum(ROUNDS.values())
    assert all(re.fullmatch(r"[\w.-]+/[\w.-]+#\d+", source) for source in sources)
    assert {each.kind for each in FAULTS.values()} <= KINDS.keys()
    assert not ZOO.keys() & specimens("main").keys()


@pytest.mark.parametrize("name", [*ROUNDS][1:])
def test_a_later_round_spreads_over_operations_in_one_dtype_each(name):
    faults = [each for each in specimens(name).values() if each.kind]
    assert len(faults) == ROUNDS[name]
    assert max(Counter(each.op for each in faults).values()) <= (3 if name == "language_models" else 4)
    assert all(len(each.dtypes) == 1 for each in faults)


@pytest.mark.slow_except(name=[*FAULTS][:2])
@pytest.mark.parametrize("name", FAULTS)
def test_the_witness_tells_a_fault_from_its_twin(name):
    fault = FAULTS[name]
    twin, witness = ZOO[fault.twin], fault.witness
    if isinstance(witness, dict):
        assert run_row(twin, witness).status == "pass"
        assert run_row(fault, witness).failed
    else:
        check_given(twin, *witness)
        with pytest.raises((AssertionError, ValueError)):
            check_given(fault, *witness)
