"""Reading the files that users write, within limits, and writing YAML for them."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from kernelproof.core.conversion import plain
from kernelproof.core.errors import BadInput, located, require

MAX_BYTES = 4 << 20
MAX_DEPTH = 20
MAX_VALUES = 1_000_000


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


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    content = read_bytes(path, limit)
    with located(path):
        return decoded(content)


def decoded(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BadInput(f"line {line} is not UTF-8; save the file as UTF-8") from None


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


class _Dumper(yaml.SafeDumper):
    def represent_list(self, items: Iterable[Any]) -> yaml.SequenceNode:
        short = len(str(items)) < 100 and not any(isinstance(item, dict) for item in items)
        return self.represent_sequence(_TAG + "seq", items, flow_style=short)


_Dumper.add_representer(list, _Dumper.represent_list)


def to_yaml(value: Any, one_line: bool = False) -> str:
    style: dict[str, Any] = {"default_flow_style": one_line, "width": 1000, "sort_keys": False, "allow_unicode": True}
    return str(yaml.dump(plain(value, float), Dumper=_Dumper, **style))
