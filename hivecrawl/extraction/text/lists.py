"""Files that only name URLs: sitemaps, feeds, llms.txt and robots.txt."""

import html
import io
import re
from collections.abc import Iterable, Iterator
from html.entities import html5

from hivecrawl.core.decoding import text_to_unicode, xml_to_unicode
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import Hop, Link
from hivecrawl.core.urls.parts import resolve, split
from hivecrawl.extraction.readers import FOLDER_LISTING, format_of

_VERBATIM = r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)"
_REFERENCE = re.compile(rf"{_VERBATIM}|&(#[0-9]{{1,9}};|#[xX][0-9a-fA-F]{{1,8}};|\w*+;?)", re.S)
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_ROOT = re.compile(r"<(?![?!])(?P<prefix>(?:[\w.-]+:)?)(?P<name>[\w.-]+)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_WEB_URL_LINE = re.compile(r"https?://\S+", re.IGNORECASE)
_SNIFFED_BYTES = 8192

Named = Iterable[Link]  # as written; an entry's translations are not `in_content`


# The entries of XML sitemaps and feeds, which string templates often leave ill-formed.


def in_sitemap(body: bytes, url: str, prefix: str) -> Iterator[Link]:
    """`prefix` is that of the root's name. Each entry is parsed alone, so a fault ends with it."""
    from lxml import etree

    # A sitemap is UTF-8 by its protocol, whatever charset the server gives to all its files.
    xml = _mended(xml_to_unicode(None, body, url)[1])
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True)
    tags = re.finditer(rf"{_VERBATIM}|<(?:{re.escape(prefix)})?(url|sitemap)[\s>]", xml, re.S)
    starts = [(tag.start(), tag[1]) for tag in tags if tag[1]]
    for (start, name), (end, _) in zip(starts, [*starts[1:], (len(xml), "")], strict=False):
        source = xml[start:end]
        is_cut_short = end == len(xml) and not re.search(r"</(?:[\w.-]+:)?loc\b", source)
        if not is_cut_short and (entry := etree.fromstring(source, parser)) is not None:
            wanted = str(entry.tag).removesuffix(name) + "loc"  # and not an image's
            location = next((child.text for child in entry.iter() if child.tag == wanted), None)
            yield Link(location or "", Hop.LISTED if name == "url" else Hop.LIST, True)
            for child in entry.iter() if "hreflang" in source else ():
                if child.get("hreflang") and child.get("href") not in (None, location):
                    yield Link(child.get("href") or "", Hop.LISTED, False)


def in_feed(body: bytes, url: str, content_type: str | None) -> list[Link]:
    import feedparser

    xml = io.BytesIO(_mended(xml_to_unicode(content_type, body, url)[1]).encode())
    headers = {"content-location": url, "content-type": "application/xml; charset=utf-8"}
    feed = feedparser.parse(
        xml, response_headers=headers, sanitize_html=False, resolve_relative_uris=False
    )
    # Its parser for ill-formed feeds leaves the references in an attribute as they are.
    links = (entry.get("link") or "" for entry in feed.entries)
    return _links(re.sub(r"&#\d+;", lambda n: html.unescape(n[0]), link) for link in links)


def _links(urls: Iterable[str], hop: Hop = Hop.LISTED) -> list[Link]:
    return [Link(url, hop, True) for url in urls]


def _mended(xml: str) -> str:
    """With references by number alone: after any error, libxml2 drops those by name, even &amp;."""
    return _REFERENCE.sub(_by_number, _FORBIDDEN.sub("", xml).lstrip())


def _by_number(found: re.Match[str]) -> str:
    name = found[1]
    if name is None:
        return found[0]
    if not (name.startswith("#") or (name.endswith(";") and name in html5)):
        return f"&#38;{name}"
    return "".join(f"&#{ord(each)};" for each in _FORBIDDEN.sub("", html.unescape(found[0])))


# Files that only name URLs: sitemaps, feeds, llms.txt and robots.txt.


def is_llms_txt(url: str, content_type: str | None, body: bytes) -> bool:
    return split(url).path.endswith("/llms.txt") and format_of(url, content_type, body) != "html"


def is_named_as_list(url: str) -> bool:
    return bool(re.search(r"^/robots\.txt$|/sitemap[^/]*\.txt$", split(url).path))


def read_list(body: bytes, url: str, content_type: str | None) -> list[Link] | None:
    """The URLs that a list names, or None if the body is no list."""
    named = _named(body, url, content_type)
    if named is None:
        return None
    targets = ((resolve(url, link.url.strip()), link) for link in named if link.url.strip())
    return [link._replace(url=target) for target, link in targets if target]


def _named(body: bytes, url: str, content_type: str | None) -> Named | None:
    if split(url).path == "/robots.txt" and not url.startswith("file:"):
        return _in_robots(body, url)
    if content_type == FOLDER_LISTING:
        return _links(body.decode().split())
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

    return _links(parse_robots(body, "", url).sitemaps or ["/sitemap.xml"], Hop.LIST)


def _in_text_sitemap(text: str) -> Named | None:
    lines = [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]
    is_list = 2 * sum(bool(_WEB_URL_LINE.fullmatch(line)) for line in lines) > len(lines)
    return _links(filter(_WEB_URL_LINE.match, lines)) if is_list else None
