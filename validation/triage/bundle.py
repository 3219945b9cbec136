"""Repro bundles: a folder with all that it takes to see one failure again. docs/failures.md describes it."""

import shutil
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from kernelproof.core.case import Case, Tolerance
from kernelproof.core.conversion import plain
from kernelproof.core.dtypes import DTYPES, Array
from kernelproof.core.errors import BadInput, located, require
from kernelproof.core.files import read_bytes
from kernelproof.core.provenance import environment
from kernelproof.core.quantization import Quantization
from kernelproof.core.tensor import SimpleTensor
from kernelproof.datasets import SUITE_VERSION
from kernelproof.datasets.cases.schema import cases
from kernelproof.reference.operation import OPERATIONS
from kernelproof.reference.sources import import_operations
from kernelproof.targets.c import structs as c_structs
from kernelproof.targets.discovery import TargetSource
from kernelproof.targets.interface import WORKSPACE, Needs, Support
from kernelproof.validation.check.calls import Trial
from kernelproof.validation.check.fixture import Fixture
from kernelproof.validation.check.result import Result
from kernelproof.validation.check.stage import poison, workspace_poison

FORMAT = 1
MAX_BYTES = 32 << 20  # of arrays; a larger case is stored without them, since its id and seed make them again


class _Tensor(Struct):
    name: str
    dtype: str
    storage: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    zone_size: int
    offset: int
    side: str
    poison: int
    quantization: Quantization | None
    file: str  # of an input's values, or of what an output may be; empty if they were left out


class _Call(Struct):
    inputs: list[_Tensor]
    outputs: list[_Tensor]
    in_place: int | None
    prepare: bool
    workspace_poison: int = 0xFF


class Bundle(Struct, kw_only=True):
    format: int = FORMAT
    suite: int = SUITE_VERSION
    id: str
    op: str
    dtype: str
    row: dict[str, Any]
    attributes: dict[str, Any]
    operands: dict[str, bool]  # whether each is a list
    several_outputs: bool
    extras: tuple[str, ...]
    may_modify: list[str] = []
    workspace: Needs | None = None  # if the kernel takes one
    seed: int
    tolerance: Tolerance | None
    found_as: str  # the case that it was shrunk from
    note: str
    result: Result
    target: TargetSource
    library: str  # the file that a native target was built into
    operations: list[str]  # sources of the user's own
    details: dict[str, str]
    environment: dict[str, str]
    calls: list[_Call]  # in order; the last one failed


def _loadable(array: Array) -> Array:
    """NumPy's format has no name for the types of ml_dtypes, and float32 holds them all."""
    return array.astype(np.float32) if array.dtype.type.__module__ == "ml_dtypes" else array


def _numbered(names: list[str]) -> list[str]:
    return [f"{name}_{names[:at].count(name)}" if names.count(name) > 1 else name for at, name in enumerate(names)]


def _store_call(folder: Path, prefix: str, trial: Trial, with_arrays: bool) -> _Call:
    def store(name: str, array: Array | None = None, **arrays: Array) -> str:
        if with_arrays and array is not None:
            np.save(folder / f"{prefix}{name}", _loadable(array))
        elif with_arrays:
            np.savez(folder / f"{prefix}{name}", **{key: _loadable(each) for key, each in arrays.items()})  # type: ignore[arg-type]
        return f"{prefix}{name}" if with_arrays else ""

    names, count = [each.name for each in trial.buffers], len(trial.data.inputs)
    labels = [*_numbered(names[:count]), *_numbered(names[count:])]
    files = [store(f"input_{label}.npy", x.array) for label, (_, x) in zip(labels, trial.data.inputs, strict=False)]
    for position, (label, expected) in enumerate(zip(labels[count:], trial.judge.expected, strict=True)):
        checked, value = ~expected.unspecified & (expected.accepts is None), expected.value.array
        store(f"expected_{label}.npy", value)
        if trial.outputs:
            store(f"actual_{label}.npy", actual := trial.outputs[position])
            # The script knows only the two ends, so it leaves out what was right by another rule, such as a tie.
            inside = (expected.lower <= actual) & (actual <= expected.upper)
            checked = trial.judge.wrong(position, actual) | (checked & inside)
        checked = checked & ~np.asarray(expected.kept)
        ends = {"lower": expected.lower, "upper": expected.upper, "signed": np.array(expected.keeps_sign_of_zero)}
        files.append(store(f"allowed_{label}.npz", checked=checked, kept=np.asarray(expected.kept), **ends))
    tensors = [
        _Tensor(
            each.name,
            each.dtype,
            DTYPES[each.dtype].storage.name,
            each.shape,
            each.strides,
            each.zone_size,
            each.offset,
            "start" if each.zone_start == 0 else "end",
            int(poison(DTYPES[each.dtype], each.name not in names[:count], trial.plan.poison)),
            each.quantization,
            file,
        )
        for each, file in zip(trial.buffers, files, strict=True)
    ]
    return _Call(
        tensors[:count], tensors[count:], trial.plan.in_place, trial.prepare, workspace_poison(trial.plan.poison)
    )


@np.errstate(all="ignore")
def write_bundle(
    folder: Path,
    fixture: Fixture,
    result: Result,
    found_as: str,
    note: str,
    sources: list[str],
    keep_arrays: bool = False,
) -> None:
    """`keep_arrays` is for data that nothing could make again."""
    case, target, trials = fixture.case, fixture.target, fixture.trials
    folder.mkdir(parents=True)
    stored = (sum(x.size for _, x in each.data.inputs) + 5 * sum(x.size for x in each.blanks) for each in trials)
    with_arrays = keep_arrays or 2 * sum(stored) <= MAX_BYTES  # twice, for the types that are widened
    support = target.support(case.op, case.dtype)
    support = support if isinstance(support, Support) else Support(frozenset())
    bundle = Bundle(
        id=case.id,
        op=case.op,
        dtype=case.dtype,
        row=plain(case.row),
        attributes=plain(case.attributes),
        operands={each.name: each.variadic for each in OPERATIONS[case.op].spec.operands},
        several_outputs=len(case.outputs) > 1 or OPERATIONS[case.op].spec.variadic_output,
        extras=OPERATIONS[case.op].spec.extras,
        may_modify=[name for name, needs in support.needs.items() if needs.may_modify],
        workspace=support.needs.get(WORKSPACE, Needs()) if support.workspace else None,
        seed=fixture.seed,
        tolerance=fixture.tolerance,
        found_as=found_as,
        note=note,
        result=result,
        target=target.source,
        library=target.loaded.built.get(target.source.location, ""),
        operations=[str(Path(each).resolve()) if each.endswith(".py") else each for each in sources],
        details=target.loaded.details,
        environment=environment(),
        calls=[
            _store_call(folder, "" if trial is trials[-1] else f"earlier_{number}_", trial, with_arrays)
            for number, trial in enumerate(trials, 1)
        ],
    )
    (folder / "case.json").write_bytes(msgspec.json.format(msgspec.json.encode(bundle), indent=1))
    shutil.copyfile(Path(__file__).with_name("repro.py"), folder / "repro.py")
    shutil.copyfile(c_structs.__file__, folder / "kernelproof_structs.py")


def _load(folder: Path, tensor: _Tensor) -> SimpleTensor:
    path = folder / Path(tensor.file).name
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (OSError, ValueError, EOFError) as error:
        raise BadInput(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    storage = _loadable(np.zeros(0, DTYPES[tensor.dtype].storage)).dtype
    found = f"{getattr(array, 'dtype', 'an archive')} {getattr(array, 'shape', '')}"
    require(found == f"{storage} {tensor.shape}", f"{path}: expected {storage} {tensor.shape}, found {found}")
    return SimpleTensor.of(np.array(array), tensor.dtype, tensor.quantization)


def read_record(path: Path) -> Bundle:
    """A case.json alone, which runs none of the user's code."""
    content = read_bytes(path)
    with located(path):
        try:
            version = msgspec.json.decode(content, type=dict).get("format")
            require(version == FORMAT, f"format {version} is not that of a bundle that this kernelproof reads")
            return msgspec.json.decode(content, type=Bundle)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            raise BadInput(str(error)) from None


def read_bundle(folder: Path) -> tuple[Bundle, Case, dict[int, SimpleTensor], dict[str, Quantization]]:
    """With its case, and the inputs and quantizations of its first call."""
    folder = folder.parent if folder.is_file() else folder
    inner = sorted(each.parent for each in (*folder.glob("*/case.json"), *folder.glob("repro/*/case.json")))
    path = folder / "case.json"
    require(
        path.exists() or not inner, f"{folder} holds {len(inner)} bundle(s); name one, such as {inner and inner[0]}"
    )
    bundle = read_record(path)
    with located(path):
        for source in bundle.operations if bundle.op not in OPERATIONS else ():
            import_operations(source)
        case = cases(bundle.op, [bundle.row])[0]
        first = bundle.calls[0] if bundle.calls else _Call([], [], None, True)
        described = [(each.dtype, each.shape) for each in first.inputs]
        require(described in ([], [(each.dtype, each.shape) for each in case.inputs]), "`calls` does not fit `row`")
    inputs = {position: _load(folder, each) for position, each in enumerate(first.inputs) if each.file}
    scaled = {each.name: each.quantization for each in (*first.inputs, *first.outputs) if each.quantization and inputs}
    return bundle, case, inputs, scaled
