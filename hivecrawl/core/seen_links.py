"""The links that a node has lately given to the frontier. Most of a page's links are among them."""

from hivecrawl.core import limits
from hivecrawl.core.reasons import Cause

# A link's URL and refusal, and whether it waits until last and is a part of its page.
LinkKey = tuple[str, Cause | None, bool, bool]

_MOST_BYTES = 12 * limits.MIB
_BYTES_A_LINK = 200  # besides its URL


class SeenLinks:
    """It forgets them all when it is full, which costs only time. Any thread may read it."""

    def __init__(self) -> None:
        self.depths: dict[LinkKey, int] = {}  # the least of each
        self._bytes = 0

    def add(self, depths: dict[LinkKey, int]) -> None:
        size = sum(len(key[0]) + _BYTES_A_LINK for key in depths)
        if self._bytes + size > _MOST_BYTES:
            self.depths, self._bytes = {}, 0
        if size <= _MOST_BYTES:
            self.depths.update(depths)
            self._bytes += size

    def is_followed(self, url: str, depth: int) -> bool:
        """Whether a link has led to the URL at this depth or less, so another can add nothing."""
        return self.depths.get((url, None, False, False), depth + 1) <= depth
