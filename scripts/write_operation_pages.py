"""Writes docs/operations/ from the references' docstrings. A test checks that the pages are current."""

import inspect
from collections import defaultdict
from pathlib import Path
from typing import Literal, get_args, get_origin

from kernelproof.datasets.cases.schema import schema_of
from kernelproof.reference.operation import LIBRARIES, OPERATIONS, parameters_of

FOLDER = Path(__file__).parent.parent / "docs" / "operations"
NOTICE = "<!-- Written by scripts/write_operation_pages.py. Edit the references' docstrings instead. -->"


def named_sizes(operation):
    """What a dataset may give in place of shapes."""
    spec = operation.spec
    for name, each in parameters_of(operation.sizes).items() if operation.sizes else ():
        if name not in (*spec.attributes, *(operand.name for operand in spec.operands)):
            kind = schema_of(operation).types[name]
            words = get_args(kind) if get_origin(kind) is Literal else ()
            default = "" if each.default is each.empty else f"={each.default!r}"
            yield f"`{name}{default}`" + f" ({', '.join(map(str, words))})" * bool(words)


def section(operation):
    spec, (meaning, bound, names) = operation.spec, operation.documentation
    facts = {"Dtypes": ", ".join(spec.dtypes), "Bound": bound}
    facts |= {"Outputs": ", ".join(spec.outputs)} if spec.outputs[1:] else {}
    facts |= {"Updated in place": ", ".join(spec.updated)} if spec.updated else {}
    facts |= {"Named sizes": sizes} if (sizes := ", ".join(named_sizes(operation))) else {}
    facts |= {"Extras": ", ".join(spec.extras)} if spec.extras else {}
    facts |= {library: names[library] for library in LIBRARIES if library in names}
    listed = "\n".join(f"- {key}: {value}" for key, value in facts.items())
    return f"## {spec.name}\n\n`{spec.name}{spec.signature}`\n\n{meaning}\n\n{listed}"


def pages():
    families = defaultdict(list)
    for operation in OPERATIONS.values():
        if (module := inspect.getmodule(operation.function)).__name__.startswith("kernelproof.reference.ops."):
            families[module].append(operation)
    texts, index = {}, ["# Operations", NOTICE, "`kernelproof list ops` shows the same.", "| Family | Operations |"]
    for module in sorted(families, key=lambda module: module.__name__):
        name, members = module.__name__.rpartition(".")[2], families[module]
        texts[f"{name}.md"] = [f"# {name.title()}", NOTICE, inspect.getdoc(module), *map(section, members)]
        index[-1] += "\n| --- | --- |" * (len(texts) == 1)
        index[-1] += f"\n| [{name.title()}]({name}.md) | {' '.join(f'`{each.spec.name}`' for each in members)} |"
    return {name: "\n\n".join(parts) + "\n" for name, parts in {"README.md": index, **texts}.items()}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for old in FOLDER.glob("*.md"):
        old.unlink()
    for name, text in pages().items():
        (FOLDER / name).write_text(text)
