"""Keys that a site writes into a signed-in user's links, as Redmine does for its feeds.

Whoever has one can read as that user, so it is masked before the page is read or stored.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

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


def without_account_keys(body: bytes, url: str, content_type: str | None) -> bytes:
    """A binary file stays as it is, since an edit would damage it."""
    if not _TEXT_TYPE.match(content_type or "text/html") or body.startswith((b"%PDF", b"PK")):
        return body
    return hide(body, [Mask("", key, ACCOUNT_KEY) for key in _keys_in(body, url)])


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
