"""Which folder holds a manual, and what it has beside its pages."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.http_rules import expects_list
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.core.urls.prefixes import folder_of

# A folder that names a manual, or its language or version, rather than one of its chapters.
_EDITION = re.compile(
    r"docs?|documentation|manual|handbook|latest|stable|current|next|dev|main|master"
    r"|v?\d+(\.(\d+|x))*|[a-z]{2}([-_][a-z]{2,4})?",
    re.IGNORECASE,
)
_PAGE = re.compile(r"(/[^/.]*|\.(x?html?|php|aspx?|md|\d+))$", re.IGNORECASE)

_VIEWS = {
    "Sphinx's copy of a page's source": r"/_sources/.*\.\w+$",
    "Sphinx's listing of source code": r"/_modules/",
    "the whole manual in one file": r"/llms-(?:full|small|ctx|ctx-full)\.txt$",
    "a page for printing": r"/_print/|/print_page(?:/|\.html$)|[?&]print(?:able)?=(?:1|true|yes)\b",
}
_PATTERNS = {what: re.compile(pattern) for what, pattern in _VIEWS.items()}


# Which folder holds a whole manual, given one of its entry pages.


def folder_after_redirect(typed_folder: str, target_path: str) -> str:
    """/docs may lead to /docs/intro/, which is a chapter, or to /docs/v2/, which is the manual."""
    target_folder = folder_of(target_path)
    if not f"{target_folder}/".startswith(f"{typed_folder}/"):
        return target_folder
    deeper = target_folder.removeprefix(typed_folder).split("/")[1:]
    return "/".join([typed_folder, *takewhile(_EDITION.fullmatch, deeper)])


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
    is_outnumbered = parent and beside > beneath and not _EDITION.fullmatch(name)
    return parent_folder(seed_url) if is_outnumbered or not beneath else None


# What a manual has beside its pages: lists of them, their sources and views of them.


@lru_cache(maxsize=4096)
def view_refusal(url: str) -> Reason | None:
    """By names that only a generator gives. `print.html` may be a chapter, and is not here."""
    found = (what for what, pattern in _PATTERNS.items() if pattern.search(url))
    return next((Reason(Cause.MANUAL_VIEW, what) for what in found), None)


def likely_lists(seed_url: str) -> list[str]:
    """A generator writes its lists at its own root, which is the seed's folder or one above."""
    parts = split(seed_url)
    names = folder_of(parts.path).split("/")
    folders = [parts.origin + "/".join(names[:end]) for end in range(len(names), 0, -1)]
    lists = [f"{folder}/{name}" for name in ("sitemap.xml", "llms.txt") for folder in folders]
    return [*lists, f"{parts.origin}/robots.txt"]


def is_guessed_list(hops: str) -> bool:
    return hops.startswith(Hop.LATE + Hop.LIST) and expects_list(hops)
