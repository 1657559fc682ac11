"""What a page and its URL show of a manual's versions and translations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from hivecrawl.core.pages import Alternate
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

LANGUAGE, VERSION = "language", "version"
PLAIN = ""  # the edition that has no folder of its own, as /docs/ beside /docs/1.0/


# How versions and languages are named in URLs and labels. A name alone proves nothing.


def is_version(name: str) -> bool:
    return bool(_VERSION.fullmatch(name))


def is_clear_version(name: str) -> bool:
    """Whether the name can only be a version. `dev` and `2` are as often those of chapters."""
    return bool(_CLEAR_VERSION.fullmatch(name))


def version_in(label: str) -> str | None:
    found = _LABEL.fullmatch(label)
    return found[1] if found else None


def is_same_version(one: str, other: str) -> bool:
    """Whether two versions agree as far as both go, as v3, 3.x and 3.12.1 do."""
    ours, theirs = (re.split("[._]", name.lower().removeprefix("v")) for name in (one, other))
    return all(a == b or "x" in (a, b) for a, b in zip(ours, theirs, strict=False))


def is_about_versions(folder: str) -> bool:
    return bool(_ABOUT_VERSIONS.search(folder))


def version_order(name: str) -> tuple[int, bool, list[int]]:
    """A sort key that is highest for the version that a reader most likely wants."""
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


# What one page shows of its manual's editions: which folders are versions or translations.


@dataclass
class Family:
    """Editions that stand side by side in one folder."""

    kind: str
    parent: str
    members: dict[str, str] = field(default_factory=dict)  # their names, by folder name
    own: str | None = None  # the page's folder name, if it belongs to one of them
    unproven: set[str] = field(default_factory=set)  # members that may be mere chapters


def language_families(url: str, language: str, alternates: list[Alternate]) -> Iterator[Family]:
    steps = folders_of(url)
    families: dict[str, Family] = {}
    for parent, name in steps:
        if language_match(name, language) or (not language and is_regional(name)):
            families[parent] = Family(LANGUAGE, parent, {name: name}, name)
            break
    others = [a for a in _on_site(url, alternates, LANGUAGE) if a.url != url]
    for other in others:
        for parent, name in _branches(url, other.url):
            if language_match(name, other.name):
                families.setdefault(parent, Family(LANGUAGE, parent)).members[name] = name
                break
    for family in families.values():
        if family.own is None:
            here = dict(steps).get(family.parent, PLAIN)
            family.own = here if here in family.members or is_regional(here) else PLAIN
            family.members.setdefault(family.own, family.own or language)
        for other in others:
            if _folder_in(family, other.url) == PLAIN and not _is_named(family, other.name):
                family.members.setdefault(PLAIN, other.name)
        yield family


def version_families(url: str, version: str, alternates: list[Alternate]) -> Iterator[Family]:
    steps = folders_of(url)
    families: dict[str, Family] = {}
    for parent, name in steps if version else ():
        if is_version(name) and _may_hold(name, version):
            families[parent] = Family(VERSION, parent, {name: name}, name)
            break
    others, proven = list(_on_site(url, alternates, VERSION)), set()
    for other in others:
        for parent, name in reversed(_branches(url, other.url)):
            if is_version(name) and _may_hold(name, other.name):
                families.setdefault(parent, Family(VERSION, parent)).members[name] = name
                if other.is_marked or _is_same_page(url, other.url, parent, name):
                    proven.add((parent, name))
                break
    for parent, family in families.items():
        family.unproven = {name for name in family.members if (parent, name) not in proven}
        for other in others:
            if _folder_in(family, other.url) == PLAIN and _is_switch(url, other, family):
                family.members.setdefault(PLAIN, other.name)
        here, has_proof = dict(steps).get(parent, PLAIN), any(p == parent for p, _ in proven)
        if family.own is None and has_proof:
            is_prefixed = (parent, here) in proven or is_clear_version(here)
            has_counterpart = any(
                _rest(a.url, parent, 1) == _rest(url, parent, 0) != "" for a in others
            )
            if has_counterpart or (not is_prefixed and (version or PLAIN in family.members)):
                family.own = PLAIN
            elif is_prefixed:
                family.own = here
        if family.own is not None:
            family.members.setdefault(family.own, family.own or version)
            family.unproven.discard(family.own)
        if (has_proof or family.own) and not is_about_versions(parent):
            yield family


def _may_hold(folder_name: str, version: str) -> bool:
    """Whether a folder of this name may hold the version. One such as `latest` may hold any."""
    is_alias = is_clear_version(folder_name) and folder_name.isalpha()
    return is_alias or is_same_version(folder_name, version)


def _is_switch(url: str, link: Alternate, family: Family) -> bool:
    """Whether a link switches versions. Pagers and changelogs also have labels such as "2"."""
    rest = _rest(link.url, family.parent, 0)
    is_same_page = link.url == url or rest == _rest(url, family.parent, 1) != ""
    is_in_list = len(family.members) > 1 and "." in link.name
    is_news = is_about_versions(f"/{rest}/")
    return link.is_marked or is_same_page or (is_in_list and not is_news)


def _is_same_page(url: str, other: str, parent: str, name: str) -> bool:
    """Whether `other` is this page in another version. An API's v1 and v2 are only chapters."""
    if not is_clear_version(name) or ("/api" in parent.lower() and "." not in name):
        return False
    here, rest = dict(folders_of(url)).get(parent, ""), _rest(other, parent, 1)
    is_beside = here != name and is_version(here) and rest == _rest(url, parent, 1)
    return bool(rest) and (is_beside or rest == _rest(url, parent, 0))


def _rest(url: str, parent: str, skipped: int) -> str:
    """The path below the parent folder, less its first few segments."""
    segments = split(url).path.removeprefix(parent).split("/")[skipped:]
    return "/".join(segments).removesuffix(".html").removesuffix("index").rstrip("/")


def _on_site(url: str, alternates: list[Alternate], kind: str) -> Iterator[Alternate]:
    origin = split(url).origin
    return (a for a in alternates if a.kind == kind and split(a.url).origin == origin)


def _branches(url: str, other: str) -> list[tuple[str, str]]:
    """The segments of the other URL, up to the first that differs."""
    path = f"{split(url).path}/"
    return [step for step in folders_of(other) if path.startswith(step[0])]


def _folder_in(family: Family, url: str) -> str | None:
    if not f"{split(url).path}/".startswith(family.parent):
        return None
    name = dict(folders_of(url)).get(family.parent, PLAIN)
    is_edition = name in family.members or (family.kind == VERSION and is_clear_version(name))
    return name if is_edition else PLAIN


def _is_named(family: Family, language: str) -> bool:
    return any(language_match(name, language) == 2 for name in family.members)
