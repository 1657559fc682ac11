"""RFC 9309 on Protego, and the robots directives of pages.

Protego matches the rules. The group is picked here, because Protego takes a group named `hive`
for `hivecrawl`, and lets a Crawl-delay between two User-agent lines split a group.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from protego import Protego
from w3lib.encoding import to_unicode

from hivecrawl.core import limits
from hivecrawl.core.decoding import text_to_unicode
from hivecrawl.core.reasons import Cause, Reason

_LINE = re.compile(
    r"\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>di[as]+l+[ao]w)"
    r"|(?P<delay>crawl[- ]delay)|(?P<sitemap>site-?maps?))(?:\s*:|\s)(?P<value>[^#]*)",
    re.IGNORECASE,
)
_KINDS = ("agent", "allow", "disallow", "delay", "sitemap")
_MARK = re.compile(rb"\A\xef(?:\xbb\xbf?)?")  # Google's parser also skips a part of a BOM
_ASCII = bytes(range(128))
_HIGH_OCTET = re.compile(r"%[89a-f][0-9a-f]", re.IGNORECASE)
_NOT_HEX = str.maketrans("89ABCDEF", "STUVWXYZ")
_VALUED_DIRECTIVES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")


class _Line(NamedTuple):
    number: int
    kind: str
    value: str


def product_token(user_agent: str) -> str:
    """`mybot/1.0` and `Mozilla/5.0 (compatible; mybot/1.0)` both give `mybot`."""
    named = re.search(r"compatible; *([\w-]+)", user_agent) or re.match(r"([\w-]*)", user_agent)
    return named[1].lower() if named else ""


def _in_octets(text: str) -> str:
    """Protego would decode them, and so take all that are no UTF-8 for one and the same."""
    escaped = text if text.isascii() else quote(text, _ASCII)
    return _HIGH_OCTET.sub(lambda found: found[0].upper().translate(_NOT_HEX), escaped)


def _matcher(rules: Iterable[_Line]) -> Protego:
    # With a final `*`, an Allow of index.html does not also allow its folder, as Protego would.
    lines = (
        f"{r.kind}: {r.value}{'*' if r.kind == 'allow' and r.value.endswith('/index.html') else ''}"
        for r in rules
    )
    return Protego.parse(_in_octets("\n".join(("user-agent: *", *lines))))


@dataclass
class Robots:
    """What one origin's robots.txt says to us."""

    rules: list[_Line] = field(default_factory=list)
    crawl_delay: float = 0
    sitemaps: list[str] = field(default_factory=list)
    unreachable: Reason | None = None

    def refusal(self, url: str) -> Reason | None:
        if self.unreachable:
            return self.unreachable
        url = _in_octets(url)
        if not self.rules or self._all.can_fetch(url, "*"):
            return None
        # Halving the rules, longest first, finds the deciding line in a few matches.
        suspects = self._disallows
        while len(suspects) > 1:
            half = suspects[: len(suspects) // 2]
            suspects = suspects[len(half) :] if self._of(half).can_fetch(url, "*") else half
        return Reason(Cause.ROBOTS, f"line {suspects[0].number}, Disallow: {suspects[0].value}")

    @cached_property
    def _all(self) -> Protego:
        return _matcher(self.rules)

    @cached_property
    def _disallows(self) -> list[_Line]:
        lines = [rule for rule in self.rules if rule.kind == "disallow"]
        return sorted(lines, key=lambda rule: -len(rule.value))

    @cached_property
    def _halves(self) -> dict[tuple[_Line, int], Protego]:
        return {}

    def _of(self, rules: list[_Line]) -> Protego:
        key = (rules[0], len(rules))
        if key not in self._halves:
            self._halves[key] = _matcher(rules)
        return self._halves[key]


def _lines(body: bytes, url: str | None) -> Iterator[_Line]:
    is_cut, body = len(body) > limits.ROBOTS_BYTES, body[: limits.ROBOTS_BYTES]
    encoding, text = text_to_unicode(None, body, url)
    octets = text.encode() if encoding.startswith("utf-16") else _MARK.sub(b"", body)
    for number, line in enumerate(octets.splitlines()[: -1 if is_cut else None], 1):
        is_utf8 = line.decode(errors="ignore").encode() == line
        if found := _LINE.match(to_unicode(line, "utf-8" if is_utf8 else encoding)):
            kind, value = next(filter(found.group, _KINDS)), found["value"].strip()
            is_legacy_rule = not is_utf8 and kind in ("allow", "disallow")
            for spelling in _spellings(value, line) if is_legacy_rule else [value]:
                yield _Line(number, kind, spelling)


def _spellings(value: str, line: bytes) -> Iterable[str]:
    """A legacy rule's letters, its octets, and the mix of both that a legacy page's link has."""
    found = _LINE.match(quote(line, _ASCII))
    octets = found["value"].strip() if found else value
    mixed = value.partition("?")[0] + "".join(octets.partition("?")[1:])
    return dict.fromkeys((value, octets, mixed))


def parse_robots(body: bytes, token: str, url: str | None = None) -> Robots:
    groups: dict[str, list[_Line]] = {}
    agents: set[str] = set()
    delay_owners: set[str] = set()  # a Crawl-delay is for the User-agent lines right above it
    sitemaps, previous, has_rules = [], "", False
    for line in _lines(body, url):
        if line.kind == "sitemap":
            sitemaps.append(line.value)
            continue
        if line.kind == "agent":
            agents = set() if has_rules else agents
            delay_owners = delay_owners if previous == "agent" else set()
            has_rules = False
            name = "*" if line.value.split()[:1] == ["*"] else product_token(line.value)
            if name and name in (token, "*"):
                agents.add(name)
                delay_owners.add(name)
                groups.setdefault(name, [])
        else:
            has_rules = has_rules or line.kind != "delay"
            for name in delay_owners if line.kind == "delay" else agents:
                groups[name].append(line)
        previous = line.kind
    ours = groups.get(token, groups.get("*", []))
    delays = [re.match(r"[0-9]*\.?[0-9]+", line.value) for line in ours if line.kind == "delay"]
    return Robots(
        rules=[line for line in ours if line.kind != "delay" and line.value],
        crawl_delay=max((float(found[0]) for found in delays if found), default=0),
        sitemaps=sitemaps,
    )


def robots_from(status: int, body: bytes, token: str, url: str | None = None) -> Robots:
    """2xx is read, 429 and 5xx forbid everything, and any other answer allows everything."""
    if status == 429 or status >= 500:
        return Robots(unreachable=Reason(Cause.NO_ROBOTS, f"it answered HTTP {status}"))
    return parse_robots(body, token, url) if 200 <= status < 300 else Robots()


def page_directives(
    header_values: Iterable[str], meta_tags: Iterable[tuple[str, str]], token: str
) -> set[str]:
    """Those of `noindex` and `nofollow` that X-Robots-Tag and meta tags address to us."""
    words = [content for name, content in meta_tags if name in ("robots", token)]
    for value in header_values:
        agent = token
        for directive in value.lower().split(","):
            name, colon, rest = (part.strip() for part in directive.partition(":"))
            if colon and name not in _VALUED_DIRECTIVES and " " not in name:
                agent, directive = name, rest
            elif colon:
                continue
            if agent == token:
                words.append(directive)
    said = set(re.findall(r"[\w-]+(?::\s*[\w-]+)?", " ".join(words).lower()))
    return {"noindex", "nofollow"} if "none" in said else said & {"noindex", "nofollow"}
