"""Where a link in a Markdown file may lead."""

import html
import re

from hivecrawl.core.urls.parts import resolve, without_credentials

_ACTIVE_SCHEMES = ("javascript:", "vbscript:", "data:", "blob:")
_IGNORED_BY_BROWSERS = re.compile(r"[\x00-\x20\x7f-\xa0\ufffd\\]")
_OVERLONG_ENTITY = re.compile(r"&#\d{100}")
_SYNTAX = re.compile(r"[\s<>`\\|\"\[\]]|&(?=#?\w{1,32};)")


def target(base: str, href: str) -> str | None:
    """The absolute URL, or None for one that runs code or reads the reader's own files."""
    if _OVERLONG_ENTITY.search(href):
        return None
    # Some renderers decode entities a second time.
    if _IGNORED_BY_BROWSERS.sub("", html.unescape(href)).lower().startswith(_ACTIVE_SCHEMES):
        return None
    url = resolve(base, href)
    if url is None:
        return href
    if url.startswith(_ACTIVE_SCHEMES) or (url.startswith("file:") and base[:5] != "file:"):
        return None
    return without_credentials(url)


def as_destination(url: str) -> str:
    """The URL as it can stand in a link's parentheses."""
    written = _SYNTAX.sub(_encoded, url)
    if re.fullmatch(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+", written):
        return written or "<>"
    return written.replace("(", "\\(").replace(")", "\\)")


def _encoded(found: re.Match[str]) -> str:
    if found[0] in "&[]":  # these mean something in a URL, which percent signs would change
        return f"\\{found[0]}"
    return "".join(f"%{byte:02X}" for byte in found[0].encode())
