"""From a model to a dataset of its distinct layers."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput, require
from kernelproof.core.files import to_yaml
from kernelproof.datasets.cases.combinators import Row
from kernelproof.models.feeding import feeds
from kernelproof.models.network import pass_through, plain_row, unmapped_lines, walk
from kernelproof.models.reading import read_model
from kernelproof.validation.run.exit_codes import ExitCode


def _rows(case: Case) -> Iterator[Row]:
    """Random weights can saturate a model's output scale, so a quantized layer is also there with scales that suit."""
    row = {key: value for key, value in plain_row(case).items() if key != "bias.quantization"}
    yield row
    if len(suited := {key: value for key, value in row.items() if "quantization" not in key}) < len(row):
        axes = {f"{slot.name}.channel_axis": slot.quantization.axis for slot in case.inputs if slot.quantization}
        yield suited | {key: axis for key, axis in axes.items() if axis}


def import_model(path: Path, dims: Mapping[str, str], out: Path | None) -> int:
    require(not (out and out.exists()), f"{out} exists already; remove it, or name another file")
    model, found, unmapped = read_model(path), dict[str, Case](), defaultdict(list)
    (feed,) = feeds(model, dims)
    for layer, (values,) in walk(model, feed):
        steps: list[Case] = []
        if reason := pass_through(model, layer, values, lambda bound: steps.append(bound.case)):  # noqa: B023
            unmapped[layer.kind, reason].append(layer.name)
        else:
            found |= {case.id: case for case in steps}
    entries = defaultdict[str, dict[str, Row]](dict)
    for case in found.values():
        entries[case.op] |= {repr(row): row for row in _rows(case)}
    shapes = ", ".join(f"{name} {list(array.shape)}" for name, array in feed.items())
    gaps = [f"not mapped: {line}" for line in unmapped_lines(unmapped)]
    comments = [f"The distinct layers of {path.name}, for {shapes}.", *gaps]
    text = "".join(f"# {' '.join(line.split())}\n" for line in comments)
    for op, rows in sorted(entries.items()):
        text += f"{op}:\n  nightly:\n" + "".join(f"    - {to_yaml(row, one_line=True)}" for row in rows.values())
    if found:
        try:
            out.write_text(text, "utf-8") if out else sys.stdout.write(text)
        except OSError as error:
            raise BadInput(f"cannot write {out}: {error.strerror}") from None
    advice = f"; run them with `--mode nightly --dataset {out}`" if out and found else ""
    print(*gaps, f"{len(model.layers):,} layers, {len(found):,} distinct{advice}", sep="\n", file=sys.stderr)
    return ExitCode.OK if found else ExitCode.UNTESTED
