"""Hold back a site's first documents until its template is learnt from them.

Their links go ahead to the frontier, where the pages themselves stay waiting. Visits arrive here in
their queue's order, and one that answers 304 has its stored reading. So the sample is the same in
every run, also in a refresh and after a kill.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable

from hivecrawl.core.policy.actions import is_embedded
from hivecrawl.core.policy.duplicates import sighting_in
from hivecrawl.core.site_template import SAMPLE_BYTES, SAMPLE_PAGES, template_of
from hivecrawl.core.urls.parts import host_key, split
from hivecrawl.core.visits import Visit
from hivecrawl.crawling.session import Session
from hivecrawl.crawling.shelf import empty
from hivecrawl.store.frontier.node import Results

_STALL_SECONDS = 10  # one page that hangs must not keep the records before it from the output


class _Sample:
    """A count of the visits that a queue holds, which may be on disk."""

    def __init__(self) -> None:
        self._visits = self._documents = self._size = 0

    def is_enough_with(self, visit: Visit) -> bool:
        self._visits += 1
        self._size += visit.page.size if visit.page else 0
        if visit.document:
            self._documents += 1
            self._size += len(visit.document.markdown)
        is_long = self._documents >= SAMPLE_PAGES or self._visits >= 10 * SAMPLE_PAGES
        return is_long or self._size >= SAMPLE_BYTES


class TemplateSampling:
    def __init__(self, session: Session, make_document: Callable[[Visit], Awaitable[None]]) -> None:
        self._session, self._make_document = session, make_document
        self._held: dict[str, list[Visit]] = {}  # by queue
        self._until: dict[str, float] = {}
        self._samples: dict[str, _Sample] = {}
        self.is_ending = False

    @property
    def due_queues(self) -> list[str]:
        """Those that have no further page to wait for, or whose next page stalls."""
        window, now = self._session.window, time.monotonic()
        return [
            queue
            for queue, until in self._until.items()
            if self.is_ending or not window.of_queue(queue) or (until < now and self._stalls(queue))
        ]

    def _stalls(self, queue: str) -> bool:
        """A wait for the budget is ours, and must not change the sample."""
        head = self._session.window.of_queue(queue)[0]
        return not (self._session.window.has_ended(head) or self._session.budget.has(head))

    def drop(self, queue: str) -> None:
        for visit in self._held.pop(queue, []):
            self._session.shelf.drop(visit)
        self._samples.pop(queue, None)
        self._until.pop(queue, None)

    async def take_ready(self, results: Results) -> None:
        """Sort the window's ready visits into those to commit and those to hold."""
        arrived: dict[str, list[Visit]] = {}
        room = self._session.budget.batch_bytes
        for queue in self.due_queues:
            if room > 0:
                arrived[queue], room = [], room - self._weight_held(queue)
        results.arrivals = self._session.window.take_ready(room, self._weight_held)
        for visit in results.arrivals:
            arrived.setdefault(visit.queue, []).append(visit)
        for queue, visits in arrived.items():
            for place, visit in enumerate(visits):
                if self._must_wait(visit):
                    self._held.setdefault(queue, []).append(visit)
                    if self._samples.setdefault(queue, _Sample()).is_enough_with(visit):
                        self._release(queue, visits[place + 1 :], results)
                else:
                    results.visits.append(visit)
            if queue in self._held and (self.is_ending or not visits):
                self._release(queue, [], results)
            elif queue in self._held:
                delay = self._session.limiters.backoff(host_key(visits[-1].url)).delay
                self._until[queue] = time.monotonic() + _STALL_SECONDS + 2 * delay
        await asyncio.gather(*(self._complete(v, results) for v in results.visits if v.is_draft))

    def shelve(self, results: Results) -> None:
        """Once the store has had a batch, keep only the visits that are held."""
        settled = set(results.visits)
        for visit in settled:
            empty(visit)
        for visit in results.arrivals:
            if visit not in settled and visit.queue in self._held:
                self._session.shelf.put(visit)

    def _weight_held(self, queue: str) -> int:
        return sum(map(self._session.shelf.weight, self._held.get(queue, ())))

    def _must_wait(self, visit: Visit) -> bool:
        """What counts towards max_pages keeps its place behind the pages that are held."""
        is_file = visit.page and visit.page.kind == "asset" and not is_embedded(visit.hops)
        if visit.is_retried_later or not (visit.document or is_file):
            return False
        return visit.queue in self._held or (visit.is_draft and visit.template is None)

    def _release(self, queue: str, following: list[Visit], results: Results) -> None:
        held = self._held[queue]
        for visit in held:
            self._session.shelf.take(visit)
        self.drop(queue)
        samples = defaultdict(list)
        for visit in held:
            if visit.page and visit.is_draft and visit.template is None:
                samples[split(visit.url).origin].append(visit.page)
        for origin, pages in samples.items():
            if template := template_of(pages):
                results.templates[origin] = template
                for visit in (*held, *following, *self._session.window.of_queue(queue)):
                    if split(visit.url).origin == origin:
                        visit.template = template
        results.visits += held

    async def _complete(self, visit: Visit, results: Results) -> None:
        """A draft's links have had their verdicts, and a template changes none."""
        outlinks, visit.outlinks, visit.is_draft = visit.outlinks, [], False
        draft = visit.document
        if draft is not None:
            await self._make_document(visit)
            if (sighting := sighting_in(visit)) and sighting.hash != draft.content_hash:
                results.sightings.append(sighting)
        visit.outlinks = outlinks
