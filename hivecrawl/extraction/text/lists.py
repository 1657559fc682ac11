"""Files that only name URLs: sitemaps, feeds, llms.txt and robots.txt."""

import re
from collections.abc import Iterable

from hivecrawl.core.decoding import text_to_unicode
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import Hop, Link
from hivecrawl.core.urls.parts import resolve, split
from hivecrawl.extraction.readers import FOLDER_LISTING, format_of
from hivecrawl.extraction.text.sitemaps import in_feed, in_sitemap

_ROOT = re.compile(r"<(?![?!])(?P<prefix>(?:[\w.-]+:)?)(?P<name>[\w.-]+)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_WEB_URL_LINE = re.compile(r"https?://\S+", re.IGNORECASE)
_SNIFFED_BYTES = 8192

Named = Iterable[tuple[str, Hop]]


def is_llms_txt(url: str, content_type: str | None, body: bytes) -> bool:
    return split(url).path.endswith("/llms.txt") and format_of(url, content_type, body) != "html"


def is_named_as_list(url: str) -> bool:
    return bool(re.search(r"^/robots\.txt$|/sitemap[^/]*\.txt$", split(url).path))


def read_list(body: bytes, url: str, content_type: str | None) -> list[Link] | None:
    """The URLs that a list names, or None if the body is no list."""
    named = _named(body, url, content_type)
    if named is None:
        return None
    targets = ((resolve(url, text.strip()), hop) for text, hop in named if text.strip())
    return [Link(target, hop, True) for target, hop in targets if target]


def _named(body: bytes, url: str, content_type: str | None) -> Named | None:
    if split(url).path == "/robots.txt" and not url.startswith("file:"):
        return _in_robots(body, url)
    if content_type == FOLDER_LISTING:
        return [(line, Hop.LISTED) for line in body.decode().split()]
    head = _COMMENT.sub("", text_to_unicode(content_type, body[:_SNIFFED_BYTES])[1]).lstrip()
    root = _ROOT.search(head) if head.startswith("<") else None
    if "<!ENTITY" in head and root and root["name"].lower() not in ("html", "svg"):
        raise UnreadableError("it declares XML entities, which are not expanded")
    if root and root["name"] in ("urlset", "sitemapindex"):
        return in_sitemap(body, url, root["prefix"])
    if root and root["name"] in ("rss", "feed", "RDF"):
        return in_feed(body, url, content_type)
    if not root and _WEB_URL_LINE.search(head) and format_of(url, content_type, body) != "markdown":
        return _in_text_sitemap(text_to_unicode(content_type, body, url)[1])
    return None


def _in_robots(body: bytes, url: str) -> Named:
    from hivecrawl.core.policy.robots import parse_robots

    return [(text, Hop.LIST) for text in parse_robots(body, "", url).sitemaps or ["/sitemap.xml"]]


def _in_text_sitemap(text: str) -> Named | None:
    lines = [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]
    is_list = 2 * sum(bool(_WEB_URL_LINE.fullmatch(line)) for line in lines) > len(lines)
    return [(line, Hop.LISTED) for line in lines if _WEB_URL_LINE.match(line)] if is_list else None
