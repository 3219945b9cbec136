"""From a C prototype to the types that ctypes calls it with."""

import ctypes
import re
from typing import Any, NamedTuple

import numpy as np

from kernelproof.core.errors import BadInput, require

_TYPEDEFS: dict[str, Any] = {
    **{f"{sign}int{bits}_t": getattr(ctypes, f"c_{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **dict.fromkeys(("size_t", "uintptr_t"), ctypes.c_size_t),
    **dict.fromkeys(("ssize_t", "ptrdiff_t", "intptr_t"), ctypes.c_ssize_t),
    "bool": ctypes.c_bool,
}
# By their words in order, without `int`, `signed` and `unsigned`: the signed type, and the unsigned one.
_BUILT_IN: dict[str, tuple[Any, ...]] = {
    "void": (None,),
    "_Bool": (ctypes.c_bool,),
    "float": (ctypes.c_float,),
    "double": (ctypes.c_double,),
    "double long": (ctypes.c_longdouble,),
    "char": (ctypes.c_byte, ctypes.c_ubyte),
    "short": (ctypes.c_short, ctypes.c_ushort),
    "": (ctypes.c_int, ctypes.c_uint),
    "long": (ctypes.c_long, ctypes.c_ulong),
    "long long": (ctypes.c_longlong, ctypes.c_ulonglong),
}
_SIGNS = {"int", "signed", "unsigned"}
_TYPE_WORDS = {*_TYPEDEFS, *_SIGNS, *" ".join(_BUILT_IN).split(), "_Complex"}
_TAGS = {"struct", "union", "enum"}
_QUALIFIERS = {"const", "volatile", "restrict", "register", "extern", "static", "inline"}
# The parser takes standard C, after the preprocessor.
_UNPARSED = re.compile(
    r'/\*.*?\*/|//[^\n]*|\\\n|"C"|__restrict\w*|__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)', re.DOTALL
)


class Pointer(ctypes.c_void_p):
    @classmethod
    def from_param(cls, value: Any) -> Any:
        return ctypes.c_void_p.from_param(value.ctypes.data if isinstance(value, np.ndarray) else value)


class Prototype(NamedTuple):
    name: str
    returns: Any
    parameters: list[Any]


def _standard(text: str) -> str:
    """There are no headers. An unknown word ahead of a name is a macro if the type is known, and else a typedef."""
    tokens = [each for each in re.findall(r"\w+|\.\.\.|\S", _UNPARSED.sub(" ", text)) if each not in _QUALIFIERS]
    kept, typedefs = list[str](), {*_TYPEDEFS} & {*tokens}
    for token, after in zip(tokens, [*tokens[1:], ""], strict=False):
        before = kept[-1] if kept else ""
        is_unknown = token.isidentifier() and token not in _TYPE_WORDS | _TAGS and before not in _TAGS
        if is_unknown and (after == "*" or after.isidentifier()) and before != "[":
            if before in {*_TYPE_WORDS, *typedefs, "*"} or after in _TYPE_WORDS | _TAGS:
                continue
            typedefs.add(token)
        kept.append(token)
    return "".join(f"typedef int {name};" for name in typedefs) + " ".join(kept).rstrip("; ") + ";"


def _c_type(node: Any) -> Any:
    if type(node).__name__ in ("PtrDecl", "ArrayDecl", "FuncDecl"):
        return Pointer
    kind = type(node.type).__name__
    if kind == "Enum":
        return ctypes.c_int
    require(kind == "IdentifierType", f"a {kind.lower()} passes only by its address")
    words = node.type.names
    if words[0] in _TYPEDEFS:
        return _TYPEDEFS[words[0]]
    types = _BUILT_IN.get(" ".join(sorted(word for word in words if word not in _SIGNS)))
    if not types:
        raise BadInput(f"unknown C type {' '.join(words)!r}; write the plain type that it stands for")
    return types[-1 if "unsigned" in words else 0]


def parse(text: str) -> Prototype:
    from pycparser import c_ast, c_parser  # few targets need it

    example = "such as `void relu(int n, const float *x, float *y)`, with plain types for any typedefs"
    try:
        declared = c_parser.CParser().parse(_standard(text)).ext[-1:]
    except (c_parser.ParseError, RecursionError):
        declared = []
    function: Any = getattr(declared[0], "type", None) if declared else None
    is_function = isinstance(function, c_ast.FuncDecl)
    listed = function.args.params if is_function and function.args else []
    require(is_function and all(hasattr(each, "type") for each in listed), f"{text!r} is not a C prototype, {example}")
    returns = _c_type(function.type)
    if returns is Pointer:
        is_text = re.search(rf"const\s+char\s*\*\s*{declared[0].name}\b", _UNPARSED.sub(" ", text))
        returns = ctypes.c_char_p if is_text else ctypes.c_void_p
    return Prototype(declared[0].name, returns, [kind for each in listed if (kind := _c_type(each.type))])
