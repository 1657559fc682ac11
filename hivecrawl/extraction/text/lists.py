"""Files that only name URLs: sitemaps, feeds, llms.txt and robots.txt."""

import io
import re
from collections.abc import Iterable, Iterator

from w3lib.encoding import html_to_unicode

from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import Hop, Link
from hivecrawl.core.urls.parts import resolve, split
from hivecrawl.extraction.readers import FOLDER_LISTING, format_of

_ROOT = re.compile(r"<(?![?!])(?:[\w.-]+:)?([\w.-]+)")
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
        return _in_robots(body)
    if content_type == FOLDER_LISTING:
        return [(line, Hop.LISTED) for line in body.decode().split()]
    head = _COMMENT.sub("", html_to_unicode(content_type, body[:_SNIFFED_BYTES])[1]).lstrip()
    root = _ROOT.search(head) if head.startswith("<") else None
    if "<!ENTITY" in head and root and root[1].lower() not in ("html", "svg"):
        raise UnreadableError("it declares XML entities, which are not expanded")
    if root and root[1] in ("urlset", "sitemapindex"):
        return _in_sitemap(body)
    if root and root[1] in ("rss", "feed", "RDF"):
        return _in_feed(body, url, content_type)
    if not root and _WEB_URL_LINE.search(head) and format_of(url, content_type, body) != "markdown":
        return _in_text_sitemap(html_to_unicode(content_type, body)[1])
    return None


def _in_robots(body: bytes) -> Named:
    from hivecrawl.core.policy.robots import parse_robots

    return [(text, Hop.LIST) for text in parse_robots(body, "").sitemaps or ["/sitemap.xml"]]


def _in_text_sitemap(text: str) -> Named | None:
    lines = [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]
    is_list = 2 * sum(bool(_WEB_URL_LINE.fullmatch(line)) for line in lines) > len(lines)
    return [(line, Hop.LISTED) for line in lines if _WEB_URL_LINE.match(line)] if is_list else None


def _in_sitemap(body: bytes) -> Iterator[tuple[str, Hop]]:
    from lxml import etree

    # Sitemaps are often written by hand or by string templates, with a bare & in a URL.
    xml = re.sub(rb"(<!\[CDATA\[[^\]]*)|&(?!#?\w+;)", lambda m: m[1] or b"&amp;", body.lstrip())
    entries = etree.iterparse(
        io.BytesIO(xml), tag=("{*}url", "{*}sitemap"), recover=True, resolve_entities=False
    )
    try:
        for _, entry in entries:
            namespace, _, name = entry.tag.rpartition("}")
            location = entry.findtext(f"{namespace}}}loc" if namespace else "loc")
            yield location or "", Hop.LISTED if name == "url" else Hop.LIST
            entry.clear()
    except etree.XMLSyntaxError as error:
        raise UnreadableError(str(error)) from None


def _in_feed(body: bytes, url: str, content_type: str | None) -> Named:
    import feedparser

    headers = {"content-location": url, "content-type": content_type or "application/xml"}
    feed = feedparser.parse(
        io.BytesIO(body), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
    )
    return [(entry.get("link") or "", Hop.LISTED) for entry in feed.entries]
