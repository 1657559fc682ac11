"""Which folder holds a manual, which URLs are its sources and views, and where its lists are."""

import re
from collections.abc import Iterable
from functools import lru_cache

from hivecrawl.core.pages import GUESSED_LIST, Document, Hop, Page
from hivecrawl.core.policy.http_rules import expects_list
from hivecrawl.core.policy.scope import MANUAL_ROOT
from hivecrawl.core.policy.texts import CODE_BLOCK, HEADING, LINK, unlinked, words_in
from hivecrawl.core.policy.views import Use, kind_of
from hivecrawl.core.reasons import ABSENCES, Cause, Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.core.urls.prefixes import folder_of
from hivecrawl.core.visits import Visit

_PAGE = re.compile(r"(/[^/.]*|\.(x?html?|php|aspx?|md|\d+))$", re.IGNORECASE)
_FEW_SITEMAPS = 10
_SOURCE_NAME = re.compile(r"[/_.-](?:source|src)s?[/_.-]", re.IGNORECASE)
_MEMBERS_NAME = re.compile(r"(?:members|index-all)(?:\.\w+|/)?$", re.IGNORECASE)
_ROW = re.compile(r"\s*(?:\||[-*] )")
_WORDS_AROUND_SOURCE, _WORDS_AROUND_INDEX, _WORDS_IN_A_ROW = 3, 20, 12


def parent_folder(url: str) -> str:
    parts = split(url)
    return f"{parts.origin}{folder_of(parts.path).rpartition('/')[0]}/"


def manual_folder(seed_url: str, linked_urls: Iterable[str]) -> str | None:
    """The parent folder, if the links of a seed such as /docs/intro show it to be a chapter."""
    parts = split(seed_url)
    folder = folder_of(parts.path)
    if not folder or folder != parts.path.rstrip("/"):
        return None
    parent, _, name = folder.rpartition("/")
    linked = (link for link in map(split, linked_urls) if link.origin == parts.origin)
    paths = {link.path for link in linked if _PAGE.search(link.path)} - {folder, f"{folder}/"}
    beneath = sum(path.startswith(f"{folder}/") for path in paths)
    beside = sum(path.startswith(f"{parent}/") for path in paths) - beneath
    is_outnumbered = parent and beside > beneath and not MANUAL_ROOT.fullmatch(name)
    return parent_folder(seed_url) if is_outnumbered or not beneath else None


@lru_cache(maxsize=4096)
def view_refusal(url: str) -> Reason | None:
    """Refuse a URL with a name that only a generator gives to a source or view."""
    kind = kind_of(url, Use.MANUAL)
    return Reason(Cause.MANUAL_VIEW, kind) if kind else None


def declared_view(url: str, page: Page | None) -> Reason | None:
    """Refuse a URL that this page names as its manual's page for printing or searching."""
    if page and url in page.views:
        return Reason(Cause.MANUAL_VIEW, "a page for printing or searching")
    return None


def generated_view(document: Document) -> Reason | None:
    """Refuse a listing of source code or an index of members. Its name and content must agree."""
    path, markdown = split(document.url).path, document.markdown
    if _SOURCE_NAME.search(path):
        rest = CODE_BLOCK.sub("", markdown, 1)
        if rest != markdown and len(_own_words(rest)) <= _WORDS_AROUND_SOURCE:
            return Reason(Cause.MANUAL_VIEW, "a listing of source code")
    if _MEMBERS_NAME.search(path) and "```" not in markdown:
        rows = [line for line in markdown.split("\n") if _ROW.match(line) and "](" in line]
        rest = "\n".join(line for line in markdown.split("\n") if not _ROW.match(line))
        is_bare = all(len(_own_words(row)) <= _WORDS_IN_A_ROW for row in rows)
        anchors = sum("#" in url for row in rows for _, url in LINK.findall(row))
        if is_bare and 2 * anchors > len(rows) and len(_own_words(rest)) <= _WORDS_AROUND_INDEX:
            return Reason(Cause.MANUAL_VIEW, "an index of members that other pages describe")
    return None


def _own_words(markdown: str) -> list[str]:
    lines = (line for line in markdown.split("\n") if not HEADING.match(line))
    return words_in(" ".join(map(unlinked, lines)))


def likely_lists(seed_url: str) -> list[str]:
    """Where a sitemap or llms.txt may be: in the seed's folder, or in any above it."""
    parts = split(seed_url)
    names = folder_of(parts.path).split("/")
    folders = [parts.origin + "/".join(names[:end]) for end in range(len(names), 0, -1)]
    lists = [f"{folder}/{name}" for name in ("sitemap.xml", "llms.txt") for folder in folders]
    return [*lists, f"{parts.origin}/robots.txt"]


def is_guessed_list(hops: str) -> bool:
    """Whether these are the hops of one of the `likely_lists`, or of a list that it names."""
    return hops.startswith(GUESSED_LIST) and expects_list(hops)


def is_wrong_guess(visit: Visit) -> bool:
    """Whether a visit that failed only shows that no list is where one might have been.

    /sitemap.xml is tried if robots.txt names none. If it was once read, its failure counts.
    """
    if is_guessed_list(visit.hops):
        return True
    is_default = visit.hops.startswith(2 * Hop.LIST) and visit.url.endswith("/sitemap.xml")
    was_read = visit.stored and visit.stored.response.status == 200
    is_absent = visit.reason and visit.reason.cause in (*ABSENCES, Cause.UNREADABLE)
    from_robots = (visit.referrer or "").endswith("/robots.txt")
    return bool(is_default and from_robots and is_absent and not was_read)


def has_many_sitemaps(visit: Visit) -> bool:
    """Whether a guessed list names more sitemaps than a manual would have."""
    sitemaps = sum(link.hop == Hop.LIST for link in visit.outlinks)
    return sitemaps > _FEW_SITEMAPS and is_guessed_list(visit.hops)
