"""One kernel's endless sequence of cases. A longer run only appends to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from kernelproof.core.errors import BadInput
from kernelproof.datasets.data.chance import Picker
from kernelproof.datasets.generation.domain import Domain, Refusal
from kernelproof.datasets.generation.space import FIXED_WORK, MAX_WORK, Costed, Point, Space
from kernelproof.datasets.generation.strata import STRATA, Explorer, Proposal, Stratum, Stream, footholds

WASTED_WORK = FIXED_WORK // 8  # of a row that is invalid, refused or a repeat
FOOTHOLDS = 300  # to try, before a kernel is taken to refuse everything
FOOTHOLD_WORK = 2_000_000
FADING = 300  # cases, after which a stratum's share has halved: many small ones would only repeat each other
DEEPEST_CUT = 2  # powers of two, off one size at a time
REPAIR_GROWTH = 4  # a narrow kernel's smallest cases are larger than a stratum expects


class _Candidate(NamedTuple):
    proposal: Proposal
    costed: Costed | None
    is_repaired: bool = False


@dataclass(eq=False)
class _Lane:
    """A stratum, with what it has had and the next thing that it would do."""

    stratum: Stratum
    explorer: Explorer
    stream: Stream
    spent: int = 0
    cases: int = 0
    next: _Candidate | None = None  # None until its first turn is near

    @property
    def work(self) -> int:
        if not self.next:
            return max(FIXED_WORK, self.stratum.limit // 16)
        return self.next.costed.work if self.next.costed else WASTED_WORK

    @property
    def due(self) -> float:
        return (self.spent + self.work) * (FADING + self.cases) / self.stratum.share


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
        self._foothold = self._find_foothold()
        self._lanes: list[_Lane] = []
        for name, stratum in STRATA.items() if self._foothold else ():
            explorer = self._explorer(name)
            self._lanes.append(_Lane(stratum, explorer, stratum.propose(explorer)))

    def up_to(self, work: int) -> Iterator[Costed]:
        """The cases that come next, until all of them since the start would be more than `work`.

        The first is a plain one, whatever it costs, so that no kernel goes without.
        """
        if self._foothold and self._foothold.case.id not in self._seen:
            self._seen.add(self._foothold.case.id)
            self._spent += self._foothold.work
            yield self._foothold
        while self._lanes:
            lane = min(self._lanes, key=lambda each: each.due)
            if self._spent + lane.work > work:
                return
            if not lane.next:
                self._advance(lane, None)
            elif costed := self._take(lane, lane.next):
                yield costed

    def _explorer(self, name: str) -> Explorer:
        return Explorer(self._space, self.domain, Picker(f"{self._seed}/{name}"))

    def _find_foothold(self) -> Costed | None:
        explorer = self._explorer("footholds")
        for proposal in islice(footholds(explorer), FOOTHOLDS):
            (point, *_), costed, _ = fitted(self._space, explorer.picker, proposal, FOOTHOLD_WORK)
            if costed and self.domain.admits(point, costed) and self.domain.is_known:
                return costed
        if self._space.source and not self.domain.asked:
            raise BadInput(f"{self._space.source}: this space has no valid case: {''.join(self._space.complaints)}")
        return None

    def _take(self, lane: _Lane, candidate: _Candidate) -> Costed | None:
        proposal, costed, is_repaired = candidate
        if not costed or costed.case.id in self._seen:
            self._charge(lane, WASTED_WORK)
            self._advance(lane, proposal.point if costed else None)
            return None
        if self.domain.admits(proposal.point, costed):
            self._seen.add(costed.case.id)
            self._charge(lane, costed.work)
            lane.cases += 1
            self._advance(lane, proposal.point)
            return costed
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
            lane.next = fitted(self._space, lane.explorer.picker, lane.stream.send(ran), lane.stratum.limit)
        except StopIteration:
            self._lanes.remove(lane)


def fitted(space: Space, picker: Picker, proposal: Proposal, limit: int) -> _Candidate:
    """With sizes cut until the work is within the limit. A lone size in focus is never cut."""
    point = dict(proposal.point)
    while costed := space.case_at(point, proposal.changes, limit):
        if costed.work <= limit:
            return _Candidate(proposal._replace(point=point), costed)
        used = space.used_sizes(point)
        large = [name for name in space.sizes if name in used and point[name] > 1]
        cuttable = [name for name in large if name not in proposal.focus] or (large if len(large) > 1 else [])
        if not cuttable:
            break
        name = picker.pick(cuttable)
        cut = min((costed.work // limit).bit_length(), DEEPEST_CUT)
        point[name] = max(1, point[name] >> cut)  # by powers of two, to stay aligned
    return _Candidate(proposal, None)
