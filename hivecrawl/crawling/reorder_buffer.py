"""The visits that are out. They end in any order, but leave here in their queue's order.

That makes ranks, the page cap and the choice among duplicates the same in every run. This is the
only place that holds a visit back: before a retry, for its turn, for its site's template, and while
the frontier has it queued behind a plainer page.
"""

import time
from bisect import insort
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from hivecrawl.core import weights
from hivecrawl.core.site_template import Template
from hivecrawl.core.urls.parts import split
from hivecrawl.core.visits import Visit
from hivecrawl.crawling.memory import Memory
from hivecrawl.crawling.template_sampling import Sample, joins_sample, templates_of

# A short page waits for those that follow it, which may show it to be a soft error.
_PAGES_AHEAD, _SECONDS_AHEAD = 8, 3
_STALL_SECONDS = 10  # one page that hangs must not keep a template's sample from the output
_HEAVY_FIELDS = ("stored", "response", "other_response", "page", "document", "outlinks")


@dataclass
class Ready:
    """What leaves the buffer for one batch."""

    arrivals: list[Visit] = field(default_factory=list)  # their turn has come: take their links
    visits: list[Visit] = field(default_factory=list)  # commit these
    templates: dict[str, Template] = field(default_factory=dict)


class ReorderBuffer:
    def __init__(
        self,
        memory: Memory,
        retry_seconds: Sequence[float],
        delay_for: Callable[[str], float],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`delay_for` gives the seconds between two requests to a URL's host."""
        self._memory, self._retry_seconds = memory, retry_seconds
        self._delay_for, self._clock = delay_for, clock
        self._queues: dict[str, list[Visit]] = {}
        self._samples: dict[str, Sample] = {}  # by queue
        self._retries: dict[Visit, float] = {}  # when each is due
        self._short: dict[Visit, float] = {}  # until when each may wait
        self._kept: dict[str, Visit] = {}  # by URL: ended, and to be claimed again
        self.is_cut_short = False  # the last batch had no room for more
        self.is_draining = False  # no more visits will come

    def __len__(self) -> int:
        return sum(map(len, self._queues.copy().values()))  # the progress display has a thread

    def add(self, visits: list[Visit]) -> list[Visit]:
        """Returns the visits to request now. A retry waits here, and not at its host's limiter."""
        now = self._clock()
        visits = [self._kept_for(visit) or visit for visit in visits]
        for visit in visits:
            if visit.stored and not visit.stored.left_out:
                self._memory.idle.count(visit, weights.of_stored(visit.stored))
            insort(self._queues.setdefault(visit.queue, []), visit, key=lambda v: (v.level, v.rank))
            if (tries := visit.retries) and not visit.has_ended:
                self._retries[visit] = now + sum(self._retry_seconds[tries - 1 : tries])
        due = [visit for visit, at in self._retries.items() if at <= now]
        self._retries = {visit: at for visit, at in self._retries.items() if at > now}
        return [visit for visit in visits if not (visit.retries or visit.has_ended)] + due

    def end(self, visit: Visit, is_short: bool = False) -> bool:
        """Returns whether its queue is running out of work, so that committing should not wait."""
        visit.has_ended = True
        if is_short:
            self._short[visit] = self._clock() + _SECONDS_AHEAD
        self._put_away(visit)
        return self._is_pressing(self._queues[visit.queue])

    def drop(self, queue: str) -> None:
        """Forget a queue that has gone to another node."""
        kept = [self._kept.pop(v.url) for v in list(self._kept.values()) if v.queue == queue]
        sampled = self._samples.pop(queue, Sample()).visits
        for visit in (*self._queues.pop(queue, []), *sampled, *kept):
            self._memory.idle.drop(visit)
            self._forget(visit)

    def requested(self) -> list[Visit]:
        out = (visit for queue in self._queues.values() for visit in queue)
        return [visit for visit in out if not (visit.has_ended or visit in self._retries)]

    @property
    def is_pressing(self) -> bool:
        is_any_pressing = any(map(self._is_pressing, self._queues.values()))
        return self.is_cut_short or is_any_pressing or any(map(self._is_due, self._samples))

    @property
    def has_ready(self) -> bool:
        return any(queue[0].has_ended for queue in self._queues.values())

    def take_ready(self) -> Ready:
        """Up to the first visit that exceeds the size of a batch. Call `release` afterwards."""
        ready, room = Ready(), self._memory.batch_bytes
        arrived: dict[str, list[Visit]] = {}
        for name in filter(self._is_due, self._samples):
            if room > 0:
                arrived[name], room = [], room - self._size_of_sample(name)
        for name, queue in list(self._queues.items()):
            visits, room = self._take_from(queue, room)
            if visits:
                arrived[name], room = visits, room - self._size_of_sample(name)
                ready.arrivals += visits
            if not queue:
                del self._queues[name]
            elif room <= 0 and visits:
                self._queues[name] = self._queues.pop(name)  # the others come first next time
        self.is_cut_short = room <= 0
        for name, visits in arrived.items():
            self._sample(name, visits, ready)
        return ready

    def release(self, ready: Ready, queued_again: Sequence[Visit] = ()) -> None:
        """Once the store has had a batch, keep only the visits that it has yet to commit."""
        for visit in queued_again:
            self._put_away(visit)
            self._kept[visit.url] = visit
        committed = set(ready.visits)
        for visit in committed:
            _empty(visit)
        for visit in ready.arrivals:
            if visit not in committed and visit.queue in self._samples:
                self._put_away(visit)

    def _kept_for(self, claimed: Visit) -> Visit | None:
        """The URL's earlier visit, in its new place, so that it is not requested twice."""
        if kept := self._kept.pop(claimed.url, None):
            kept.level, kept.rank, kept.is_claimed = claimed.level, claimed.rank, True
        return kept

    def _take_from(self, queue: list[Visit], room: int) -> tuple[list[Visit], int]:
        visits = []
        while queue and room > 0 and self._is_ready(queue):
            visits.append(visit := queue.pop(0))
            room -= self._memory.idle.size_of(visit)
            self._bring_back(visit)
            self._forget(visit)
            if visit.redirect and not visit.redirect.refusal:
                break  # its target comes next
        return visits, room

    def _sample(self, queue: str, arrivals: list[Visit], ready: Ready) -> None:
        """Sort a queue's arrivals into those to commit and those that wait for a template."""
        for place, visit in enumerate(arrivals):
            if not joins_sample(visit, has_begun=queue in self._samples):
                ready.visits.append(visit)
                continue
            (sample := self._samples.setdefault(queue, Sample())).add(visit)
            sample.until = self._clock() + _STALL_SECONDS + 2 * self._delay_for(visit.url)
            if sample.is_full:
                self._learn(queue, arrivals[place + 1 :], ready)
        if queue in self._samples and (self.is_draining or not arrivals):
            self._learn(queue, [], ready)

    def _learn(self, queue: str, following: list[Visit], ready: Ready) -> None:
        sampled = self._samples.pop(queue).visits
        for visit in set(sampled).difference(ready.arrivals):
            self._bring_back(visit)
        templates = templates_of(sampled)
        for visit in (*sampled, *following, *self._queues.get(queue, ())):
            visit.template = templates.get(split(visit.url).origin, visit.template)
        ready.templates |= templates
        ready.visits += sampled

    def _is_due(self, name: str) -> bool:
        """Whether a sample has no further page to wait for, or that page stalls at its server."""
        if self.is_draining or not (queue := self._queues.get(name)):
            return True
        has_answered = queue[0].has_ended or queue[0] in self._memory.bodies
        return self._samples[name].until < self._clock() and not has_answered

    def _size_of_sample(self, queue: str) -> int:
        sample = self._samples.get(queue)
        return sum(map(self._memory.idle.size_of, sample.visits)) if sample else 0

    def _is_ready(self, queue: list[Visit]) -> bool:
        if not (head := queue[0]).has_ended:
            return False
        is_waiting = head in self._short and self._clock() < self._short[head]
        return not is_waiting or all(visit.has_ended for visit in queue[1 : 1 + _PAGES_AHEAD])

    def _is_pressing(self, queue: list[Visit]) -> bool:
        if not self._is_ready(queue):
            return False
        return bool(queue[0].redirect) or 2 * sum(v.has_ended for v in queue) >= len(queue)

    def _put_away(self, visit: Visit) -> None:
        fields = [getattr(visit, name) for name in _HEAVY_FIELDS]
        self._memory.idle.put(visit, fields, weights.of_visit(visit))
        _empty(visit)

    def _bring_back(self, visit: Visit) -> None:
        for name, value in zip(_HEAVY_FIELDS, self._memory.idle.pop(visit), strict=True):
            setattr(visit, name, value)

    def _forget(self, visit: Visit) -> None:
        visit.is_claimed = False
        self._short.pop(visit, None)
        self._retries.pop(visit, None)


def _empty(visit: Visit) -> None:
    """Its request may outlive it. The first link stays, since it tells whether it redirects."""
    visit.stored = visit.response = visit.other_response = visit.page = visit.document = None
    visit.outlinks = visit.outlinks[:1]
