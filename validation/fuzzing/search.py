"""The search in one kernel. The generator, steering, and changes to the rarest cases share its time."""

from collections import deque
from collections.abc import Callable, Iterator
from math import inf

from kernelproof.core.case import Case
from kernelproof.datasets.data.chance import Picker
from kernelproof.datasets.generation.plan import WORK_PER_SECOND
from kernelproof.datasets.generation.space import FIXED_WORK
from kernelproof.datasets.generation.variant import Variant
from kernelproof.targets.watching.trace import Trace
from kernelproof.validation.check.result import Result
from kernelproof.validation.check.watch import Watch
from kernelproof.validation.fuzzing.agenda import Attempt, exploring_seconds
from kernelproof.validation.fuzzing.corpus import Corpus, Find
from kernelproof.validation.fuzzing.steering import Steering

SHARES = {"generating": 2, "steering": 4, "combining": 1, "varying": 1.5, "scattering": 2}
BY_NAMES_ALONE = SHARES | {"scattering": 60}  # where no comparison can be seen
SCATTERED_WORK = [2**power for power in range(17, 23)]  # the limits of one case
LARGEST_PART = 1 / 8  # of the time so far, that judging a scattered case may take
SMALL_WORK = 8 * FIXED_WORK  # up to which a case is explored on its own data, and not on blank data
LARGE_WORK = 1_000_000  # past which a generated case is explored only if the probes are cheap
GROWTH = 2  # of a varied case's work
MODULI = 12  # of the target's constants, besides the powers of two
RECENT = 200  # generated cases to vary, where there is no guidance
PATIENCE = 2000  # turns in a row that give no new case, after which there is taken to be none


class Search:
    """Time is reckoned from work and not from the clock, so the same seed gives the same cases."""

    def __init__(
        self,
        generated: Iterator[Variant],
        takes: Callable[[Case], bool],
        judge: Callable[[Case], Result],
        watch: Watch | None,
        seed: str,
    ) -> None:
        self.corpus = Corpus()
        self._generated = generated
        self._takes = takes
        self._judge = judge
        self._watch = watch
        self._picker = Picker(seed)
        self._steering = Steering(self.corpus, self._moduli)
        self._spent = dict.fromkeys(SHARES, 0.0)
        self._way = "generating"
        self._has_generated_all = False
        self._idle_turns = 0
        self._slowness = 0.0  # of the probes in the last case that was not small, in seconds for a unit of work
        self._recent = deque[Variant](maxlen=RECENT)
        self._judged: set[str] = set()
        self._results: list[tuple[Case, Result]] = []

    @property
    def seconds(self) -> float:
        return sum(self._spent.values())

    @property
    def is_exhausted(self) -> bool:
        return self._has_generated_all and (not self._recent or self._idle_turns > PATIENCE)

    def take_turn(self) -> list[tuple[Case, Result]]:
        """Explores or judges one case, and returns any verdict."""
        agendas = {"steering": self._steering.unseen, "combining": self._steering.combined}
        ahead = {
            "generating": inf if self._has_generated_all else 0,
            **{way: agenda.next_seconds() for way, agenda in agendas.items()},
            "varying": 0 if self._recent else inf,
            "scattering": 0 if self.corpus.named else inf,
        }
        shares = SHARES if self.corpus.sides else BY_NAMES_ALONE
        self._way = min(shares, key=lambda way: (self._spent[way] + ahead[way]) / shares[way])
        if self._way in agendas:
            agendas[self._way].take_turn(self._attempt)
        else:
            {"generating": self._generate, "varying": self._vary, "scattering": self._scatter}[self._way]()
        results, self._results = self._results, []
        self._idle_turns = 0 if results else self._idle_turns + 1
        return results

    def _constants(self) -> list[int]:
        client = self._watch and self._watch.client
        return client.constants if client else []

    def _moduli(self) -> list[int]:
        own = self._picker.shuffled(each for each in self._constants() if each <= 1024)[:MODULI]
        return sorted({*own, *(2**power for power in range(2, 11))})

    def _generate(self) -> None:
        if not (variant := next(self._generated, None)):
            self._has_generated_all = True
            return
        if not variant.is_empty and (variant.work <= SMALL_WORK or not self._recent):
            self._recent.append(variant)
        if variant.work <= LARGE_WORK or self._slowness * WORK_PER_SECOND < 1:
            self._attempt(Attempt(variant, must_judge=True))
        else:
            self._verdict(Find(variant, Trace()))

    def _vary(self) -> None:
        """A rare path's fault may need a tail or an attribute that no branch tests."""
        corpus, picker = self.corpus, self._picker
        place = min(
            corpus.cheapest, key=lambda each: (corpus.tries[each] + 1) * corpus.cheapest[each].work ** 0.5, default=""
        )
        corpus.tries[place] += 1
        variant = start = corpus.cheapest[place] if place else picker.pick(self._recent)
        for _ in range(1 + picker.below(4)):
            changed = variant.changed(picker, self._constants())
            if changed and changed.work <= GROWTH * (start.work + SMALL_WORK) and not changed.is_empty:
                variant = changed
        self._spent[self._way] += exploring_seconds(FIXED_WORK)
        if variant.case.id not in self._judged:
            trace = self._attempt(Attempt(variant, must_judge=not place))
            if trace and place in trace.hits:
                self._verdict(Find(variant, trace))

    def _scatter(self) -> None:
        """A library that only names its paths chooses them by all the sizes at once, and most need large ones."""
        corpus, picker = self.corpus, self._picker
        place = min(corpus.named, key=corpus.tries.__getitem__)
        corpus.tries[place] += 1
        self._spent[self._way] += exploring_seconds(FIXED_WORK)
        affordable = SMALL_WORK + int(self.seconds * WORK_PER_SECOND * LARGEST_PART)
        if variant := corpus.cheapest[place].scattered(picker, min(picker.pick(SCATTERED_WORK), affordable)):
            self._attempt(Attempt(variant))

    def _attempt(self, attempt: Attempt) -> Trace | None:
        variant, must_judge = attempt
        if not self._takes(variant.case):
            self._spent[self._way] += exploring_seconds(FIXED_WORK)
            return None
        trace = self._explore(variant)
        find = Find(variant, trace or Trace())
        is_new = self.corpus.is_new(find)
        if is_new and not variant.is_empty:
            self._steering.follow(find)
        if must_judge or is_new or trace is None:  # it may have crashed
            self._verdict(find)
        return trace

    def _explore(self, variant: Variant) -> Trace | None:
        if not (self._watch and self._watch.client):
            return None
        is_small = variant.work <= SMALL_WORK
        trace = self._watch.explore(variant.case, blank=not is_small)
        self._spent[self._way] += exploring_seconds(variant.work) + (trace.seconds if trace else 0)
        if trace and not is_small:
            self._slowness = trace.seconds / variant.work
        return trace

    def _verdict(self, find: Find) -> None:
        case = find.variant.case
        if case.id not in self._judged:
            self._judged.add(case.id)
            self._spent[self._way] += find.variant.work / WORK_PER_SECOND
            result = self._judge(case)
            self.corpus.note_verdict(find, result)
            self._results.append((case, result))
