"""What the zoo holds: families of kernels that share their code and differ by a switch."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from types import SimpleNamespace

from kernelproof import kernel

# Each set is scored on its own. A module of a set defines `ZOO`, a `Collection`.
SETS = {
    "main": ("python_products", "python_rows", "python_elements", "c_kernels", "opencl_kernels"),
    "families": ("families",),
    "reported": ("reported",),
    "reported_2": ("reported_2",),
    "reported_3": ("reported_3",),
    "language_models": ("language_models",),
}

KINDS = {
    "tails": "Vector and tile tails",
    "lanes": "Body and tail disagree",
    "size": "Another path past a size",
    "attributes": "Attributes together",
    "ignored": "An attribute or input ignored",
    "windows": "Window edges",
    "strides": "Strides and views",
    "broadcasting": "Broadcasting",
    "start": "Starting values",
    "masks": "Masks",
    "ties": "Ties",
    "range": "Range",
    "accumulators": "Narrow accumulators",
    "precision": "Undeclared approximations",
    "cancellation": "Cancellation",
    "rounding": "Rounding",
    "quantization": "Quantization",
    "output": "Output unwritten, or read",
    "reads": "Reads out of bounds",
    "writes": "Writes out of bounds",
    "inputs": "Inputs modified",
    "aliasing": "Aliasing",
    "state": "State between calls",
    "threads": "Threads",
    "empty": "Empty tensors",
    "offsets": "32-bit indices",
    "fp_state": "Floating-point state",
    "validation": "Invalid arguments accepted",
}


@dataclass(frozen=True)
class Specimen:
    """One kernel. A fault is its `twin`, a right kernel, with one more switch on."""

    switch: str
    story: str
    kind: str = ""  # none for a right kernel
    twin: str = ""
    declarations: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)  # for `@kernel`
    # The family fills in the rest.
    name: str = ""
    language: str = ""
    op: str = ""
    dtypes: tuple = ()
    bind: Callable | None = None

    def load(self):
        """The kernel, as a Python target would define it."""
        return kernel(dtypes=self.dtypes, **self.settings)(self.bind())


def right(switch, story, declares=None, **settings):
    return Specimen(switch, story, declarations=declares or {}, settings=settings)


def fault(switch, kind, story, twin=""):
    """`twin` is the switch of the right kernel that it spoils; by default, the plain one."""
    return Specimen(switch, story, kind, twin)


class Collection:
    """The kernels of one module. `build` compiles their source, given a macro that numbers each switch."""

    def __init__(self, language, build=None):
        self.language, self.build, self.specimens = language, build, []

    def family(self, op, dtypes, *variants):
        """The function, whose first parameter is its switches, is a right kernel while they are all off."""

        def register(function):
            plain = right("", function.__doc__)
            rights = {each.switch: each for each in (plain, *variants) if not each.kind}
            stem = f"{self.language}.{function.__name__}"
            for each in (plain, *variants):
                twin = rights[each.twin if each.kind else each.switch]
                switches = {other.switch: other.switch in (each.switch, twin.switch) for other in variants}
                self.specimens.append(
                    replace(
                        each,
                        name=f"{stem}.{each.switch}".rstrip("."),
                        twin=f"{stem}.{twin.switch}".rstrip("."),
                        declarations=twin.declarations,
                        settings=twin.settings,
                        language=self.language,
                        op=op,
                        dtypes=tuple(dtypes.split()),
                        bind=partial(self._bind, function, switches),
                    )
                )
            return function

        return register

    def _bind(self, function, switches):
        on = SimpleNamespace(**switches)
        if self.build:
            numbers = {name: n for n, name in enumerate(sorted({each.switch for each in self.specimens} | {""}))}
            on.built = self.build([f"-D{name.upper()}={number}" for name, number in numbers.items() if name])
            on.numbers = [*(numbers[name] for name, chosen in switches.items() if chosen), 0, 0][:2]
        return partial(function, on)


def specimens(*sets):
    """The kernels of these sets, or of all, by name."""
    modules = [import_module(f"{__package__}.{module}") for name in sets or SETS for module in SETS[name]]
    return {each.name: each for module in modules for each in module.ZOO.specimens}
