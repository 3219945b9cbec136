"""Calling a case on a target's watched process, to learn which paths it takes."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput
from kernelproof.reference.shapes import InvalidArguments
from kernelproof.targets.process.watched import WatchedClient
from kernelproof.targets.watching.trace import Trace
from kernelproof.validation.check.calls import Ended
from kernelproof.validation.check.fixture import Fixture
from kernelproof.validation.check.result import Coverage

EXPLORING_SECONDS = 10  # after which a call is given up, so that a search ends near its time


class Watch:
    """A target that will not run with probes gets a warning, and from then on has no `client`."""

    def __init__(self, connect: Callable[[], WatchedClient], seed: int) -> None:
        self.client: WatchedClient | None = None
        self._seed = seed
        self._told: Coverage = {}
        self._known_told = 0
        self._reached: set[str] = set()
        with self._giving_up():
            self.client = connect()

    @contextmanager
    def _giving_up(self) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            print(f"warning: the target's paths cannot be watched: {error}", file=sys.stderr)
            self.close()

    def explore(self, case: Case, blank: bool) -> Trace | None:
        """One call with no reference. None if it did not return; a refused call has an empty trace."""
        if not (client := self.client):
            return None
        client.last = None
        usual = client.timeout
        client.timeout = min(usual, EXPLORING_SECONDS)
        with self._giving_up(), suppress(InvalidArguments):
            ended = Fixture(case, client, self._seed).probe(blank)
            if ended and ended.status == "unsupported":
                client.last = Trace()
        client.timeout = usual
        return client.last

    def retrace(self, fixture: Fixture) -> Coverage:
        """Makes a judged call again. Returns what that adds to the coverage that it has returned before."""
        if not (client := self.client):
            return {}
        last = fixture.trials[-1]
        hits: list[str] = []
        with self._giving_up():
            for plan in dict.fromkeys((last.plan, last.plan._replace(in_place=None))):
                client.last = None
                with suppress(Ended):
                    Fixture(fixture.case, client, self._seed).repeat(replace(last, plan=plan, prepare=True))
                if client.last:
                    hits += client.last.hits
                else:
                    print(f"warning: no coverage from {fixture.case.id}: the call did not return", file=sys.stderr)
        return self._news(client, hits)

    def _news(self, client: WatchedClient, hits: Iterable[str]) -> Coverage:
        found: Coverage = {}
        if self._known_told < len(client.known):
            self._known_told = len(client.known)
            found = {each: False for place, lines in client.known.items() for each in (place, *lines)}
        for place in {*hits, *client.besides_calls} - self._reached:
            self._reached.add(place)
            found |= dict.fromkeys((place, *client.known.get(place, ())), True)
        news = {place: reached for place, reached in found.items() if self._told.get(place) not in (reached, True)}
        self._told |= news
        return news

    def close(self) -> None:
        if self.client:
            self.client.close()
            self.client = None
