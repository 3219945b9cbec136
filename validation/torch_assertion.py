"""`check`: one line in a test, for a kernel and the PyTorch code that it replaces."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Any

from msgspec import structs

from kernelproof.core.case import Case
from kernelproof.core.conversion import convert
from kernelproof.core.errors import choose, located, require
from kernelproof.reference.operation import OPERATIONS, Operation
from kernelproof.targets.discovery import holding
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.settings import Settings
from kernelproof.validation.run.torch_check import Inconclusive, Verdict, checks_of, verdict_on
from kernelproof.validation.triage.reproduce import smallest

if TYPE_CHECKING:
    from kernelproof.core.torch_example import Example

SHRINK_SECONDS = 3
_RANK = {"pass": 0, "inconclusive": 1, "fail": 2}


def check(
    kernel: Any,
    like: Any,
    examples: Iterable[Any],
    backward: bool = False,
    may_modify: Iterable[str | int] = (),
    raises: bool = True,
    *,
    keywords: Mapping[str, Any] | None = None,
    declarations: Mapping[str, Any] | None = None,
    depth: int = 1,
    seed: int = 0,
) -> Verdict:
    """Whether `kernel` computes what `like` does, on the examples and on other sizes, values and strides.

    Both are PyTorch functions or modules. An example is a tuple of arguments or a mapping of keywords; `keywords` go
    to every call. Raises AssertionError for a no, and Inconclusive for "cannot tell".
    """
    __tracebackhide__ = True
    from kernelproof.core.torch_example import LOSSY_DEFAULTS, Example, switched_off, torch

    require(callable(kernel) and callable(like), "`kernel` and `like` must be PyTorch functions or modules")
    given = list(examples) if not torch.is_tensor(examples) else []
    form = "`examples` is a list with a tuple of arguments for each call, such as [(x, w)]"
    require(given and all(isinstance(each, tuple | list | Mapping) for each in given), form)
    settings = convert({"in_process": True, "depth": depth, "seed": seed, "declarations": declarations or {}}, Settings)
    modifiable = [may_modify] if isinstance(may_modify, str | int) else [*may_modify]
    verdicts = []
    for number, each in enumerate(given, 1):
        arguments, named = ((), each) if isinstance(each, Mapping) else (each, {})
        with located(f"example {number}"), switched_off(*LOSSY_DEFAULTS), torch.inference_mode(False):
            example = Example(like, arguments, {**named, **(keywords or {})})
            verdicts.append(_check_example(kernel, example, backward, _operands(example, modifiable), settings))
        if verdicts[-1].status == "fail":
            break
    verdict = max(verdicts, key=lambda each: _RANK[each.status])
    verdict = verdict._replace(results=[result for each in verdicts for result in each.results])
    if raises and not verdict:
        raise (AssertionError if verdict.status == "fail" else Inconclusive)(verdict.message)
    return verdict


def _operands(example: "Example", arguments: Sequence[str | int]) -> list[str]:
    known = {str(key): names for key, names in example.operands_of.items()} | {"grad_out": ["grad_out"]}
    with located("may_modify"):
        return [name for each in arguments for name in known[choose("argument", each, known)]]


@contextmanager
def _registered(operation: Operation) -> Iterator[None]:
    OPERATIONS[operation.spec.name] = operation
    try:
        yield
    finally:
        del OPERATIONS[operation.spec.name]


def _check_example(
    kernel: Any, example: "Example", backward: bool, modifiable: list[str], settings: Settings
) -> Verdict:
    from kernelproof.reference.traced.registering import traced_operations
    from kernelproof.targets.torch_kernel import TorchKernel

    stem = re.sub(r"\W", "", getattr(example.like, "__name__", type(example.like).__name__), flags=re.ASCII).lower()
    operations = traced_operations(f"like_{stem}", example, backward)
    names = [each.spec.name for each in operations]
    with ExitStack() as stack:
        for operation in operations:
            stack.enter_context(_registered(operation))
        target = stack.enter_context(holding(TorchKernel(kernel, example, names, modifiable)))
        checker = stack.enter_context(closing(Checker(structs.replace(settings, target=target))))
        checks = checks_of(checker, names, operations[0].spec.dtypes[:1])
        results = []
        for case, result in (pair for each in checks for pair in each.results()):
            results.append(_shrunk(checker, case, result) if result.status == "fail" else result)
            if result.failed:
                break
        return verdict_on(checks, results)


def _shrunk(checker: Checker, case: Case, found: Result) -> Result:
    return smallest(checker.fixture(case), found, SHRINK_SECONDS)[1]
