"""The entries of XML sitemaps and feeds, which string templates often leave ill-formed."""

import html
import io
import re
from collections.abc import Iterator
from html.entities import html5

from hivecrawl.core.decoding import xml_to_unicode
from hivecrawl.core.pages import Hop

_VERBATIM = r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)"
_REFERENCE = re.compile(rf"{_VERBATIM}|&(#[0-9]{{1,9}};|#[xX][0-9a-fA-F]{{1,8}};|\w*+;?)", re.S)
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def in_sitemap(body: bytes, url: str, prefix: str) -> Iterator[tuple[str, Hop]]:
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
            yield location or "", Hop.LISTED if name == "url" else Hop.LIST


def in_feed(body: bytes, url: str, content_type: str | None) -> list[tuple[str, Hop]]:
    import feedparser

    xml = io.BytesIO(_mended(xml_to_unicode(content_type, body, url)[1]).encode())
    headers = {"content-location": url, "content-type": "application/xml; charset=utf-8"}
    feed = feedparser.parse(
        xml, response_headers=headers, sanitize_html=False, resolve_relative_uris=False
    )
    # Its parser for ill-formed feeds leaves the references in an attribute as they are.
    links = (entry.get("link") or "" for entry in feed.entries)
    return [(re.sub(r"&#\d+;", lambda n: html.unescape(n[0]), link), Hop.LISTED) for link in links]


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
