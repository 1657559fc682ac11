"""What a page asks for, and what it gets."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from hivecrawl.core import limits
from hivecrawl.core.visits import Answer

_CACHED_BYTES = 32 * limits.MIB


class Asked(NamedTuple):
    url: str
    method: str
    headers: dict[str, str]
    body: bytes
    is_script: bool


class Fetched(NamedTuple):
    answer: Answer | None  # None if it was refused or failed
    seconds_at_gates: float


Fetch = Callable[[Asked], Awaitable[Fetched]]


class ScriptCache:
    """A site's pages share their scripts, and every request for one costs the delay."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, str], Answer] = {}

    def get(self, key: tuple[str, str]) -> Answer | None:
        if answer := self._answers.pop(key, None):
            self._answers[key] = answer
        return answer

    def put(self, key: tuple[str, str], answer: Answer) -> None:
        self._answers[key] = answer
        while sum(len(kept.body) + 1024 for kept in self._answers.values()) > _CACHED_BYTES:
            del self._answers[next(iter(self._answers))]
