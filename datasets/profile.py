"""Profiles: what a backend must do to be certified. docs/certification.md describes the file."""

import re
import unicodedata
from collections.abc import Container, Iterable
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field, structs

from kernelproof.core.arrangements import ARRANGEMENTS
from kernelproof.core.case import Case
from kernelproof.core.conversion import convert, plain, stated_fields
from kernelproof.core.declarations import Declarations
from kernelproof.core.dtypes import DTYPES, as_dtype
from kernelproof.core.errors import choose, located, require
from kernelproof.core.files import Section, read_yaml
from kernelproof.core.spec import Kernel
from kernelproof.datasets import SUITE_VERSION
from kernelproof.datasets.cases.ids import spelled
from kernelproof.datasets.cases.loader import BUNDLED, FOLDER, SUITE_1
from kernelproof.datasets.cases.selection import attribute_values, select
from kernelproof.datasets.generation.plan import DEEPEST, Plan, spaces_of
from kernelproof.reference.operation import OPERATIONS

SHIPPED = {path.stem: path for path in sorted((FOLDER / "profiles").glob("*.yaml"))}
_SPECIAL_FILLS = {"special", "nan", "inf", "minus_inf", "masked", "blocks", "flat", "every"}
_ALL = "all"


class Requirement(Struct, frozen=True, omit_defaults=True):
    """Every case of these operations whose tensors, beyond indices and masks, have only these dtypes."""

    ops: list[str] = []
    dtypes: list[str] = []
    attributes: dict[str, Any] = {}  # the only values required, for each of the operations that has the attribute


class Profile(Struct, frozen=True):
    name: str = ""
    version: Annotated[int, Meta(ge=1)] = 1
    description: str = ""
    requires: list[Requirement] = []
    mode: Literal["precommit", "nightly"] = "nightly"
    depth: Annotated[int, Meta(ge=1, le=DEEPEST)] = 5
    arrangements: list[str] = field(default_factory=lambda: ["contiguous"])
    max_elements: Annotated[int, Meta(ge=1)] | None = None
    special_values: bool = True
    block_scales: bool = False
    invalid_arguments: bool = False
    accuracy: Literal["inference", "strict"] = "inference"
    may_declare: dict[str, Any] = {}
    waivers: bool = False
    max_waived: Annotated[float, Meta(ge=0, le=1)] = 0.1  # of each kernel's cases
    datasets: list[str] = []
    format: int = 1

    @property
    def namesake(self) -> str:
        """The shipped profile that a reader could take it for, if there is one."""
        return next((name for name in SHIPPED if _letters(name) == _letters(self.name)), "")

    def checked(self) -> "Profile":
        """With every name spelled in full."""
        require(self.format == 1, f"format {self.format} needs a newer kernelproof")
        arrangements = [choose("arrangement", each, [*ARRANGEMENTS, _ALL]) for each in self.arrangements]
        may_declare = {
            choose("declaration", key.replace("-", "_"), Declarations.__struct_fields__): convert(values, list[Any])
            for key, values in self.may_declare.items()
        }
        for key, values in may_declare.items():
            values[:] = [getattr(convert({key: value}, Declarations), key) for value in values]
        requires = [*map(_checked, self.requires)]
        return structs.replace(self, requires=requires, arrangements=arrangements, may_declare=may_declare)

    def cases(self, folder: Path = Path(), suite: int = SUITE_VERSION) -> list[Case]:
        return self.plan(folder, suite=suite).through(self.depth)

    def plan(self, folder: Path, only: Container[Kernel] | None = None, suite: int = SUITE_VERSION) -> Plan:
        """`folder` is where its own datasets are. Suite 1 had only the listed cases."""
        wanted: dict[str, list[tuple[set[str], dict[str, set[str]]]]] = {}
        for each in self.requires:
            for op in OPERATIONS if _ALL in each.ops else each.ops:
                own = {key: value for key, value in each.attributes.items() if key in OPERATIONS[op].spec.attributes}
                dtypes = {*(DTYPES if _ALL in each.dtypes else each.dtypes)}
                wanted.setdefault(op, []).append((dtypes, attribute_values(op, own)))
        named = {Kernel(op, dtype) for op in wanted for dtypes, _ in wanted[op] for dtype in dtypes}
        kernels = {each for each in named if only is None or each in only}

        def refusal(case: Case) -> str:
            is_required = self._admits(case) and any(_meets(case, *each, suite) for each in wanted[case.op])
            return "" if is_required else "the profile does not require it"

        files = [*(BUNDLED if suite > 1 else SUITE_1), *(folder / name for name in self.datasets)]
        listed = select(self.mode, ops=wanted, files=files)
        required = [case for case in listed if (case.op, case.dtype) in kernels and not refusal(case)]
        return Plan(required, spaces_of(wanted, files, guess=True) if suite > 1 else (), kernels, refusal)

    def _admits(self, case: Case) -> bool:
        slots = (*case.inputs, *case.outputs)
        return (
            (_ALL in self.arrangements or all(slot.arrangement in self.arrangements for slot in slots))
            and all(prod(slot.shape) <= (self.max_elements or prod(slot.shape)) for slot in case.inputs)
            and (self.special_values or not any(slot.fill in _SPECIAL_FILLS for slot in case.inputs))
            and (self.block_scales or not any((slot.quantization or slot).block_size for slot in slots))
            and (self.invalid_arguments or not case.valid_twin)
        )

    def objections(self, declared: Declarations) -> Iterable[str]:
        """To the declarations that loosen a bound or a check further than it allows."""
        usual = Declarations(accuracy=self.accuracy)
        never_looser = {"accuracy": ["strict"], "subnormals": ["keep", "flush"] if usual.may_flush else ["keep"]}
        for key in Declarations.__struct_fields__:
            value = getattr(declared, key)
            allowed = [getattr(usual, key), *never_looser.get(key, ()), *self.may_declare.get(key, ())]
            # These only decide which cases a target gets, and a required case that it does not get is an objection.
            selects = key in ("special_values", "validates", "large_offsets")
            if value not in allowed and not selects:
                yield f"the target declares {key}={str(value).lower()}, which the profile does not allow"


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def _meets(case: Case, dtypes: set[str], attributes: dict[str, set[str]], suite: int) -> bool:
    if suite > 1:  # the dtype of a quantized bias follows from the other operands, so a profile need not name it
        dtypes = dtypes | {each.dtype for each in case.inputs[1:] if each.dtype == "qsymm32"}
    numbers = (slot for slot in (*case.inputs, *case.outputs) if DTYPES[slot.dtype].kind in ("float", "quantized"))
    return (
        case.dtype in dtypes
        and all(slot.dtype in dtypes for slot in numbers)
        and all(spelled(case.attributes[name]) in values for name, values in attributes.items())
    )


def _checked(given: Requirement) -> Requirement:
    require(given.ops and given.dtypes, "a requirement needs `ops` and `dtypes`, each a list or `all`")
    ops = [choose("operation", op, [*OPERATIONS, _ALL]) for op in given.ops]
    dtypes = [_ALL if name.lower() == _ALL else as_dtype(name).name for name in given.dtypes]
    specs = [OPERATIONS[op].spec for op in (OPERATIONS if _ALL in ops else ops)]
    known = sorted({name for spec in specs for name in spec.attributes})
    attributes = {choose("attribute", name, known): plain(value) for name, value in given.attributes.items()}
    for spec in specs:
        attribute_values(spec.name, {name: value for name, value in attributes.items() if name in spec.attributes})
        met = _ALL in ops or _ALL in dtypes or {*dtypes} & {*spec.dtypes}
        require(met, f"{spec.name} has none of these dtypes; it has {', '.join(spec.dtypes)}")
    return Requirement(ops, dtypes, attributes)


def _requirement(section: Any) -> Requirement:
    given = Requirement(**stated_fields(section, Requirement))
    with located(section.place):
        return _checked(given)


def read_profile(name: str) -> tuple[Profile, Path]:
    """A shipped one by its name, or a file; and the folder that it is in."""
    path = Path(name).expanduser() if "/" in name or "." in name else SHIPPED[choose("profile", name, SHIPPED)]
    document = read_yaml(path)
    key = next((key for key in document if str(key).lower() == "requires"), None)
    listed = document.pop(key, None)
    profile = Profile(**stated_fields(document, Profile))
    sections = listed if isinstance(listed, list) else [listed]
    with located(path):
        profile = structs.replace(profile, name=profile.name or path.stem).checked()
        require(listed and all(isinstance(each, Section) for each in sections), "`requires` must list requirements")
        alike = f"a shipped profile is named {profile.namesake!r}, so call yours something unlike that"
        require(not profile.namesake or path in SHIPPED.values(), alike)
    return structs.replace(profile, requires=[*map(_requirement, sections)]), path.parent
