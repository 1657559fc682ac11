"""A page's schema.org items, from JSON-LD and microdata, as JSON of a bounded size."""

import json
import math
from html import unescape
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from hivecrawl.core.text import one_line
from hivecrawl.extraction.html.dom import Classes
from hivecrawl.extraction.html.links import Resolver
from hivecrawl.extraction.html.metadata.bounded_search import ancestry, short_texts
from hivecrawl.extraction.html.tags import names

Item = dict[str, Any]

MAX_SIZE = 16_000  # characters of JSON, for all of a page's items

# These describe the site, so they come last and are the first to be left out.
SITE_TYPES = names(
    "WebSite Organization BreadcrumbList SiteNavigationElement WPHeader WPFooter WPSideBar"
    " ImageObject Person"
)
_LEFT_OUT = names("@context @graph articleBody")  # the body is the document's text
# Each is tried until the item fits: its depth, the length of its lists and that of its strings.
_CUTS = ((8, 100, 1000), (6, 30, 300), (4, 10, 200), (3, 3, 100), (2, 1, 100))
_MOST_ITEMS = 50
_MOST_KEYS = 100
_MOST_PROPERTIES = 1000
_LONGEST_TEXT = 1000
_URLS = dict.fromkeys(("a", "area", "link"), "href") | {"object": "data"}
_URLS |= dict.fromkeys(("img", "audio", "video", "source", "embed", "iframe"), "src")
_VALUES = {"time": "datetime", "data": "value", "meter": "value"}


def types_of(item: Item) -> set[str]:
    kinds = item.get("@type")
    listed = kinds if isinstance(kinds, list) else [kinds]
    return {kind.rpartition("/")[2] for kind in listed if isinstance(kind, str)}


def microdata(classes: Classes, absolute: Resolver) -> list[Item]:
    """The outermost items, in the shape that JSON-LD would give them."""
    scopes: dict[int, Item] = {}
    found = []
    page: Item | None = None  # of <html> or <body>
    for node in classes.css("[itemscope], [itemprop]")[:_MOST_PROPERTIES]:
        attributes = node.attributes
        around = (scopes[up.mem_id] for up in ancestry(node) if up.mem_id in scopes)
        owner = next(around, page)
        properties = (attributes.get("itemprop") or "").split()[:5] if owner is not None else []
        value: Item | str = ""
        if "itemscope" in attributes:
            kind = (attributes.get("itemtype") or "").strip()
            value = scopes[node.mem_id] = {"@type": kind.rpartition("/")[2]}
            if not properties and "schema.org/" in kind:
                found.append(value)
            if node.tag in ("html", "body"):
                page = value
        elif properties:
            value = _value(node, absolute)
        # An item is filed under one name: under several, nested ones would multiply.
        for name in properties[: 1 if isinstance(value, dict) else None]:
            if value and owner is not None:
                _add(owner, name, value)
    return found


def bounded(items: list[Item]) -> list[Item] | None:
    """A large item is cut evenly, so that a thousand reviews do not crowd out the price."""
    typed = [item for item in items if types_of(item)]
    typed.sort(key=lambda item: types_of(item) <= SITE_TYPES)
    kept: list[Item] = []
    room = MAX_SIZE - len("[]")
    for item in typed[:_MOST_ITEMS]:
        for cut in _CUTS:
            plain = _plain(item, *cut)
            size = len(json.dumps(plain, ensure_ascii=False)) + len(", ")
            if size <= room * 3 // 4:  # the next item needs some too
                if plain and len(plain) > 1 and plain not in kept:
                    kept.append(plain)
                    room -= size
                break
    return kept or None


def _value(node: LexborNode, absolute: Resolver) -> str:
    attributes, tag = node.attributes, node.tag or ""
    if stated := attributes.get("content") or attributes.get(_VALUES.get(tag, "content")):
        return stated
    if tag in _URLS and "name" not in (attributes.get("itemprop") or ""):
        target = attributes.get(_URLS[tag])
        return (absolute(target) or "") if target else ""
    return " ".join(text for _, text in short_texts(node, _LONGEST_TEXT) or ())


def _add(item: Item, name: str, value: object) -> None:
    if name not in item:
        item[name] = value
    elif isinstance(item[name], list):
        item[name].append(value)
    else:
        item[name] = [item[name], value]


def _plain(value: object, depth: int, count: int, length: int) -> Any:
    """What any JSON reader and database takes; None for what is empty or must be left out."""
    if isinstance(value, str):
        return one_line(unescape(value[:length])) or None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int):
        return value if abs(value) < 2**63 else str(value)[:length]
    if isinstance(value, list) and depth:
        members = (one for one in value[:count] if not isinstance(one, list))
        plain = (_plain(one, depth, count, length) for one in members)
        return [one for one in plain if one is not None] or None
    if isinstance(value, dict) and depth:
        pairs = (
            (one_line(key[:100]), _plain(one, depth - 1, count, length))
            for key, one in islice(value.items(), _MOST_KEYS)
            if key not in _LEFT_OUT
        )
        return {key: one for key, one in pairs if one is not None} or None
    return None
