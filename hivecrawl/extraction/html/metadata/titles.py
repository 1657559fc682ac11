"""A page's title, without the name of its site."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from hivecrawl.core.urls.parts import split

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


def separators_in(title: str) -> list[re.Match[str]]:
    """Those that may stand between a page's name and its site's."""
    return [cut for cut in islice(_SEPARATOR.finditer(title), _MOST_CUTS) if cut[0] != ": "]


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
    return {letters(name) for name in (*site_names, *_host_names(url))} - {""}


def _host_names(url: str) -> list[str]:
    labels = split(url).host.removeprefix("www.").split(".")
    return [".".join(labels), *labels[:-1]] if labels[-1].isalpha() else []


@lru_cache(maxsize=64)  # a page's few titles and headings are compared many times
def letters(text: str) -> str:
    return "".join(re.findall(r"\w+", text.lower())).removeprefix("the")
