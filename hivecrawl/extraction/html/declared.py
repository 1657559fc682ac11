"""What a page says about itself in its meta tags and JSON-LD."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.platforms import Platform, platform_of
from hivecrawl.core.text import one_line

_SOURCES = "meta, title, link, base, script[type*=ld\\+json], article"
_ROBOTS_RULE = re.compile(r"\b(?:noindex|nofollow|none)\b", re.IGNORECASE)
_TEXT_KEYS = ("articleBody", "description", "text")
_LONGEST_VALUE = 2000
_LONGEST_SUMMARY = 20_000


@dataclass(slots=True)
class Declared:
    title: str = ""
    base: str | None = None
    refresh: str = ""
    meta: dict[str, str] = field(default_factory=dict)  # by lower-case name; the first wins
    links: list[dict[str, str | None]] = field(default_factory=list)  # attributes of each <link>
    things: list[dict[str, Any]] = field(default_factory=list)  # JSON-LD objects
    robots_tags: list[tuple[str, str]] = field(default_factory=list)
    has_article: bool = False
    platform: Platform | None = None

    @property
    def description(self) -> str | None:
        return self.first("description", "og:description", "twitter:description")

    @property
    def summary(self) -> str:
        """Text of the content that the page repeats for search engines."""
        values = (thing.get(key) for thing in self.things for key in _TEXT_KEYS)
        return " ".join(value[:_LONGEST_SUMMARY] for value in values if isinstance(value, str))

    @property
    def types(self) -> str:
        """The kinds of page that it claims to be, in lower case."""
        kinds = (str(thing.get("@type", "")) for thing in self.things)
        return " ".join([self.meta.get("og:type", ""), *kinds]).lower()

    @property
    def is_article(self) -> bool:
        return self.has_article or self.meta.get("og:type", "").lower() == "article"

    @property
    def is_story(self) -> bool:
        """A news story or a blog post, and no thread of a forum."""
        types = self.types
        return bool(
            re.search("article|blogposting", types) and not re.search("forum|qapage", types)
        )

    def first(self, *names: str) -> str | None:
        return next((self.meta[name] for name in names if name in self.meta), None)


def read_declared(tree: LexborHTMLParser) -> Declared:
    declared = Declared()
    for node in tree.css(_SOURCES):
        match node.tag:
            case "meta":
                _add_meta(declared, node)
            case "link":
                declared.links.append(node.attributes)
            case "script":
                declared.things += _things(node.text())
            case "article":
                declared.has_article = True
            case "base" if declared.base is None:
                declared.base = node.attributes.get("href")
            case "title" if not declared.title and not _is_within(node, "svg"):
                declared.title = one_line(node.text()[:_LONGEST_VALUE])
    linked = " ".join([link.get("href") or "" for link in declared.links])
    declared.platform = platform_of(declared.meta, linked)
    return declared


def _add_meta(declared: Declared, node: LexborNode) -> None:
    attributes = node.attributes
    content = one_line((attributes.get("content") or "")[: 4 * _LONGEST_VALUE])
    if not content:
        return
    for key in filter(attributes.__contains__, ("name", "property", "itemprop", "http-equiv")):
        name = (attributes[key] or "").strip().lower()
        if key == "http-equiv" and name == "refresh":
            if not declared.refresh and not _is_within(node, "noscript"):
                declared.refresh = content
        elif name:
            declared.meta.setdefault(name, content[:_LONGEST_VALUE])
            if key == "name" and _ROBOTS_RULE.search(content):
                declared.robots_tags.append((name, content))


def _is_within(node: LexborNode, tag: str) -> bool:
    parent = node.parent
    for _ in range(8):
        if parent is None or parent.tag == tag:
            return parent is not None
        parent = parent.parent
    return False


def _things(source: str) -> list[dict[str, Any]]:
    try:
        data = json.loads(source, strict=False)
    except (ValueError, RecursionError):
        return []
    found: list[object] = []
    for item in data if isinstance(data, list) else [data]:
        if isinstance(item, dict):
            graph = item.get("@graph")
            found += [item, *graph] if isinstance(graph, list) else [item]
    return [thing for thing in found if isinstance(thing, dict)]
