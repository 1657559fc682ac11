"""Which folder holds a whole manual, given one of its entry pages."""

import re
from collections.abc import Iterable
from itertools import takewhile

from hivecrawl.core.urls.parts import split
from hivecrawl.core.urls.prefixes import folder_of

# A folder that names a manual, or its language or version, rather than one of its chapters.
_EDITION = re.compile(
    r"docs?|documentation|manual|handbook|latest|stable|current|next|dev|main|master"
    r"|v?\d+(\.(\d+|x))*|[a-z]{2}([-_][a-z]{2,4})?",
    re.IGNORECASE,
)
_PAGE = re.compile(r"(/[^/.]*|\.(x?html?|php|aspx?|md|\d+))$", re.IGNORECASE)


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
