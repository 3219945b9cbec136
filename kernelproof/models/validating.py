"""A target on a model. Each layer is judged on the reference's values, so that a fault stays in its own layer."""

import re
import shlex
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from kernelproof.core.case import Case
from kernelproof.core.dtypes import Array
from kernelproof.core.errors import BadInput, counted
from kernelproof.models.feeding import feeds
from kernelproof.models.network import BoundStep, Layer, Model, Values, pass_through, unmapped_lines, walk
from kernelproof.models.reading import read_model
from kernelproof.validation.check.fixture import Fixture
from kernelproof.validation.check.result import UNTESTED, Result
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.exit_codes import ExitCode
from kernelproof.validation.run.session import Session
from kernelproof.validation.run.settings import Settings
from kernelproof.validation.triage.bundle import write_bundle

MILESTONES = 24  # layers in the table of errors, beyond faulty ones and the model's outputs


class _Unusable(Exception):
    """The target's BadInput, on its way past the code that takes one for a layer that cannot be mapped."""


class _Row(NamedTuple):
    layer: Layer
    error: float | None
    is_faulty: bool


@np.errstate(all="ignore")
def _error(layer: Layer, exact: Values, own: Values, model: Model) -> float | None:
    """The norm of the difference, over that of the reference's values."""
    right, got = (values.get(layer.outputs[0]) if layer.outputs else None for values in (exact, own))
    if not (isinstance(right, np.ndarray) and isinstance(got, np.ndarray)) or right.shape != got.shape:
        return None
    right, got = (model.real(layer.outputs[0], each) for each in (right, got))
    counted = np.isfinite(right)
    distance = np.linalg.norm((got - right)[counted]) / (np.linalg.norm(right[counted]) or 1)
    return float(f"{np.nan_to_num(distance, nan=1e99, posinf=1e99):.3g}")


class _Validation:
    def __init__(self, session: Session, model: Model) -> None:
        self._session = session
        self._checker = session.checker
        self._model = model
        self._computing = model.computing_layers()
        self.unchecked = defaultdict[tuple[str, str], list[str]](list)  # layers that compute, by kind and reason
        self.passed_over = 0  # other layers that were not checked
        self.faulty = defaultdict[str, list[str]](list)  # what to say of each layer
        self._bundles = 0

    def _try(self, bound: BoundStep) -> tuple[Fixture, Result]:
        try:
            fixture = self._checker.fixture(bound.case)
            return fixture, fixture.run(bound.inputs, bound.quantizations, follow_ups="none")
        except BadInput as error:
            bound.reference()  # if the arguments are to blame, this raises
            raise _Unusable(error) from None

    def _on_target(self, bound: BoundStep) -> Sequence[Array] | None:
        trials = self._try(bound)[0].trials
        return (trials and trials[0].outputs) or None

    def _note_fault(self, layer: Layer, fixture: Fixture, result: Result) -> None:
        self.faulty[f"{layer.name} ({layer.kind})"] += [f"{result.check}: {result.message}", result.hint]
        if self._bundles < self._checker.settings.bundles and fixture.trials:
            self._bundles += 1
            folder = (
                self._session.folder / "repro" / f"{self._bundles:02}-{re.sub('[^A-Za-z0-9]+', '_', layer.name):.80}"
            )
            write_bundle(folder, fixture, result, result.id, f"the layer {layer.name}", [], keep_arrays=True)
            self.faulty[f"{layer.name} ({layer.kind})"].append(self._session.replay_line(folder))

    def _layer(
        self, layer: Layer, computes: bool, exact: Values, own: Values, place: str
    ) -> Generator[tuple[Case, Result], None, _Row]:
        judged: list[tuple[Fixture, Result]] = []

        places: list[tuple[int, int]] = []

        def judge(bound: BoundStep) -> list[Array] | None:
            places.append(bound.place)
            judged.append(found := self._try(bound))
            return [each.array for each in found[0].trials[0].blanks] if found[0].trials else None

        if reason := pass_through(self._model, layer, exact, judge):
            judged.clear()
        pass_through(self._model, layer, own, self._on_target)
        error, results = _error(layer, exact, own, self._model), []
        # Of several ways to one result, a target needs only one.
        supported = [places[at] for at, each in enumerate(judged) if each[1].status != "unsupported"]
        judged = [
            each
            for each, own_place in zip(judged, places, strict=False)
            if each[1].status != "unsupported" or own_place not in supported
        ]
        gaps = (f"{result.status}: {result.message}" for _, result in judged if result.status in UNTESTED)
        if (reason := reason or next(gaps, "")) and computes:
            self.unchecked[layer.kind, reason].append(layer.name)
        elif reason:
            self.passed_over += 1
        for number, (fixture, result) in enumerate(judged):
            result = self._checker.waivers.applied(fixture.case, result)
            id = f"{result.id}/{place}.{number}" if number else f"{result.id}/{place}"
            results.append(structs.replace(result, id=id, layer=layer.name, end_to_end=error))
            if not self._checker.settings.cases or id in self._checker.settings.cases:
                yield structs.replace(fixture.case, id=id), results[-1]
                if result.failed:
                    self._note_fault(layer, fixture, results[-1])
        return _Row(layer, error, any(each.failed for each in results))

    def results(self, samples: Sequence[Values]) -> Iterator[tuple[Case, Result]]:
        for sample, feed in enumerate(samples, 1):
            prefix = f"sample={sample}/" if sample > 1 else ""
            rows = []
            for number, (layer, (exact, own)) in enumerate(walk(self._model, feed, copies=2), 1):
                try:
                    computes = number - 1 in self._computing
                    rows.append((yield from self._layer(layer, computes, exact, own, f"{prefix}layer={number}")))
                except _Unusable as error:
                    raise BadInput(str(error)) from None
            print(*_growth(rows, self._model.outputs), sep="\n", flush=True)


def _growth(rows: Sequence[_Row], outputs: Sequence[str]) -> Iterator[str]:
    measured = [(number, row) for number, row in enumerate(rows, 1) if row.error or row.is_faulty]
    shown = dict(measured[:: -(-len(measured) // MILESTONES) or 1])
    shown |= dict([(number, row) for number, row in measured if row.is_faulty][:MILESTONES])
    shown |= {number: row for number, row in enumerate(rows, 1) if {*row.layer.outputs} & {*outputs}}
    yield "\nend to end, the error relative to the reference (a # is a factor of 3, from 1e-9):"
    for number, (layer, error, is_faulty) in sorted(shown.items()):
        bar = "#" * int(np.clip(2 * np.log10(error or 1e-99) + 19, 0, 20))
        figure = "-" if error is None else f"{error:.1e}"
        yield f"{number:>6}  {figure:>8} {bar:<20} {layer.name} ({layer.kind})" + (", faulty" if is_faulty else "")


def validate_model(
    settings: Settings, path: Path, dims: Mapping[str, str], files: Sequence[str], scaling: Mapping[str, Any]
) -> int:
    model = read_model(path)
    samples = feeds(model, dims, files, scaling, settings.seed)
    words = [
        str(path),
        *(f"--dim={name}={size}" for name, size in dims.items()),
        *(f"--input={each}" for each in files),
    ]
    words += [f"--{key}={','.join(map(str, values))}" for key, values in scaling.items() if values]
    command = settings.command().replace("kernelproof run", f"kernelproof model {shlex.join(words)}", 1)
    with closing(Checker(settings)) as checker:
        session = Session(checker, mode=f"model {path.name}", command=command)
        print(f"kernelproof: {path.name}, {len(model.layers):,} layers, {session.title}", flush=True)
        validation = _Validation(session, model)
        session.run(validation.results(samples))
        skipped = len({name for names in validation.unchecked.values() for name in names})
        if skipped and not (settings.allow_untested or settings.cases or session.summary.failures):
            reason = f"the run is not green, since it left {counted(skipped, 'computing layer')} unchecked"
            session.halt(ExitCode.UNTESTED, f"{reason} (--allow-untested accepts that)")
        code = session.finish()
    print("", *session.summary.overview(session.settings.verbose), sep="\n")
    for line in unmapped_lines(validation.unchecked):
        print(f"not checked: {line}")
    if validation.passed_over:
        print(f"not checked, but not computing on data: {counted(validation.passed_over, 'layer')}")
    for layer, lines in validation.faulty.items():
        print(f"\nFAULTY {layer}", *(f"  {line}" for text in lines for line in text.splitlines()), sep="\n")
    session.print_ending(f"{len(validation.faulty):,} faulty layer(s); ")
    return code
