"""What `kernelproof list` shows: for each thing, a record for `--json` and a line for people."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from textwrap import indent
from typing import Any

import msgspec

from kernelproof.core.dtypes import as_dtype
from kernelproof.datasets.profile import SHIPPED, read_profile
from kernelproof.reference.operation import OPERATIONS, find_operation
from kernelproof.targets.discovery import BUNDLED, named_targets
from kernelproof.validation.run.exit_codes import ExitCode
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.settings import Settings, read_settings

Entries = Iterator[tuple[dict[str, Any], str]]


def _ops(settings: Settings) -> Entries:
    dtypes = {as_dtype(name).name for name in settings.dtypes}
    for operation in map(find_operation, settings.ops or sorted(OPERATIONS)):
        spec, (meaning, bound, names) = operation.spec, operation.documentation
        if not dtypes or dtypes.intersection(spec.dtypes):
            record = {"name": spec.name, "signature": spec.signature, "meaning": meaning, "dtypes": spec.dtypes}
            facts = {"Dtypes": " ".join(spec.dtypes), "Bound": bound or "carried through its formula", **names}
            facts |= {"Extras": " ".join(spec.extras)} if spec.extras else {}
            lines = [meaning.replace("\n\n", "\n"), *(f"{key}: {value}" for key, value in facts.items())]
            text = spec.name + spec.signature + indent("\n".join(["", *lines]), "    ")
            yield {**record, "bound": facts["Bound"], "known_as": names}, text


def _targets(settings: Settings) -> Entries:
    for name, location in sorted(named_targets().items()):
        origin = "bundled" if name in BUNDLED else location
        yield {"name": name, "origin": origin}, f"{name:<16}{origin}"


def _cases(settings: Settings) -> Entries:
    for case in Scope(settings).cases():
        inputs = [
            {"name": slot.name, "dtype": slot.dtype, "shape": slot.shape, "fill": slot.fill} for slot in case.inputs
        ]
        attributes = msgspec.json.decode(msgspec.json.encode(case.attributes))  # a NaN becomes null
        yield {"id": case.id, "op": case.op, "dtype": case.dtype, "inputs": inputs, "attributes": attributes}, case.id


def _profiles(settings: Settings) -> Entries:
    for profile, _ in map(read_profile, SHIPPED):
        yield msgspec.to_builtins(profile), f"{profile.name:<14}version {profile.version}  {profile.description}"


LISTINGS = {"ops": _ops, "targets": _targets, "cases": _cases, "profiles": _profiles}


def list_(arguments: Namespace) -> int:
    entries = list(LISTINGS[arguments.what](read_settings(arguments)))
    if arguments.json:
        print(json.dumps([record for record, _ in entries], allow_nan=False))
    else:
        sys.stdout.writelines(f"{line}\n" for _, line in entries)
    return ExitCode.OK
