"""A guess, from its path alone, that a URL is in another language than the seeds."""

import re
from functools import lru_cache

from hivecrawl.core.urls.parts import split

_LANGUAGE_FOLDER = re.compile(r"/([a-z]{2})(?:[-_][a-zA-Z]{2,4})?(?=/|$)")
_ORIGIN = re.compile(r"^(?:\w+://)?[^/]*")


def is_in_other_language(url: str, seeds: tuple[str, ...]) -> bool:
    """Whether the URL has a folder such as /fr/ where a seed has /en/, and no seed has that one."""
    seeded = _seeded_languages(seeds)
    return bool(seeded) and any(
        parent in seeded and language not in seeded[parent]
        for parent, language in _language_folders(split(url).path)
    )


@lru_cache(maxsize=8)
def _seeded_languages(seeds: tuple[str, ...]) -> dict[str, set[str]]:
    seeded: dict[str, set[str]] = {}
    for seed in seeds:
        for parent, language in _language_folders(_ORIGIN.sub("", seed).partition("?")[0]):
            seeded.setdefault(parent, set()).add(language)
    return seeded


def _language_folders(path: str) -> list[tuple[str, str]]:
    """Each folder that is named like a language: the path above it, and the language."""
    return [(path[: found.start()], found[1]) for found in _LANGUAGE_FOLDER.finditer(path)]
