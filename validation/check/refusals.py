"""Finding out cheaply whether a kernel takes a case."""

from collections import Counter

from kernelproof.core.case import Case
from kernelproof.core.spec import Kernel
from kernelproof.datasets.cases.selection import input_elements
from kernelproof.targets.process.client import TargetClient
from kernelproof.targets.process.host import Stopped
from kernelproof.validation.check.fixture import Fixture
from kernelproof.validation.check.obstacles import obstacle

SMALL = 1 << 8  # elements, below which all sizes are of one order


class Refusals:
    """A kernel's signature, needs and stated domain answer for nothing. Only a call shows what else it refuses."""

    def __init__(self, target: TargetClient) -> None:
        self._target = target
        self._asked = Counter[tuple[Kernel, int]]()  # at each order of size
        self._fussy: set[Kernel] = set()
        self._broken: set[Kernel] = set()

    def stated(self, case: Case) -> str:
        support = self._target.support(case.op, case.dtype)
        if isinstance(support, Stopped):
            return support.message if support.status == "unsupported" else ""
        return obstacle(case, support, *self._target.declared(case.op, case.dtype))

    def __call__(self, case: Case) -> str:
        """Why the kernel does not take the case; empty if it does, or probably does."""
        kernel = Kernel(case.op, case.dtype)
        order = kernel, max(input_elements(case), SMALL).bit_length() // 4
        if reason := self.stated(case):
            return reason
        self._asked[order] += 1
        # A kernel that has never refused is called less and less: for the 1st case, the 2nd, the 4th, the 8th...
        is_trusted = kernel not in self._fussy and self._asked[order].bit_count() > 1
        if is_trusted or kernel in self._broken:
            return ""
        ended = Fixture(case, self._target).probe()
        if ended and ended.status == "unsupported":
            self._fussy.add(kernel)
            return ended.message
        if ended and ended.status in ("crash", "timeout"):  # the case itself will say so, and once is slow enough
            self._broken.add(kernel)
        return ""
