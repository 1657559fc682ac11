"""Sets of URL prefixes that end at a boundary: /docs does not admit /docs-old."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from hivecrawl.core.errors import OptionError
from hivecrawl.core.urls import expansion
from hivecrawl.core.urls.parts import Parts, split
from hivecrawl.core.urls.seeds import Seed, make_seed

_MOST_PREFIXES = 100_000
_SURT = re.compile(r"(?:https?://)?\(([\w.,-]+)(?::(\d+))?(\)(/.*)?)?")


class Prefix(NamedTuple):
    site: str  # an origin or an authority, as the set's user chooses
    path: str | None  # None: `site` is a domain, with its subdomains on any port


class Prefixes:
    """Looking a URL up costs its own length, however many prefixes there are."""

    def __init__(self) -> None:
        self._counts: Counter[Prefix] = Counter()

    def add(self, prefix: Prefix) -> None:
        self._counts[prefix] += 1

    def retract(self, prefix: Prefix) -> None:
        """Undo one `add`."""
        if prefix in self._counts:
            self._counts[prefix] -= 1
            if not self._counts[prefix]:
                del self._counts[prefix]

    def __iter__(self) -> Iterator[Prefix]:
        return iter(self._counts)

    def find(self, site: str, parts: Parts) -> Prefix | None:
        if not self._counts:
            return None
        return next((p for p in _candidates(site, parts) if p in self._counts), None)


def _candidates(site: str, parts: Parts) -> Iterator[Prefix]:
    target = f"{parts.path}?{parts.query}" if parts.query else parts.path
    for boundary in re.finditer("[/?&=]|$", target):
        yield Prefix(site, target[: boundary.start()])
        if boundary[0] == "=":
            yield Prefix(site, target[: boundary.end()])
    labels = parts.host.split(".")
    for start in range(len(labels)):
        yield Prefix(".".join(labels[start:]), None)


def folder_of(path: str) -> str:
    """Without its final slash. A last segment with no dot is a folder, and so is a version."""
    parent, _, last = path.rpartition("/")
    is_file = "." in last and not re.fullmatch(r"v?\d+(\.(\d+|x))+", last)
    return parent if is_file or not last else path


def seed_surt(seed: Seed) -> Prefix:
    parts = split(seed.url)
    if seed.bare_host and not parts.port:
        return Prefix(parts.host, None)
    return Prefix(parts.authority, folder_of(parts.path))


def surt_prefix(text: str) -> Prefix:
    """What follows the `+` of a seed line: a SURT such as `http://(org,a,)/x/`, or a URL."""
    if "(" not in text.replace("://", "").partition("/")[0]:
        return seed_surt(make_seed(text))
    if not (found := _SURT.fullmatch(text)):
        raise OptionError(f"{text!r} is not a SURT prefix such as http://(org,example,)/docs/")
    labels, port, closed, path = found.groups()
    host = ".".join(reversed(labels.lower().strip(",").split(",")))
    if port or closed:
        return Prefix(f"{host}:{port}" if port else host, (path or "").rstrip("/"))
    return Prefix(host, None)


def accepted_urls(entry: str) -> list[str]:
    """The prefixes that one `accept` entry stands for; with no scheme it stands for both."""
    template = entry if "://" in entry else "{http|https}://" + entry
    if expansion.count(template) > _MOST_PREFIXES:
        raise OptionError(f"a template in accept may give at most {_MOST_PREFIXES:,} prefixes")
    return [make_seed(text).url for text in expansion.expand(template)]


def url_prefix(url: str) -> Prefix:
    parts = split(url)
    path = f"{parts.path}?{parts.query}" if parts.query else parts.path.rstrip("/")
    return Prefix(parts.origin, path)
