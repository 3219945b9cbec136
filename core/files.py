"""Reading what users write: YAML, Python modules, and the mappings that become typed values."""

import importlib.util
import math
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import ModuleType, UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec
import yaml

from kernelproof.core.errors import BadInput, choose, located, require

MAX_BYTES = 4 << 20
MAX_DEPTH = 20
MAX_VALUES = 1_000_000

T = TypeVar("T")

_CULPRITS = {
    "\t": "YAML is indented with spaces, not tabs",
    "\N{NO-BREAK SPACE}": "there is a no-break space here; type a plain one",
    "```": "remove the Markdown fence",
}


class Section(dict[Any, Any]):
    """A YAML mapping that remembers the file and line of itself and of each key."""

    place: str
    places: dict[Any, str]


class _Loader(yaml.CSafeLoader):
    """YAML 1.2's plain scalars. In PyYAML's 1.1, `1e-5` is text, `010` is 8 and `no` is false."""

    path: Path

    def place(self, node: yaml.Node) -> str:
        return f"{self.path}:{node.start_mark.line + 1}"

    def construct_section(self, node: yaml.MappingNode) -> Section:
        seen = set()
        for key, _ in node.value:
            require(isinstance(key, yaml.ScalarNode), f"{self.place(key)}: a key must be a name")
            require(key.value.lower() not in seen, f"{self.place(key)}: {key.value!r} is given twice")
            seen.add(key.value.lower())
        section = Section(self.construct_mapping(node, deep=True))
        section.place = self.place(node)
        section.places = {self.construct_object(key): self.place(key) for key, _ in node.value}
        return section


_TAG = "tag:yaml.org,2002:"
_SCALARS = {
    "null": r"~|null|",
    "bool": r"true|false",
    "int": r"[-+]?\d[\d_]{0,40}",
    "float": r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?\.inf|\.nan",
    "merge": r"<<",
}
_Loader.yaml_implicit_resolvers = {
    None: [(_TAG + name, re.compile(f"({pattern})$", re.IGNORECASE)) for name, pattern in _SCALARS.items()]
}
_Loader.add_constructor(_TAG + "map", _Loader.construct_section)
_Loader.add_constructor(_TAG + "int", lambda loader, node: int(node.value.replace("_", "")))


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    require(len(content) <= limit, f"{path}: larger than the limit of {limit >> 20} MiB")
    return content


def _check_limits(events: Iterable[yaml.Event], path: Path) -> None:
    """Refuse deep or vast documents, counting each alias in full, before anything recurses over them."""
    anchored: dict[str | None, tuple[int, int]] = {}  # the values under each anchor, and how deep they go
    open_nodes: list[list[Any]] = [[None, 0, 0]]  # anchor, values, depth
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append([event.anchor, 0, 0])
            values, depth = 1, 0
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values, depth = open_nodes.pop()
            anchored[anchor] = values, (depth := depth + 1)
        elif isinstance(event, yaml.AliasEvent):
            loops = any(event.anchor == anchor for anchor, *_ in open_nodes)
            values, depth = (1, MAX_DEPTH) if loops else anchored.get(event.anchor, (1, 0))
        else:
            values, depth = 1, 0
        parent = open_nodes[-1]
        parent[1:] = parent[1] + values, max(parent[2], depth)
        if parent[1] > MAX_VALUES or len(open_nodes) + depth > MAX_DEPTH + 1:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise BadInput(f"{path}:{line}: past the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels of nesting")


def read_yaml(path: Path, may_be_empty: bool = False) -> Section:
    content = read_bytes(path)
    loader = _Loader(content)
    loader.path = path
    try:
        _check_limits(yaml.parse(content, _Loader), path)
        document = loader.get_single_data()
    except BadInput:
        raise
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"{path}:{mark.line + 1}:{mark.column + 1}" if mark else path
        near = b"".join(content.splitlines()[max(mark.line - 1, 0) : mark.line + 1]) if mark else b""
        hint = "".join(f" ({advice})" for culprit, advice in _CULPRITS.items() if culprit.encode() in near)
        raise BadInput(f"{place}: broken YAML: {error.problem} {error.context or ''}".rstrip() + hint) from None
    except yaml.reader.ReaderError as error:
        raise BadInput(f"{path}: byte {error.position}: {error.reason}; save the file as UTF-8") from None
    except (ValueError, KeyError, AttributeError) as error:  # an explicit tag that does not fit its value
        raise BadInput(f"{path}: broken YAML: {error}") from None
    if document is None and may_be_empty:
        return Section()
    if not isinstance(document, Section):
        raise BadInput(f"{path}: {'the file is empty' if document is None else 'expected `key: value` lines'}")
    return document


def plain(value: Any, non_finite: Callable[[float], Any] = str) -> Any:
    """As lists, mappings and scalars. JSON has no NaN, so by default that becomes text, which `convert` reads back."""
    if isinstance(value, msgspec.Struct):
        value = {key: item for key, item in msgspec.to_builtins(value).items() if item is not None}
    if isinstance(value, Mapping):
        return {key: plain(item, non_finite) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item, non_finite) for item in value]
    return non_finite(value) if isinstance(value, float) and not math.isfinite(value) else value


class _Dumper(yaml.SafeDumper):
    def represent_list(self, items: Iterable[Any]) -> yaml.SequenceNode:
        short = len(str(items)) < 100 and not any(isinstance(item, dict) for item in items)
        return self.represent_sequence(_TAG + "seq", items, flow_style=short)


_Dumper.add_representer(list, _Dumper.represent_list)


def to_yaml(value: Any, one_line: bool = False) -> str:
    style: dict[str, Any] = {"default_flow_style": one_line, "width": 1000, "sort_keys": False, "allow_unicode": True}
    return str(yaml.dump(plain(value, float), Dumper=_Dumper, **style))


def stated_fields(given: Any, kind: type[msgspec.Struct]) -> dict[str, Any]:
    """The fields of `kind` that a mapping states, by their true names and with their true types."""
    require(isinstance(given, Mapping), f"expected keys and values, got {given!r:.80}")
    types, stated = {field.name: field.type for field in msgspec.structs.fields(kind)}, {}
    for key, item in given.items():
        with located(getattr(given, "places", {}).get(key)):
            name = choose("key", str(key).replace("-", "_"), types)
            if item is not None:
                with located(name):
                    stated[name] = convert(item, types[name])
    return stated


def convert(value: Any, kind: type[T]) -> T:
    """`value` as the type `kind`. Field names and choices match in any letter case, and near misses are named."""
    if get_origin(kind) is Literal:
        value = choose("value", value, get_args(kind))
    elif get_origin(kind) is list and not isinstance(value, list | tuple):
        value = [value]
    elif isinstance(value, Mapping):
        for member in get_args(kind) if get_origin(kind) is UnionType else [kind]:
            if isinstance(member, type) and issubclass(member, msgspec.Struct):
                value = stated_fields(value, member)
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        complaint = str(error).replace("RFC3339 encoded date", "date; write YYYY-MM-DD")
        raise BadInput(f"{complaint}, in {value!r:.80}") from None


def import_source(source: str) -> ModuleType:
    """Run a Python file, or a module given by name, afresh."""
    try:
        if source.endswith(".py"):
            path = Path(source).resolve()
            require(path.is_file(), "no such file")
            sys.path.append(str(path.parent))  # last, so that a file named torch.py can import torch
            spec = importlib.util.spec_from_file_location(f"kernelproof_user_{path.stem}", path)
        else:
            spec = importlib.util.find_spec(source)
        if spec is None or spec.loader is None:
            raise BadInput(f"no module named {source!r}")
        sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
        if source.endswith(".py"):  # cached bytecode would hide an edit that kept the size, within the same second
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
        else:
            spec.loader.exec_module(module)
    except BadInput as error:
        raise BadInput(f"{source}: {error}" if source.endswith(".py") else str(error)) from None
    except SyntaxError as error:
        raise BadInput(f"{error.filename}:{error.lineno}: {error.msg}") from None
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        place = f"{frames[0].filename}:{frames[0].lineno}" if frames else source
        raise BadInput(f"{place}: {type(error).__name__}: {error}") from None
    return module
