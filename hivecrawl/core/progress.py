"""How fast a crawl goes, and how long it has left. The caller brings the time."""

from collections import deque
from typing import NamedTuple

_WINDOW_SECONDS = 30
_STEADY_URLS = 20  # visited without finding a new one, after which the total counts as known


class Counts(NamedTuple):
    taken: int  # what max_pages counts
    visited: int
    waiting: int
    has_all_seeds: bool = True


class Pace:
    def __init__(self, max_pages: int | None, follows_links: bool = True) -> None:
        self._max_pages, self._follows_links = max_pages, follows_links
        self._samples = deque[tuple[float, Counts]]()
        self._total = self._grew_at = 0  # the most URLs known, and how many were visited by then

    def words(self, now: float, counts: Counts) -> str:
        """The recent rate and, if the total is known, the time left. Empty at first."""
        samples = self._samples
        if not samples or samples[-1][1] != counts:
            samples.append((now, counts))
        while len(samples) > 2 and now - samples[1][0] > _WINDOW_SECONDS:
            samples.popleft()
        if counts.visited + counts.waiting > self._total:
            self._total, self._grew_at = counts.visited + counts.waiting, counts.visited
        seconds, visited = now - samples[0][0], counts.visited - samples[0][1].visited
        if seconds <= 0 or visited <= 0:
            return ""
        rate, left = visited / seconds, self._urls_left(counts)
        words = f"{rate:,.1f} URLs/s" if rate >= 1 else f"{60 * rate:.1f} URLs/min"
        return f"{words}, about {duration(left / rate)} left" if left else words

    def _urls_left(self, counts: Counts) -> float | None:
        if self._max_pages is not None and counts.taken:
            to_the_cap = (self._max_pages - counts.taken) * counts.visited / counts.taken
            if to_the_cap <= counts.waiting:
                return max(0, to_the_cap)
        is_steady = not self._follows_links or counts.visited - self._grew_at >= _STEADY_URLS
        return counts.waiting if is_steady and counts.has_all_seeds else None


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"
