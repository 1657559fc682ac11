"""Find a page's headline, and with it the page's title."""

from html import unescape
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.text import one_line
from hivecrawl.core.urls.parts import split
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.metadata.fields import site_name
from hivecrawl.extraction.html.metadata.nodes import ancestry
from hivecrawl.extraction.html.metadata.titles import (
    is_headline,
    is_site_name,
    letters,
    names_no_page,
    page_title,
)

_SITE_LINKS = (
    "header a:not([href^='#']), #header a:not([href^='#']), a.brand, a.logo, a.navbar-brand,"
    " .site-title, a[rel=home]"
)
_LONGEST = 300


class Heading(NamedTuple):
    title: str
    headline: LexborNode | None


def read_heading(tree: LexborHTMLParser, url: str, declared: Declared) -> Heading:
    found = tree.css("h1, h2")
    nodes = [n for tag in ("h1", "h2") for n in islice((n for n in found if n.tag == tag), 4)]
    labels = [(node, _label(node)) for node in nodes]
    site_link = tree.css_first(_SITE_LINKS)
    brand = _label(site_link) if site_link else ""
    is_brand = site_link and (_leads_home(site_link) or all(brand != one for _, one in labels))
    sites = [site_name(declared) or "", brand if is_brand else ""]
    sites += [label for _, label in labels if declared.title.endswith(f" [{label}]")]
    known = {"", *map(letters, sites)}
    own = [(node, label) for node, label in labels if letters(label) not in known]
    main = next((pair for pair in own if pair[0].tag == "h1" and not _is_logo(pair[0])), None)
    shared = declared.first("og:title", "twitter:title") or ""
    title = declared.title
    is_front = is_site_name(title, sites, url) and _is_front(url, declared)
    if names_no_page(title, sites, url):
        if not names_no_page(shared, sites, url):
            title = shared
        elif main and len(main[1]) <= _LONGEST and not is_front:
            return Heading(main[1], main[0])
    title = page_title(title or shared, [label for _, label in labels], sites, url)
    rivals = [page_title(shared, [], sites, url), shared, *_declared_headlines(declared)]
    for node, label in own:
        is_fit = node.tag == "h1" and len(label) <= _LONGEST and not _is_logo(node)
        if is_fit and is_headline(label, title, rivals, declared.is_story):
            return Heading(label, node)
    named = [pair for pair in own if letters(pair[1]) in letters(title)]
    best = max(named, key=lambda pair: len(pair[1]), default=None)
    headline = best if best and 2 * len(best[1]) > len(title) else main or best
    return Heading(title, headline[0] if headline else None)


def _declared_headlines(declared: Declared) -> list[str]:
    values = (thing.get("headline") for thing in declared.things[:20])
    return [unescape(value[:_LONGEST]) for value in values if isinstance(value, str)]


def _label(node: LexborNode) -> str:
    return one_line(node.text()[:1000]).rstrip("¶ ")


def _leads_home(link: LexborNode) -> bool:
    attributes = link.attributes
    return attributes.get("rel") == "home" or attributes.get("href") == "/"


def _is_logo(heading: LexborNode) -> bool:
    links = (heading.css_first("a"), *islice(ancestry(heading), 2))
    return any(link and _leads_home(link) for link in links)


def _is_front(url: str, declared: Declared) -> bool:
    """The site's name is the right title for its front page."""
    parts = split(url)
    return parts.path in ("", "/", "/index.html") and not (parts.query or declared.is_story)
