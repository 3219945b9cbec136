"""The statements, branches and comparisons of a target's Python files, through probes added as they are imported."""

import ast
import builtins
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from itertools import islice
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from kernelproof.targets.watching.trace import DEVICE_KERNELS, LARGEST_NUMBER, Trace, short_name

SECONDS_PER_PROBE = 2e-7
MEMBERS = 16  # of a tuple or a set that are compared
_PROBES = "_kernelproof_probes"  # among the builtins
_NUMBERS = int, float, np.integer
# Another compiler reads such a function, and would not know the probes.
_COMPILED = re.compile(r"jit|compile|script|vectorize")


class _Probes:
    """Each returns what it is given."""

    def __init__(self) -> None:
        self.hits = defaultdict[str, int](int)
        self.gaps: dict[str, tuple[float, float]] = {}
        self._left: dict[str, Any] = {}

    def statement(self, place: str) -> None:
        self.hits[place] += 1

    def branch(self, places: tuple[str, str], is_comparison: bool, value: Any) -> Any:
        self.hits[places[bool(value)]] += 1
        if not is_comparison:
            self._compare(places[0], value, 0)
        return value

    def left(self, name: str, value: Any) -> Any:
        self._left[name] = value if isinstance(value, (*_NUMBERS, tuple)) else None
        return value

    def right(self, name: str, is_container: bool, value: Any) -> Any:
        left = self._left.get(name)
        if not is_container:
            self._compare(name, left, value)
        elif isinstance(value, tuple | list | set | frozenset | dict | range):
            for at, member in enumerate(islice(value, MEMBERS)):
                self._compare(f"{name}.{at}", left, member)
        return value

    def _compare(self, name: str, left: Any, right: Any) -> None:
        if isinstance(left, tuple) and isinstance(right, tuple):
            for at, pair in enumerate(zip(left[:MEMBERS], right, strict=False)):
                self._compare(f"{name}.{at}", *pair)
        elif all(isinstance(each, _NUMBERS) and -LARGEST_NUMBER < each < LARGEST_NUMBER for each in (left, right)):
            gap = float(left) - float(right)
            least, most = self.gaps.get(name, (gap, gap))
            self.gaps[name] = min(least, gap), max(most, gap)


def _probe(name: str, *constants: Any, around: ast.expr | None = None) -> ast.Call:
    function = ast.Attribute(ast.Name(_PROBES, ast.Load()), name, ast.Load())
    return ast.Call(function, [*map(ast.Constant, constants), *([around] if around else [])], [])


class _AddProbes(ast.NodeTransformer):
    """Within functions. `known` gains each place."""

    def __init__(self, file: str, known: dict[str, list[str]]) -> None:
        self._file = file
        self._known = known
        self._numbers = Counter[tuple[int, str]]()
        self._is_in_function = False
        self.compiled: list[ast.FunctionDef] = []

    def _numbered(self, node: ast.expr, mark: str) -> str:
        self._numbers[node.lineno, mark] += 1
        return f"{self._file}:{node.lineno}{mark}{self._numbers[node.lineno, mark]}"

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.FunctionDef) and any(_COMPILED.search(ast.unparse(d)) for d in node.decorator_list):
            self.compiled.append(node)
            return node
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or isinstance(node, ast.Assert):
            return node
        was_in_function = self._is_in_function
        self._is_in_function |= isinstance(node, ast.FunctionDef | ast.Lambda)
        self.generic_visit(node)
        self._is_in_function = was_in_function
        return self._probed(node) if was_in_function else node

    def _probed(self, node: ast.AST) -> Any:
        match node:
            case ast.If() | ast.While() | ast.IfExp():
                node.test = self._condition(node.test)
            case ast.comprehension():
                node.ifs = [*map(self._condition, node.ifs)]
            case ast.BoolOp():
                node.values[:-1] = map(self._condition, node.values[:-1])
            case ast.Compare():
                self._comparison(node)
        if not isinstance(node, ast.stmt):
            return node
        place = f"{self._file}:{node.lineno}"
        last = node.lineno if hasattr(node, "body") or hasattr(node, "cases") else node.end_lineno or node.lineno
        self._known[place] = [f"{self._file}:{line}" for line in range(node.lineno, last + 1)]
        return [ast.copy_location(ast.Expr(_probe("statement", place)), node), node]

    def _condition(self, test: ast.expr) -> ast.expr:
        if isinstance(test, ast.BoolOp):  # whose other operands have their probes
            test.values[-1] = self._condition(test.values[-1])
        if isinstance(test, ast.BoolOp | ast.Constant):
            return test
        places = self._numbered(test, "#"), self._numbered(test, "#")
        self._known.update({place: [] for place in places})
        return ast.copy_location(_probe("branch", places, isinstance(test, ast.Compare), around=test), test)

    def _comparison(self, node: ast.Compare) -> None:
        operands = [node.left, *node.comparators]
        for at, operator in enumerate(node.ops):
            if not isinstance(operator, ast.Is | ast.IsNot):
                name = self._numbered(node, "?")
                is_container = isinstance(operator, ast.In | ast.NotIn)
                operands[at] = _probe("left", name, around=operands[at])
                operands[at + 1] = _probe("right", name, is_container, around=operands[at + 1])
        node.left, *node.comparators = operands


def _constants(code: CodeType) -> Iterator[int]:
    """From the code and not the text, in which `1 << 15` is two numbers."""
    waiting = [*code.co_consts]
    for value in waiting:
        if isinstance(value, CodeType | tuple | frozenset):
            waiting += value.co_consts if isinstance(value, CodeType) else value
        elif type(value) is int and abs(value) < LARGEST_NUMBER:
            yield value


class PythonSource:
    """From now on, a module gets probes if `is_own` holds for its name and file."""

    def __init__(self, folder: Path, is_own: Callable[[str, Path], bool]) -> None:
        self._folder = folder
        self._news = Trace()
        self._probes = vars(builtins)[_PROBES] = _Probes()
        cached_code = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            path = Path(loader.path)
            return self._code(path) if is_own(name, path) else cached_code(loader, name)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]

    def _code(self, path: Path) -> CodeType:
        probes = _AddProbes(short_name(path.resolve(), self._folder), self._news.known)
        tree = ast.fix_missing_locations(probes.visit(ast.parse(path.read_bytes(), path)))
        code: CodeType = compile(tree, path, "exec", dont_inherit=True)
        # One that another calls is no kernel of its own.
        called = {node.id for each in probes.compiled for node in ast.walk(each) if isinstance(node, ast.Name)}
        in_triton = [each for each in probes.compiled if "triton" in ast.unparse(each.decorator_list[-1])]
        DEVICE_KERNELS.update({each.name for each in in_triton} - called)
        self._news.constants += _constants(code)
        self._news.signals.append("its Python source")
        return code

    def add_to(self, trace: Trace) -> None:
        news, self._news = self._news, Trace()
        trace.known |= news.known
        trace.constants += news.constants
        trace.signals += news.signals
        trace.hits |= self._probes.hits
        trace.gaps |= self._probes.gaps
        trace.seconds += sum(self._probes.hits.values()) * SECONDS_PER_PROBE
        self._probes.hits.clear()
        self._probes.gaps.clear()
