"""What a page asks for, and what it gets."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from hivecrawl.core import limits
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.visits import HttpResponse

_CACHED_BYTES = 32 * limits.MIB


class Asked(NamedTuple):
    url: str
    method: str
    headers: dict[str, str]
    body: bytes
    is_script: bool  # or a stylesheet: a file that a site's pages share
    follows_press: bool = False


class RenderOptions(NamedTuple):
    """All that a rendering takes from the user's options."""

    user_agent: str
    seconds: float  # for the page to load, and again for scrolling and opening it
    max_bytes: int
    wait_for: str | None = None
    least_seconds: float = 0  # before it is read; these do not count against `seconds`


class Rendered(NamedTuple):
    html: bytes
    is_scant: bool  # it has no more text than a placeholder or an error message
    failures: dict[str, Reason]  # of its requests, by URL
    withheld: Reason | None = None  # it shows nothing, and a request of its was refused as acting

    def refusal(self, url: str, was_rendered_before: bool) -> Reason | None:
        """An app whose server fails shows an error, which must not pass for its content."""
        for asked, reason in self.failures.items():
            is_own = host_key(asked) == host_key(url) and reason.cause != Cause.TIMEOUT
            if self.is_scant or (is_own and was_rendered_before):
                return Reason(Cause.UNREADABLE, f"it needs {asked}, which gave {reason}")
        return self.withheld


# The second argument is to be called once the request has its turn.
Fetch = Callable[[Asked, Callable[[], None]], Awaitable[HttpResponse | Reason]]


class ScriptCache:
    """A site's pages share their scripts, and every request for one costs the delay."""

    def __init__(self) -> None:
        self._responses: dict[tuple[str, str], HttpResponse] = {}

    def get(self, key: tuple[str, str]) -> HttpResponse | None:
        if response := self._responses.pop(key, None):
            self._responses[key] = response
        return response

    def put(self, key: tuple[str, str], response: HttpResponse) -> None:
        self._responses[key] = response
        while sum(len(kept.body) + 1024 for kept in self._responses.values()) > _CACHED_BYTES:
            del self._responses[next(iter(self._responses))]
