"""Finding out cheaply whether a kernel takes a case."""

import re
from collections import Counter

from kernelproof.core.case import Case
from kernelproof.core.spec import Kernel
from kernelproof.datasets.cases.selection import input_elements
from kernelproof.targets.discovery import BUNDLED
from kernelproof.targets.process.client import TargetClient
from kernelproof.targets.process.host import Stopped
from kernelproof.validation.check.fixture import Fixture
from kernelproof.validation.check.obstacles import obstacle

SMALL = 1 << 8  # elements, below which all sizes are of one order
# A bridge cannot list its library's dtypes, and refuses the others in such words. No size would change its mind.
OF_TYPES = re.compile(
    r"type|not implemented for|an implementation for|float|double|int\d|qasymm|ukernel", re.IGNORECASE
)


class Refusals:
    """A kernel's signature, needs and stated domain answer for nothing. Only a call shows what else it refuses."""

    def __init__(self, target: TargetClient) -> None:
        self._target = target
        self._asked = Counter[tuple[Kernel, int]]()  # at each order of size
        self._fussy: set[Kernel] = set()
        self._hanging: set[Kernel] = set()
        self._has_taken: set[Kernel] = set()
        self._lacks: dict[tuple[str, ...], str] = {}  # by operation and the dtypes of the tensors

    def stated(self, case: Case) -> str:
        support = self._target.support(case.op, case.dtype)
        if isinstance(support, Stopped):
            return support.message if support.status == "unsupported" else ""
        return obstacle(case, support, *self._target.declared(case.op, case.dtype))

    def __call__(self, case: Case) -> str:
        """Why the kernel does not take the case; empty if it does, or probably does."""
        kernel = Kernel(case.op, case.dtype)
        order = kernel, max(input_elements(case), SMALL).bit_length() // 4
        types = *kernel, *(each.dtype for each in (*case.inputs, *case.outputs))
        if reason := self.stated(case) or ("" if kernel in self._has_taken else self._lacks.get(types)):
            return reason
        self._asked[order] += 1
        # A kernel that has never refused is called less and less: for the 1st case, the 2nd, the 4th, the 8th...
        is_trusted = kernel not in self._fussy and self._asked[order].bit_count() > 1
        if is_trusted or kernel in self._hanging:
            return ""
        ended = Fixture(case, self._target).probe()
        if ended and ended.status == "unsupported":
            self._fussy.add(kernel)
            if self._target.source.named in BUNDLED and OF_TYPES.search(ended.message):
                self._lacks[types] = ended.message
            return ended.message
        self._has_taken.add(kernel)
        if ended and ended.status == "timeout":  # the case itself will say so, and once is slow enough
            self._hanging.add(kernel)
        return ""
