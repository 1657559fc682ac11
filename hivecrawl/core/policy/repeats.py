"""A short page that many unrelated URLs give stands in for them, in whatever language."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from hivecrawl.core.pages import Document, Record
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.urls.parts import split
from hivecrawl.core.visits import Visit

_LONGEST = 600  # characters of Markdown
_MANY = 4
_NO_NAME = re.compile(r"(/(index|default|print|amp))?(\.\w+)?/*$")


class Sighting(NamedTuple):
    hash: str
    url: str
    is_seed: bool


def is_short(markdown: str) -> bool:
    return len(markdown) <= _LONGEST


def sighting_in(visit: Visit) -> Sighting | None:
    document = visit.document
    if document is None or visit.reason or not is_short(document.markdown):
        return None
    if _is_alias(document):
        return None
    return Sighting(document.content_hash, document.url, is_seed(visit.hops))


def stands_in(sightings: Collection[Sighting]) -> bool:
    """/v1/faq, /v2/faq and /faq?from=menu are one page. So is a seed that a site falls back on."""
    names = {_name(sighting.url) for sighting in sightings}
    seeds = {_name(sighting.url) for sighting in sightings if sighting.is_seed}
    return len(names) >= _MANY and len(seeds) != 1


def notices(changed: Iterable[tuple[Record, Record]]) -> list[str]:
    """Of pages that have become short, those that gave up their titles and text for one title.

    A notice that names the URL or the request differs on every page, but its title does not. The
    same is true of "Event cancelled", so these are stored, and only count against the run's health.
    """
    by_title: dict[str, dict[str, str]] = {}
    for old, new in changed:
        before, after = (set(record["markdown"].split()) for record in (old, new))
        if old["title"] != new["title"] and 2 * len(before & after) < len(before):
            by_title.setdefault(new["title"], {})[new["url"]] = old["title"]
    groups = [titles for titles in by_title.values() if len(set(titles.values())) >= _MANY]
    return [url for titles in groups for url in titles]


def _is_alias(document: Document) -> bool:
    """It names another page as the real one. Error pages often name the front page."""
    canonical = document.metadata.get("canonical")
    return isinstance(canonical, str) and _name(canonical) not in ("", _name(document.url))


def _name(url: str) -> str:
    return _NO_NAME.sub("", split(url).path.lower(), count=1).rpartition("/")[2]
