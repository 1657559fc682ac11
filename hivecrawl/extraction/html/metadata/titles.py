"""A page's title, without the name of its site."""

import re
from collections.abc import Iterable

from hivecrawl.core.urls.parts import split

_SEPARATOR = re.compile(
    r"\s+(?:[-–—·•»«/~:]|::|--|>)\s+|\s*[|｜]\s*|(?<=[^\x00-\x7f])[_–-](?=[^\x00-\x7f])|: "
)
_SURE_SEPARATORS = ("|", "｜", "·", "•", "::")
_MANUAL_NAME = re.compile(r"\b(?:documentation|docs|manual|dokumentation)$", re.IGNORECASE)


def has_parts(title: str) -> bool:
    return bool(_SEPARATOR.search(title))


def page_title(title: str, headlines: Iterable[str], site_names: Iterable[str], url: str) -> str:
    """Cut `title` at a separator only where something shows which side is the site."""
    headlines = [headline for headline in headlines if headline]
    if not title:
        return headlines[0] if headlines else ""
    cuts = list(_SEPARATOR.finditer(title))
    sites = {_letters(name) for name in (*site_names, *_host_names(url))} - {""}
    for cut in cuts:
        if _letters(title[cut.end() :]) in sites and cut[0] != ": " and cut.start():
            return title[: cut.start()]
    headings = set(map(_letters, headlines)) - sites
    if _letters(title) in headings:
        return title
    for cut in reversed(cuts):
        if _letters(title[: cut.start()]) in sites and title[cut.end() :]:
            return title[cut.end() :]
    cuts = [cut for cut in cuts if cut[0] != ": " and cut.start() and title[cut.end() :]]
    if not cuts:
        return title
    first, last = cuts[0], cuts[-1]
    if any(_letters(title[: cut.start()]) in headings for cut in cuts):
        return title[: last.start()]
    if _letters(title[first.end() :]) in headings:
        return title[first.end() :]
    names_site = any(len(site) > 3 and site in _letters(title[last.end() :]) for site in sites)
    if names_site or last[0].strip() in _SURE_SEPARATORS or _MANUAL_NAME.search(title):
        return title[: last.start()]
    return title


def _host_names(url: str) -> list[str]:
    labels = split(url).host.removeprefix("www.").split(".")
    return [".".join(labels), *labels[:-1]] if labels[-1].isalpha() else []


def _letters(text: str) -> str:
    return "".join(re.findall(r"\w+", text.lower())).removeprefix("the")
