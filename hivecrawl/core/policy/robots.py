"""RFC 9309 on Protego, and the robots directives of pages.

Protego matches the rules. The group is picked here, because Protego takes a group named `hive`
for `hivecrawl`, and lets a Crawl-delay between two User-agent lines split a group.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from protego import Protego

from hivecrawl.core import limits
from hivecrawl.core.reasons import Cause, Reason

_LINE = re.compile(
    r"\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>di[as]+l+[ao]w)"
    r"|(?P<delay>crawl[- ]delay)|(?P<sitemap>site-?maps?))(?:\s*:|\s)(?P<value>[^#]*)",
    re.IGNORECASE,
)
_KINDS = ("agent", "allow", "disallow", "delay", "sitemap")
_VALUED_DIRECTIVES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")


class _Line(NamedTuple):
    number: int
    kind: str
    value: str


def product_token(user_agent: str) -> str:
    """`mybot/1.0` and `Mozilla/5.0 (compatible; mybot/1.0)` both give `mybot`."""
    named = re.search(r"compatible; *([\w-]+)", user_agent) or re.match(r"([\w-]*)", user_agent)
    return named[1].lower() if named else ""


def _matcher(rules: Iterable[_Line]) -> Protego:
    # With a final `*`, an Allow of index.html does not also allow its folder, as Protego would.
    lines = (
        f"{r.kind}: {r.value}{'*' if r.kind == 'allow' and r.value.endswith('/index.html') else ''}"
        for r in rules
    )
    return Protego.parse("\n".join(("user-agent: *", *lines)))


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
    def _halves(self) -> dict[tuple[int, int], Protego]:
        return {}

    def _of(self, rules: list[_Line]) -> Protego:
        key = (rules[0].number, len(rules))
        if key not in self._halves:
            self._halves[key] = _matcher(rules)
        return self._halves[key]


def _lines(body: bytes) -> Iterable[_Line]:
    if len(body) > limits.ROBOTS_BYTES:
        body = body[: limits.ROBOTS_BYTES].rpartition(b"\n")[0]
    text = body.decode("utf-8-sig", "ignore")
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if found := _LINE.match(line):
            yield _Line(number, next(filter(found.group, _KINDS)), found["value"].strip())


def parse_robots(body: bytes, token: str) -> Robots:
    groups: dict[str, list[_Line]] = {}
    agents: set[str] = set()
    delay_owners: set[str] = set()  # a Crawl-delay is for the User-agent lines right above it
    sitemaps, previous, has_rules = [], "", False
    for line in _lines(body):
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


def robots_from(status: int, body: bytes, token: str) -> Robots:
    """2xx is read, 429 and 5xx forbid everything, and any other answer allows everything."""
    if status == 429 or status >= 500:
        return Robots(unreachable=Reason(Cause.NO_ROBOTS, f"it answered HTTP {status}"))
    return parse_robots(body, token) if 200 <= status < 300 else Robots()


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
