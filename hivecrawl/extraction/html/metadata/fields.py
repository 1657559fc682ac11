"""Who wrote a page, when, in which language and for which site."""

import re
from collections import Counter
from datetime import date
from html import unescape
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.text import one_line
from hivecrawl.core.urls.parts import is_web
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.dom import Classes
from hivecrawl.extraction.html.editions import declared_version
from hivecrawl.extraction.html.links import Resolver
from hivecrawl.extraction.html.metadata import byline_words
from hivecrawl.extraction.html.metadata.byline_nodes import find_byline_nodes
from hivecrawl.extraction.html.metadata.bylines import Byline, read_byline
from hivecrawl.extraction.html.metadata.dates import date_in_url, date_of
from hivecrawl.extraction.html.metadata.people import after_label
from hivecrawl.extraction.html.metadata.schema_org import (
    SITE_TYPES,
    Item,
    bounded,
    microdata,
    types_of,
)
from hivecrawl.extraction.html.tags import names

_AUTHOR_TAGS = (
    "author",
    "article:author",
    "citation_author",
    "dc.creator",
    "dcterms.creator",
    "parsely-author",
    "sailthru.author",
)
_PUBLISHED_TAGS = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dcterms.issued",
    "dc.date.issued",
    "sailthru.date",
    "dcterms.created",
    "dcterms.date",
    "dc.date",
    "date",
)
_MODIFIED_TAGS = (
    "article:modified_time",
    "og:updated_time",
    "datemodified",
    "dcterms.modified",
    "last-modified",
)
_OTHER_PUBLISHED_TAG = re.compile(r"pub(?:lish|lished|lication)?[-_.]?(?:date|time)$")
_BY_READERS = names("Review Comment Answer")
_THREADS = names("DiscussionForumPosting QAPage Question")
_MOST_ITEMS = 200


class Facts(NamedTuple):
    metadata: dict[str, Any]
    byline_nodes: set[int]  # ids of the nodes that only repeat it


def page_facts(
    tree: LexborHTMLParser,
    classes: Classes,
    url: str,
    declared: Declared,
    absolute: Resolver,
    headline: LexborNode | None,
) -> Facts:
    language = _language(tree, declared)
    marked = microdata(classes, absolute)
    own = _own_items(declared.things, marked)
    byline = read_byline(tree, classes, headline, language)
    tags = (*_PUBLISHED_TAGS, *filter(_OTHER_PUBLISHED_TAG.search, declared.meta))
    published = _date(own, "datePublished", declared, tags, language)
    published = published or _date(own, "dateCreated", declared, (), language)
    modified = _date(own, "dateModified", declared, _MODIFIED_TAGS, language)
    metadata = {
        "author": _item_author(own, declared) or byline.author or _tag_author(declared),
        "published": _published(published, byline, url, declared),
        "modified": modified or byline.modified,
        "language": language or None,
        "description": declared.description,
        "site": site_name(declared),
        "canonical": _canonical(declared, absolute),
        "data": bounded([*declared.things, *marked]),
        "version": declared_version(declared),
    }
    is_thread = any(types_of(item) & _THREADS for item in own)
    return Facts(metadata, set() if is_thread else find_byline_nodes(byline, metadata))


def _published(stated: str | None, byline: Byline, url: str, declared: Declared) -> str | None:
    shown = byline.published or date_in_url(url)
    if stated and shown:
        # A stamp is in UTC, and is renewed when a site is moved. A later date shown is an update.
        is_next_day = (date.fromisoformat(shown) - date.fromisoformat(stated)).days == 1
        is_better = shown in byline.beside_headline and (shown < stated or is_next_day)
        return shown if is_better else stated
    # Many magazines show only the date of the present edition of an article.
    is_signed = byline.author or declared.meta.get("og:type") == "article"
    is_edition = declared.is_story or (is_signed and byline.modified in byline.beside_headline)
    return stated or shown or (byline.modified if is_edition else None)


def site_name(declared: Declared) -> str | None:
    sites = (thing for thing in declared.things if thing.get("@type") == "WebSite")
    return declared.first("og:site_name", "application-name") or _name(next(sites, None), declared)


def _language(tree: LexborHTMLParser, declared: Declared) -> str:
    root = tree.root.attributes if tree.root else {}
    tag = (
        root.get("lang") or root.get("xml:lang") or declared.first("content-language", "og:locale")
    )
    return one_line(tag or "")[:35].replace("_", "-")


def _canonical(declared: Declared, absolute: Resolver) -> str | None:
    for attributes in declared.links:
        if (attributes.get("rel") or "").lower() == "canonical" and (
            href := attributes.get("href")
        ):
            url = absolute(href)
            return url if url and is_web(url) else None
    return None


def _own_items(things: list[Item], marked: list[Item]) -> list[Item]:
    """Those that describe the page. In microdata, several of one type are a list of teasers."""
    counts = Counter(str(item["@type"]) for item in marked)
    single = [item for item in marked if counts[str(item["@type"])] == 1]
    items = [*things[:_MOST_ITEMS], *single]
    items += [main for item in items if isinstance(main := item.get("mainEntity"), dict)]
    return [item for item in items if not types_of(item) & (_BY_READERS | SITE_TYPES)]


def _item_author(items: list[Item], declared: Declared) -> str | None:
    for item in items:
        authors = item.get("author")
        listed = authors[:20] if isinstance(authors, list) else [authors]
        if found := [name for one in listed if (name := _person(one, declared))]:
            return "; ".join(dict.fromkeys(found))
    return None


def _tag_author(declared: Declared) -> str | None:
    people = (_person(declared.meta.get(tag), declared) for tag in _AUTHOR_TAGS)
    return next(filter(None, people), None)


def _person(value: object, declared: Declared) -> str | None:
    name = _name(value, declared) or ""
    if name.lower().startswith("by "):
        name = after_label(name) or ""
    return name if name and name.lower() not in byline_words.NOBODY else None


def _name(value: object, declared: Declared) -> str | None:
    if isinstance(value, dict):
        things = declared.things[:_MOST_ITEMS] if "@id" in value else []
        same = (thing for thing in things if thing.get("@id") == value["@id"])
        value = value.get("name") or next(same, {}).get("name")
    if not isinstance(value, str) or is_web(value):
        return None
    return one_line(unescape(value[:200])) or None


def _date(
    items: list[Item], key: str, declared: Declared, tags: tuple[str, ...], language: str
) -> str | None:
    values = (*(item.get(key) for item in items), *map(declared.meta.get, tags))
    return next(filter(None, (date_of(value, language) for value in filter(None, values))), None)
