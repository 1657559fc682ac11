"""A page's headline, and its title without the name of its site."""

import re
from collections.abc import Iterable
from functools import lru_cache
from html import unescape
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from hivecrawl.core.rendered_notes import ROUTE_HEADING
from hivecrawl.core.text import one_line
from hivecrawl.core.urls.parts import split
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.dom import Classes
from hivecrawl.extraction.html.metadata.bounded_search import ancestry
from hivecrawl.extraction.html.metadata.fields import site_name

_SEPARATOR = re.compile(
    r"\s+(?:[-–—·•»«/~:]|::|--|>)\s+|\s*[|｜]\s*|(?<=[^\x00-\x7f])[_–-](?=[^\x00-\x7f])|: "
)
_SURE_SEPARATORS = ("|", "｜", "·", "•", "::")
_MANUAL_NAME = re.compile(r"\b(?:documentation|docs|manual|dokumentation)$", re.IGNORECASE)
_WIKI_TITLE = re.compile(r"([^\sA-Z]+) \[([^][]+)\]")  # DokuWiki's "namespace:page [Site]"
_IN_BRACKETS = re.compile(r"(.+) \[([^][]+)\]")
_MOST_CUTS = 20
_PAGE_ID = re.compile(
    r"untitled(?: document| page)?|no title|document|new page(?: \d+)?|(?:react|vite) app"
    r"|(?:page|node|post|article|id)[ /#:_-]*\d+|\d{5,}|[\da-f-]{32,36}|\S+\.(?:html?|php|aspx?)",
    re.IGNORECASE,
)

_SITE_LINKS = (
    "header a:not([href^='#']), #header a:not([href^='#']), a.brand, a.logo, a.navbar-brand,"
    " .site-title, a[rel=home]"
)
_LONGEST = 300


class Heading(NamedTuple):
    title: str
    headline: LexborNode | None


def read_heading(classes: Classes, url: str, declared: Declared) -> Heading:
    """Find the page's headline, and with it the page's title."""
    found = classes.css("h1, h2")
    nodes = [n for tag in ("h1", "h2") for n in islice((n for n in found if n.tag == tag), 4)]
    labels = [(node, _label(node)) for node in nodes]
    site_link = classes.css_first(_SITE_LINKS)
    brand = _label(site_link) if site_link else ""
    is_brand = site_link and (_leads_home(site_link) or all(brand != one for _, one in labels))
    sites = [site_name(declared) or "", brand if is_brand else ""]
    sites += [label for _, label in labels if declared.title.endswith(f" [{label}]")]
    known = {"", *map(letters, sites)}
    own = [(node, label) for node, label in labels if letters(label) not in known]
    route = letters(declared.meta.get(ROUTE_HEADING, ""))
    if route and (pair := next((pair for pair in own if letters(pair[1]) == route), None)):
        return Heading(pair[1], pair[0])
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


def is_site_name(title: str, site_names: list[str], url: str) -> bool:
    return bool(title) and letters(title) in _sites(site_names, url)


def names_no_page(title: str, site_names: list[str], url: str) -> bool:
    """Whether `title` is only the site's name, a page's id or an editor's placeholder."""
    sites = _sites(site_names, url)
    if not title or letters(title) in sites:
        return True
    wiki = _WIKI_TITLE.fullmatch(title)
    if wiki and (letters(wiki[2]) in sites or ":" in wiki[1]):
        return True
    return bool(_PAGE_ID.fullmatch(page_title(title, [], site_names, url)))


def is_headline(heading: str, title: str, declared: Iterable[str], is_story: bool) -> bool:
    """Whether `heading` names the page better than `title`, which may be meant for search engines.

    It does if the page declares it too, or if the title only adds a section's name to it.
    """
    wanted = letters(heading)
    if wanted == letters(title):
        return False
    if wanted in map(letters, declared):
        return True
    cuts = list(_SEPARATOR.finditer(title))[:_MOST_CUTS]
    if any(cut[0] != ": " and letters(title[: cut.start()]) == wanted for cut in cuts):
        return True
    ours, theirs = (set(re.findall(r"\w+", text.lower())) for text in (heading, title))
    return is_story and len(ours) > 3 and 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def page_title(title: str, headlines: Iterable[str], site_names: Iterable[str], url: str) -> str:
    """Cut `title` at a separator only where something shows which side is the site."""
    headlines = [headline for headline in headlines if headline]
    if not title:
        return headlines[0] if headlines else ""
    cuts = list(_SEPARATOR.finditer(title))[:_MOST_CUTS]
    sites = _sites(site_names, url)
    if (wiki := _IN_BRACKETS.fullmatch(title)) and letters(wiki[2]) in sites:
        return wiki[1]
    for cut in cuts:
        if letters(title[cut.end() :]) in sites and cut[0] != ": " and cut.start():
            return title[: cut.start()]
    headings = set(map(letters, headlines)) - sites
    if letters(title) in headings:
        return title
    for cut in reversed(cuts):
        if letters(title[: cut.start()]) in sites and title[cut.end() :]:
            return title[cut.end() :]
    cuts = [cut for cut in cuts if cut[0] != ": " and cut.start() and title[cut.end() :]]
    if not cuts:
        return title
    first, last = cuts[0], cuts[-1]
    if any(letters(title[: cut.start()]) in headings for cut in cuts):
        return title[: last.start()]
    if letters(title[first.end() :]) in headings:
        return title[first.end() :]
    names_site = any(len(site) > 3 and site in letters(title[last.end() :]) for site in sites)
    if names_site or last[0].strip() in _SURE_SEPARATORS or _MANUAL_NAME.search(title):
        return title[: last.start()]
    return title


def _sites(site_names: Iterable[str], url: str) -> set[str]:
    return {*map(letters, site_names), *map(letters, _host_names(split(url).host))} - {""}


@lru_cache(maxsize=64)
def _host_names(host: str) -> list[str]:
    labels = host.removeprefix("www.").split(".")
    return [".".join(labels), *labels[:-1]] if labels[-1].isalpha() else []


@lru_cache(maxsize=64)  # a page's few titles and headings are compared many times
def letters(text: str) -> str:
    return "".join(re.findall(r"\w+", text.lower())).removeprefix("the")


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
