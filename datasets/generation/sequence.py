"""One kernel's endless sequence of cases. A longer run only appends to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput
from kernelproof.datasets.data.chance import Picker
from kernelproof.datasets.generation.domain import Domain, Refusal
from kernelproof.datasets.generation.space import FIXED_WORK, MAX_WORK, Costed, Point, Space
from kernelproof.datasets.generation.strata import STRATA, Explorer, Proposal, Stratum, Stream, footholds

WASTED_WORK = FIXED_WORK // 8  # of a row that is invalid, refused or a repeat
FOOTHOLDS = 300  # to try, before a kernel is taken to refuse everything
FOOTHOLD_WORK = 2_000_000
REPAIR_GROWTH = 4  # a narrow kernel's smallest cases are larger than a stratum expects


class _Candidate(NamedTuple):
    proposal: Proposal
    costed: Costed | None
    is_repaired: bool = False


@dataclass(eq=False)
class _Lane:
    """A stratum, with the work that it has had and the next thing that it would do."""

    stratum: Stratum
    explorer: Explorer
    stream: Stream
    spent: int = 0
    next: _Candidate | None = None

    @property
    def work(self) -> int:
        return self.next.costed.work if self.next and self.next.costed else WASTED_WORK

    @property
    def due(self) -> float:
        return (self.spent + self.work) / self.stratum.share


class CaseSequence:
    """The next case comes from the stratum that would then be furthest behind its share of the work.

    So any prefix has something of each stratum, and a large case comes only in a run that can afford it.
    """

    def __init__(self, space: Space, seed: str, refusal: Refusal, seen: set[str]) -> None:
        """No case has an id in `seen`, to which each is added."""
        self.domain = Domain(space, refusal)
        self._space = space
        self._seed = seed
        self._seen = seen
        self._spent = 0
        self._lanes: list[_Lane] = []
        for name, stratum in STRATA.items():
            explorer = self._explorer(name)
            self._lanes.append(_Lane(stratum, explorer, stratum.propose(explorer)))
        self._find_foothold()
        for lane in list(self._lanes):
            self._advance(lane, None)

    def up_to(self, work: int) -> Iterator[Case]:
        """The cases that come next, until all of them since the start would be more than `work`."""
        while self._lanes:
            lane = min(self._lanes, key=lambda each: each.due)
            if self._spent + lane.work > work:
                return
            if case := self._take(lane):
                yield case

    def _explorer(self, name: str) -> Explorer:
        return Explorer(self._space, self.domain, Picker(f"{self._seed}/{name}"))

    def _find_foothold(self) -> None:
        explorer = self._explorer("footholds")
        for proposal in islice(footholds(explorer), FOOTHOLDS):
            (point, *_), costed, _ = _fitted(explorer, proposal, FOOTHOLD_WORK)
            if costed and self.domain.admits(point, costed) and self.domain.is_known:
                return
        self._lanes.clear()
        if self._space.source and not self.domain.asked:
            raise BadInput(f"{self._space.source}: this space has no valid case: {''.join(self._space.complaints)}")

    def _take(self, lane: _Lane) -> Case | None:
        assert lane.next
        proposal, costed, is_repaired = lane.next
        if not costed or costed.case.id in self._seen:
            self._charge(lane, WASTED_WORK)
            self._advance(lane, proposal.point if costed else None)
            return None
        if self.domain.admits(proposal.point, costed):
            self._seen.add(costed.case.id)
            self._charge(lane, costed.work)
            self._advance(lane, proposal.point)
            return costed.case
        asked = self.domain.asked
        point = proposal.point if is_repaired else self.domain.nearest(proposal.point)
        self._charge(lane, WASTED_WORK * (1 + self.domain.asked - asked))
        if point == proposal.point:
            self._advance(lane, None)
        else:  # its work has changed, and so has its turn
            costed = self._space.case_at(point, proposal.changes)
            affordable = costed and costed.work <= min(REPAIR_GROWTH * lane.stratum.limit, MAX_WORK)
            lane.next = _Candidate(proposal._replace(point=point), costed if affordable else None, is_repaired=True)
        return None

    def _charge(self, lane: _Lane, work: int) -> None:
        lane.spent += work
        self._spent += work

    def _advance(self, lane: _Lane, ran: Point | None) -> None:
        try:
            lane.next = _fitted(lane.explorer, lane.stream.send(ran), lane.stratum.limit)
        except StopIteration:
            self._lanes.remove(lane)


def _fitted(explorer: Explorer, proposal: Proposal, limit: int) -> _Candidate:
    """With sizes cut until the work is within the limit. A lone size in focus is never cut."""
    point = dict(proposal.point)
    while costed := explorer.space.case_at(point, proposal.changes):
        if costed.work <= limit:
            return _Candidate(proposal._replace(point=point), costed)
        used = explorer.space.used_sizes(point)
        large = [name for name in explorer.space.sizes if name in used and point[name] > 1]
        cuttable = [name for name in large if name not in proposal.focus] or (large if len(large) > 1 else [])
        if not cuttable:
            break
        name = explorer.picker.pick(cuttable)
        point[name] = max(1, point[name] >> (costed.work // limit).bit_length())  # by powers of two, to stay aligned
    return _Candidate(proposal, None)
