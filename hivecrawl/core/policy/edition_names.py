"""How versions and languages are named in URLs and labels. A name alone proves nothing."""

import re

from hivecrawl.core.urls.parts import split

_NUMBER = r"v?\d{1,4}(?:[._](?:\d+|x))*(?:-?(?:alpha|beta|rc|dev|lts|snapshot)[.\d]*)?"
_ALIASES = "stable|latest|next"
_WEAK_ALIASES = "current|dev|devel|development|main|master|nightly|unstable|canary|beta"
_VERSION = re.compile(f"{_NUMBER}|{_ALIASES}|{_WEAK_ALIASES}", re.IGNORECASE)
_CLEAR_VERSION = re.compile(rf"(?!\d+$){_NUMBER}|{_ALIASES}", re.IGNORECASE)
_LABEL = re.compile(
    rf"(?:(?:version|release) )?({_VERSION.pattern})(?: ?\(.{{1,20}}\)| \W+)?", re.IGNORECASE
)
_LOCALE = re.compile(r"[a-z]{2,3}(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3})){0,2}", re.IGNORECASE)
_REGIONAL = re.compile(r"[a-z]{2}[-_][A-Z]{2}")
# Under these, a number names a chapter about a version.
_ABOUT_VERSIONS = re.compile(
    r"/(?:change-?logs?|changes|history|release-?(?:notes|s)?|what-?s-?new|news|blog"
    r"|migrat[\w-]+|upgrad[\w-]+)/$",
    re.IGNORECASE,
)
_PREFERRED = ("stable", "latest", "current")


def is_version(name: str) -> bool:
    return bool(_VERSION.fullmatch(name))


def is_clear_version(name: str) -> bool:
    """`dev` and `2` are as often the names of chapters."""
    return bool(_CLEAR_VERSION.fullmatch(name))


def version_in(label: str) -> str | None:
    found = _LABEL.fullmatch(label)
    return found[1] if found else None


def is_same_version(one: str, other: str) -> bool:
    """v3, 3.x and 3.12.1 agree."""
    ours, theirs = (re.split("[._]", name.lower().removeprefix("v")) for name in (one, other))
    return all(a == b or "x" in (a, b) for a, b in zip(ours, theirs, strict=False))


def is_about_versions(folder: str) -> bool:
    return bool(_ABOUT_VERSIONS.search(folder))


def version_order(name: str) -> tuple[int, bool, list[int]]:
    """Highest for the version that a reader most likely wants."""
    name = name.lower()
    liking = len(_PREFERRED) - _PREFERRED.index(name) if name in _PREFERRED else 0
    is_release = bool(re.fullmatch(r"v?[\d._x]+", name))
    return liking, is_release, [int(number) for number in re.findall(r"\d{1,9}", name)]


def is_regional(name: str) -> bool:
    return bool(_REGIONAL.fullmatch(name))


def language_match(one: str, other: str) -> int:
    """2 for the same tag, 1 for the same language, and 0 otherwise."""
    if not (_LOCALE.fullmatch(one) and _LOCALE.fullmatch(other)):
        return 0
    ours, theirs = (re.split("[-_]", name.lower()) for name in (one, other))
    return 2 if ours == theirs else int(ours[0] == theirs[0])


def folders_of(url: str) -> list[tuple[str, str]]:
    """Each segment of the path, with the folder that holds it: /a/b gives (/, a), (/a/, b)."""
    parent, steps = "/", []
    for name in filter(None, split(url).path.split("/")):
        steps.append((parent, name))
        parent += f"{name}/"
    return steps
