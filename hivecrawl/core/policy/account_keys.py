"""Keys that a site writes into a signed-in user's links, as Redmine does for its feeds.

Whoever has one can read as that user, so it is masked before the page is read or stored. So is a
password or a session's cookie that the page repeats.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import unquote

from hivecrawl.core.cookies import Cookie
from hivecrawl.core.policy.actions import action_refusal
from hivecrawl.core.urls.parts import host_key, resolve, split
from hivecrawl.core.urls.secrets import (
    ACCOUNT_KEY,
    Mask,
    hide,
    is_generated_key,
    names_a_credential,
)

# An attribute, a Markdown link, or a whole URL in the text.
_ADDRESS = re.compile(
    rb"""(?i)(?:(?:href|src|action)\s*=\s*["']?|\]\(|webcal:|(?=https?://))([^\s"'<>)]++)"""
)
_AMPERSAND = re.compile(r"&(?:amp|#0*38|#x0*26);|\\u0026")
_TEXT_TYPE = re.compile(r"\s*(?:text/|application/(?:[\w.-]+\+)?(?:xml|json)\b)", re.IGNORECASE)
_SESSION_COOKIE = re.compile(
    r"sess|sid(?![a-z])|token|auth(?!or)|logged|remember|jwt", re.IGNORECASE
)
_SHORTEST_SESSION = 16


def session_masks(cookies: Iterable[Cookie], password: str | None) -> list[Mask]:
    """Any other cookie may hold a word of the page, or an id that its links need."""
    named = (unquote(c.value) for c in cookies if _SESSION_COOKIE.search(c.name))
    masks = [_mask("", value) for value in named if len(value) >= _SHORTEST_SESSION]
    return [*masks, _mask("password=", password)] if password else masks


@lru_cache(maxsize=64)  # with its compiled pattern
def _mask(lead: str, value: str) -> Mask:
    return Mask(lead, value, ACCOUNT_KEY)


def without_account_keys(
    body: bytes, url: str, content_type: str | None, known: Iterable[Mask] = ()
) -> bytes:
    """A binary file stays as it is, since an edit would damage it."""
    if not _TEXT_TYPE.match(content_type or "text/html") or body.startswith((b"%PDF", b"PK")):
        return body
    return hide(body, [*known, *(_mask("", key) for key in _keys_in(body, url))])


def _keys_in(body: bytes, url: str) -> set[str]:
    """Under a name such as `key`, a value stays if it picks a document or the crawl needs it.

    It picks one if the page's own URL has it, or the same path is linked with other values.
    """
    keys: set[str] = set()
    doubtful: dict[tuple[str, str], set[str]] = defaultdict(set)
    for link in _own_links(body, url):
        path, query = split(link)[3:]
        for name, _, value in (pair.partition("=") for pair in query.split("&")):
            if value in url or not is_generated_key(name, value):
                continue
            if names_a_credential(name):
                keys.add(unquote(value))
            elif action_refusal(link, signed_in=True):
                doubtful[path, name].add(unquote(value))
    return keys.union(*(values for values in doubtful.values() if len(values) == 1))


def _own_links(body: bytes, url: str) -> Iterator[str]:
    for address in {found for found in _ADDRESS.findall(body) if b"?" in found}:
        text = _AMPERSAND.sub("&", address.decode(errors="replace")).rstrip(".,;\\]")
        if (link := resolve(url, text)) and host_key(link) == host_key(url):
            yield link
