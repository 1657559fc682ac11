"""Who wrote a page, when, in which language and for which site."""

import re
from datetime import date
from html import unescape
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.text import one_line
from hivecrawl.core.urls.parts import is_web
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.links import Resolver

_AUTHOR_TAGS = ("author", "article:author", "citation_author", "dc.creator", "parsely-author")
_DATE_TAGS = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "dcterms.issued",
    "dc.date",
    "date",
)
_ISO_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)")
_BYLINES = (
    "time, address, [rel=author], [itemprop=author], [itemprop=datePublished], [class*=author i],"
    " [class*=byline i], [class*=date i], [class*=publish], [class*=-meta], [class*=posted]"
)
_MOST_BYLINES = 12
_LONGEST_BYLINE = 3000  # characters of HTML


def page_metadata(
    tree: LexborHTMLParser, url: str, declared: Declared, absolute: Resolver
) -> dict[str, Any]:
    author, published = _declared_author(declared), _declared_date(declared)
    if (declared.is_article or declared.is_story) and not (author and published):
        found_author, found_date = _read_bylines(tree, url, not author, not published)
        author, published = author or found_author, published or found_date
    root = tree.root.attributes if tree.root else {}
    language = (
        root.get("lang") or root.get("xml:lang") or declared.first("content-language", "og:locale")
    )
    return {
        "author": author,
        "published": published,
        "language": one_line(language or "")[:35].replace("_", "-") or None,
        "description": declared.description,
        "site": site_name(declared),
        "canonical": _canonical(declared, absolute),
    }


def site_name(declared: Declared) -> str | None:
    sites = (thing for thing in declared.things if thing.get("@type") == "WebSite")
    return declared.first("og:site_name", "application-name") or _name(next(sites, None), declared)


def _canonical(declared: Declared, absolute: Resolver) -> str | None:
    for attributes in declared.links:
        if (attributes.get("rel") or "").lower() == "canonical" and (
            href := attributes.get("href")
        ):
            url = absolute(href)
            return url if url and is_web(url) else None
    return None


def _declared_author(declared: Declared) -> str | None:
    for thing in declared.things:
        authors = thing.get("author") if thing.get("@type") != "Review" else None
        found = [
            _name(one, declared)
            for one in (authors if isinstance(authors, list) else [authors])[:20]
        ]
        if any(found):
            return "; ".join(dict.fromkeys(filter(None, found)))
    return next(
        filter(None, (_name(declared.meta.get(tag), declared) for tag in _AUTHOR_TAGS)), None
    )


def _name(value: object, declared: Declared) -> str | None:
    if isinstance(value, dict):
        same = (t for t in declared.things if "@id" in value and t.get("@id") == value["@id"])
        value = value.get("name") or next(same, {}).get("name")
    if not isinstance(value, str) or is_web(value):
        return None
    return one_line(unescape(value[:200])) or None


def _declared_date(declared: Declared) -> str | None:
    values = [thing.get("datePublished") for thing in declared.things]
    for value in (*values, *map(declared.meta.get, _DATE_TAGS)):
        if isinstance(value, str) and (found := _ISO_DATE.match(value)):
            try:
                return date(*map(int, found.groups())).isoformat()
            except ValueError:
                continue
    return None


def _read_bylines(
    tree: LexborHTMLParser, url: str, wants_author: bool, wants_date: bool
) -> tuple[str | None, str | None]:
    """Ask trafilatura, about the likely nodes alone: the whole page would cost ten times more."""
    excerpts: list[str] = []
    for node in tree.css(_BYLINES)[: 4 * _MOST_BYLINES]:
        html = "" if node.tag in ("html", "body") else node.html or ""
        if 0 < len(html) <= _LONGEST_BYLINE and not (excerpts and html in excerpts[-1]):
            excerpts.append(html)
    del excerpts[_MOST_BYLINES:]
    if not excerpts and not re.search(r"/(?:19|20)\d\d[/-]\d", url):
        return None, None
    from htmldate import find_date
    from trafilatura.metadata import extract_author
    from trafilatura.utils import load_html

    page = load_html(f"<html><body><div>{' '.join(excerpts)}</div></body></html>")
    if page is None:
        return None, None
    author = extract_author(page) if wants_author else None
    published = (
        find_date(page, extensive_search=False, original_date=True, url=url) if wants_date else None
    )
    return one_line(author or "") or None, published
