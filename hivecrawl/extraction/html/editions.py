"""What a page of a manual says of its version, its other editions and its views."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.pages import Alternate
from hivecrawl.core.policy.edition_signs import LANGUAGE, VERSION, language_match, version_in
from hivecrawl.core.policy.views import Use, kind_of
from hivecrawl.core.text import one_line
from hivecrawl.core.urls.parts import clean
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.links import Resolver

# These mean a manual's version on any page. A tag named `version` may hold a build of the site.
_VERSION_TAGS = (
    "docusaurus_version",
    "docsearch:version",
    "readthedocs-version-slug",
    "docs-version",
    "docs:version",
    "doc-version",
)
# Sphinx's default title: "Page — Project 1.2 documentation".
_IN_TITLE = re.compile(r"(?:^|[—–|-] )[^—–|]* v?(\d+(?:\.\w+)+\S*) documentation$")
_LONGEST_NAME = 40
_SWITCHER = re.compile(
    r"versions?[-_ ]*(?:switch|select|drop|pick|menu|choos)|(?:rst|md|nav|page)-version"
    r"|(?:switch|select|choose|other)\w*[-_ ]+(?:an? )?version",
    re.IGNORECASE,
)
_SWITCHER_DEPTH = 4
_MOST_ALTERNATES = 300
_PRINT_ICON = "[class*=print], [id*=print]"


def declared_version(declared: Declared) -> str | None:
    """The version of the manual that the page belongs to, by its meta tags or its title."""
    own_tags = declared.platform.version_tags if declared.platform else ()
    version = declared.first(*_VERSION_TAGS, *own_tags)
    if not version and declared.title.endswith(" documentation"):
        version = (found := _IN_TITLE.search(declared.title[-200:])) and found[1]
    return version[:_LONGEST_NAME] if version else None


def find_alternates(tree: LexborHTMLParser, absolute: Resolver) -> list[Alternate]:
    found = (
        Alternate(clean(url), kind, name, is_marked)
        for href, kind, name, is_marked in _editions(tree)
        if href and not href.startswith("#") and (url := absolute(href))
    )
    return list(dict.fromkeys(found))[:_MOST_ALTERNATES]


def find_views(tree: LexborHTMLParser, declared: Declared, absolute: Resolver) -> list[str]:
    """The manual's search page and its pages for printing."""
    hrefs = [node.attributes["href"] for node in tree.css("a[href*=print]") if _prints(node)]
    for link in declared.links:
        relation, href = link.get("rel"), link.get("href") or ""
        is_search = relation == "search" and "search" in (absolute(href) or "").rstrip("/#")[-12:]
        is_print = relation == "alternate" and link.get("media") == "print"
        hrefs += [href] * ((is_search and not link.get("type")) or (is_print and "print" in href))
    return [clean(url) for href in hrefs if href and (url := absolute(href))]


def _editions(tree: LexborHTMLParser) -> Iterator[tuple[str | None, str, str, bool]]:
    for node in tree.css("link[hreflang], a[href], option[value*='/']"):
        attributes = node.attributes
        href = attributes.get("href") or attributes.get("value")
        language = attributes.get("hreflang") or attributes.get("lang") or ""
        if language and language_match(language, language):
            yield href, LANGUAGE, language, "alternate" in (attributes.get("rel") or "")
        label = node.text().strip()
        if len(label) <= _LONGEST_NAME and (version := version_in(one_line(label))):
            yield href, VERSION, version, node.tag == "option" or _is_in_switcher(node)


def _is_in_switcher(link: LexborNode) -> bool:
    node: LexborNode | None = link
    for _ in range(_SWITCHER_DEPTH + 1):
        if node is None or node.tag == "body":
            break
        marks = (node.attributes.get(name) or "" for name in ("class", "id", "aria-label"))
        if any(map(_SWITCHER.search, marks)):
            return True
        node = node.parent
    return False


def _prints(link: LexborNode) -> bool:
    """A link that only says "print" leads to a chapter about printing."""
    attributes, text = link.attributes, link.text().strip()
    if not kind_of(attributes.get("href") or "", Use.BUTTON_HREF):
        return False
    label = f"{text} {attributes.get('title')} {attributes.get('aria-label')}"
    return bool(kind_of(label, Use.BUTTON_LABEL) or (not text and link.css_first(_PRINT_ICON)))
